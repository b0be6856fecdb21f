"""Converts the value of `table.shown` to JSON data that is equal only for equal contents.

A value with no JSON equivalent gets a tag, which is a key in angle brackets: `{"<float>": "nan"}`.
A key that is not a string is its JSON in angle brackets, and a string key that starts with `<`
gets a second one. wizard-kit.mjs and WizardKit.java use the same notation.
"""

import dataclasses
import datetime
import inspect
import io
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from enum import Enum, Flag
from functools import cache, cached_property
from itertools import islice
from numbers import Number
from pathlib import PurePath
from typing import Any
from uuid import UUID

import msgspec

from wizard_rules.kit.protocol.decoding import MAX_LINE_BYTES, escape_surrogates

MAX_DEPTH = 100
"""The nesting depth of a view, which keeps the encoder within Python's recursion limit."""
MAX_ITEM_COUNT = MAX_LINE_BYTES // 2
"""An item takes at least two bytes, so a value with more does not fit in a message."""

_MAX_FAST_PATH_LENGTH = 100
"""The longest sequence on the fast path, which skips the check of `MAX_ITEM_COUNT`."""
_JSON_SCALAR_TYPES = frozenset({int, bool, type(None)})
_TEXTUAL_TYPES = (Number, datetime.date, datetime.time, datetime.timedelta, PurePath, UUID)


class ViewEncodingError(Exception):
    """Raised for an unencodable view. It is not a `ValueError`, which often signals a refusal."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason, self.path = reason, ""

    def __str__(self) -> str:
        return f"table.shown cannot encode value{self.path}: {self.reason}"


def encode_view(value: object) -> Any:
    """Return `value` as JSON data, or raise `ViewEncodingError` with the path of the bad part."""
    return _ViewEncoder().encode_value(value)


class _ViewEncoder:
    """The state of one traversal: the ancestors of the current value, and an item count."""

    def __init__(self) -> None:
        self._ancestor_depths: dict[int, int] = {}
        self._item_count = 0

    def encode_value(self, value: Any) -> Any:
        value_type: type = type(value)
        if isinstance(value, str):
            text = str.__str__(value)  # a subclass, such as an enum, may override `__str__`
            return text if text.isascii() else escape_surrogates(text)
        if value_type in _JSON_SCALAR_TYPES:
            return value
        # Fast paths for a card or a list of numbers, which cannot be part of a cycle.
        encoder = _select_encoder(value_type)
        if (
            encoder is _encode_sequence
            and len(value) <= _MAX_FAST_PATH_LENGTH
            and _are_json_scalars(value)
        ):
            self._item_count += len(value)
            return list(value)
        if encoder is _encode_dataclass and _are_json_scalars(value.__dict__.values()):
            return {"<class>": value_type.__name__, **value.__dict__}
        depths, identity = self._ancestor_depths, id(value)
        if identity in depths:
            return {"<cycle>": len(depths) - depths[identity]}
        if len(depths) >= MAX_DEPTH:
            raise ViewEncodingError(f"it is nested more than {MAX_DEPTH} levels deep")
        depths[identity] = len(depths)
        try:
            return encoder(self, value)
        except ViewEncodingError:
            raise
        except Exception as error:  # from the value's own methods, or `__reduce_ex__`
            raise ViewEncodingError(f"{type(error).__name__}: {error}") from error
        finally:
            del depths[identity]

    def _count_items(self, count: int) -> None:
        self._item_count += count
        if self._item_count > MAX_ITEM_COUNT:
            raise ViewEncodingError(f"the view has more than {MAX_ITEM_COUNT:,} items")

    def encode_items(self, values: Iterable[Any]) -> list[Any]:
        items = list(islice(values, MAX_ITEM_COUNT + 1))
        self._count_items(len(items))
        if _are_json_scalars(items):
            return items
        try:
            for index, item in enumerate(items):
                items[index] = self.encode_value(item)
        except ViewEncodingError as error:
            error.path = f"[{index}]{error.path}"
            raise
        return items

    def encode_set(self, values: Iterable[Any]) -> list[Any]:
        """Encode and sort `values`, since set order depends on addresses and insertion order."""
        return sorted(self.encode_items(values), key=msgspec.json.encode)

    def encode_mapping(self, mapping: Mapping[Any, Any]) -> dict[str, Any]:
        self._count_items(len(mapping))
        encoded: dict[str, Any] = {}
        for key, item in mapping.items():
            name = "(key)"
            try:
                encoded_key = key if type(key) is str and key.isascii() else self.encode_value(key)
                if type(encoded_key) is not str:
                    name = f"<{msgspec.json.encode(encoded_key).decode()}>"
                else:
                    name = f"<{encoded_key}" if encoded_key[:1] == "<" else encoded_key
                if name in encoded:  # distinct objects with equal contents
                    name = f"<#{len(encoded)}>{name}"
                encoded[name] = self.encode_value(item)
            except ViewEncodingError as error:
                error.path = f".{name}{error.path}"
                raise
        return encoded

    def encode_array(self, value: Any) -> Any:
        """Encode `value`, which is a NumPy array or scalar, a tensor or a data frame."""
        items = (value if hasattr(value, "tolist") else value.__array__()).tolist()
        if type(items) is type(value):  # numpy.longdouble has no Python equivalent
            return _encode_text(self, value)
        dtype_kind = getattr(getattr(value, "dtype", None), "kind", None)
        if dtype_kind in ("b", "i", "u") or (dtype_kind == "f" and _is_finite_array(value)):
            return items
        return self.encode_value(items)

    def encode_attributes(self, value: object, attributes: Mapping[str, Any]) -> dict[str, Any]:
        value_type: type = type(value)
        if cached_names := _find_cached_properties(value_type):
            attributes = {
                name: item for name, item in attributes.items() if name not in cached_names
            }
        return {"<class>": value_type.__name__, **self.encode_mapping(attributes)}

    def encode_iterable(self, value: Any) -> Any:
        items = self.encode_items(value)
        public_attributes = {
            name: item
            for name, item in getattr(value, "__dict__", {}).items()
            if not name.startswith("_")
        }
        return (
            self.encode_attributes(value, public_attributes) | {"<items>": items}
            if public_attributes
            else items
        )

    def encode_object(self, value: Any) -> dict[str, Any]:
        """Encode the state of `value` that `pickle` would save. Sockets, locks and files fail."""
        if type(value) is object or inspect.isroutine(value):
            raise ViewEncodingError(f"an instance of {type(value).__name__} has no data to compare")
        reduced = value.__reduce_ex__(4)
        if isinstance(reduced, str):  # the global name of a singleton
            return {"<class>": type(value).__name__, "<name>": reduced}
        match reduced[2:3]:
            case [dict() as attributes]:
                pass
            case [(dict() | None as instance_dict, dict() as slots)]:
                attributes = (instance_dict or {}) | slots
            case [state] if state is not None:
                attributes = {"state": state}
            case _:
                attributes = {}
        encoded = self.encode_attributes(value, attributes)
        if arguments := [argument for argument in reduced[1] if argument is not type(value)]:
            encoded["<arguments>"] = self.encode_items(arguments)
        return encoded


def _are_json_scalars(values: Iterable[Any]) -> bool:
    for value in values:  # faster than `all` with a generator
        if not (value.isascii() if type(value) is str else type(value) in _JSON_SCALAR_TYPES):
            return False
    return True


def _encode_sequence(encoder: _ViewEncoder, value: Sequence[Any]) -> list[Any]:
    return encoder.encode_items(value)


def _encode_dataclass(encoder: _ViewEncoder, value: object) -> dict[str, Any]:
    return encoder.encode_attributes(value, vars(value))


def _is_finite_array(array: Any) -> bool:
    return bool(array.itemsize <= 8 and (abs(array) < math.inf).all())


def _encode_text(_: _ViewEncoder, value: object) -> dict[str, str]:
    return {f"<{type(value).__name__}>": escape_surrogates(str(value))}


def _encode_float(_: _ViewEncoder, value: float) -> object:
    return float(value) if math.isfinite(value) else {"<float>": str(float(value))}


def _encode_enum(_: _ViewEncoder, member: Enum) -> dict[str, str]:
    name = member.value if isinstance(member, Flag) else member.name
    return {"<enum>": f"{type(member).__name__}.{name}"}


def _reject_stream(_: _ViewEncoder, value: object) -> None:
    raise ViewEncodingError(f"reading a {type(value).__name__} would consume it")


@cache
def _find_cached_properties(value_type: type) -> frozenset[str]:
    """Return the names of the cached properties of `value_type`.

    They are excluded from a view, because their presence in `__dict__` depends on earlier calls.
    """
    members = inspect.getmembers_static(
        value_type, lambda member: isinstance(member, cached_property)
    )
    return frozenset(name for name, _ in members)


def _get_field_names(value_type: Any) -> Sequence[str]:
    """Return the fields of a struct or dataclass `value_type`, which `pickle` may save unnamed."""
    if issubclass(value_type, msgspec.Struct):
        return value_type.__struct_fields__  # type: ignore[no-any-return]
    if dataclasses.is_dataclass(value_type):
        return [field.name for field in dataclasses.fields(value_type)]
    return ()


_Encoder = Callable[[_ViewEncoder, Any], Any]
_ENCODERS: list[tuple[type | tuple[type, ...], _Encoder]] = [
    (int, lambda _, value: int(value)),
    (float, _encode_float),
    (Enum, _encode_enum),
    ((bytes, bytearray, memoryview), lambda _, value: {"<bytes>": value.hex()}),
    (type, lambda _, value: {"<type>": value.__qualname__}),
    (io.IOBase, _reject_stream),
    (Mapping, _ViewEncoder.encode_mapping),
    (AbstractSet, _ViewEncoder.encode_set),
    ((list, tuple), _encode_sequence),
    (Sequence, _ViewEncoder.encode_items),
]


@cache
def _select_encoder(value_type: Any) -> _Encoder:
    for base, encoder in _ENCODERS:
        if issubclass(value_type, base):
            return encoder
    if hasattr(value_type, "tolist") or hasattr(value_type, "__array__"):
        return _ViewEncoder.encode_array
    if issubclass(value_type, _TEXTUAL_TYPES):
        return _encode_text
    if names := _get_field_names(value_type):
        has_slots = any(vars(base).get("__slots__") for base in value_type.__mro__)
        if value_type.__dictoffset__ and not (has_slots or _find_cached_properties(value_type)):
            return _encode_dataclass
        return lambda self, value: self.encode_attributes(
            value, {name: getattr(value, name) for name in names} | getattr(value, "__dict__", {})
        )
    if issubclass(value_type, Iterable):
        return _ViewEncoder.encode_iterable
    return _ViewEncoder.encode_object
