"""Runs a Python adapter in the kit's own process, as the reference or for debugging."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from msgspec import to_builtins
from msgspec.json import decode as decode_json

from wizard_rules.errors import WizardError
from wizard_rules.kit.adapter.responder import Responder, encode_message
from wizard_rules.kit.adapter.table import JsonObject, RequestAborted, parse_reply
from wizard_rules.kit.protocol.messages import Message, PlayGame, Request
from wizard_rules.kit.transport.engine import Engine, EngineFailure, Listener, decode


def _decode_message(line: bytes) -> Message:
    """Decode `line`, or raise `EngineFailure` if it is a malformed message."""
    try:
        message = decode(line)
    except WizardError as error:
        raise EngineFailure.from_decoding_error(error) from None
    assert message, "a table sends only known messages"
    return message


class LocalEngine(Engine):
    """An in-process adapter whose messages are encoded as JSON, as they are on a pipe."""

    def __init__(self, adapter: object, on_error: Callable[[BaseException], None] | None = None):
        self._handle_request = Responder(adapter, on_error).handle_request

    def perform_handshake(self) -> Message:
        return _decode_message(self._handle_request({"type": "hello"}))

    def play_request(self, request: PlayGame, listener: Listener) -> None:
        # An exception in the kit must not be reported as an error of the adapter.
        kit_errors: list[Exception] = []

        def send_message(fields: JsonObject) -> Any:
            line = encode_message(fields)
            try:
                if reply := listener(_decode_message(line)):
                    return reply
            except Exception as error:
                kit_errors.append(error)
            raise RequestAborted

        def ask_question(fields: JsonObject) -> Any:
            return parse_reply(decode_json(encode_message(send_message(fields))))

        with suppress(RequestAborted):
            listener(
                _decode_message(
                    self._handle_request(to_builtins(request), send_message, ask_question)
                )
            )
        if kit_errors:
            raise kit_errors[0]

    def ask_questions(self, questions: Iterable[Request]) -> Iterator[tuple[Request, Message]]:
        for question in questions:
            try:
                yield (
                    question,
                    _decode_message(self._handle_request(decode_json(encode_message(question)))),
                )
            except EngineFailure as failure:
                failure.unanswered_questions = [question]
                raise

    def close(self) -> None:
        """Do nothing, because there is no process to stop."""
