"""Test the coverage of coverage-guided play and of single questions."""

from collections import Counter
from random import Random

import pytest

from tests.planted.engine import Planted
from tests.planted.shapes import GAME_LOOP, check_planted_engine
from wizard_rules import DECK, parse_rules
from wizard_rules.kit.generation import game_outcomes, trick_targets
from wizard_rules.kit.generation.questions import QuestionGenerator

CLASSIC = parse_rules("classic")


def test_complete_games_alone_reach_every_coverage_target_of_the_main_categories():
    coverage = check_planted_engine(Planted, GAME_LOOP).situations
    assert coverage
    incomplete_categories = {
        category
        for category, (reached_count, total_count) in coverage.items()
        if reached_count < total_count
    }
    assert incomplete_categories <= {trick_targets.SUIT_PATTERNS, game_outcomes.GAME_OUTCOMES}


def classify_trick_question(question):
    sorted_cards = sorted(question.cards, key=lambda card: (card.suit or "", card.rank))
    return question.trump, *(
        (card.suit, sorted_cards.index(card)) if card.suit else card for card in question.cards
    )


def classify_legal_cards_question(question):
    return tuple(card.suit or card for card in question.trick), frozenset(
        card.suit or card for card in question.hand
    )


@pytest.mark.parametrize(
    ("question_type", "classify", "expected_class_count"),
    [
        ("trick_winner", classify_trick_question, 5 * (296 + 2424)),
        ("legal_cards", classify_legal_cards_question, 63 * (1 + 6 + 36 + 216)),
    ],
)
def test_deep_effort_generates_every_question_class(question_type, classify, expected_class_count):
    """Compare with `expected_class_count`, derived combinatorially for three and four players."""
    questions = QuestionGenerator("classic", CLASSIC, [3, 4], "all", Random(0)).iter_questions(
        question_type
    )
    assert len(set(map(classify, questions))) == expected_class_count


@pytest.mark.parametrize("rules", ["classic", "jarvis"])
@pytest.mark.parametrize("question_type", ["trick_winner", "legal_cards"])
def test_every_question_is_possible_in_a_real_game(rules, question_type):
    deck_counts = Counter(DECK)
    generator = QuestionGenerator(rules, parse_rules(rules), [3, 6], "sample", Random(0))
    questions = list(generator.iter_questions(question_type))
    assert questions
    for question in questions:
        cards = (
            question.cards if question_type == "trick_winner" else question.hand + question.trick
        )
        turned, trump = question.turned, getattr(question, "trump", None)
        assert Counter(filter(None, (*cards, turned))) <= deck_counts
        if rules == "classic":
            assert trump in (list("CDHS") if turned == "Wizard" else [turned and turned.suit])
