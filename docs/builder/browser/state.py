"""The playground's input state and its rendered output."""

from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode

from attrs import frozen

from wizard_rules import RuleSet, WizardError, parse_rules
from wizard_rules.clauses.examples import Example

MAX_QUOTED_INPUT_LENGTH = 40
"""The number of characters of invalid input that an error message quotes, to keep it short."""


def parse_integer(field_label: str, text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise WizardError(
            f"{field_label} is a whole number, not {text[:MAX_QUOTED_INPUT_LENGTH]!r}."
        ) from None


@frozen
class State:
    """The parsed query of the page's URL: the fields of an example, and the playground's own."""

    fields: Mapping[str, str]

    @classmethod
    def from_query(cls, query: str) -> State:
        return cls(dict(parse_qsl(query.removeprefix("?"))))

    def __str__(self) -> str:
        return urlencode({name: value for name, value in self.fields.items() if value})

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    def with_fields(self, **changes: object) -> State:
        return State({**self.fields, **{name: str(value) for name, value in changes.items()}})

    def select_fields(self, *names: str) -> State:
        return State({name: self[name] for name in names})

    def split_field(self, name: str) -> list[str]:
        return self[name].replace(",", " ").split()

    def parse_integer_field(self, name: str, default: int) -> int:
        return parse_integer(name, self[name]) if self[name] else default

    @property
    def rules(self) -> RuleSet:
        return parse_rules(self["rules"] or "classic")

    @property
    def example(self) -> Example:
        non_empty_fields = {
            name: value.strip() for name, value in self.fields.items() if value.strip()
        }
        fields = tuple((non_empty_fields | {"rules": str(self.rules)}).items())
        return Example("", self["kind"], fields, "", None, None)


@frozen
class Screen:
    """The HTML of the parts of the playground that depend on the mode."""

    answer: str
    """The result, which is always visible. A screen reader announces changes to it."""
    stage: str = ""
    """The diagram of the table, or the deck from which cards are picked."""
    actions: str = ""
    """The buttons that are displayed beside `answer`."""
    details: str = ""


def build_example_query(example: Example) -> str:
    """Return the URL query that opens `example` in the playground."""
    state = State(dict(example.fields))
    if (state["hands"] or state["trick"] or state["hand"]) and not state["move"]:
        return str(state)
    return str(state.with_fields(kind=example.kind))
