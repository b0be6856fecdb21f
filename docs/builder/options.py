"""Render the base games and the options from the table that the rule set parser reads."""

from docs.builder.markup import join_blocks, render_clause_link, render_div, render_table
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.rules.options import OPTIONS, Option
from wizard_rules.variants.bases import BASE_VARIANTS


def render_base_table() -> str:
    return render_table(
        ["Game", "What it is"],
        [[f"`{base}`", variant.summary] for base, variant in BASE_VARIANTS.items()],
    )


def render_option_table(link_template: str = "[`{0}`](#{0})") -> str:
    rows = [
        [
            link_template.format(option.name),
            ", ".join(option.bases),
            "<br>".join(f"{value}: {meaning}" for value, meaning in _list_value_rows(option)),
        ]
        for option in OPTIONS
    ]
    return render_table(["Option", "For", "What each value does"], rows)


def render_options() -> str:
    """Return a table of all options, followed by one section per option."""
    return join_blocks(render_option_table(), *map(_render_option_section, OPTIONS))


def _list_value_rows(option: Option) -> list[tuple[str, str]]:
    return [
        (f"`{value}`" + " (default)" * (value == option.default), meaning)
        for value, meaning in option.condensed_descriptions
    ]


def _has_option_value(remark: str, option: Option) -> bool:
    return f"`{option.name}=" in remark or any(f"`{value}`" in remark for value in option.values)


def _render_option_section(option: Option) -> str:
    clause = load_clauses()[option.clause]
    # The table lists the values, so omit the remarks that mention a value.
    remarks = [remark for remark in clause.remarks if not _has_option_value(remark, option)]
    return join_blocks(
        f"### `{option.name}` {{#{option.name}}}",
        f"For {' and '.join(option.bases)}. It is defined by {render_clause_link(clause.id)}:",
        render_div("statement", clause.statement),
        *remarks,
        render_div("values", render_table(["Value", "Meaning"], _list_value_rows(option))),
    )
