"""Test the card patterns of the covering array, and the choice of its rows."""

from random import Random

import pytest

from wizard_rules import parse_cards, parse_rules
from wizard_rules.kit.generation.card_patterns import CARD_PATTERNS, PlayedTrick
from wizard_rules.kit.generation.covering_array import CoveringArray, RoundPosition, RowChooser
from wizard_rules.kit.generation.round_builder import RoundBuilder
from wizard_rules.kit.generation.trick_targets import encode_suit_pattern

(TURNED_CARD,) = parse_cards("7H")


def create_builder(rules_text, player_count, hand_size):
    rules = parse_rules(rules_text)
    trump = rules.trump_options(TURNED_CARD)[0]
    return RoundBuilder(rules, hand_size, TURNED_CARD, trump, [()] * player_count, Random(0))


@pytest.mark.parametrize("player_count", [3, 4])
@pytest.mark.parametrize("pattern", CARD_PATTERNS, ids=repr)
def test_a_pattern_matches_the_trick_that_it_builds(pattern, player_count):
    builder = create_builder("classic", player_count, 4)
    cards = pattern.build_trick(builder)
    suit_pattern = encode_suit_pattern(cards, "H")
    assert pattern.is_match(
        PlayedTrick(
            builder.rules,
            builder.round_context,
            TURNED_CARD,
            cards,
            suit_pattern,
            builder.held_cards,
        )
    )


@pytest.mark.parametrize("rules_text", ["classic", "jarvis"])
def test_special_cards_are_reserved_for_later_tricks(rules_text):
    builder = create_builder(rules_text, 4, 14)
    RowChooser(CoveringArray(), builder, RoundPosition(13, 15))
    assert sum(builder.count_available_specials()) < 8
    builder.remaining_trick_count = 1
    assert builder.count_available_specials() == (4, 4)
