"""Cross-platform tests. WIZARD_PYTHON selects another interpreter to run the kit with."""

import json
import os
import socket
import sys

import pytest

from tests.support import list_finding_clauses, run_cli

PYTHON = os.environ.get("WIZARD_PYTHON", sys.executable)
QUICK_CHECK_ARGS = ("check", "--effort", "quick", "--json", "report.json")
HANGING_ADAPTER_SOURCE = """
import os, subprocess, sys, time
PLAYERS = [3]
def play_round(table):
    child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(300)"])
    with open("pids", "a") as pids:
        print(os.getpid(), child.pid, file=pids)
    open("hanging", "w").close()
    time.sleep(300)
"""
# As on Windows, the signal is raised on another thread, so it does not interrupt a blocking read.
CTRL_C_SOURCE = """
import os, signal, threading, time
def press():
    while not os.path.exists("hanging"): time.sleep(0.05)
    signal.raise_signal(signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=press, daemon=True).start()
"""


@pytest.fixture
def directory(tmp_path):
    (tmp_path / "my Zaubérer").mkdir()
    return tmp_path / "my Zaubérer"


def run_python(directory, *args):
    result = run_cli(*args, cwd=directory, program=[PYTHON], errors="replace")
    assert "Traceback" not in result.stderr
    return result


def run_kit(directory, *args):
    return run_python(directory, "-m", "wizard_rules.cli", *args)


def read_report(directory):
    return json.loads((directory / "report.json").read_bytes())


def list_running_pids(directory):
    """Return the process ids in `directory`/pids that are still running.

    The query runs in the kit's interpreter, because process ids under Wine differ from the host's.
    """
    source_code = (
        "import psutil; ids = open('pids').read().split(); assert ids;"
        "print(*[p.pid for p in psutil.process_iter(['status'])"
        " if str(p.pid) in ids and p.info['status'] != 'zombie'])"
    )
    return run_python(directory, "-c", source_code).stdout.split()


def test_a_correct_engine_passes(directory):
    run_kit(directory, "init")
    assert (
        run_kit(directory, *QUICK_CHECK_ARGS, "--html", "r.html", "--junit", "r.xml").returncode
        == 0
    )
    assert read_report(directory)["verdict"] == "pass"


def test_a_fault_is_found_in_a_program_and_its_case_is_reproducible(directory):
    (directory / "an engine").mkdir()
    (directory / "an engine/main.py").write_text(
        "import json, sys\n"
        "sys.stdout.reconfigure(newline='\\r\\n')\n"
        "input()\n"
        "hello = dict(type='hello', protocol=1, name='\\u9b54', can=['score'])\n"
        "print(json.dumps(hello), flush=1)\n"
        "for line in sys.stdin: print(json.dumps(dict(type='answer', value=20)), flush=1)\n"
    )
    print_paths_source = (
        "import os, sys; print(sys.executable, 'an engine' + os.sep + 'main.py', sep='\\n')"
    )
    command = '"{}" "{}"'.format(
        *run_python(directory, "-c", print_paths_source).stdout.splitlines()
    )
    result = run_kit(directory, *QUICK_CHECK_ARGS, "--command", command)
    assert (result.returncode, read_report(directory)["engine"]) == (1, "\u9b54")
    assert "score.missed" in list_finding_clauses(read_report(directory))
    case_token = result.stdout.partition("--case ")[2].split()[0]
    assert run_kit(directory, "check", "--command", command, "--case", case_token).returncode == 1


def test_a_crash_is_reported_with_its_final_output(directory):
    (directory / "adapter.py").write_text(
        "import os\ndef score(bid, credits):\n    print('adi\\xf3s', flush=True)\n    os._exit(7)"
    )
    assert run_kit(directory, *QUICK_CHECK_ARGS, "--engine", "adapter.py").returncode == 1
    (finding,) = read_report(directory)["findings"]
    assert (finding["clause"], finding["log"]) == ("protocol.crash", "adiós")
    assert "status 7" in finding["summary"]


def test_a_hang_is_a_finding_and_leaves_nothing_running(directory):
    (directory / "adapter.py").write_text(HANGING_ADAPTER_SOURCE)
    timeout = "1" if sys.executable == PYTHON else "5"  # Wine is slow to start a program
    assert (
        run_kit(
            directory, *QUICK_CHECK_ARGS, "--engine", "adapter.py", "--timeout", timeout
        ).returncode
        == 1
    )
    assert list_finding_clauses(read_report(directory)) == ["protocol.timeout"]
    assert not list_running_pids(directory)


def test_ctrl_c_ends_a_wait_for_the_engine(directory):
    (directory / "adapter.py").write_text(HANGING_ADAPTER_SOURCE)
    (directory / "press.py").write_text(f"from wizard_rules.cli import main{CTRL_C_SOURCE}main()")
    result = run_python(
        directory, "press.py", *QUICK_CHECK_ARGS, "--engine", "adapter.py", "--timeout", "1000"
    )
    assert (result.returncode, read_report(directory)["verdict"]) == (2, "incomplete")
    assert not list_running_pids(directory)


# Tests with two engine processes.

TWO_SHARD_SETUP_SOURCE = """
from wizard_rules.cli import main
from wizard_rules.kit.config.effort import EFFORTS, Effort
EFFORTS["default"] = Effort(1500, "sample", extra_card_count=0, min_sharded_card_count=0)
"""
SHARED_STATE_ADAPTER_SOURCE = """
import os, socket, time
from pathlib import Path
from wizard_rules.kit.adapter.reference import Reference
print(os.getpid(), file=open("pids", "a"), flush=True)
PLAYERS, CAN, engine = [3, 6], ["kit_deals"], Reference()
def wait_for(file):
    while not os.path.exists(file): time.sleep(0.01)
def play_round(table):
    play_round.count = getattr(play_round, "count", 0) + 1
    if table.players == 6:
        Path("second").touch()
    elif play_round.count == 2 and not os.path.exists("alone"):
        wait_for("second")
    act(table)
    engine.play_round(table)
def act(table):
    pass
"""


def check_in_two_shards(directory, extra_source="", *flags, before_main=""):
    """Run a check with two shards, and return the report and the number of engine processes."""
    (directory / "adapter.py").write_text(SHARED_STATE_ADAPTER_SOURCE + extra_source)
    (directory / "shards.py").write_text(f"{TWO_SHARD_SETUP_SOURCE}{before_main}main()")
    (directory / "pids").write_text("")
    run_python(
        directory, "shards.py", "check", "--engine", "adapter.py", "--json", "report.json", *flags
    )
    return read_report(directory), len((directory / "pids").read_text().split())


def test_two_copies_give_the_report_of_one(directory):
    (directory / "wizard-rules.toml").write_text("one-copy = false")
    parallel_report, process_count = check_in_two_shards(directory)
    assert (
        process_count,
        parallel_report["findings"],
        parallel_report["outcomes"][0]["players"],
    ) == (2, [], [3, 6])
    (directory / "wizard-rules.toml").write_text("")
    (directory / "alone").touch()
    assert check_in_two_shards(directory) == (parallel_report, 1)


def test_a_fault_that_only_the_second_copy_triggers_is_found(directory):
    extra_source = (
        "def act(table):\n"
        "    if table.players == 6:\n"
        "        scored = table.scored\n"
        "        table.scored = lambda credits, *_, **__: scored(credits, [7] * 6)\n"
    )
    report, _ = check_in_two_shards(directory, extra_source, "--two-copies")
    assert "score.missed" in list_finding_clauses(report)


def test_an_engine_that_binds_a_port_gets_no_false_positive(directory):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
    extra_source = f"Path('second').touch()\nserver = socket.create_server({address})\n"
    report, _ = check_in_two_shards(directory, extra_source, "--two-copies")
    assert (report["findings"], report["outcomes"][0]["players"]) == ([], [3, 6])


@pytest.mark.parametrize(
    "fault_source",
    ["raise OSError('locked')", "table.scored = lambda *_, to=table.scored, **__: to([9] * 3)"],
)
def test_a_fault_that_occurs_only_with_a_second_copy_is_not_reproducible(directory, fault_source):
    extra_source = (
        "def act(table):\n"
        "    if table.players == 3 and play_round.count == 2 and os.path.exists('second'):\n"
        "        if not os.path.exists('alone'):\n"
        "            Path('alone').touch()\n"
        f"            {fault_source}\n"
    )
    report, _ = check_in_two_shards(directory, extra_source, "--two-copies")
    assert report["verdict"] == "fail"
    assert {finding["reproducible"] for finding in report["findings"]} == {False}


def test_ctrl_c_ends_both_copies(directory):
    extra_source = (
        "def act(table):\n"
        "    if play_round.count > 1:\n"
        "        Path('hanging').touch()\n"
        "        time.sleep(300)\n"
    )
    flags = ("--two-copies", "--timeout", "1000")
    report, process_count = check_in_two_shards(
        directory, extra_source, *flags, before_main=CTRL_C_SOURCE
    )
    assert (report["verdict"], process_count) == ("incomplete", 2)
    assert not list_running_pids(directory)
