"""The program that runs a shard for `ShardWorker`. It reads its job from standard input."""

import os
import pickle
import signal
import sys
from _thread import interrupt_main
from contextlib import closing
from threading import Thread

from wizard_rules import parse_rules
from wizard_rules.kit.config.garbage_collection import raise_gc_threshold
from wizard_rules.kit.execution.narrowing import narrow_session
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.runner.phases import run_shard
from wizard_rules.kit.runner.shard_run import ShardRun
from wizard_rules.kit.runner.worker_process import strip_house_rules


def _interrupt_on_eof(descriptor: int) -> None:
    """Interrupt the main thread when the parent process closes `descriptor`."""
    os.read(descriptor, 1)
    interrupt_main()


@raise_gc_threshold()
def _main() -> None:
    output = os.fdopen(os.dup(1), "wb")
    # Redirect standard output, since a house rules file may print.
    os.dup2(2, 1)
    engine, settings, shard, result = pickle.load(sys.stdin.buffer)
    # The process may have inherited SIGINT as ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    Thread(target=_interrupt_on_eof, args=[0], daemon=True).start()
    result.rules = parse_rules(result.rules, settings.house_rules)

    with closing(engine), output:
        session = narrow_session(Session.from_engine(engine), settings)
        run = ShardRun(session, shard, result, settings.stop_at_first)
        output.write(b"+")
        output.flush()
        try:
            run_shard(run)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        except KeyboardInterrupt:
            result.incomplete_reason = "The second copy of the engine was stopped early."
        pickle.dump(strip_house_rules(result), output)
    # Exit immediately, since deallocating the result is slow.
    os._exit(0)


if __name__ == "__main__":
    _main()
