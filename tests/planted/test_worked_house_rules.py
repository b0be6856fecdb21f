"""Tests the guide's example house-rule files against independent implementations of each."""

import json

import pytest

from tests.forked import run_with_report
from tests.planted.engine import Planted, combine_faults, get_current_hand
from tests.planted.faults import CATALOGUE
from tests.planted.shapes import GAME_LOOP, QUESTIONS, SMALL_EFFORTS, create_local_engine
from tests.support import ROOT, run_cli
from wizard_rules.kit import Settings, check

EXAMPLE_DIRECTORY = ROOT / "docs/examples/house"


class MustTrump(Planted):
    def get_legal_cards(self, game):
        trump, suits = game.round.trump, [card.suit for card in get_current_hand(game)]
        led_suit = game.round.rules.suit_to_follow(game.trick, None)
        if led_suit is None or led_suit in suits or trump is None or trump not in suits:
            return game.moves
        return [card for card in get_current_hand(game) if card.suit == trump or not card.suit]


class WizardFrees(Planted):
    def get_legal_cards(self, game):
        return get_current_hand(game) if game.trick.count("Wizard") else game.moves


class OtherScoring(Planted):
    def compute_points(self, bid, credits):
        return credits + 10 * (bid == credits)


class FixedTrump(Planted):
    def get_trump_options(self, game):
        return ("H",)


EXAMPLES_BY_FILE_NAME = {
    "must_trump.py": (MustTrump, "house.legal_cards", "play.void", "LastWizardWins"),
    "wizard_frees.py": (WizardFrees, "house.legal_cards", "play.wizard-later", "AceIsLow"),
    "other_scoring.py": (OtherScoring, "house.score", "score.exact", "SuitAfterLedWizard"),
    "fixed_trump.py": (FixedTrump, "house.trump", "trump.turned-suit", "LastJesterWins"),
}


def check_with_house_rules(engine, file_name, shape=GAME_LOOP, **settings):
    settings = Settings(
        effort="quick",
        efforts=SMALL_EFFORTS,
        house_rules=str(EXAMPLE_DIRECTORY / file_name),
        **settings,
    )
    return check(
        create_local_engine(engine, shape.add_capabilities("own_deals play_round")), settings
    )


def test_every_example_file_is_tested():
    assert {path.name for path in EXAMPLE_DIRECTORY.glob("*.py")} == set(EXAMPLES_BY_FILE_NAME)


@pytest.mark.parametrize("file_name", EXAMPLES_BY_FILE_NAME)
def test_matching_engine_passes_with_clauses_replaced(file_name):
    engine, clause, replaced_clause, _ = EXAMPLES_BY_FILE_NAME[file_name]
    report = check_with_house_rules(
        engine, file_name, GAME_LOOP.add_capabilities(f"refuse {QUESTIONS}")
    )
    assert report.verdict == "pass"
    assert (report.clauses[clause], report.clauses[replaced_clause]) == ("passed", "replaced")


@pytest.mark.parametrize("file_name", EXAMPLES_BY_FILE_NAME)
def test_standard_engine_fails_house_rules_with_minimal_case(file_name):
    (finding,) = check_with_house_rules(Planted, file_name, stop_at_first=True).findings
    assert finding.clause == EXAMPLES_BY_FILE_NAME[file_name][1]
    assert finding.record[0]["size"] <= 2


@pytest.mark.parametrize("file_name", EXAMPLES_BY_FILE_NAME)
def test_unrelated_fault_is_reported_under_its_own_clause(file_name):
    engine, *_, fault_name = EXAMPLES_BY_FILE_NAME[file_name]
    report = check_with_house_rules(combine_faults(CATALOGUE[fault_name], engine), file_name)
    assert [finding.clause for finding in report.findings] == [CATALOGUE[fault_name].clause]


def test_reference_server_passes_check_with_same_house_rules(tmp_path):
    house_rules_args = ("--house-rules", str(EXAMPLE_DIRECTORY / "must_trump.py"))
    server_args = (
        "--command",
        " ".join(["wizard-rules", "serve", *house_rules_args]),
        "--rules",
        "classic",
    )
    result, report = run_with_report(
        tmp_path, "check", *server_args, *house_rules_args, "--effort", "quick"
    )
    assert (result.returncode, report["clauses"]["house.legal_cards"]) == (0, "passed")
    assert "House rules were in force" in result.stdout.splitlines()[-1]


def test_explain_applies_house_rules():
    explain_args = ("explain", "2H", "--hand", "2S 2C", "--turned", "7S")
    output = run_cli(*explain_args, "--house-rules", EXAMPLE_DIRECTORY / "must_trump.py").stdout
    assert "May be played: 2S\n" in output
    assert "house.legal_cards" in output
    assert "play.void" not in output


def test_house_rule_vectors_have_prefixed_ids_and_require_house_rules(tmp_path):
    house_rules_args = ("--house-rules", EXAMPLE_DIRECTORY / "fixed_trump.py")
    assert run_cli("vectors", tmp_path, *house_rules_args).returncode == 0
    vector_paths = list(tmp_path.glob("classic/*.jsonl"))
    assert json.loads(vector_paths[0].read_text().partition("\n")[0])["id"].startswith(
        "house:classic/"
    )
    assert run_cli("replay", *vector_paths, *house_rules_args).returncode == 0
    assert run_cli("replay", *vector_paths).returncode == 1
