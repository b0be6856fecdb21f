"""Test that a finding is reported early, rerun by clause id, and saved as a regression test."""

import subprocess

import pytest
from msgspec.structs import replace

from tests.planted.faults import CATALOGUE
from tests.planted.shapes import QUESTIONS, Shape, check_planted_engine, create_local_engine
from tests.support import list_finding_clauses
from wizard_rules import WizardError, kit
from wizard_rules.kit.model.scenario import decode_case_token
from wizard_rules.kit.runner.events import EventHandler
from wizard_rules.kit.runner.saved_cases import format_saved_case, read_case

CASE_TOML = """format = 1
request = { type = "play_game", rules = "classic", players = 3, deals = "kit", seed = 1 }
[[rounds]]
hands = ["2C", "3C", "4C"]
turned = "5C"
bids = [0, 0, 0]
"""


def test_a_finding_is_rerun_by_its_clause_and_is_saved_once(project):
    result = project.set_engine_flags("no-following wrong-bonus").run("check")
    assert "Run it again: wizard-rules check --case play.follow-suit\n" in result.stdout
    assert result.stdout.count("play.follow-suit  ") == 1
    assert "SEEN" in result.stderr
    assert "SEEN" not in result.stdout
    subprocess.run(["git", "init", "-q"], cwd=project.directory, check=True)
    assert b"cache/" not in subprocess.check_output(["git", "status", "-s"], cwd=project.directory)

    status, report, _ = project.run_check("--case", "play.follow-suit")
    assert (status, list_finding_clauses(report)) == (1, ["play.follow-suit", "score.exact"])
    status, _, output = project.run_check("--case", "game.tie")
    assert (status, "Those kept are" in output) == (2, True)

    (cases_directory := project.directory / "wizard-cases").mkdir()
    (existing_case_path := cases_directory / "play.follow-suit.toml").write_text(CASE_TOML)
    for _ in range(2):
        assert "play.follow-suit-2.toml" in project.run("save", "play.follow-suit").stdout
    assert (existing_case_path.read_text(), len(list(cases_directory.iterdir()))) == (CASE_TOML, 2)
    status, report, _ = project.set_engine_flags("").run_check()
    assert (status, report["outcomes"][0]["cases"]["saved cases"]) == (0, 2)
    status, report, _ = project.set_engine_flags("no-kit_deals").run_check()
    assert report["gaps"]["the saved case play.follow-suit"] == "it takes `kit_deals`"


def test_the_case_token_is_printed_if_the_cache_is_not_writable(project):
    (project.directory / ".wizard-rules-cache").touch()
    status, report, output = project.set_engine_flags("wrong-bonus").run_check()
    assert status == 1
    assert f"--case {report['findings'][0]['case']}" in output


def test_a_saved_case_detects_a_fault_that_generated_cases_miss(tmp_path):
    adapter_source = """
def trick_winner(cards, trump):
    from wizard_rules import parse_cards, trick_winner
    wrong = cards == ["7C", "2D", "9C", "KH", "3S", "4C"] and trump is None
    return 0 if wrong else trick_winner(parse_cards(" ".join(cards)), trump)
"""
    (tmp_path / "adapter.py").write_text(adapter_source)
    (path := tmp_path / "wizard-rules.toml").write_text('engine = "adapter.py"\neffort = "quick"')
    assert not kit.check(None, kit.load_settings(path)).findings
    (tmp_path / "wizard-cases").mkdir()
    (tmp_path / "wizard-cases/ours.toml").write_text(
        'format = 1\n[request]\ntype = "trick_winner"\nrules = "classic"\n'
        'cards = ["7C", "2D", "9C", "KH", "3S", "4C"]'
    )
    assert kit.check(None, kit.load_settings(path)).verdict == "fail"


@pytest.mark.parametrize(
    ("name", "shape"), [("AcceptsARevoke", None), ("LastWizardWins", Shape(QUESTIONS))]
)
def test_a_saved_case_round_trips(tmp_path, name, shape):
    (finding,) = check_planted_engine(
        CATALOGUE[name], shape, effort="quick", tolerated_clauses=()
    ).findings
    scenario = decode_case_token(finding.case)
    (path := tmp_path / "case.toml").write_text(format_saved_case(scenario, ["a\nnote"]))
    assert read_case(path) == scenario


@pytest.mark.parametrize(
    ("old", "new", "expected_text"),
    [
        ('"3C"', "3C", "line 4"),
        ('"3C"', '"1C"', "'1C' is not a card"),
        ('"3C"', '"2C"', "2C"),
        ("[0, 0, 0]", "[0]", "3 hands and 3 bids"),
        ("players = 3", "players = 9", "3 to 6"),
        ("bids", "bidz", "bidz"),
        ("bids", 'illegal = [["card", 0, 0, [7]]]\nbids', "'7' is not a card"),
        ("format = 1", "format = 3", "format"),
    ],
)
def test_a_corrupt_case_is_rejected_with_its_file_name(tmp_path, old, new, expected_text):
    (path := tmp_path / "case.toml").write_text(CASE_TOML.replace(old, new))
    with pytest.raises(WizardError, match=f"case.toml is damaged: .*{expected_text}"):
        read_case(path)


def test_a_shrunk_finding_is_emitted_before_the_run_ends_and_the_report_is_the_same():
    fault, settings, events = CATALOGUE["SuitAfterLedWizard"], kit.Settings(effort="quick"), []
    report = kit.check(
        create_local_engine(fault), settings, onlooker=EventHandler(events.append, events.append)
    )
    ((index, early_finding),) = [
        indexed_event
        for indexed_event in enumerate(events)
        if not isinstance(indexed_event[1], float)
    ]
    assert (index < len(events) / 4, len(early_finding.table.hand)) == (True, 2)
    assert report == kit.check(create_local_engine(fault), settings)


def test_a_finding_has_the_engines_own_names_for_its_cards():
    engine = create_local_engine(CATALOGUE["LastWizardWins"], Shape("trick_winner"))
    hello = replace(engine.get_validated_hello(), names={"Wizard": "Z", "Jester": "Jester"})
    engine.get_validated_hello = lambda: hello
    (finding,) = kit.check(engine, kit.Settings(effort="quick", stop_at_first=True)).findings
    assert finding.names == {"Wizard": "Z"}
