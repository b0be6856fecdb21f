"""The kit suggests the matching rule set for an engine that plays an undeclared option."""

import pytest
from attrs import evolve

from tests.planted.engine import create_engine_playing
from tests.planted.faults import CATALOGUE
from tests.planted.shapes import GAME_LOOP, QUESTIONS, SMALL_EFFORTS, Shape, check_planted_engine
from wizard_rules import parse_rules, standard_rule_sets
from wizard_rules.kit.analysis.option_inference import find_differing_options

OFFERING_SHAPE = Shape("play_round kit_deals offered trick points")
REFUSING_SHAPE = OFFERING_SHAPE.remove_capabilities("offered").add_capabilities("refuse")
BID_LIMIT_RULE_SETS = [
    "classic,bid-limit=last-bidder",
    "classic,bid-limit=last-bidder,bid-limit-from=2",
    "classic,bid-limit=last-bidder,bid-limit-from=4",
]


def assert_rules_suggested(played_rules, declared_rules, shape, expected_clauses=None, **settings):
    outcome = check_planted_engine(
        create_engine_playing(played_rules),
        shape,
        declared_rules,
        effort="quick",
        efforts=SMALL_EFFORTS,
        **settings,
    )
    options = find_differing_options(parse_rules(declared_rules), parse_rules(played_rules))
    assert outcome.suggested_rules == played_rules
    assert {finding.clause for finding in outcome.findings} == (
        expected_clauses or {option.clause for option in options}
    )
    assert all(finding.house_rule for finding in outcome.findings)


@pytest.mark.parametrize(
    "rules", [rules for rules in standard_rule_sets() if len(rules.changed) == 1], ids=str
)
def test_option_fails_its_clause_unless_declared(rules):
    (option,) = rules.changed
    shape = GAME_LOOP.add_capabilities("sees" * option.clause.startswith("view."))
    shape = evolve(shape, player_counts=(4,))  # All schedules differ with 4 players.
    assert_rules_suggested(str(rules), rules.base, shape, stop_at_first=True)
    declared_outcome = check_planted_engine(
        create_engine_playing(rules), shape, str(rules), effort="quick", efforts=SMALL_EFFORTS
    )
    assert not declared_outcome.findings
    assert option.clause in declared_outcome.passed


@pytest.mark.parametrize("shape", [OFFERING_SHAPE, REFUSING_SHAPE], ids=["offers", "refuses"])
@pytest.mark.parametrize("played_rules", BID_LIMIT_RULE_SETS[1:])
def test_suggested_bid_limit_includes_starting_hand_size(played_rules, shape):
    assert_rules_suggested(played_rules, "classic", shape, {"bid.total"})


def test_canadian_bid_limit_is_inferred_from_refusals_alone():
    refusing_shape = GAME_LOOP.remove_capabilities("offered").add_capabilities("refuse")
    assert_rules_suggested("classic,bid-limit=canadian", "classic", refusing_shape)


@pytest.mark.parametrize(
    ("played_rules", "shape"),
    [
        ("classic", OFFERING_SHAPE),
        ("classic", REFUSING_SHAPE),
        (BID_LIMIT_RULE_SETS[1], OFFERING_SHAPE),
    ],
)
def test_unenforced_declared_bid_limit_is_reported(played_rules, shape):
    assert_rules_suggested(played_rules, BID_LIMIT_RULE_SETS[0], shape)


@pytest.mark.parametrize(
    ("played_rules", "shape"),
    [
        ("classic,bid-limit=last-bidder,schedule=quick", GAME_LOOP),
        ("jarvis,follow=after-first,first-bidder=first-player", OFFERING_SHAPE),
        ("jarvis,wizard=takes,later-wizards=earn", Shape(QUESTIONS)),
        (
            "jarvis,empty-trick=led-suit,wizard=takes",
            GAME_LOOP.remove_capabilities("trick credits points"),
        ),
    ],
)
def test_two_undeclared_options_are_both_suggested(played_rules, shape):
    assert_rules_suggested(played_rules, parse_rules(played_rules).base, shape)


@pytest.mark.parametrize(
    ("played_rules", "fault", "shape"),
    [
        (BID_LIMIT_RULE_SETS[0], "LastWizardWins", OFFERING_SHAPE),
        (BID_LIMIT_RULE_SETS[1], "AcceptsMinusOne", REFUSING_SHAPE),
        ("jarvis,empty-trick=highest", "WizardIsNeverDoubled", OFFERING_SHAPE),
    ],
)
def test_house_rule_and_fault_are_both_reported(played_rules, fault, shape):
    engine = create_engine_playing(played_rules, CATALOGUE[fault])
    outcome = check_planted_engine(
        engine, shape, parse_rules(played_rules).base, effort="quick", efforts=SMALL_EFFORTS
    )
    assert outcome.suggested_rules == played_rules
    assert [finding.clause for finding in outcome.findings if not finding.house_rule] == [
        engine.clause
    ]
    assert [finding.house_rule for finding in outcome.findings if finding.house_rule] == [
        played_rules.partition(",")[2]
    ]


@pytest.mark.parametrize("fault", ["ZeroCannotBeBid", "WholeHandCannotBeBid"])
def test_bid_range_fault_is_not_reported_as_bid_limit(fault):
    outcome = check_planted_engine(
        CATALOGUE[fault], REFUSING_SHAPE, effort="quick", efforts=SMALL_EFFORTS
    )
    assert outcome.suggested_rules is None
    assert [finding.clause for finding in outcome.findings] == ["bid.range"]
