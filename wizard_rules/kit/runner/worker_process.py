"""Runs a shard in a worker process, on a second instance of the engine."""

import pickle
import subprocess
import sys
from contextlib import suppress
from threading import Event, Thread

from attrs import evolve

from wizard_rules import parse_rules
from wizard_rules.kit.analysis.shard_result import ShardResult
from wizard_rules.kit.config.settings import Settings
from wizard_rules.kit.runner.shards import Shard
from wizard_rules.kit.transport.operating_system import NEW_PROCESS_GROUP_OPTIONS
from wizard_rules.kit.transport.piped import PipedEngine

_EXIT_TIMEOUT_SECONDS = 5
"""The time for the worker process to stop its engine and exit."""
_POLL_INTERVAL_SECONDS = 0.05
"""The length of one wait for the worker. On Windows, Ctrl-C does not interrupt a wait."""


class ShardWorker:
    """A shard that is running in a worker process."""

    def __init__(
        self, engine: PipedEngine, settings: Settings, shard: Shard, empty_result: ShardResult
    ) -> None:
        self._handshake_event, self._pickled_result = Event(), b""
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            **NEW_PROCESS_GROUP_OPTIONS,
        )
        job = pickle.dumps((engine.copy(), settings, shard, strip_house_rules(empty_result)))
        self._io_thread = Thread(target=self._send_job, args=[job], daemon=True)
        self._io_thread.start()

    def _send_job(self, job: bytes) -> None:
        """Send the pickled `job` to the worker, then read its handshake signal and its result."""
        assert self._process.stdin
        assert self._process.stdout
        with suppress(OSError, ValueError), self._process.stdout as output:
            self._process.stdin.write(job)
            self._process.stdin.flush()
            if output.read(1):
                self._handshake_event.set()
                self._pickled_result = output.read()

    def collect_result(self, should_interrupt: bool) -> ShardResult | None:
        """End the process and return its result, or None if its engine did not start.

        With `should_interrupt`, the result covers only part of the shard. An engine that has not
        completed the handshake yet may be waiting for the first instance to exit, so it is not
        awaited.
        """
        try:
            while (
                self._handshake_event.is_set()
                and self._io_thread.is_alive()
                and not should_interrupt
            ):
                self._io_thread.join(_POLL_INTERVAL_SECONDS)
        finally:
            self._close()
        self._io_thread.join(_EXIT_TIMEOUT_SECONDS)
        return (
            pickle.loads(self._pickled_result)
            if self._pickled_result and self._process.wait() == 0
            else None
        )

    def _close(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_TIMEOUT_SECONDS)
        self._process.kill()


def strip_house_rules(result: ShardResult) -> ShardResult:
    """Return `result` without its house rules and transcripts, so that it can be pickled.

    House rules are user functions, which each process loads from their file.
    """
    result.uniform_sample.drop_transcripts()
    return evolve(result, rules=parse_rules(str(result.rules)))
