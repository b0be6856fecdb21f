"""Times the CLI commands as a user runs them."""

import sys
from statistics import median
from time import perf_counter

from tests.bench.timing import measure_command, measure_median_seconds
from tests.planted.engine import Planted
from tests.planted.faults import CATALOGUE
from tests.planted.shapes import Shape, build_fault_shape, create_local_engine
from tests.support import ROOT
from wizard_rules.kit import Settings, check
from wizard_rules.kit.runner.events import EventHandler

QUESTION_CALLBACKS = ("trick_winner", "trick_credits", "legal_cards", "score")
PLAY_CALLBACKS = ("play_game", "play_round")


def write_adapter(directory, callback_names):
    lines = [
        "from wizard_rules.kit.adapter.reference import Reference",
        "CAN = ['own_deals', 'kit_deals', 'refuse']",
    ]
    lines += [f"{name} = Reference().{name}" for name in callback_names]
    (directory / "adapter.py").write_text("\n".join(lines))
    return ["wizard-rules", "check", "--engine", "adapter.py"]


def measure_startup(directory):
    for name, command, goal in (
        ("`python -c pass`", [sys.executable, "-c", "pass"], "baseline"),
        (
            "`import wizard_rules`, with Python's start",
            [sys.executable, "-c", "import wizard_rules"],
            "60 ms",
        ),
        ("`wizard-rules --help`", ["wizard-rules", "--help"], "150 ms"),
        ("`wizard-rules explain`", ["wizard-rules", "explain", "Jester", "2H", "AH"], "200 ms"),
    ):
        yield name, f"{1000 * measure_median_seconds(command, directory, 15):.0f} ms", goal


class ProgressTimer:
    """Records the time of the last progress event, after which only shrinking and reporting run."""

    def __call__(self, progress):
        self.last_progress_time = perf_counter()


def measure_shrinking(directory):
    """Yield rows with the time from detection to a shrunk case, for faults within one trick."""
    faults = [
        fault
        for fault in CATALOGUE.values()
        if fault.max_hand_size == 2 and fault.clause.startswith(("trick.", "play.", "jarvis."))
    ]
    for callback, excluded_callback in (("play_round", "play_game"), ("play_game", "play_round")):
        durations = []
        for fault in faults:
            timer = ProgressTimer()
            shape = (
                build_fault_shape(fault)
                .remove_capabilities(excluded_callback)
                .add_capabilities(callback)
            )
            if check(
                create_local_engine(fault, shape),
                Settings(stop_at_first=True),
                onlooker=EventHandler(timer, should_localize=False),
            ).findings:
                durations.append(perf_counter() - timer.last_progress_time)
        measurement = (
            f"median {median(durations):.3f} s, most {max(durations):.2f} s, of {len(durations)}"
        )
        yield f"From a planted fault to its shrunk case, `{callback}`", measurement, "1 s"


def measure_suite(directory):
    for name, extra_args in (
        ("`pytest conformance/`", []),
        ("The same with `-n auto`", ["-n", "auto"]),
    ):
        yield (
            name,
            f"{measure_median_seconds(['pytest', 'conformance/', *extra_args], ROOT, 1):.0f} s",
            "" if extra_args else "60 s",
        )


def measure_deep_effort(directory):
    start_time = perf_counter()
    (outcome,) = check(
        create_local_engine(Planted, Shape(QUESTION_CALLBACKS)), Settings(effort="deep")
    ).outcomes
    label = f"{outcome.cases['single questions']:,} deep single questions"
    yield f"{label}, in process", f"{perf_counter() - start_time:.0f} s", "15 s"
    pipe_seconds = measure_median_seconds(
        [*write_adapter(directory, QUESTION_CALLBACKS), "--effort", "deep"], directory, 1, 3
    )
    yield "The same through `check`, over a pipe", f"{pipe_seconds:.0f} s", "30 s"
    wall_seconds, peak_megabytes = measure_command(
        [*write_adapter(directory, PLAY_CALLBACKS + QUESTION_CALLBACKS), "--effort", "deep"],
        directory,
    )
    yield "`check --effort deep`, with play", f"{wall_seconds:.0f} s, {peak_megabytes:.0f} MB", ""


def measure_other_commands(directory):
    measure_command(["wizard-rules", "init"], directory)
    yield "`doctor`", f"{measure_median_seconds(['wizard-rules', 'doctor'], directory):.1f} s", ""
    yield (
        "`vectors`",
        f"{measure_median_seconds(['wizard-rules', 'vectors', 'vectors'], directory):.1f} s",
        "",
    )
    (directory / "adapter.py").write_text("def play_game(table):\n    while True: pass")
    yield (
        "`check` of an engine that hangs",
        f"{measure_median_seconds(['wizard-rules', 'check'], directory, 1, 1):.0f} s",
        "30 s",
    )
    build_command = [
        sys.executable,
        "-m",
        "mkdocs",
        "build",
        "--strict",
        "--site-dir",
        str(directory / "site"),
    ]
    yield "`mkdocs build`", f"{measure_median_seconds(build_command, ROOT, 1):.0f} s", ""
