"""Compares the time to a verdict with that of the commit `RELEASE`, extracted for the run."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager
from time import perf_counter

from tests.support import ENVIRONMENT, ROOT

RELEASE = "522e1fd"
"""The baseline commit."""
RELEASE_IMPORT = "from wizard_rules.kit.engines.reference import Reference"
PORTABLE_IMPORT = f"""
try:
    {RELEASE_IMPORT}
except ModuleNotFoundError:
    from wizard_rules.kit.adapter.reference import Reference
"""
"""Imports `Reference` under either kit. The class is in a different module at `RELEASE`."""
REFERENCE_ADAPTER = f"""
{PORTABLE_IMPORT}
engine, RULES, CAN = Reference(), ["classic", "jarvis"], ["own_deals", "kit_deals", "refuse"]
play_game, play_round, score = engine.play_game, engine.play_round, engine.score
trick_winner, trick_credits = engine.trick_winner, engine.trick_credits
legal_cards = engine.legal_cards
"""
SLOW_ADAPTER = """
import time
from adapter import CAN, play_game as play
def play_game(table):
    busy_until = time.process_time() + 0.25
    play(table)
    while time.process_time() < busy_until:
        pass
"""


def time_command(directory, kit_directory, *args):
    """Run the CLI from `kit_directory` with `args` in `directory`.

    Return the total seconds, and the seconds until the first finding (None if there is none).
    """
    command = [sys.executable, "-m", "wizard_rules.cli", *args]
    environment = ENVIRONMENT | {"PYTHONPATH": str(kit_directory)}
    start_time, first_finding_seconds = perf_counter(), None
    with subprocess.Popen(
        command, cwd=directory, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        for line in process.stdout:
            if first_finding_seconds is None and line.startswith((b"SEEN", b"FAIL")):
                first_finding_seconds = perf_counter() - start_time
    assert process.returncode in (0, 1, 3), command
    return perf_counter() - start_time, first_finding_seconds


@contextmanager
def run_two_busy_processes():
    with ExitStack() as exit_stack:
        for _ in range(2):
            process = subprocess.Popen([sys.executable, "-c", "while True: pass"])
            exit_stack.enter_context(process)
            exit_stack.callback(process.kill)
        yield


def generate_rows(directory):
    (release_directory := directory / "release").mkdir()
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", release_directory], input=archive, check=True)
    # Both kits check the release's adapters, so the abilities are the same.
    time_command(directory, release_directory, "init", "python-stepped")
    (directory / "reference.py").write_text(REFERENCE_ADAPTER)
    faulty_adapter = (release_directory / "docs/examples/ci/adapter.py").read_text()
    (directory / "faulty.py").write_text(faulty_adapter.replace(RELEASE_IMPORT, PORTABLE_IMPORT))
    (directory / "bare.py").write_bytes(
        (release_directory / "docs/examples/protocol/bare.py").read_bytes()
    )
    javascript_args = (
        "--command",
        f"node {release_directory / 'docs/examples/javascript/adapter.mjs'}",
    )

    def time_baseline(*args):
        # The baseline runs two engine processes by default, and the current kit runs one.
        return time_command(directory, release_directory, "check", "--one-copy", *args)

    def compare_kits(name, *args, goal="no slower", timing_index=0):
        baseline_seconds = time_baseline(*args)[timing_index]
        current_seconds = time_command(directory, ROOT, "check", *args)[timing_index]
        return name, f"{current_seconds:.1f} s, against {baseline_seconds:.1f} s", goal

    for rules in ("classic", "jarvis"):
        yield compare_kits(f"Python adapter, {rules}", "--engine", "reference.py", "--rules", rules)
        yield compare_kits(f"JavaScript engine, {rules}", *javascript_args, "--rules", rules)
    yield compare_kits("Plain Python on a pipe", "--command", f"{sys.executable} bare.py")
    yield compare_kits("`--effort quick`, the Python template", "--effort", "quick", goal="1 s")
    faulty_args = ("--engine", "faulty.py")
    yield compare_kits(
        "The first finding, for a common fault", *faulty_args, goal="1 s", timing_index=1
    )

    baseline_seconds, _ = time_baseline()
    idle_seconds, _ = time_command(directory, ROOT, "check")
    yield (
        "The Python template",
        f"{idle_seconds:.1f} s, against {baseline_seconds:.1f} s",
        "no slower",
    )
    (directory / "slow.py").write_text(SLOW_ADAPTER)
    yield compare_kits("The same, at 4 games a second", "--engine", "slow.py")
    with run_two_busy_processes():
        loaded_seconds, _ = time_command(directory, ROOT, "check")
    yield (
        "The same beside two busy processes",
        f"{loaded_seconds / idle_seconds:.1f} times as long",
        "2.5",
    )
    time_command(directory, ROOT, "init", "python-server", "server")
    server_seconds, _ = time_command(directory / "server", ROOT, "check")
    yield (
        "The Python server template",
        f"{server_seconds / idle_seconds:.1f} times the plain one",
        "2",
    )
