"""Builds the violation for an incorrect move or result, and selects its candidate clauses."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Any

from attrs import evolve

from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.violations import TableState, Violation
from wizard_rules.rules.bidding import (
    find_balancing_bid,
    find_forbidden_bid,
    is_bid_limit_leader_only,
)
from wizard_rules.rules.deck import JESTER, SUITS, WIZARD, Card, Hand, Suit, Trick
from wizard_rules.rules.ruleset import RuleSet, iter_neighbor_rule_sets
from wizard_rules.rules.scoring import select_score_clause
from wizard_rules.rules.state import Round
from wizard_rules.rules.variant import ClauseIds


@lru_cache(64)
def _list_alternative_rule_sets(rules: RuleSet) -> list[tuple[str, RuleSet]]:
    """Return each rule set that differs from `rules` in one card-play option, with its clause."""
    neighbors = iter_neighbor_rule_sets(rules)
    return [
        (option.clause, rule_set)
        for option, rule_set in neighbors
        if {"legal_cards", "trick_credits"} & {*option.affected_rules}
    ]


def find_consistent_option_clauses(
    rules: RuleSet, is_consistent: Callable[[RuleSet], bool]
) -> ClauseIds:
    """Return the clauses of the options of `rules` with an alternative value that fits the engine.

    `is_consistent` returns whether a rule set produces the engine's answer.
    """
    return tuple(
        clause for clause, rule_set in _list_alternative_rule_sets(rules) if is_consistent(rule_set)
    )


def deduplicate_clauses(*clauses: str) -> ClauseIds:
    """Return `clauses` without duplicates, in order of first occurrence."""
    return tuple(dict.fromkeys(clauses))


def list_card_clauses(rules: RuleSet, hand: Hand, trick: Trick, turned: Card | None) -> ClauseIds:
    """Return the clauses that playing from `hand` to `trick` tests, given `turned`."""
    clauses = rules.variant.clause_selectors.select_legal_card_clauses(rules, hand, trick, turned)
    if WIZARD in hand or JESTER in hand:
        clauses += ("play.special-any-time",)
        if "play.follow-suit" not in clauses:
            clauses += rules.variant.clause_selectors.unforced_special_card_clauses
    return clauses


def build_card_violation(
    rules: RuleSet, table_state: TableState, action: mm.EngineAction, actual_cards: Collection[Card]
) -> Violation:
    """Return the violation of applying `action` to `actual_cards` in `table_state`."""
    hand, trick, turned = table_state.hand, table_state.trick, table_state.turned
    unforced_clauses = rules.variant.clause_selectors.unforced_special_card_clauses

    def list_legal_cards(rule_set: RuleSet) -> Hand:
        return rule_set.legal_cards(
            table_state.player_count, hand, trick, table_state.trump, turned
        )

    legal_cards = list_legal_cards(rules)
    tested_cards = {*hand, *actual_cards} if action in ("offers", "answers") else set(actual_cards)
    allowed_cards = set() if action == "refuses" else set(actual_cards)
    extra_cards = tuple(sorted(allowed_cards - set(legal_cards)))
    withheld_cards = tuple(
        card for card in legal_cards if card in tested_cards and card not in allowed_cards
    )

    clauses = rules.variant.clause_selectors.select_legal_card_clauses(rules, hand, trick, turned)
    if not set(extra_cards) <= set(hand):
        clauses = ("play.held-card",)
    elif any(card.suit is None for card in withheld_cards):
        withholds_ordinary_card = any(card.suit for card in withheld_cards)
        clauses = ("play.special-any-time", *(clauses if withholds_ordinary_card else ()))
    elif option_clauses := find_consistent_option_clauses(
        rules, lambda rule_set: tested_cards & set(list_legal_cards(rule_set)) == allowed_cards
    ):
        clauses = (*option_clauses, *clauses)
    elif withheld_cards and not any(card.suit for card in hand if card not in withheld_cards):
        # The engine allows only special cards, as if they were of the suit led.
        if trick and len(hand) > len(withheld_cards):
            clauses = unforced_clauses or clauses
    elif action == "refuses" and trick:
        clauses += unforced_clauses * (WIZARD in hand or JESTER in hand)

    mismatch = mm.CardMismatch(
        action,
        table_state.seat,
        hand,
        trick,
        legal_cards,
        tuple(actual_cards),
        extra_cards,
        withheld_cards,
    )
    return Violation(
        deduplicate_clauses(*clauses),
        mismatch,
        general_clause="play.held-card",
        table_state=table_state,
    )


def list_trick_clauses(
    rules: RuleSet, trick: Trick, trump: Suit | None, turned: Card | None
) -> ClauseIds:
    """Return the clauses that the result of `trick` tests, given `trump` and `turned`."""
    selectors = rules.variant.clause_selectors
    deciding_clauses = tuple(selectors.iter_deciding_clauses(rules, trick, trump, turned))
    clauses = deduplicate_clauses(
        *deciding_clauses, *selectors.select_suit_clauses(trick, turned), selectors.credits_clause
    )
    if "trick.highest-trump" in deciding_clauses or "trick.highest-led" in deciding_clauses:
        return (*clauses, selectors.select_trump_clause(turned))
    return clauses


def build_trick_violation(
    rules: RuleSet,
    table_state: TableState,
    actual_credits: Sequence[float],
    is_trump_reported: bool,
) -> Violation:
    """Return the violation of awarding `actual_credits` for the trick of `table_state`.

    `actual_credits` is indexed by position in the trick.
    """
    expected_credits = rules.trick_credits(table_state.trick, table_state.trump, table_state.turned)
    mismatch = mm.TrickMismatch(
        table_state.trick,
        table_state.seat,
        table_state.player_count,
        expected_credits,
        tuple(actual_credits),
    )
    if rules.variant.one_winner:
        clauses = _select_winner_clauses(rules, table_state, actual_credits, is_trump_reported)
    else:
        positions = [
            index
            for index, credits in enumerate(expected_credits)
            if actual_credits[index] != credits
        ]
        # A card that earns too much identifies the clause better than one that earns too little.
        positions.sort(key=lambda index: actual_credits[index] < expected_credits[index])
        clauses = _select_credit_clauses(rules, table_state, actual_credits, positions)
    return Violation(
        clauses,
        mismatch,
        general_clause=rules.variant.clause_selectors.credits_clause,
        table_state=table_state,
    )


def _select_credit_clauses(
    rules: RuleSet,
    table_state: TableState,
    actual_credits: Sequence[float],
    mismatched_positions: list[int],
) -> ClauseIds:
    """Return the candidate clauses for `actual_credits` in a variant with no single trick winner.

    `mismatched_positions` are the positions in the trick of `table_state` with incorrect credits.
    """
    trick, turned, selectors = table_state.trick, table_state.turned, rules.variant.clause_selectors
    deciding_clauses = tuple(
        selectors.iter_deciding_clauses(rules, trick, table_state.trump, turned)
    )
    option_clauses = find_consistent_option_clauses(
        rules,
        lambda rule_set: (
            rule_set.trick_credits(trick, table_state.trump, turned) == tuple(actual_credits)
        ),
    )
    candidate_clauses = (
        *option_clauses,
        *(deciding_clauses[position] for position in mismatched_positions),
    )
    suit_clauses = selectors.select_suit_clauses(trick, turned)
    if not any(trick[position].suit for position in mismatched_positions):
        return deduplicate_clauses(*candidate_clauses, *suit_clauses[-1:])
    suit_clauses += deciding_clauses[-1:] * (trick[-1] is JESTER)
    # The engine may also have negated the card after a negated card.
    live_cards = rules.contenders(trick, turned)
    negated_positions = [
        position for position, card in enumerate(trick[:-1]) if card.suit and card not in live_cards
    ]
    suit_clauses += tuple(
        deciding_clauses[position]
        for position in negated_positions
        if position + 1 in mismatched_positions and trick[position + 1].suit
    )
    suit = rules.trick_suit(trick, turned)
    if JESTER in trick and any(
        actual_credits[position] and trick[position].suit not in (None, suit)
        for position in mismatched_positions
    ):
        # The engine changed the trick's suit incorrectly.
        return deduplicate_clauses(*option_clauses, *suit_clauses, *candidate_clauses)
    return deduplicate_clauses(*candidate_clauses, *suit_clauses)


def _select_winner_clauses(
    rules: RuleSet,
    table_state: TableState,
    actual_credits: Sequence[float],
    is_trump_reported: bool,
) -> ClauseIds:
    """Return the candidate clauses for `actual_credits` in a variant with one trick winner.

    Unless `is_trump_reported`, an incorrect trump suit in `table_state` is also a candidate.
    """
    trick, turned, selectors = table_state.trick, table_state.turned, rules.variant.clause_selectors
    deciding_clauses = tuple(
        selectors.iter_deciding_clauses(rules, trick, table_state.trump, turned)
    )
    winning_clause = deciding_clauses[
        rules.trick_credits(trick, table_state.trump, turned).index(1)
    ]
    if not has_single_winner(actual_credits):
        return (winning_clause, selectors.credits_clause)
    actual_position = actual_credits.index(1)
    can_trump_explain = not is_trump_reported and any(
        rules.trick_credits(trick, trump, turned)[actual_position] for trump in (*SUITS, None)
    )
    # A Jester may have beaten the best card so far, and then lost to the next.
    jester_positions = [
        position
        for position in range(actual_position)
        if trick[position] is JESTER and {*trick[:position]} - {JESTER}
    ]
    jester_clauses = [deciding_clauses[position] for position in jester_positions[:1]]
    return deduplicate_clauses(
        deciding_clauses[actual_position],
        winning_clause,
        *jester_clauses,
        *[selectors.select_trump_clause(turned)] * can_trump_explain,
    )


def has_single_winner(credits: Sequence[float]) -> bool:
    """Return whether `credits` has exactly one entry of 1, and 0 in all other entries."""
    return 1 in credits and credits.count(0) == len(credits) - 1


def list_bid_clauses(round_state: Round) -> ClauseIds:
    """Return the clauses that the next bid in `round_state` tests."""
    if find_balancing_bid(round_state.size, round_state.bids) is None:
        return (round_state.rules.variant.clause_selectors.bid_range_clause,)
    limit_clauses = ("bid.limit-from",) * (round_state.rules.bid_limit != "none")
    return (
        round_state.rules.variant.clause_selectors.bid_range_clause,
        "bid.total",
        *limit_clauses,
    )


def build_bid_violation(
    round_state: Round,
    seat: int,
    legal_bids: Collection[object],
    action: mm.EngineAction,
    actual_bids: Collection[float],
) -> Violation:
    """Return the violation of an engine that applies `action` to `actual_bids` for `seat`."""
    rules, hand_size, bids = round_state.rules, round_state.size, round_state.bids
    totals = round_state.pad.totals
    mismatched_bids = set(actual_bids) ^ set(legal_bids) if action == "offers" else set(actual_bids)
    clauses: ClauseIds = (rules.variant.clause_selectors.bid_range_clause,)
    if mismatched_bids == {find_balancing_bid(hand_size, bids)}:
        clauses = ("bid.total", *clauses)
        if rules.bid_limit != "none":
            forbidden_bid = find_forbidden_bid(rules, hand_size, bids, totals, round_state.dealer)
            is_before_limit = forbidden_bid is None and hand_size < int(rules.bid_limit_from)
            clauses = (
                ("bid.limit-from", *clauses) if is_before_limit else (*clauses, "bid.limit-from")
            )
    mismatch = mm.BidMismatch(
        action,
        seat,
        hand_size,
        bids,
        totals if is_bid_limit_leader_only(rules) else None,
        tuple(legal_bids),
        tuple(actual_bids),
        tuple(mismatched_bids),
    )
    table_state = TableState(len(bids), hand_size, round_state.turned, round_state.trump, seat=seat)
    return Violation(clauses, mismatch, table_state=table_state)


def build_score_violation(
    rules: RuleSet, bid: int, credits: int, actual_points: float, seat: int | None = None
) -> Violation:
    """Return the violation of an engine that scores `bid` with `credits` as `actual_points`."""
    mismatch = mm.ScoreMismatch(bid, credits, rules.score(bid, credits), actual_points, seat)
    return Violation((select_score_clause(bid, credits),), mismatch)


def update_mismatch(violation: Violation, **changes: Any) -> Violation:
    """Return `violation` with `changes` applied to the fields of its mismatch."""
    return evolve(violation, mismatch=evolve(violation.mismatch, **changes))
