"""Test that no command destroys a file, leaks an engine process, or exits with a traceback."""

import json
import os
import resource
import shlex
import signal
import subprocess
import time
from functools import partial

import psutil
import pytest

from tests.commands.project import SETTINGS
from tests.support import ENVIRONMENT, ROOT, SCRIPTS_DIRECTORY
from wizard_rules.kit.config.settings import read_settings

RECORD_PATH = ROOT / "docs/examples/protocol/round.jsonl"
INCORRECT_SCORE_SOURCE = "def score(bid, credits):\n    return 1\n"


@pytest.fixture
def scoring_project(project):
    """A project with a fast, score-only adapter that fails both scoring clauses."""
    (project.directory / "adapter.py").write_text(INCORRECT_SCORE_SOURCE)
    return project


def start_cli(project, *args, **options):
    command = [SCRIPTS_DIRECTORY / "wizard-rules", *map(str, args)]
    return subprocess.Popen(command, cwd=project.directory, env=ENVIRONMENT, **options)


def simulate_full_disk():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))


@pytest.mark.parametrize(
    ("report_format", "content"),
    [
        ("json", RECORD_PATH.read_text()),
        ("json", '{"format": 1, "files": []}'),
        ("junit", '<?xml version="1.0"?><testsuites><testsuite name="ours"/></testsuites>'),
        ("html", "<!doctype html><h1>Our page</h1>"),
    ],
    ids=["a record", "other JSON", "other JUnit", "another page"],
)
def test_a_report_replaces_no_other_file(project, report_format, content):
    (existing_path := project.directory / "mine").write_text(content)
    result = project.run("replay", f"--{report_format}", "mine", RECORD_PATH)
    assert (result.returncode, existing_path.read_text()) == (2, content)
    assert "mine is not a report" in result.stderr


def test_a_report_over_the_adapter_is_refused_before_the_engine_starts(project):
    original_content = (adapter := project.directory / "adapter.py").read_bytes()
    assert project.set_engine_flags("hang").run("check", "--json", "adapter.py").returncode == 2
    assert adapter.read_bytes() == original_content
    assert not (project.directory / "pid").exists()


def test_a_report_replaces_an_empty_file_or_an_earlier_report_of_any_format(project):
    (report_path := project.directory / "out").touch()
    for report_format, expected_prefix in (
        ("json", "{"),
        ("junit", "<?xml"),
        ("html", "<!doctype"),
        ("json", "{"),
    ):
        assert project.run("replay", f"--{report_format}", "out", RECORD_PATH).returncode == 0
        assert report_path.read_text("utf-8").startswith(expected_prefix)
    report_path.write_text('{\n "format": 1,\n "verdict": "fail"\n}')
    assert project.run("replay", "--json", "out", RECORD_PATH).returncode == 0


def test_two_reports_do_not_share_a_file(project):
    assert project.run("replay", "--json", "r", "--html", "./r", RECORD_PATH).returncode == 2


def test_a_report_can_go_to_standard_output_when_piped_or_redirected(project):
    piped_output = project.run("replay", "--json", "/dev/stdout", RECORD_PATH).stdout
    assert json.JSONDecoder().raw_decode(piped_output)[0]["verdict"] == "pass"
    (log := project.directory / "log").write_text("earlier\n")
    with log.open("a") as output:
        assert (
            start_cli(project, "replay", "--json", "/dev/stdout", RECORD_PATH, stdout=output).wait()
            == 0
        )
    assert log.read_text() == f"earlier\n{piped_output}"


def test_a_full_disk_leaves_the_report_and_the_settings_unchanged(scoring_project):
    scoring_project.run("check", "--json", "r.json")
    original_content = {
        path: path.read_bytes() for path in scoring_project.directory.iterdir() if path.is_file()
    }
    # Python would store truncated bytecode of the kit, which would break every later import.
    no_bytecode_environment = ENVIRONMENT | {"PYTHONDONTWRITEBYTECODE": "1"}
    for args in (["accept"], ["check", "--json", "r.json"]):
        result = scoring_project.run(
            *args, preexec_fn=simulate_full_disk, env=no_bytecode_environment
        )
        assert result.returncode == 2
        assert "Cannot write" in result.stderr
    assert {
        path: path.read_bytes() for path in scoring_project.directory.iterdir() if path.is_file()
    } == original_content


@pytest.mark.parametrize(
    "entries",
    [
        '[known-failures]\n# why\n"score.exact" = "ours"  # really\n"gone" = "x"\n',
        '[Known_Failures]\n# why\nScore.Exact = "ours"  # really\nscore.gone = "x"\n',
        '[known-failures.score]\n# why\nexact = "ours"  # really\ngone = "x"\n',
        '# why\nknown-failures = { "score.exact" = "ours", gone = "x" }  # really\n',
        '# why\nknown-failures.gone = "x"\nknown-failures."score.exact" = "ours"  # really',
    ],
    ids=["plain", "dotted", "nested", "inline", "top level"],
)
def test_accept_keeps_line_endings_comments_links_and_permissions(scoring_project, entries):
    target_path = scoring_project.directory / "real.toml"
    target_path.write_bytes(f"\ufeff# ours\n{SETTINGS}{entries}".replace("\n", "\r\n").encode())
    target_path.chmod(0o640)
    scoring_project.settings_path.unlink()
    scoring_project.settings_path.symlink_to(target_path)
    written_text = (
        scoring_project.run_accept("--reason", 'on "purpose"').settings_path.read_bytes().decode()
    )
    assert {
        clause: str(reason) for clause, reason in read_settings(target_path).known_failures.items()
    } == {
        "score.exact": "ours",
        "score.missed": 'on "purpose"',
    }
    assert written_text.startswith("\ufeff# ours\r\n")
    assert "# why\r\n" in written_text
    assert "# really" in written_text
    assert written_text.count("\n") == written_text.count("\r\n")
    assert (scoring_project.settings_path.is_symlink(), target_path.stat().st_mode & 0o777) == (
        True,
        0o640,
    )
    assert scoring_project.run_check()[0] == 0


def test_accept_takes_single_clauses(scoring_project):
    stored_settings = read_settings(
        scoring_project.run_accept("score.missed", "game.tie").settings_path
    )
    assert (list(stored_settings.known_failures), list(stored_settings.known_gaps)) == (
        ["score.missed"],
        ["game.tie"],
    )


@pytest.mark.parametrize(
    ("args", "expected_text"),
    [
        (["--reason", " "], "--reason is empty"),
        (["score.exakt"], "no finding or gap under score.exakt"),
        (["--engine", "other.py"], "is for another engine"),
    ],
)
def test_accept_rejects_invalid_arguments_without_changing_the_file(
    scoring_project, args, expected_text
):
    (scoring_project.directory / "other.py").write_text(INCORRECT_SCORE_SOURCE)
    original_content = scoring_project.set_known_failures("game.tie").settings_path.read_bytes()
    result = scoring_project.run("accept", *args)
    assert (result.returncode, scoring_project.settings_path.read_bytes()) == (2, original_content)
    assert expected_text in result.stderr


@pytest.mark.parametrize(
    "signal_number", [signal.SIGTERM, signal.SIGHUP], ids=lambda parameter: parameter.name
)
@pytest.mark.parametrize("command", ["check", "accept", "doctor", "case"])
def test_no_engine_outlives_a_signal(project, command, signal_number):
    args = [command]
    if command == "case":
        (finding,) = project.set_engine_flags("wrong-bonus").run_check("-x")[1]["findings"]
        args = shlex.split(finding["rerun"])[1:]
    devnull_streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # Under nohup the kit would inherit an ignored SIGHUP, and correctly keep ignoring it.
    restore_default_handler = partial(signal.signal, signal_number, signal.SIG_DFL)
    process = start_cli(
        project.set_engine_flags("hang"),
        *args,
        preexec_fn=restore_default_handler,
        **devnull_streams,
    )
    while not (pid_path := project.directory / "pid").exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal_number)
    assert process.wait(30) == 2
    assert not psutil.pid_exists(int(pid_path.read_text()))
    assert project.settings_path.read_text() == SETTINGS


@pytest.mark.parametrize("output", ["closed pipe", "full"])
@pytest.mark.parametrize(
    "args", [["--help"], ["rules"], ["check"], ["replay", RECORD_PATH]], ids=str
)
def test_a_write_error_on_stdout_is_not_a_finding(scoring_project, args, output):
    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    with open(write_fd if output == "closed pipe" else "/dev/full", "w") as stream:  # noqa: PTH123
        process = start_cli(
            scoring_project, *args, stdout=stream, stderr=subprocess.PIPE, text=True
        )
    stderr = process.communicate()[1]
    assert process.returncode == 2
    assert len(stderr.rpartition("\n\n")[2].splitlines()) == (output == "full")


def test_a_latin_1_output_escapes_unencodable_characters(project):
    latin_1_environment = ENVIRONMENT | {"PYTHONIOENCODING": "latin-1"}
    result = project.run("check", env=latin_1_environment, encoding="latin-1")
    assert result.returncode == 0
    assert "smäll \\u2660" in result.stdout


def test_a_file_name_that_is_not_unicode_reaches_every_report(scoring_project):
    scoring_project.use_real_budgets()
    name = os.fsdecode(b"caf\xe9 \x1b[2J")
    report_args = ["--json", f"{name}.json", "--junit", "r.xml", "--html", "r.html"]
    (scoring_project.directory / f"{name}.jsonl").write_bytes(RECORD_PATH.read_bytes())
    (scoring_project.directory / f"{name}.py").write_text(INCORRECT_SCORE_SOURCE)
    for status, args in (
        (0, ["replay", f"{name}.jsonl"]),
        (2, ["replay", f"{name}.gone"]),
        (1, ["check", "--engine", f"{name}.py"]),
    ):
        result = scoring_project.run(*args, *report_args)
        assert result.returncode == status
        assert "\x1b" not in result.stdout + result.stderr
        assert (
            json.loads((scoring_project.directory / f"{name}.json").read_text("utf-8"))["format"]
            == 2
        )
    scoring_project.settings_path.write_text("")
    assert scoring_project.run("accept", "--engine", f"{name}.py").returncode == 2
    assert scoring_project.settings_path.read_text() == ""
