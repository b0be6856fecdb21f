"""Decodes one line of JSON into a message."""

import json
import re
from codecs import BOM_UTF8
from contextlib import suppress
from typing import Any, get_args

import msgspec

from wizard_rules.errors import WizardError
from wizard_rules.kit.protocol.messages import (
    SHARED_TYPES,
    KitDeal,
    Message,
    RecordMessage,
    Sees,
    Shown,
    get_type_name,
)
from wizard_rules.kit.protocol.misspellings import (
    describe_misspelled_field,
    find_similar_statement_type,
)
from wizard_rules.rules.deck import Card
from wizard_rules.rules.notation import parse_card, parse_suit

MAX_LINE_BYTES = 1_000_000
"""The maximum length of a message in bytes, which bounds the memory for one line."""
_MAX_QUOTED_NAME_LENGTH = 40
"""The characters of an unknown card name or message type that an error quotes."""
_MAX_ERROR_LENGTH = 200
"""The characters kept of a msgspec error, which may quote a long value."""

_CARD_FIELDS = {"hands", "hand", "cards", "trick", "turned"}
_NESTED_TYPES_BY_FIELD = {"sees": Sees, "value": KitDeal}
_CARD_NAMES = frozenset(Card)
_RESERVED_FIELDS = frozenset({"protocol", "value"})
"""In a record, a line with one of these fields is never ignored."""


_SURROGATE_OR_MARKER = re.compile("[\ud800-\udfff\ufffd]")
_JSON_ESCAPE = re.compile(
    rb"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\u(d[89a-f][0-9a-f]{2})", re.IGNORECASE
)
"""An escaped backslash, a surrogate pair, or a lone surrogate, whose digits are group 1."""


def escape_surrogates(text: str) -> str:
    """Replace each surrogate and U+FFFD in `text` with U+FFFD followed by its hex code.

    UTF-8 cannot encode surrogates.
    """
    return _SURROGATE_OR_MARKER.sub(lambda match: f"\ufffd{ord(match[0]):x}", text)


def _escape_json_surrogates(line: bytes) -> bytes:
    """Apply `escape_surrogates` to the lone surrogates in `line`, which msgspec rejects."""

    def replace_escape(match: re.Match[bytes]) -> bytes:
        return escape_surrogates(chr(int(match[1], 16))).encode() if match[1] else match[0]

    return _JSON_ESCAPE.sub(replace_escape, line)


class NotAMessageError(WizardError):
    """A line is not intended as a message: it is plain text, or JSON with no `type`."""


class CardNameError(WizardError):
    """A message has an invalid name where a card or a suit belongs."""


def is_card_name_error(error: msgspec.ValidationError, message_type: str = "") -> bool:
    """Return whether `error`, raised for a message of `message_type`, is about a card or a suit.

    msgspec gives the problem and its path only as text.
    """
    problem, _, path = str(error).partition(" - at `$.")
    is_card_field = message_type == "trump" or bool(re.match(r"(hands|turned|trump)\b", path))
    return problem.startswith("Invalid enum value") or (is_card_field and "`str" in problem)


class Decoder:
    """A decoder of the types in `message_union`, in the strict form required of a live engine."""

    def __init__(self, message_union: Any) -> None:
        self._decode_strictly = msgspec.json.Decoder(message_union).decode
        self._types_by_name = {
            get_type_name(message_type): message_type for message_type in get_args(message_union)
        }

    def decode(self, line: bytes) -> Message | None:
        """Return the message in `line`, or None if its type is unknown.

        Raise `WizardError` if the message is malformed.
        """
        try:
            message: Message = self._decode_strictly(line)
        except msgspec.DecodeError, UnicodeDecodeError, RecursionError:
            try:
                return self._decode_leniently(line.removeprefix(BOM_UTF8).strip())
            except RecursionError:
                raise WizardError("the JSON is nested too deeply") from None
        return message

    def _decode_leniently(self, line: bytes) -> Message | None:
        """Decode `line`, which the typed decoder rejected, by normalizing its fields."""
        if not line:
            return None
        try:
            fields = msgspec.json.decode(_escape_json_surrogates(line))
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            error_type = WizardError if self.is_intended_as_message(line) else NotAMessageError
            raise error_type(
                f"not JSON: {str(error).removeprefix('JSON is malformed: ')}"
            ) from None
        type_name = self._get_type_name(fields) if isinstance(fields, dict) else None
        if not isinstance(type_name, str):
            raise NotAMessageError('not a JSON object with a "type"')
        if type_name not in self._types_by_name:
            self._on_unknown_type(type_name, fields)
            return None
        return self._convert_fields(type_name, fields)

    def _convert_fields(self, type_name: str, fields: dict[str, Any]) -> Message | None:
        """Convert `fields` to a message of the type `type_name`, or raise `WizardError`."""
        message_type = self._types_by_name[type_name]
        try:
            message: Message = msgspec.convert(
                self._normalize_fields(fields, message_type, type_name), message_type
            )
        except msgspec.ValidationError as error:
            error_type = CardNameError if is_card_name_error(error, type_name) else WizardError
            raise error_type(f"in `{type_name}`, {_format_validation_error(error)}") from None
        except WizardError as error:
            raise type(error)(f"in `{type_name}`, {error}") from None
        return message

    def is_intended_as_message(self, line: bytes) -> bool:
        """Return whether the undecodable `line` is a malformed message rather than log output."""
        if not line.startswith(b'{"') or b'"type"' not in line:
            return False
        try:  # unlike msgspec, this reads the NaN that loggers write
            return json.loads(line.decode(errors="replace")).get("type") in list(
                self._types_by_name
            )
        except ValueError, RecursionError:
            return True

    def _get_type_name(self, fields: dict[str, Any]) -> object:
        return fields.get("type")

    def _on_unknown_type(self, type_name: str, fields: dict[str, Any]) -> None:
        """Handle a message with `fields` whose `type_name` is unknown. By default, ignore it."""

    def _normalize_fields(
        self, fields: dict[str, Any], message_type: Any, type_name: str
    ) -> dict[str, Any]:
        """Return the entries of `fields` that `message_type` defines, with normalized values."""
        known_fields = {}
        for key, value in fields.items():
            # Arbitrary data, not the fields of a `KitDeal`.
            if message_type is Shown and key == "value":
                known_fields[key] = value
            elif key in message_type.__struct_fields__:
                try:
                    known_fields[key] = self._normalize_value(value, key, type_name)
                except WizardError as error:
                    raise type(error)(f"field `{key}`: {error}") from None
        return known_fields

    def _normalize_value(self, value: Any, key: str, type_name: str) -> Any:
        """Normalize `value`, which is the field `key` of a message of the type `type_name`."""
        if isinstance(value, list):
            return [self._normalize_value(item, key, type_name) for item in value]
        if isinstance(value, dict) and key in _NESTED_TYPES_BY_FIELD:
            return self._normalize_fields(value, _NESTED_TYPES_BY_FIELD[key], type_name)
        if isinstance(value, float) and value.is_integer():
            return int(value)
        if not isinstance(value, str):
            return value
        if key in _CARD_FIELDS or (type_name == "card" and key in ("offered", "value")):
            return self._parse_card_name(value)
        return self._normalize_text(value, key)

    def _normalize_text(self, text: str, key: str) -> str:
        return text

    def _parse_card_name(self, text: str) -> Card:
        """Return the card named `text`, or raise `CardNameError` with a suggested spelling."""
        if text in _CARD_NAMES:
            return Card(text)
        suggestion = "cards are 2C ... 9C, TC, JC, QC, KC, AC in C, D, H, S, Wizard and Jester"
        with suppress(WizardError):
            suggestion = f"write {parse_card(text)}"
        raise CardNameError(f"unknown card name {text[:_MAX_QUOTED_NAME_LENGTH]!r}: {suggestion}")


class RecordDecoder(Decoder):
    """A decoder of record files, which accepts any letter case and any spelling of a card.

    It stores an ignored field or type that may be misspelled in `suspected_misspelling`, for the
    caller to consume.
    """

    def __init__(self) -> None:
        super().__init__(RecordMessage)
        self.suspected_misspelling: str | tuple[str, type[Message]] | None = None
        """A misspelled field's description, or an unknown type and the statement it resembles."""

    def _get_type_name(self, fields: dict[str, Any]) -> object:
        type_name = _normalize_keys(fields).get("type")
        return type_name.strip().lower() if isinstance(type_name, str) else None

    def _convert_fields(self, type_name: str, fields: dict[str, Any]) -> Message | None:
        try:
            return super()._convert_fields(type_name, fields)
        except WizardError:
            if self._types_by_name[type_name] in SHARED_TYPES and _RESERVED_FIELDS.isdisjoint(
                _normalize_keys(fields)
            ):
                return None
            raise

    def _on_unknown_type(self, type_name: str, fields: dict[str, Any]) -> None:
        fields = _normalize_keys(fields)
        if type_name != "hello" and fields.keys() & _RESERVED_FIELDS:
            raise WizardError(
                f"field `type`: {type_name[:_MAX_QUOTED_NAME_LENGTH]!r} "
                "is not a request or a question"
            )
        if message_type := find_similar_statement_type(type_name, fields):
            self.suspected_misspelling = type_name, message_type

    def _normalize_fields(
        self, fields: dict[str, Any], message_type: Any, type_name: str
    ) -> dict[str, Any]:
        fields = _normalize_keys(fields)
        known_fields = super()._normalize_fields(fields, message_type, type_name)
        if len(fields) - len(known_fields) > ("type" in fields) and (
            problem := describe_misspelled_field(fields, message_type)
        ):
            self.suspected_misspelling = f"in `{type_name}`, {problem}"
        return known_fields

    def _normalize_text(self, text: str, key: str) -> str:
        return parse_suit(text) if key == "trump" else text.lower() if key == "deals" else text

    def _parse_card_name(self, text: str) -> Card:
        return parse_card(text)


def _normalize_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in fields.items()}


def _format_validation_error(error: msgspec.ValidationError) -> str:
    """Return the text of `error`, reworded to start with the path of the invalid field."""
    problem, _, path = str(error).partition(" - at `$.")
    problem = re.sub(r"^Object missing required", "missing", problem[:_MAX_ERROR_LENGTH])
    problem = problem[0].lower() + problem[1:]
    return f"field `{path}: {problem}" if path else problem
