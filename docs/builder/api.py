"""Render the API reference from the signatures and docstrings of the package's public names."""

import re
from collections.abc import Iterator
from functools import cache

import griffe

from docs.builder.markup import join_blocks, render_clause_link, render_table
from docs.builder.repository import REPOSITORY_ROOT, render_source_link
from wizard_rules.clauses.chapters import load_clauses

# A longer signature would need horizontal scrolling, so it is wrapped.
_MAX_SIGNATURE_LENGTH = 72
# Internals that have public spellings: `Class.member` or `function(parameter)`.
_UNLISTED_NAMES = frozenset(
    {
        "Cards.in_own_words",
        "Round.pad",
        "Settings.efforts",
        "Settings.folder",
        "Settings.house",
        "Settings.is_narrowed",
        "Settings.left_out",
        "Settings.narrowed",
        "Settings.sampling_for",
        "check(onlooker)",
    }
)
_CLAUSE_LINE_PATTERN = re.compile(r"^Clauses: (.*)", re.MULTILINE | re.DOTALL)
_CLAUSE_ID_PATTERN = re.compile(r"`([a-z]+\.[a-z_-]+)`")


@cache
def _load_package() -> griffe.Object | griffe.Alias:
    return griffe.load("wizard_rules", search_paths=[REPOSITORY_ROOT], allow_inspection=False)


def iter_members(names: str) -> Iterator[tuple[str, griffe.Object]]:
    """Yield the name and the definition of every object in `names`.

    `names` holds space-separated paths relative to the package, such as `apply` or `kit.check`. A
    wildcard such as `strategies.*` expands to every documented function of the module.
    """
    for name in names.split():
        if name.endswith(".*"):
            for function in _load_package()[name.removesuffix(".*")].functions.values():
                if not function.is_alias and function.is_public and function.docstring:
                    yield name.replace("*", function.name), function
            continue
        member = _load_package()[name]
        yield name, member.final_target if member.is_alias else member


def format_docstring(member: griffe.Object) -> str:
    """Return the docstring of `member`, with the ids on its `Clauses:` line in backticks."""
    text = member.docstring.value if member.docstring else ""
    return _CLAUSE_LINE_PATTERN.sub(
        lambda match: "Clauses: " + re.sub(r"([\w.-]+)", r"`\1`", match[1]), text
    )


def _render_description(member: griffe.Object) -> str:
    """Return the docstring of `member` as Markdown, with clause ids as links."""
    return _CLAUSE_ID_PATTERN.sub(
        lambda match: render_clause_link(match[1]) if match[1] in load_clauses() else match[0],
        format_docstring(member),
    )


def _format_parameters(function: griffe.Function) -> Iterator[str]:
    """Yield the source text of every parameter of `function` that the page lists."""
    has_star = False
    for parameter in function.parameters:
        if parameter.name in ("self", "cls", "draw"):
            continue
        if f"{function.name}({parameter.name})" in _UNLISTED_NAMES:
            continue
        kind = parameter.kind.name if parameter.kind else ""
        if kind == "keyword_only" and not has_star:
            yield "*"
        star_prefix = {"var_positional": "*", "var_keyword": "**"}.get(kind, "")
        has_star |= kind in ("keyword_only", "var_positional")
        default_suffix = f" = {parameter.default}" if parameter.default and not star_prefix else ""
        yield f"{star_prefix}{parameter.name}: {parameter.annotation}{default_suffix}"


def _render_signature(function: griffe.Function) -> str:
    """Return the signature of `function` as a code block.

    A signature longer than `_MAX_SIGNATURE_LENGTH` has one parameter per line.
    """
    parameters, return_type = list(_format_parameters(function)), str(function.returns)
    if function.parameters and function.parameters[0].name == "draw":
        return_type = f"st.SearchStrategy[{return_type}]"
    signature = f"{function.name}({', '.join(parameters)}) -> {return_type}"
    if len(signature) > _MAX_SIGNATURE_LENGTH:
        parameter_lines = "".join(f"    {parameter},\n" for parameter in parameters)
        signature = f"{function.name}(\n{parameter_lines}) -> {return_type}"
    return f"```{{ .python .signature }}\n{signature}\n```"


def _render_member_table(class_definition: griffe.Object) -> str:
    """Return a table of the documented fields, properties and methods of `class_definition`."""
    rows = []
    for name, member in class_definition.members.items():
        if f"{class_definition.name}.{name}" in _UNLISTED_NAMES:
            continue
        if isinstance(member, griffe.Object) and member.docstring and not name.startswith("_"):
            if isinstance(member, griffe.Function):
                parameter_names = (
                    parameter.partition(":")[0] for parameter in _format_parameters(member)
                )
                declaration = f"{name}({', '.join(parameter_names)})"
            else:
                declaration = f"{name}: {getattr(member, 'annotation', None)}".removesuffix(
                    ": None"
                )
            rows.append([f"`{declaration}`", " ".join(_render_description(member).split())])
    return render_table(["Member", "Meaning"], rows) if rows else ""


def render_reference(names: str) -> str:
    return join_blocks(
        *(
            join_blocks(
                f"### `{name}` {{#wizard_rules.{name}}}",
                _render_signature(member) if isinstance(member, griffe.Function) else None,
                _render_description(member),
                _render_member_table(member) if member.is_class else None,
                render_source_link(member.relative_package_filepath.as_posix(), member.lineno or 1),
            )
            for name, member in iter_members(names)
        )
    )


def render_summaries(names: str) -> str:
    return "\n".join(
        f"- `{name}`: {format_docstring(member).splitlines()[0]}"
        for name, member in iter_members(names)
    )
