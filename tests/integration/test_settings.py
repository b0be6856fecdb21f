"""Test the settings file and known failures."""

import pytest

from tests.forked import run_with_report
from tests.support import list_finding_clauses, run_cli
from wizard_rules import WizardError
from wizard_rules.kit.config.settings import KnownFailure, read_settings

BASELINE_SETTINGS = """\
format = 1
engine = "adapter.py"
rules = ["classic"]
effort = "quick"

[known-failures]
"score.exact" = "our bonus is 10"
"""
REASON = '"our bonus is 10"'
ADAPTER_TEMPLATE = """
def score(rules, bid, credits):
    return {bonus} + 10 * bid if bid == credits else -{penalty} * abs(bid - credits)
"""


def write_settings(directory, text):
    (settings_path := directory / "wizard-rules.toml").write_bytes(text.encode())
    return settings_path


@pytest.mark.parametrize(
    "transform_text",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n").rstrip(),
        lambda text: text.replace('"score.exact"', "Score.Exact").replace("format = 1\n", ""),
        lambda text: (
            text.replace("engine", "Engine")
            .replace("known-failures", "KNOWN_FAILURES")
            .replace("quick", "Quick")
        ),
        lambda text: text.replace('["classic"]', '"classic"'),
    ],
)
def test_settings_with_formatting_variations_are_parsed_identically(tmp_path, transform_text):
    baseline = read_settings(write_settings(tmp_path, BASELINE_SETTINGS))
    assert baseline.known_failures == {"score.exact": "our bonus is 10"}
    assert read_settings(write_settings(tmp_path, transform_text(BASELINE_SETTINGS))) == baseline


@pytest.mark.parametrize(
    "entry",
    [
        '"score.exact" = { reason = "ours", only = "error: too few points, bid: 3 or more" }',
        'Score.Exact = { Reason = "ours", only = ["Error = Too  few points,BID:3 or more, "] }',
        '[known-failures."score.exact"]\nreason = "ours"\nonly = "bid: 3 to 40"',
    ],
)
def test_a_condition_is_parsed_with_formatting_variations(tmp_path, entry):
    settings_path = write_settings(tmp_path, f"[known-failures]\n{entry}")
    known_failure = read_settings(settings_path).known_failures["score.exact"]
    match_results = [
        known_failure.matches_features([("error", "too few points"), ("bid", bid)])
        for bid in (2, 3, 20)
    ]
    assert (known_failure.reason, match_results) == ("ours", [False, True, True])


@pytest.mark.parametrize(
    ("old", "new", "expected_text"),
    [
        ("format = 1", "format = 2", "line 1: `format` is 2"),
        ("engine", "engin", "line 2: .*unknown field `engin`"),
        ('"quick"', '"fast"', "line 4: .*`effort`"),
        ('"classic"', '"clasic"', "line 3: in `rules`, unknown base"),
        ('"our bonus is 10"', '""', "line 7: the known failure `score.exact` needs a reason"),
        ('"adapter.py"', "adapter.py", "line 2"),
        (REASON, '{ only = "bid: 1" }', "line 7: .* needs a reason"),
        (REASON, '{ reason = "x", onyl = "bid: 1" }', "line 7: .*unknown field `onyl`"),
        (REASON, '{ reason = "x", only = "plyers: 4" }', "line 7: .*'plyers' is no fact; try pl"),
        (REASON, '{ reason = "x", only = "players: 6 to 4" }', "line 7: .*players takes '5'"),
        (REASON, '{ reason = "x", only = "turned: joker" }', "line 7: .*cannot be 'joker'"),
        (REASON, '{ reason = "x", only = "4 players" }', "line 7: .*a fact and its values"),
        (REASON, '{ reason = "x", only = [] }', "line 7: .*it is empty"),
        ("format = 1", 'command = "x"', "not both"),
    ],
)
def test_invalid_settings_are_rejected_with_their_line_number(tmp_path, old, new, expected_text):
    with pytest.raises(WizardError, match=f"wizard-rules.toml: .*{expected_text}"):
        read_settings(write_settings(tmp_path, BASELINE_SETTINGS.replace(old, new)))


@pytest.mark.parametrize(
    ("bonus", "penalty", "entry", "status", "expected_clauses", "expected_stale_clauses"),
    [
        (10, 10, "", 3, [], []),
        (10, 5, "", 1, ["score.missed"], []),
        (20, 10, "", 1, [], ["score.exact"]),
        (10, 10, '"score.bonus" = "a typo"', 1, [], ["score.bonus"]),
    ],
    ids=["accepted", "hides no other", "no longer fails", "names no clause"],
)
def test_a_known_failure_suppresses_only_its_clause_and_fails_when_stale(
    tmp_path, bonus, penalty, entry, status, expected_clauses, expected_stale_clauses
):
    write_settings(tmp_path, BASELINE_SETTINGS + entry)
    (tmp_path / "adapter.py").write_text(ADAPTER_TEMPLATE.format(bonus=bonus, penalty=penalty))
    result, report = run_with_report(tmp_path, "check")
    assert (
        result.returncode,
        list_finding_clauses(report),
        list(report["stale_known_failures"]),
    ) == (
        status,
        expected_clauses,
        expected_stale_clauses,
    )


def test_accept_writes_the_list_and_keeps_the_rest_of_the_file(tmp_path):
    settings_path = write_settings(
        tmp_path, f'# ours\n{BASELINE_SETTINGS}"score.bonus" = "a typo"\n'
    )
    (tmp_path / "adapter.py").write_text(ADAPTER_TEMPLATE.format(bonus=10, penalty=5))
    assert run_cli("accept", "--reason", "on purpose", cwd=tmp_path).returncode == 0
    assert read_settings(settings_path).known_failures == {
        "score.exact": "our bonus is 10",
        "score.missed": KnownFailure("on purpose", "error: too many points"),
    }
    assert settings_path.read_text().startswith("# ours\n")
    assert run_cli("check", "--settings", settings_path, cwd=tmp_path.parent).returncode == 0


def test_accept_creates_a_file_that_names_the_engine(tmp_path):
    (tmp_path / "adapter.py").write_text(ADAPTER_TEMPLATE.format(bonus=10, penalty=10))
    run_cli("accept", "--engine", "adapter.py", cwd=tmp_path)
    assert run_with_report(tmp_path, "check")[1]["known_failures"][0]["clause"] == "score.exact"
