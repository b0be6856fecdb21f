"""Runs a Python adapter under the debugger, in the kit's own process."""

import sys
import threading
from bdb import BdbQuit
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from attrs import frozen

from wizard_rules.errors import WizardError
from wizard_rules.kit.adapter.responder import format_adapter_error, load_adapter
from wizard_rules.kit.protocol.messages import Message, PlayGame, ProbeMessage, Request
from wizard_rules.kit.transport.engine import Listener, Reply
from wizard_rules.kit.transport.local import LocalEngine


@frozen
class Breakpoint:
    """A source line to break at, before the message at `message_index`. The default never hits."""

    message_index: int = 0
    file: str = ""
    line: int = 0
    reason: str = ""


class DebuggedEngine(LocalEngine):
    """Opens the debugger once at a breakpoint or, without one, wherever the adapter raises."""

    def __init__(self, adapter_path: Path, initial_breakpoint: Breakpoint | None = None) -> None:
        import pdb  # before the adapter, whose cmd.py or code.py would shadow pdb's imports

        self._pdb = pdb
        self.active_breakpoint: Breakpoint | None = None
        self._message_index = 1
        threading.settrace(self._on_trace_event)  # the engine may start threads while it loads
        try:
            super().__init__(load_adapter(adapter_path), self._on_adapter_error)
        except (Exception, SystemExit) as error:
            raise WizardError(
                f"The adapter could not be loaded: {format_adapter_error(error)}"
            ) from None
        self.active_breakpoint = initial_breakpoint

    def play_request(self, request: PlayGame, listener: Listener) -> None:
        def on_message(message: Message) -> Reply | bool:
            reply = listener(message)
            # A record also contains the kit's probes.
            self._message_index += 2 if isinstance(reply, ProbeMessage) else 1
            return reply

        self._start_tracing()
        super().play_request(request, on_message)

    def ask_questions(self, questions: Iterable[Request]) -> Iterator[tuple[Request, Message]]:
        self._start_tracing()
        return super().ask_questions(questions)

    def close(self) -> None:
        threading.settrace(None)
        if self.active_breakpoint:
            sys.settrace(None)

    def _start_tracing(self) -> None:
        """Reset the message index for a new request, and trace this thread if necessary."""
        self._message_index = 1
        if self.active_breakpoint:
            sys.settrace(self._on_trace_event)

    def _on_trace_event(self, frame: FrameType, event: str, event_argument: object) -> Any:
        """Open the debugger if `frame` is at the breakpoint. This is a `sys.settrace` callback."""
        target_breakpoint = self.active_breakpoint
        if target_breakpoint and frame.f_code.co_filename != target_breakpoint.file:
            return None
        if target_breakpoint and (event, self._message_index, frame.f_lineno) == (
            "line",
            target_breakpoint.message_index,
            target_breakpoint.line,
        ):
            self.active_breakpoint = Breakpoint()
            print(
                f"{target_breakpoint.reason}\n"
                "This line likely leads to that. `up` shows its callers."
            )
            debugger = self._pdb.Pdb()
            if threading.current_thread() is not threading.main_thread():
                # Quitting would end only this thread, and leave the other threads blocked.
                debugger.set_quit = debugger.set_continue  # type: ignore[method-assign]
            debugger.set_trace(frame)
            return debugger.trace_dispatch(frame, event, event_argument)
        return self._on_trace_event

    def _on_adapter_error(self, error: BaseException) -> None:
        """Debug `error` post mortem if there is no breakpoint. Quitting interrupts the run."""
        if isinstance(error, BdbQuit):
            raise KeyboardInterrupt
        if self.active_breakpoint is None:
            print(format_adapter_error(error), file=sys.stderr)
            self._pdb.post_mortem(error.__traceback__)
            raise KeyboardInterrupt
