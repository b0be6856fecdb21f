"""Test that `wizard_rules.strategies` generates valid cards, shrinks them and prints examples."""

import pytest
from hypothesis import find, given, settings

from conformance.support.properties import DETERMINISTIC_SETTINGS
from wizard_rules import JESTER, WIZARD, check_deal, parse_rules, strategies

CLASSIC = parse_rules("classic")


def find_minimal_example(strategy, condition):
    return find(strategy, condition, settings=settings(DETERMINISTIC_SETTINGS, max_examples=300))


@pytest.mark.parametrize("strategy", [strategies.tricks(), strategies.hands(3, 5)])
def test_a_failure_prints_the_cards_that_the_test_received(strategy):
    @DETERMINISTIC_SETTINGS
    @given(strategy)
    def raise_error(cards):
        raise AssertionError(repr(cards))

    with pytest.raises(AssertionError, match=r"\(2C, 3C, 4C\)") as exception_info:
        raise_error()
    assert "cards=(2C, 3C, 4C)" in "".join(exception_info.value.__notes__)


def test_a_failure_prints_card_names_inside_a_deal():
    @settings(DETERMINISTIC_SETTINGS, phases=["generate"])
    @given(strategies.deals(3, 1, "wizard turned"))
    def raise_error(deal):
        raise AssertionError(repr(deal))

    with pytest.raises(AssertionError, match="turned=Wizard") as exception_info:
        raise_error()
    assert "hands=((2C,),(3C,),(4C,)),turned=Wizard" in "".join(
        "".join(exception_info.value.__notes__).split()
    )


def test_a_deal_shrinks_card_by_card():
    deal = find_minimal_example(
        strategies.deals(), lambda deal: any("QH" in hand for hand in deal.hands)
    )
    assert sorted(sum(deal.hands, (deal.turned,))) == ["2C", "3C", "4C", "QH"]


def test_a_round_shrinks_move_by_move():
    history = find_minimal_example(
        strategies.rounds(CLASSIC), lambda history: any(history[-1].round.bids)
    )
    assert sorted(history[-1].round.bids) == [0, 0, 1]
    assert sorted(sum(history[0].hands, ())) == ["3C", "4C", "5C"]


@settings(DETERMINISTIC_SETTINGS, max_examples=40)
@given(strategies.deals())
def test_one_deck_can_give_every_deal(deal):
    check_deal(deal)


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
@pytest.mark.parametrize(
    "strategy", [strategies.deals(), strategies.positions(), strategies.games()], ids=repr
)
def test_a_test_with_default_settings_passes_the_size_health_checks(strategy):
    examples = []

    @settings(DETERMINISTIC_SETTINGS, max_examples=12, suppress_health_check=["too_slow"])
    @given(strategy)
    def record_example(value):
        examples.append(value)

    record_example()
    assert len(examples) == 12


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
@pytest.mark.parametrize(
    ("strategy", "is_rare"),
    [
        (strategies.tricks(), lambda trick: set(trick) == {JESTER}),
        (strategies.tricks(), lambda trick: trick.count(WIZARD) >= 3),
        (strategies.deals(), lambda deal: deal.turned is None),
        (
            strategies.deals(),
            lambda deal: len({card.suit for card in deal.hands[0]}) == 1 < len(deal.hands[0]) - 3,
        ),
        (strategies.rounds(CLASSIC), lambda history: history[0].round.stage == "trump"),
        (strategies.rounds(), lambda history: any(game.trick == (JESTER,) * 2 for game in history)),
        (strategies.rule_sets(), lambda rules: len(rules.changed) >= 8),
    ],
    ids=[
        "only jesters",
        "three wizards",
        "last round",
        "long suit",
        "trump chosen",
        "two jesters led",
        "many options",
    ],
)
def test_the_strategies_generate_rare_cases(strategy, is_rare):
    generate_only_settings = settings(DETERMINISTIC_SETTINGS, max_examples=300, phases=["generate"])
    assert is_rare(find(strategy, is_rare, settings=generate_only_settings))
