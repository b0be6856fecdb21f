"""The classic variant, which uses the rule functions of `wizard_rules.rules` unchanged."""

from wizard_rules.rules import bidding, dealing, play, scoring, tricks
from wizard_rules.rules.deck import Card, Suit, Trick
from wizard_rules.rules.ruleset import RuleSet
from wizard_rules.rules.trump import trump_options
from wizard_rules.rules.variant import ClauseSelectors, Variant
from wizard_rules.variants import classic_clauses

# These wrappers adapt rules with fewer parameters to the signatures that `Variant` requires.


def _find_suit_led(rules: RuleSet, trick: Trick, turned_card: Card | None) -> Suit | None:
    return play.suit_to_follow(trick)


def _select_all_cards(rules: RuleSet, trick: Trick, turned_card: Card | None) -> Trick:
    return trick


def _calculate_trick_credits(
    rules: RuleSet, trick: Trick, trump: Suit | None, turned_card: Card | None
) -> tuple[int, ...]:
    return tricks.assign_single_credit(tricks.trick_winner(trick, trump), len(trick))


def _calculate_score(rules: RuleSet, bid: int, credits: int) -> int:
    return scoring.score(bid, credits)


CLASSIC = Variant(
    name="classic",
    summary="Wizard as published: a trump suit, and one winner a trick",
    hand_sizes=dealing.hand_sizes,
    trump_options=trump_options,
    first_to_bid=bidding.first_to_bid,
    highest_bid=bidding.highest_bid,
    legal_bids=bidding.legal_bids,
    first_player=play.first_player,
    next_leader=play.next_leader,
    suit_to_follow=_find_suit_led,
    legal_cards=play.legal_cards,
    trick_suit=_find_suit_led,
    contenders=_select_all_cards,
    trick_credits=_calculate_trick_credits,
    score=_calculate_score,
    clause_selectors=ClauseSelectors(
        first_bidder_clause="bid.order",
        bid_range_clause="bid.range",
        first_player_clause="play.first-lead",
        credits_clause="trick.one-winner",
        unforced_special_card_clauses=("play.no-suit",),
        select_trump_clause=classic_clauses.select_trump_clause,
        select_legal_card_clauses=classic_clauses.select_legal_card_clauses,
        select_revoke_clause=classic_clauses.select_revoke_clause,
        select_suit_clauses=classic_clauses.select_suit_clauses,
        iter_deciding_clauses=classic_clauses.iter_deciding_clauses,
    ),
    has_trump=True,
    one_winner=True,
    has_opening_card=False,
)
