"""Runs a Python adapter as a process that implements the protocol on standard input and output."""

import faulthandler
import os
import signal
import sys
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from wizard_rules.kit.adapter.polling import make_spinning_reader
from wizard_rules.kit.adapter.responder import (
    ADAPTER_MODULE_NAME,
    Responder,
    encode_message,
    format_adapter_error,
    load_adapter,
)
from wizard_rules.kit.adapter.table import JsonObject, RequestAborted, parse_reply
from wizard_rules.kit.adapter.tracer import TRACE_ENV_VAR, LineTracer


def _read_lines(descriptor: int) -> Iterator[bytes]:
    """Yield the non-blank lines read from the file `descriptor` until end of file."""
    partial_line = b""
    for data in chain(iter(make_spinning_reader(descriptor), b""), [b"\n"]):
        *lines, partial_line = (partial_line + data).split(b"\n")
        yield from filter(bytes.strip, lines)


def serve_adapter(adapter_factory: Callable[[], object]) -> None:
    """Answer requests with the adapter that `adapter_factory` returns, until standard input ends.

    The adapter's standard output is redirected to standard error.
    """
    output_stream, input_lines = os.fdopen(os.dup(1), "wb"), _read_lines(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    decode_message = msgspec.json.Decoder(JsonObject).decode

    tracer = LineTracer() if os.environ.pop(TRACE_ENV_VAR, None) else None

    def write_line(line: bytes) -> None:
        if tracer:
            adapter_path = getattr(sys.modules.get(ADAPTER_MODULE_NAME), "__file__", "")
            trace_message = {"type": "ran", "adapter": adapter_path} | tracer.drain_trace()
            line = encode_message(trace_message) + b"\n" + line
        output_stream.write(line + b"\n")
        output_stream.flush()  # so that a delay or a hang is not attributed to the previous message

    def send_statement(message: JsonObject) -> None:
        write_line(encode_message(message))

    def send_question(question: JsonObject) -> Any:
        send_statement(question)
        if line := next(input_lines, None):
            return parse_reply(decode_message(line))
        os._exit(0)  # the adapter might catch `SystemExit` and repeat the question indefinitely

    try:
        responder = Responder(adapter_factory())
    except (Exception, SystemExit) as error:
        sys.exit(f"The adapter could not be loaded: {format_adapter_error(error)}")
    if tracer:
        tracer.include_libraries()
    for line in input_lines:
        try:
            request = decode_message(line)
        except (ValueError, RecursionError) as error:
            send_statement({"type": "error", "message": f"unreadable request: {error}"})
        else:
            try:
                write_line(responder.handle_request(request, send_statement, send_question))
            except RequestAborted:
                send_statement({"type": "done"})


if __name__ == "__main__":
    sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    if sys.platform != "win32":
        faulthandler.register(signal.SIGTERM, chain=True)  # prints the stack of a hang
    serve_adapter(lambda: load_adapter(Path(sys.argv[1])))
