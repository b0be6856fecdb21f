"""Render an example of the specification as a figure: diagram, result and rival result."""

from collections.abc import Sequence

from docs.builder.browser.state import build_example_query
from docs.builder.markup import embed_html, render_clause_link, render_div
from wizard_rules.clauses.diagram import render_diagram
from wizard_rules.clauses.drawing import render_card_row, render_text_with_cards
from wizard_rules.clauses.example_diagrams import build_example_diagram, explain_example
from wizard_rules.clauses.example_results import describe_example_result
from wizard_rules.clauses.examples import Example, parse_example, run_example
from wizard_rules.errors import WizardError
from wizard_rules.rules.notation import parse_cards


def render_cards(cards_text: str) -> str:
    """Return an HTML row of the cards that `cards_text` names."""
    return embed_html(render_card_row(parse_cards(cards_text)))


def parse_verified_examples(examples_text: str) -> list[Example]:
    """Parse `examples_text`, and verify every example against the rules.

    The examples use the syntax of `spec/index.md`, separated by ` ;; `. Raise `WizardError`, which
    stops the build, if the rules give a different result.
    """
    examples = [parse_example(line, "classic") for line in examples_text.split(" ;; ")]
    for example in examples:
        if (actual_result := run_example(example)) != example.result:
            raise WizardError(f"the rules give {actual_result!r} for the example {example.line!r}")
    return examples


def render_example_figures(examples_text: str) -> str:
    return render_gallery(parse_verified_examples(examples_text))


def render_example_list(examples_text: str) -> str:
    """Return a Markdown list with one line of plain text per example in `examples_text`."""
    list_items = []
    for example in parse_verified_examples(examples_text):
        formatted_fields = (
            f"{name} `{value}`" for name, value in example.fields if value != "classic"
        )
        list_items.append(
            f"- With {', '.join(formatted_fields)}: "
            f"**{describe_example_result(example, example.result)}**"
        )
    return "\n".join(list_items)


def render_gallery(examples: Sequence[Example]) -> str:
    return render_div("examples", *map(_render_figure, examples)) if examples else ""


def render_playground_link(query: str) -> str:
    return f"[Open in the playground](/playground/index.md?{query}){{ .try }}"


def _render_result(example: Example) -> str:
    explanation = explain_example(example)
    result_html = render_text_with_cards(
        explanation.summary if explanation else describe_example_result(example, example.result)
    )
    if example.result.startswith("refused "):
        return f"{result_html} It breaks {render_clause_link(example.result.split()[1])}."
    return result_html


def _render_figure(example: Example) -> str:
    rival_html = example.rival and render_text_with_cards(
        describe_example_result(example, example.rival)
    )
    return render_div(
        "example",
        f"With `{example.rules}`\n{{ .rules }}" if example.rules.changed else None,
        embed_html(render_diagram(build_example_diagram(example))),
        f"{_render_result(example)}\n{{ .result }}",
        example.remark,
        rival_html and f"*By the rival reading:* {rival_html}\n{{ .rival }}",
        render_playground_link(build_example_query(example)),
    )
