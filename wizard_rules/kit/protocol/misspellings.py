"""Distinguishes misspelled names in a record from the extensions that the protocol allows.

An unknown name counts as a misspelling only if it is similar to a known name that is absent.
"""

from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from wizard_rules.kit.protocol import messages as m

# The JSON types of the optional fields that the oracle checks. A missing required field is already
# a decoding error.
_FIELD_TYPES: dict[str, type] = {
    **dict.fromkeys(("offered", "hands", "bids", "credits", "points", "totals", "winners"), list),
    **dict.fromkeys(("seat", "dealer", "winner"), int),
    **{"sees": dict, "turned": str, "trump": str, "value": object},
}
_SYNONYMS = {"points": "scores", "totals": "scores", "value": "answer"}
_STATEMENT_TYPES: tuple[type[m.Message], ...] = (
    m.Scored,
    m.TrickTaken,
    m.Over,
    m.Dealt,
    m.Refused,
    m.Done,
    m.Error,
)
_MIN_NAME_SIMILARITY = 0.8
"""The `SequenceMatcher` ratio from which an unknown name counts as similar to a known name."""
_MIN_TYPE_SIMILARITY = 0.6
"""The lower ratio that suffices for a statement type, whose fields are known to match."""
_MAX_NAME_LENGTH = 40
"""The characters of an unknown name that are compared or quoted, since its length is unbounded."""
_MIN_INDICATOR_COUNT = 2
"""The indicators of a misspelled field that must hold, since any one alone occurs by chance."""
_NEIGHBOR_MESSAGE_COUNT = 2
"""The messages on each side of an unknown statement that are searched for the known type."""


@lru_cache(4096)
def _calculate_similarity(name: str, known_name: str) -> float:
    """Return the similarity, from 0 to 1, of `name` to `known_name` or to its synonym."""
    return max(
        SequenceMatcher(None, name, spelling).ratio()
        for spelling in (known_name, _SYNONYMS.get(known_name, known_name))
    )


def _is_similar_name(name: str, known_name: str) -> bool:
    return _calculate_similarity(name[:_MAX_NAME_LENGTH], known_name) >= _MIN_NAME_SIMILARITY


def _list_checked_fields(message_type: Any) -> list[str]:
    return [field for field in message_type.__struct_fields__ if field in _FIELD_TYPES]


def describe_misspelled_field(fields: dict[str, Any], message_type: Any) -> str | None:
    """Return an error message for the first misspelled key of `fields`, or None if there is none.

    An unknown key is a misspelling of an absent field of `message_type` if both its name and its
    JSON type match. Either match suffices if the message would otherwise have no checked field.
    """
    checked_fields = _list_checked_fields(message_type)
    absent_fields = [field for field in checked_fields if field not in fields]
    is_empty_result = message_type in (m.Scored, m.TrickTaken) and absent_fields == checked_fields
    for name, value in fields.items():
        if name != "type" and name not in message_type.__struct_fields__:
            suggestions = [
                f"`{field}`"
                for field in absent_fields
                if _is_similar_name(name, field)
                + isinstance(value, _FIELD_TYPES[field])
                + is_empty_result
                >= _MIN_INDICATOR_COUNT
            ]
            if suggestions:
                quoted_name = repr(name[:_MAX_NAME_LENGTH])
                return f"field {quoted_name} is not judged: write {' or '.join(suggestions)}"
    return None


def find_similar_statement_type(name: str, fields: dict[str, Any]) -> type[m.Message] | None:
    """Return the known statement type that best matches the unknown type `name` and `fields`."""

    def has_similar_content(message_type: type[m.Message]) -> bool:
        if checked_fields := _list_checked_fields(message_type):
            return any(
                _is_similar_name(key, field) and isinstance(value, _FIELD_TYPES[field])
                for key, value in fields.items()
                for field in checked_fields
            )
        return _is_similar_name(name, m.get_type_name(message_type))

    candidate_types = filter(has_similar_content, _STATEMENT_TYPES)
    return max(
        candidate_types,
        key=lambda message_type: _calculate_similarity(
            name[:_MAX_NAME_LENGTH], m.get_type_name(message_type)
        ),
        default=None,
    )


def is_misspelled_statement(
    name: str, message_type: type[m.Message], record: m.Record, message_index: int
) -> bool:
    """Return whether the unknown type `name` is a misspelling of `message_type`.

    The unknown statement was read immediately before `record[message_index]`.
    """
    if (
        _calculate_similarity(name[:_MAX_NAME_LENGTH], m.get_type_name(message_type))
        >= _MIN_TYPE_SIMILARITY
    ):
        start_index = max(message_index - _NEIGHBOR_MESSAGE_COUNT, 0)
        return message_type not in map(
            type, record[start_index : message_index + _NEIGHBOR_MESSAGE_COUNT]
        )
    return m.ASK_TYPES.isdisjoint(map(type, record[message_index:])) and message_type not in map(
        type, record
    )
