"""Communicates with an engine in a child process."""

import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from time import monotonic

import msgspec

from wizard_rules.errors import WizardError
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.protocol.decoding import MAX_LINE_BYTES, NotAMessageError
from wizard_rules.kit.protocol.messages import (
    PROTOCOL_VERSION,
    Abort,
    Done,
    Error,
    Hello,
    Message,
    PlayGame,
    Request,
)
from wizard_rules.kit.transport.engine import Engine, EngineFailure, Listener, decode, decoder
from wizard_rules.kit.transport.logs import excerpt_tail, truncate_text
from wizard_rules.kit.transport.process import Process
from wizard_rules.kit.transport.stack_traces import split_thread_dumps

_MAX_BATCH_SIZE = 400
"""The most single questions that are sent before their replies are read."""
_MAX_TEXT_LENGTH = 4000
"""The characters kept of a free-text field of a message."""
_MAX_BATCH_GROWTH_FACTOR = 4
"""The largest ratio of a batch's size to that of the previous batch."""
_BATCHES_PER_TIMEOUT = 10
"""The number of batches that should fit in the timeout, as a margin for slow answers."""
_MIN_ELAPSED_SECONDS = 1e-6
"""The lower bound on a batch's measured duration, which prevents division by zero."""
_FIRST_USE_TIMEOUT_FACTOR = 2
"""The multiple of the timeout that applies to the first request of each type."""
_MAX_LOG_LINE_LENGTH = 300
"""The length to which a line of the engine's output is truncated in the log."""
_MAX_STACK_LINE_COUNT = 12
"""The most lines of thread dumps that are appended to the log."""
_EXIT_TIMEOUT_SECONDS = 0.5
"""The time that a process has to exit by itself when the engine is closed."""
_ABORT_TIMEOUT_SECONDS = 1
"""The time that an engine has to end an aborted request, before it is restarted."""
_encoder = msgspec.json.Encoder()


def _truncate_free_text(message: Message) -> Message:
    """Truncate the free-text fields of `message` in place, to bound the memory of records."""
    for field_name in ("reason", "message"):
        if text := getattr(message, field_name, None):
            setattr(message, field_name, truncate_text(text, _MAX_TEXT_LENGTH))
    return message


class PipedEngine(Engine):
    """An engine process that uses the protocol on its standard input and output.

    `timeout_seconds` applies to each message.
    """

    can_restart = True

    def __init__(
        self, command: Sequence[str], timeout_seconds: float, working_directory: Path | None = None
    ) -> None:
        self._command, self._timeout_seconds, self._working_directory = (
            command,
            timeout_seconds,
            working_directory,
        )
        self._process: Process | None = None
        self._hello: Message | None = None
        self._log = b""
        self._warmed_up_types: set[type[Message]] = set()
        self._max_batch_size = _MAX_BATCH_SIZE
        self._environment: Mapping[str, str] = {}
        self._intercept_line: Callable[[bytes], bool] | None = None

    def copy(
        self,
        environment: Mapping[str, str] = {},
        intercept_line: Callable[[bytes], bool] | None = None,
    ) -> PipedEngine:
        """Return an unstarted copy of this engine, with the extra variables in `environment`.

        An output line for which `intercept_line` returns true is neither decoded nor logged.
        """
        engine = PipedEngine(self._command, self._timeout_seconds, self._working_directory)
        engine._environment, engine._intercept_line = environment, intercept_line
        return engine

    @property
    def can_trace(self) -> bool:
        """Whether the engine has declared that it can report the source lines that it executes."""
        return isinstance(self._hello, Hello) and self._hello.traces

    @property
    def log(self) -> str:
        log_tail = self._process.log.read_tail() if self._process else self._log
        output, stack_lines = split_thread_dumps(log_tail.decode(errors="replace"))
        return "\n".join(
            excerpt_tail(output)
            + [line[:_MAX_LOG_LINE_LENGTH] for line in stack_lines[:_MAX_STACK_LINE_COUNT]]
        )

    def perform_handshake(self) -> Message:
        if self._process is None or self._hello is None:
            self._process = Process(self._command, self._working_directory, self._environment)
            self._warmed_up_types.clear()
            self._process.send(_encoder.encode(Hello(PROTOCOL_VERSION)) + b"\n")
            self._hello = self._receive_message(self._process, self._allocate_timeout(Hello))
        return self._hello

    def _ensure_process(self) -> Process:
        """Return the engine's process, after starting it if necessary."""
        self.perform_handshake()
        assert self._process
        return self._process

    def play_request(self, request: PlayGame, listener: Listener) -> None:
        with self._count_failure():
            process = self._ensure_process()
            timeout_seconds = self._allocate_timeout(type(request))
            process.send(_encoder.encode(request) + b"\n")
            while True:
                message = self._receive_message(process, timeout_seconds)
                reply = listener(message)
                if type(message) is Done or type(message) is Error:
                    return
                if reply is False:
                    self.restart_count += 1
                    self._stop_process(0)
                    return
                if reply is not True:
                    process.send(_encoder.encode(reply) + b"\n")
                    if type(reply) is Abort:
                        self._finish_abort(process)
                        return

    def _finish_abort(self, process: Process) -> None:
        """Wait for the end of an aborted request, and stop `process` if it does anything else."""
        with suppress(EngineFailure):
            if type(self._receive_message(process, _ABORT_TIMEOUT_SECONDS)) in (Done, Error):
                return
        self.restart_count += 1
        self._stop_process(0)

    def count_resources(self) -> int:
        """Return the number of the engine's threads, open files and descendant processes."""
        return self._process.count_resources() if self._process else 0

    def ask_questions(self, questions: Iterable[Request]) -> Iterator[tuple[Request, Message]]:
        """Send `questions` in batches that should take a tenth of the timeout."""
        unsent_questions, batch_size = iter(questions), 1
        with self._count_failure():
            while batch := deque(islice(unsent_questions, batch_size)):
                start_time, question_count = monotonic(), len(batch)
                yield from self._ask_with_retry(batch)
                elapsed_seconds = max(monotonic() - start_time, _MIN_ELAPSED_SECONDS)
                target_seconds = self._timeout_seconds / _BATCHES_PER_TIMEOUT
                target_size = question_count * target_seconds / elapsed_seconds
                batch_size = max(
                    1,
                    min(
                        int(target_size),
                        _MAX_BATCH_GROWTH_FACTOR * question_count,
                        self._max_batch_size,
                    ),
                )

    @contextmanager
    def _count_failure(self) -> Iterator[None]:
        try:
            yield
        except EngineFailure as failure:
            self.restart_count += 1
            self.hang_count += failure.clause == "protocol.timeout"
            raise

    def _ask_with_retry(self, batch: deque[Request]) -> Iterator[tuple[Request, Message]]:
        """Ask `batch`, and after a timeout ask its remaining questions one at a time.

        An engine may buffer its answers until it has read all its input, so a timeout is a failure
        only if slow answers do not explain it.
        """
        try:
            yield from self._ask_batch(batch)
        except EngineFailure as failure:
            if failure.clause != "protocol.timeout" or len(batch) == 1:
                raise
            self._max_batch_size, start_time = 1, monotonic()
            while batch:
                yield from self._ask_batch(deque([batch.popleft()]))
            if monotonic() - start_time < self._timeout_seconds / 2:
                raise

    def _ask_batch(self, pending_questions: deque[Request]) -> Iterator[tuple[Request, Message]]:
        """Send `pending_questions` at once, and remove and yield each with its reply."""
        try:
            process = self._ensure_process()
            timeout_seconds = max(map(self._allocate_timeout, set(map(type, pending_questions))))
            process.send(_encoder.encode_lines(pending_questions))
            while pending_questions:
                reply = self._receive_message(process, timeout_seconds)
                yield pending_questions.popleft(), reply
        except EngineFailure as failure:
            failure.unanswered_questions = list(pending_questions)
            raise
        except GeneratorExit:
            if pending_questions:
                # Otherwise the unread replies would be matched to the next request.
                self._stop_process(0)
            raise

    def _allocate_timeout(self, message_type: type[Message]) -> float:
        """Return the timeout in seconds for each reply to a request of `message_type`.

        The first request of each type gets longer, because an engine may load code on first use.
        """
        is_first_use = message_type not in self._warmed_up_types
        self._warmed_up_types.add(message_type)
        return self._timeout_seconds * (_FIRST_USE_TIMEOUT_FACTOR if is_first_use else 1)

    def _receive_message(self, process: Process, timeout_seconds: float) -> Message:
        """Return the next message from `process` within `timeout_seconds`, and log other lines."""
        deadline = monotonic() + timeout_seconds
        while monotonic() < deadline:
            try:
                line = process.read_line(deadline)
                if self._intercept_line and self._intercept_line(line):
                    continue
                if len(line) <= MAX_LINE_BYTES:
                    if message := decode(line):
                        return (
                            message
                            if len(line) <= _MAX_TEXT_LENGTH
                            else _truncate_free_text(message)
                        )
                elif decoder.is_intended_as_message(line):
                    raise WizardError(f"the line is longer than {MAX_LINE_BYTES:,} bytes")
            except NotAMessageError:
                pass
            except WizardError as error:
                process.log.append(line[:_MAX_LOG_LINE_LENGTH] + b"\n")
                self._stop_process(0)
                raise EngineFailure.from_decoding_error(error, self.log) from None
            except EOFError:
                raise self._handle_exit() from None
            except TimeoutError:
                break
            process.log.append(line[:_MAX_LOG_LINE_LENGTH] + b"\n")
        raise self._handle_timeout(process, timeout_seconds)

    def _handle_exit(self) -> EngineFailure:
        """Reap the process, and return the failure that holds its exit status."""
        exit_status = self._stop_process(0)
        signal_name = signal.strsignal(-exit_status) if exit_status < 0 else None
        return EngineFailure(mm.EngineExit(exit_status, signal_name), self.log)

    def _handle_timeout(self, process: Process, timeout_seconds: float) -> EngineFailure:
        """Stop `process`, which sent nothing for `timeout_seconds`, and return the failure."""
        mismatch = mm.EngineTimeout(timeout_seconds, bool(process.partial_line))
        if process.partial_line:
            process.log.append(process.partial_line[:_MAX_LOG_LINE_LENGTH] + b"\n")
        self._stop_process(0)
        return EngineFailure(mismatch, self.log)

    def _stop_process(self, timeout_seconds: float) -> int:
        """Stop the process, which has `timeout_seconds` to exit, and return its exit status."""
        process, self._process = self._process, None
        if process is None:
            return 0
        exit_status, self._log = process.stop(timeout_seconds)
        return exit_status

    def close(self) -> None:
        self._stop_process(_EXIT_TIMEOUT_SECONDS)
