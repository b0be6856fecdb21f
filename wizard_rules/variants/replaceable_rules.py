"""The rules that a house-rule file can replace, with their parameters and result parsers."""

from collections.abc import Callable, Mapping
from operator import index
from typing import Any

from attrs import frozen

from wizard_rules.errors import WizardError
from wizard_rules.rules.dealing import calculate_max_hand_size
from wizard_rules.rules.deck import DECK, Hand, Suit
from wizard_rules.rules.notation import format_moves, parse_card, parse_suit
from wizard_rules.rules.ruleset import RuleSet
from wizard_rules.rules.tricks import assign_single_credit
from wizard_rules.rules.variant import Variant

RuleArguments = Mapping[str, Any]
"""The arguments of a rule function, by parameter name."""

_MAX_ROUND_COUNT = 60
"""The limit on a house rule's schedule: three times the longest standard game of 20 rounds."""
_MAX_CREDITS_PER_CARD = 100
"""The limit on the credits that a house rule gives one card. The base variants give at most 2."""
_MAX_ABSOLUTE_POINTS = 10**9
"""The limit on the magnitude of a house rule's score for one round."""


def _validate_integer(result: Any, minimum: int, maximum: int) -> int:
    if isinstance(result, bool) or not minimum <= index(result) <= maximum:
        raise WizardError(f"{result!r} is not a whole number from {minimum} to {maximum}")
    return index(result)


def _require_nonempty(result: Any, item_name: str) -> list[Any]:
    if not (items := list(result)):
        raise WizardError(f"there must be at least one {item_name}")
    return items


def _parse_hand_sizes(rules: RuleSet, result: Any, arguments: RuleArguments) -> tuple[int, ...]:
    sizes = [
        _validate_integer(size, 1, calculate_max_hand_size(arguments["players"]))
        for size in _require_nonempty(result, "round")
    ]
    if len(sizes) > _MAX_ROUND_COUNT:
        raise WizardError(f"a game has at most {_MAX_ROUND_COUNT} rounds")
    return tuple(sizes)


def _parse_trump_options(
    rules: RuleSet, result: Any, arguments: RuleArguments
) -> tuple[Suit | None, ...]:
    choices = (
        [result]
        if result is None or isinstance(result, str)
        else _require_nonempty(result, "choice")
    )
    suits = {None if suit is None else parse_suit(suit) for suit in choices}
    return tuple(sorted(suits, key=lambda suit: suit or ""))


def _parse_seat(rules: RuleSet, result: Any, arguments: RuleArguments) -> int:
    return _validate_integer(result, 0, arguments["players"] - 1)


def _parse_highest_bid(rules: RuleSet, result: Any, arguments: RuleArguments) -> int:
    return _validate_integer(result, 1, len(DECK))


def _parse_legal_bids(rules: RuleSet, result: Any, arguments: RuleArguments) -> tuple[int, ...]:
    highest_bid = rules.highest_bid(arguments["size"], arguments["turned"])
    return tuple(
        sorted(
            {
                _validate_integer(bid, 0, highest_bid)
                for bid in _require_nonempty(result, "legal bid")
            }
        )
    )


def _parse_legal_cards(rules: RuleSet, result: Any, arguments: RuleArguments) -> Hand:
    legal_cards = set(map(parse_card, _require_nonempty(result, "legal card")))
    if missing_cards := legal_cards.difference(arguments["hand"]):
        raise WizardError(f"the hand does not hold {format_moves(sorted(missing_cards))}")
    return tuple([card for card in arguments["hand"] if card in legal_cards])


def _parse_trick_winner(rules: RuleSet, result: Any, arguments: RuleArguments) -> tuple[int, ...]:
    player_count = len(arguments["cards"])
    return assign_single_credit(_validate_integer(result, 0, player_count - 1), player_count)


def _parse_trick_credits(rules: RuleSet, result: Any, arguments: RuleArguments) -> tuple[int, ...]:
    credits = tuple([_validate_integer(value, 0, _MAX_CREDITS_PER_CARD) for value in result])
    if len(credits) != len(arguments["cards"]):
        raise WizardError("there must be a number for each card")
    return credits


def _parse_points(rules: RuleSet, result: Any, arguments: RuleArguments) -> int:
    return _validate_integer(result, -_MAX_ABSOLUTE_POINTS, _MAX_ABSOLUTE_POINTS)


def _convert_tuple_to_list(result: Any) -> Any:
    return list(result) if isinstance(result, tuple) else result


@frozen
class ReplaceableRule:
    """The description of a rule that a house-rule file can replace."""

    field_name: str
    """The name of the `Variant` field that holds the rule function."""
    parameter_names: str
    """The space-separated names of the rule's parameters after the rule set."""
    parse_result: Callable[[RuleSet, Any, RuleArguments], Any]
    """Validate a house rule's result, and convert that result to the rule's return type."""
    replaced_clauses: str
    """The space-separated ids of the clauses that the house rule replaces."""
    convert_original_result: Callable[[Any], Any] = _convert_tuple_to_list
    """Convert the original rule's result to the format that a house rule returns."""
    is_applicable: Callable[[Variant], bool] = lambda variant: True
    """Return whether the given variant has this rule."""


REPLACEABLE_RULES = {
    "hand_sizes": ReplaceableRule(
        "hand_sizes", "players", _parse_hand_sizes, "game.schedule game.end"
    ),
    "trump": ReplaceableRule(
        "trump_options",
        "turned",
        _parse_trump_options,
        "trump.turned-suit trump.jester-turned trump.wizard-turned trump.last-round",
        convert_original_result=lambda options: list(options) if len(options) > 1 else options[0],
        is_applicable=lambda variant: variant.has_trump,
    ),
    "first_bidder": ReplaceableRule(
        "first_to_bid", "dealer players", _parse_seat, "bid.order jarvis.first-bidder"
    ),
    "highest_bid": ReplaceableRule(
        "highest_bid", "size turned", _parse_highest_bid, "bid.range jarvis.bid-range"
    ),
    "legal_bids": ReplaceableRule(
        "legal_bids",
        "size turned bids totals dealer",
        _parse_legal_bids,
        "bid.range jarvis.bid-range bid.total bid.limit-from",
    ),
    "first_player": ReplaceableRule(
        "first_player", "dealer players", _parse_seat, "play.first-lead jarvis.first-player"
    ),
    "legal_cards": ReplaceableRule(
        "legal_cards",
        "players hand trick trump turned",
        _parse_legal_cards,
        "play.any-lead play.follow-suit play.suit-led play.void play.special-any-time play.no-suit "
        "play.jester-led play.wizard-led play.jesters-led play.wizard-later jarvis.follow "
        "jarvis.wizard-forced",
    ),
    "trick_winner": ReplaceableRule(
        "trick_credits",
        "cards trump turned",
        _parse_trick_winner,
        "deck.rank-order trick.one-winner trick.first-wizard trick.highest-trump "
        "trick.highest-led trick.jester-loses trick.only-jesters",
        convert_original_result=lambda credits: credits.index(1),
        is_applicable=lambda variant: variant.one_winner,
    ),
    "trick_credits": ReplaceableRule(
        "trick_credits",
        "cards trump turned",
        _parse_trick_credits,
        "deck.rank-order jarvis.credits jarvis.highest jarvis.empty-trick jarvis.negation "
        "jarvis.last-jester jarvis.only-jesters jarvis.wizard-credit jarvis.wizard-beside "
        "jarvis.later-wizards jarvis.wizard-double",
        is_applicable=lambda variant: not variant.one_winner,
    ),
    "score": ReplaceableRule("score", "bid credits", _parse_points, "score.exact score.missed"),
}
"""The replaceable rules, by the name of the function in a house-rule file."""
