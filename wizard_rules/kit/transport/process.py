"""A child process that exchanges lines, and can neither block the kit nor outlive it.

Windows cannot wait on a pipe with a timeout, and passing each line from one thread to another
is slow. So the kit's own thread blocks on the child's output, and a second thread writes a tick
into that same pipe. Each tick wakes the reader to check the deadline, the child and Ctrl-C.
"""

import atexit
import os
import subprocess
import sys
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock, Thread
from time import monotonic, sleep

import psutil

from wizard_rules.errors import WizardError
from wizard_rules.kit.adapter.polling import make_spinning_reader
from wizard_rules.kit.protocol.decoding import MAX_LINE_BYTES
from wizard_rules.kit.transport.operating_system import (
    NEW_PROCESS_GROUP_OPTIONS,
    find_program,
    make_group_killer,
)

_TICK_BYTE = b"\xff"  # never occurs in UTF-8 text
_TICK_SECONDS = 0.02
"""The interval between ticks, which is the resolution of a timeout."""
_MAX_LOG_BYTES = 256_000  # a Java stack overflow prints 1,024 frames after its headline
_MAX_WRITE_BYTES = 4096  # the pipe capacity on Windows, which rejects a larger write entirely
_LOG_READ_BYTES = 1 << 16  # the pipe capacity on Linux
_MIN_LOG_BATCH_BYTES = 1000
"""After a smaller read the log thread sleeps, so that frequent small writes are read in batches."""
_LOG_BATCH_SECONDS = 0.001
"""The duration of the log thread's sleep after a small read."""
_LOG_FLUSH_TIMEOUT_SECONDS = 0.5
"""The maximum wait for the log thread to read the pending output."""
_TERMINATE_TIMEOUT_SECONDS = 0.2
"""The time between terminating a child and killing it, in which the child may print its stack."""


class _LogBuffer:
    """The tail of a child's log, and a pipe for its standard error that a thread drains."""

    def __init__(self) -> None:
        read_fd, self.pipe = os.pipe()
        self._tail, self._lock, self._flushed_event = bytearray(), Lock(), Event()
        Thread(target=self._drain_pipe, args=[read_fd], daemon=True).start()

    def _drain_pipe(self, read_fd: int) -> None:
        """Append the data from the file descriptor `read_fd` to the log, until end of file."""
        while data := os.read(read_fd, _LOG_READ_BYTES):
            self.append(data.replace(_TICK_BYTE, b""))
            if _TICK_BYTE in data:
                self._flushed_event.set()
            elif len(data) < _MIN_LOG_BATCH_BYTES:
                sleep(_LOG_BATCH_SECONDS)
        os.close(read_fd)

    def append(self, text: bytes) -> None:
        with self._lock:
            self._tail += text
            del self._tail[:-_MAX_LOG_BYTES]

    def read_tail(self) -> bytes:
        """Return the tail of the log, including all output that the child has written so far."""
        self._flushed_event.clear()
        with suppress(BlockingIOError):  # the child may have changed the pipe's mode
            os.write(self.pipe, _TICK_BYTE)
        self._flushed_event.wait(_LOG_FLUSH_TIMEOUT_SECONDS)
        with self._lock:
            return bytes(self._tail)


class Process:
    """A running engine process. Writes to its input are buffered and never block.

    Call `stop` exactly once.
    """

    def __init__(
        self, command: Sequence[str], directory: Path | None, extra_environment: Mapping[str, str]
    ) -> None:
        environment = {**os.environ, **extra_environment}
        environment.pop("FORCE_COLOR", None)  # the kit parses the child's output
        self.log = _LogBuffer()
        self._output_fd, tick_pipe = os.pipe()
        try:
            self._child = subprocess.Popen(
                [find_program(command[0], directory), *command[1:]],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=tick_pipe,
                stderr=self.log.pipe,
                cwd=directory,
                env=environment,
                **NEW_PROCESS_GROUP_OPTIONS,
            )
        except OSError as error:
            for pipe in (self._output_fd, tick_pipe, self.log.pipe):
                os.close(pipe)
            raise WizardError(f"cannot start {command[0]!r}: {error.strerror}") from None
        self._kill_group = make_group_killer(self._child.pid)
        self._descendants: list[psutil.Process] = []
        # For a run that is interrupted before it can call `stop`.
        atexit.register(self._kill_process_tree)
        assert self._child.stdin
        self._input = self._child.stdin
        os.set_blocking(self._input.fileno(), False)
        self._read_output = make_spinning_reader(self._output_fd)
        self._lines: deque[bytes] = deque()
        self._input_buffer = bytearray()
        self._has_exited = self._is_skipping_line = False
        self.partial_line = b""
        """The output after the last newline."""
        Thread(target=_write_ticks, args=[tick_pipe], daemon=True).start()

    def send(self, data: bytes) -> None:
        """Buffer `data`, and write as much of the buffer as the child's input accepts."""
        self._input_buffer += data
        try:
            while self._input_buffer and (
                byte_count := self._input.write(self._input_buffer[:_MAX_WRITE_BYTES])
            ):
                del self._input_buffer[:byte_count]
        except OSError:
            pass  # the pipe is full or closed; `read_line` retries, or detects the exit

    def read_line(self, deadline: float) -> bytes:
        """Return the next line of output, or the start of a line that exceeds the length limit.

        Raise EOFError if the child has exited, and TimeoutError after the monotonic `deadline`.
        """
        is_past_deadline = False
        while not self._lines:
            if is_past_deadline:
                raise TimeoutError
            if self._input_buffer:
                self.send(b"")
            if data := self._read_output().replace(_TICK_BYTE, b""):
                self._split_lines(data)
            elif not self._has_exited:
                # Read once more after the exit, because the pipe may still contain output.
                self._has_exited = self._child.poll() is not None
            elif self.partial_line:
                self._split_lines(b"\n")
            else:
                raise EOFError
            is_past_deadline = monotonic() > deadline
        return self._lines.popleft()

    def _split_lines(self, data: bytes) -> None:
        """Queue the complete lines in `data`, and discard the rest of an overlong line."""
        if self._is_skipping_line:
            _, newline, data = data.partition(b"\n")
            self._is_skipping_line = not newline
        *lines, self.partial_line = (self.partial_line + data).split(b"\n")
        self._lines.extend(lines)
        if len(self.partial_line) > MAX_LINE_BYTES:
            self._lines.append(self.partial_line)
            self.partial_line, self._is_skipping_line = b"", True

    def count_resources(self) -> int:
        """Return the number of the child's threads, open files and descendants, or 0 if unknown."""
        with suppress(psutil.Error):
            child = psutil.Process(self._child.pid)
            if sys.platform == "win32":
                file_count = child.num_handles()
            else:
                file_count = child.num_fds()
            return int(child.num_threads() + file_count + len(child.children(recursive=True)))
        return 0

    def stop(self, timeout_seconds: float) -> tuple[int, bytes]:
        """Stop the child and its descendants, and return its exit status and the tail of its log.

        The child first has `timeout_seconds` to exit voluntarily.
        """
        try:
            self._collect_descendants()
            if timeout_seconds:  # otherwise errors about the closed input would displace its log
                self._input.close()
                self._wait_for_exit(timeout_seconds)
            self._child.terminate()
            self._wait_for_exit(_TERMINATE_TIMEOUT_SECONDS)
        finally:
            self._kill_process_tree()
            status, log = self._child.wait(), self.log.read_tail()
            self._input.close()
            os.close(self._output_fd)
            os.close(self.log.pipe)
        return status, log

    def _wait_for_exit(self, timeout_seconds: float) -> None:
        """Discard the child's output until it exits or `timeout_seconds` have elapsed."""
        deadline = monotonic() + timeout_seconds
        while self._child.poll() is None and monotonic() < deadline:
            self._read_output()

    def _collect_descendants(self) -> None:
        """Record the child's descendants, because some may have left its process group."""
        if self._child.poll() is None:
            with suppress(psutil.Error):
                self._descendants += psutil.Process(self._child.pid).children(recursive=True)

    def _kill_process_tree(self) -> None:
        """Kill the child, its process group and its recorded descendants."""
        self._collect_descendants()
        with suppress(OSError):
            self._kill_group()
        self._child.kill()
        for descendant in self._descendants:
            with suppress(psutil.Error):
                descendant.kill()
        atexit.unregister(self._kill_process_tree)


def _write_ticks(pipe: int) -> None:
    """Write a tick to `pipe` periodically, until the reader closes its end."""
    with suppress(OSError):
        while True:
            sleep(_TICK_SECONDS)
            with suppress(BlockingIOError):
                os.write(pipe, _TICK_BYTE)
    os.close(pipe)
