"""Tests the variants that each shrink pass yields."""

import pytest
from msgspec.structs import replace

from tests.analysis.factories import CLASSIC, build_trick_question, build_violation, parse_cards
from wizard_rules.kit.analysis import shrink_passes as passes
from wizard_rules.kit.analysis.question_shrink_passes import iter_simpler_questions
from wizard_rules.kit.model.plan import IllegalAnswers, Plan, PlannedProbe
from wizard_rules.kit.model.violations import TableState
from wizard_rules.rules.deck import DECK, Card

FOUR_TRICKS = "2S 3S 4S 5S | 2H 3H 4H 5H | 2C 3C 4C 5C"


def build_plan(hands_text, **fields):
    hands = tuple(map(parse_cards, hands_text.split("|")))
    return replace(Plan(hands, Card("AD"), "D", (0,) * len(hands)), **fields)


def format_hands(plan):
    return " | ".join(" ".join(hand) for hand in plan.hands)


def apply_pass(plan_pass, plan, trick_index=0, leader_offsets=()):
    """Return the variants of `plan` for a violation in the trick at `trick_index`."""
    trick = tuple(hand[trick_index] for hand in plan.hands)
    table_state = TableState(
        len(plan.hands), plan.size, plan.turned, "D", trick, (), 0, trick_index
    )
    failure = passes.FailureContext(build_violation(), table_state, 0, leader_offsets, (3, 4, 5, 6))
    return list(plan_pass(plan, failure))


@pytest.mark.parametrize(
    ("plan_pass", "hands_text", "trick_index", "expected_hands"),
    [
        (
            passes.isolate_failing_trick,
            FOUR_TRICKS,
            3,
            ["5S | 5H | 5C", "4S 5S | 4H 5H | 4C 5C"],
        ),
        (passes.isolate_failing_trick, "2S | 2H | 2C", 0, []),
        (
            passes.remove_trick_chunks,
            "2S 3S 4S | 2H 3H 4H | 2C 3C 4C",
            0,
            ["2S 3S | 2H 3H | 2C 3C", "2S 4S | 2H 4H | 2C 4C", "3S 4S | 3H 4H | 3C 4C"],
        ),
        (passes.remove_trick_chunks, "2S 3S | 2H 3H | 2C 3C", 0, []),
        (
            passes.remove_seats,
            "2S | 3S | 4S | 5S",
            0,
            ["2S | 3S | 4S", "2S | 3S | 5S", "2S | 4S | 5S", "3S | 4S | 5S"],
        ),
        (passes.remove_seats, "2S | 3S | 4S", 0, []),
        (passes.rotate_seats, FOUR_TRICKS, 0, ["2H 3H | 2C 3C | 2S 3S", "2C 3C | 2S 3S | 2H 3H"]),
        (passes.add_seats, FOUR_TRICKS, 0, []),
        (passes.replace_special_cards, "5S | Wizard | 5H", 0, ["5S | 2S | 5H", "5S | 2C | 5H"]),
        (passes.replace_special_cards, "5S | 6S | 5H", 0, []),
    ],
)
def test_pass_yields_expected_hands(plan_pass, hands_text, trick_index, expected_hands):
    variants = apply_pass(plan_pass, build_plan(hands_text), trick_index)
    assert list(map(format_hands, variants)) == expected_hands


def test_isolated_trick_starts_with_its_leader_and_scales_bids():
    plan = build_plan(FOUR_TRICKS, bids=(0, 3, 5))
    isolated = apply_pass(passes.isolate_failing_trick, plan, 1, leader_offsets=(0, 2))[0]
    assert (format_hands(isolated), isolated.bids) == ("3C | 3S | 3H", (2, 0, 1))


def test_added_seats_share_the_complete_deck():
    hands = tuple(tuple(DECK[offset::3]) for offset in range(3))
    variants = apply_pass(passes.add_seats, Plan(hands, None, "D", (0, 0, 0)))
    assert [(len(plan.hands), plan.size) for plan in variants] == [(6, 10), (5, 12), (4, 15)]
    assert [sorted(sum(plan.hands, ())) for plan in variants] == [sorted(DECK)] * 3


@pytest.mark.parametrize(("bids", "expected_bids"), [((1, 0, 2), [(0, 0, 0)]), ((0, 0, 0), [])])
def test_clears_nonzero_bids(bids, expected_bids):
    variants = apply_pass(passes.clear_bids, build_plan(FOUR_TRICKS, bids=bids))
    assert [plan.bids for plan in variants] == expected_bids


@pytest.mark.parametrize(
    ("plan_pass", "expected_values"),
    [
        (passes.isolate_last_illegal_answer, [[], [(9,)], [(8, 9)]]),
        (passes.remove_one_illegal_answer, [[(8, 9)], [(7,), (8,)], [(7,), (9,)]]),
    ],
)
def test_reduces_illegal_answers(plan_pass, expected_values):
    entries = (IllegalAnswers("bid", 0, 0, (7,)), IllegalAnswers("bid", 1, 0, (8, 9)))
    variants = apply_pass(plan_pass, build_plan(FOUR_TRICKS, illegal_answers=entries))
    assert [
        [entry.values for entry in plan.illegal_answers] for plan in variants
    ] == expected_values


@pytest.mark.parametrize(
    ("probe_names_by_round", "expected"),
    [
        (["", ""], []),
        (["a"], []),
        (["", "", "a"], [["a"], ["", "a"]]),
        (["a", "b"], [["", "b"], ["", "b"], ["a", ""], ["", "b"], ["a", ""], ["a", ""]]),
    ],
)
def test_removes_probes_or_moves_them_earlier(probe_names_by_round, expected):
    plans = [
        build_plan(
            FOUR_TRICKS, probes=tuple(PlannedProbe("bid", 0, 0, 0, None, name) for name in names)
        )
        for names in probe_names_by_round
    ]
    actual = [
        ["".join(probe.value for probe in plan.probes) for plan in variant]
        for variant in passes.remove_probes(plans)
    ]
    assert actual == expected


@pytest.mark.parametrize(("turned", "expected"), [(Card("AD"), "AD"), (None, "Jester 3C")])
def test_adds_missing_turned_card(turned, expected):
    variants = passes.ensure_turned_card(build_plan("2S | 2H | 2C", turned=turned))
    assert " ".join(plan.turned for plan in variants) == expected


@pytest.mark.parametrize(
    ("cards_text", "expected_texts"),
    [
        ("2S 2H 2C", []),
        ("9S 2H 2C", ["2S 2H 2C"]),
        ("2S 3S 2H 2C", ["2S 3S 2H", "2S 3S 2C", "2S 2H 2C", "3S 2H 2C"]),
    ],
)
def test_simplifies_trick_question(cards_text, expected_texts):
    variants = iter_simpler_questions(build_trick_question(cards_text), CLASSIC, (3, 4))
    assert [" ".join(question.cards) for question in variants] == expected_texts
