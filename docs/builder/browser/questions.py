"""The playground mode for examples that are neither a trick nor a round."""

from docs.builder.browser.controls import render_text_input
from docs.builder.browser.explanations import render_error, render_sentence
from docs.builder.browser.state import MAX_QUOTED_INPUT_LENGTH, Screen, State
from wizard_rules import RuleError, WizardError
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.clauses.diagram import render_diagram
from wizard_rules.clauses.example_diagrams import FIELD_LABELS, build_example_diagram
from wizard_rules.clauses.example_results import describe_example_result
from wizard_rules.clauses.examples import run_example

# The limit on `size` and `rounds`, so that a typed number cannot freeze the browser.
_MAX_INPUT_COUNT = 100
_FIELD_LABELS = FIELD_LABELS | {
    "turned": "Turned card",
    "dealer": "Dealer",
    "hands": "Hands, by seat",
    "moves": "Moves so far",
    "seat": "Seat",
    "move": "Kind of move",
}


def _list_field_names(kind: str) -> list[str]:
    """Return the names of the fields that the specification's examples of `kind` use."""
    examples = (example for clause in load_clauses().values() for example in clause.examples)
    used_names = {
        name for example in examples if example.kind == kind for name, _ in example.fields
    }
    return [name for name in _FIELD_LABELS if name in used_names]


def render_fields(state: State) -> str:
    return "".join(
        render_text_input(_FIELD_LABELS[name], name, state[name])
        for name in _list_field_names(state["kind"])
    )


def render_screen(state: State) -> Screen:
    if not _list_field_names(state["kind"]):
        raise WizardError(f"No example is of the kind {state['kind'][:MAX_QUOTED_INPUT_LENGTH]!r}.")
    if (
        max(state.parse_integer_field("size", 0), state.parse_integer_field("rounds", 0))
        > _MAX_INPUT_COUNT
    ):
        raise WizardError(f"The playground counts cards and rounds up to {_MAX_INPUT_COUNT}.")
    example = state.example
    try:
        result, diagram_html = run_example(example), render_diagram(build_example_diagram(example))
    except WizardError:
        raise
    except ValueError, TypeError, KeyError:
        raise WizardError("Fill in each field, with whole numbers or a single card.") from None
    if result.startswith("refused "):
        return Screen(render_error(RuleError(result.split()[1], "This is refused.")), diagram_html)
    return Screen(render_sentence(describe_example_result(example, result), "result"), diagram_html)
