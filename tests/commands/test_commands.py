"""Test the CLI commands end to end."""

import json
import shlex
from xml.etree import ElementTree

import pytest

from tests import forked
from tests.forked import run_with_report
from tests.support import list_finding_clauses, run_cli
from wizard_rules import standard_rule_sets
from wizard_rules.rules.options import OPTIONS

LAST_WIZARD_WINS = """
RULES = ["classic", "classic,bids=hidden", "classic,schedule=quick"]
def trick_winner(cards, trump):
    from wizard_rules import parse_cards, trick_winner
    wizards = [at for at, card in enumerate(cards) if card == "Wizard"]
    return wizards[-1] if wizards else trick_winner(parse_cards(" ".join(cards)), trump)
"""


@pytest.fixture
def faulty_project(tmp_path):
    (tmp_path / "adapter.py").write_text(LAST_WIZARD_WINS)
    return tmp_path


def test_serve_passes_under_every_base_and_option(project):
    status, report, _ = project.run_check("--command", "wizard-rules serve")
    assert (status, len(report["outcomes"])) == (0, len(standard_rule_sets()))
    assert set(report["clauses"].values()) == {"passed"}


def test_serve_answers_under_any_valid_rule_set_and_survives_bad_requests():
    requests = [
        {
            "type": "trick_credits",
            "rules": "jarvis,wizard=takes,later-wizards=earn",
            "cards": ["Wizard", "Wizard", "9H"],
            "turned": "7H",
        },
        {"type": "dance"},
        {"type": "score", "rules": "clasic", "bid": 1, "credits": 1},
        {
            "type": "trick_winner",
            "rules": "classic",
            "cards": ["1H"],
            "trump": None,
            "turned": None,
        },
        {"type": "score", "rules": "classic", "bid": 1, "credits": 1},
    ]
    result = run_cli("serve", input="nonsense\n" + "\n".join(map(json.dumps, requests)))
    replies = [json.loads(line) for line in result.stdout.splitlines()]
    assert [reply.get("value", reply["type"]) for reply in replies] == [
        "error",
        [1, 1, 0],
        "error",
        "error",
        "error",
        30,
    ]


def test_a_finding_includes_a_command_that_reproduces_it(faulty_project):
    result, report = run_with_report(
        faulty_project, "check", "--engine", "adapter.py", "--effort", "quick", "--junit", "r.xml"
    )
    (finding,) = report["findings"]
    assert (result.returncode, finding["clause"], len(finding["record"][0]["cards"])) == (
        1,
        "trick.first-wizard",
        3,
    )
    assert report["clauses"]["play.follow-suit"] == "unexercised"
    assert "\x1b" not in result.stdout + result.stderr
    assert [
        case.get("name")
        for case in ElementTree.parse(faulty_project / "r.xml").iterfind(".//failure/..")
    ] == ["trick.first-wizard"]

    rerun_args = shlex.split(finding["rerun"])[1:]
    assert list_finding_clauses(run_with_report(faulty_project, *rerun_args)[1]) == [
        "trick.first-wizard"
    ]
    (faulty_project / "adapter.py").write_text(LAST_WIZARD_WINS.replace("[-1]", "[0]"))
    assert run_cli(*rerun_args, cwd=faulty_project).returncode == 0


@pytest.mark.parametrize(
    ("args", "expected_text"),
    [
        (["check", "--engine", "gone.py"], "no adapter file gone.py"),
        (["check", "--command", "no-such-program"], "cannot start 'no-such-program'"),
        (["check", "--command", "'"], "cannot be read"),
        (["check", "--engine", "a", "--command", "b"], "not both"),
        (["check", "--rules", "classic,bids=secret"], "open, hidden, delayed"),
        (["check", "--reference", "--case", "xyz"], "damaged"),
        (["check", "--timeout", "0"], "--timeout"),
        (["check", "--settings", "gone.toml"], "gone.toml"),
        (["explain", "2H", "1H", "3H"], "'1H' is not a card"),
        (["explain", "2H", "3H", "4H", "--turned", "W"], "which suit is trump"),
        (["replay"], "Missing argument"),
    ],
)
def test_invalid_arguments_give_an_error_message(tmp_path, args, expected_text):
    result = forked.run_cli(*args, cwd=tmp_path)
    assert result.returncode == 2
    assert expected_text in result.stdout + result.stderr
    assert "Traceback" not in result.stderr


def test_rules_lists_every_option():
    output = run_cli("rules").stdout
    assert all(option.name in output and option.values[-1] in output for option in OPTIONS)


@pytest.mark.parametrize(
    ("args", "expected_fragments"),
    [
        ("N 2h a♥ --turned 7S", ["AH wins", "trick.highest-led"]),
        ("W 3C --hand 2C,2D --turned 7H", ["May be played: 2C 2D", "play.wizard-led"]),
        ("N AH 2H --turned 7H --rules jarvis", ["2H earns 1", "jarvis.negation"]),
    ],
)
def test_explain_gives_the_result_and_the_clauses(args, expected_fragments):
    output = run_cli("explain", *args.split()).stdout
    assert all(fragment in output for fragment in expected_fragments)
