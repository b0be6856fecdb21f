"""Loads a Python adapter, and dispatches the kit's requests to the adapter's functions."""

import importlib.util
import linecache
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any, get_args

import msgspec

from wizard_rules.calling import make_caller
from wizard_rules.errors import HouseRuleError
from wizard_rules.kit.adapter.card_translation import Cards
from wizard_rules.kit.adapter.import_guard import ImportGuard
from wizard_rules.kit.adapter.table import JsonObject, RequestAborted, Table
from wizard_rules.kit.adapter.tracer import is_user_file, normalize_function_name
from wizard_rules.kit.protocol.messages import (
    ANSWER_TYPES,
    PLAY_REQUEST_NAMES,
    PROTOCOL_VERSION,
    Error,
    Question,
    RuleQuestion,
    get_type_name,
)

ADAPTER_MODULE_NAME = "wizard_adapter"
_PARAMETERS_BY_QUESTION = {
    get_type_name(question_type): [
        "rules",
        *question_type.__struct_fields__[len(Question.__struct_fields__) :],
    ]
    for question_type in ANSWER_TYPES
}
_SINGLE_QUESTION_NAMES = tuple(map(get_type_name, get_args(RuleQuestion)))
_MAX_FRAME_COUNT = 6
"""The innermost stack frames that an error message lists, to keep a finding short."""
_MAX_ERROR_LENGTH = 4000
"""The characters of an error message that are sent, since an exception's text is unbounded."""


def _convert_to_builtin(value: object) -> object:
    """Convert `value` to a built-in type that JSON can encode, or raise `TypeError`."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"{value!r} cannot be sent: give cards as names such as 'TH', and numbers")


encode_message = msgspec.json.Encoder(enc_hook=_convert_to_builtin).encode
_NOT_IMPLEMENTED_REPLY = encode_message(Error("NotImplementedError", not_implemented=True))


def load_adapter(path: Path) -> object:
    """Execute the file at `path` as a module, and return the module.

    The adapter can import from its own directory and from the working directory.
    """
    guard = ImportGuard(path.resolve())
    guard.install_hook()
    sys.path[:0] = [str(path.resolve().parent), str(Path.cwd())]
    loader = SourceFileLoader(ADAPTER_MODULE_NAME, str(path.resolve()))
    spec = importlib.util.spec_from_file_location(loader.name, loader.path, loader=loader)
    assert spec
    module = sys.modules[loader.name] = importlib.util.module_from_spec(spec)
    # Compile the source, because the bytecode cache misses an edit within the same second.
    exec(loader.source_to_code(path.read_bytes(), loader.path), vars(module))
    # If a user's `wizard_rules` is shadowed, by any import mechanism, the kit checks its own rules.
    guard.check_module()
    return module


def format_adapter_error(error: BaseException) -> str:
    """Format `error` with the innermost stack frames that are in user code."""
    if isinstance(error, SystemExit):
        headline = f"the adapter called sys.exit({error.code!r})"
    elif isinstance(error, EOFError):
        headline = f"EOFError: {error}. The adapter has no input(): ask the table instead"
    else:
        headline = "".join(traceback.format_exception_only(error)).strip()
    frame_lines = dict.fromkeys(  # deduplicated, so that recursion cannot fill the limit
        f"  at {file_path}:{line_number} in {normalize_function_name(frame.f_code.co_qualname)}: "
        + linecache.getline(file_path, line_number).strip()
        for frame, line_number in reversed(list(traceback.walk_tb(error.__traceback__)))
        if is_user_file(file_path := frame.f_code.co_filename)
        and linecache.getline(file_path, line_number)
    )
    return "\n".join([headline, *list(frame_lines)[:_MAX_FRAME_COUNT]])


def _play_request(
    play: Callable[[Table], object],
    request: JsonObject,
    send_statement: Callable[[JsonObject], object],
    send_question: Callable[[JsonObject], Any],
) -> None:
    """Call `play` for `request`. Raise a view's encoding error, even if the engine caught it."""
    is_stopped = False

    def send_question_unless_failed(question: JsonObject) -> Any:
        nonlocal is_stopped
        # The request fails now, since the kit may abort it before its end.
        if table._view_errors and not is_stopped:
            is_stopped = True
            raise RequestAborted
        return send_question(question)

    table = Table(request, send_statement, send_question_unless_failed)
    try:
        play(table)
    except RequestAborted:
        if not is_stopped:
            raise
    if table._view_errors:
        raise table._view_errors[0]


class Responder:
    """The engine's side of the protocol, for an `adapter` module or object."""

    def __init__(self, adapter: object, on_error: Callable[[BaseException], None] | None = None):
        self._adapter, self._on_error = adapter, on_error
        self._question_handlers = {
            name: make_caller(getattr(adapter, name), fields)
            for name, fields in _PARAMETERS_BY_QUESTION.items()
            if hasattr(adapter, name)
        }
        self._play_request_names = [name for name in PLAY_REQUEST_NAMES if hasattr(adapter, name)]

    def handle_request(self, request: JsonObject, *channel: Callable[[JsonObject], Any]) -> bytes:
        """Execute `request`, and return the encoded message that completes it.

        For a game or a round, `channel` must hold two functions: one that sends a statement, and
        one that sends a question and returns the reply.
        """
        request_type = request.get("type")
        try:
            if request_type in self._question_handlers:
                return encode_message(
                    {"type": "answer", "value": self._question_handlers[request_type](request)}
                )
            if request_type in self._play_request_names:
                _play_request(getattr(self._adapter, request_type), request, *channel)
                return encode_message({"type": "done"})
            if request_type == "hello":
                return encode_message(self._build_hello())
            return encode_message({"type": "error", "message": f"unknown request {request_type!r}"})
        except HouseRuleError:
            raise  # a configuration error, which must not become a finding
        except (Exception, SystemExit) as error:
            if isinstance(error, NotImplementedError) and request_type in _SINGLE_QUESTION_NAMES:
                return _NOT_IMPLEMENTED_REPLY
            if self._on_error:
                self._on_error(error)
            message = (
                format_adapter_error(error)[:_MAX_ERROR_LENGTH].encode(errors="replace").decode()
            )
            return encode_message({"type": "error", "message": message})

    def _build_hello(self) -> JsonObject:
        """Build the `hello` message from the adapter's constants and functions."""

        def get_list_attribute(name: str, default: list[Any]) -> list[Any]:
            value = getattr(self._adapter, name, default)
            return [value] if isinstance(value, str | int) else list(value)

        cards = getattr(self._adapter, "CARDS", None)
        return {
            "type": "hello",
            "protocol": PROTOCOL_VERSION,
            "traces": getattr(self._adapter, "TRACES", True),
            "name": getattr(self._adapter, "NAME", ""),
            "rules": get_list_attribute("RULES", ["classic"]),
            "players": get_list_attribute("PLAYERS", [3, 4, 5, 6]),
            "can": [
                *self._play_request_names,
                *self._question_handlers,
                *get_list_attribute("CAN", ["own_deals"]),
                "abort",
            ],
            "interludes": get_list_attribute("INTERLUDES", []),
            "names": cards.in_own_words() if isinstance(cards, Cards) else {},
        }
