"""Checks the cards of a deal and the trump suit against the rules."""

from collections.abc import Iterable

from attrs import evolve
from msgspec import UNSET
from msgspec.structs import replace

from wizard_rules import RuleSet
from wizard_rules.errors import RuleError
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.transcript import LoggedTurn
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.context import OracleContext
from wizard_rules.kit.protocol.messages import Dealt, KitDeal
from wizard_rules.rules.dealing import check_deal
from wizard_rules.rules.deck import (
    DECK,
    ORDINARY_CARDS,
    SUITS,
    WIZARD,
    Hand,
    Suit,
    find_excess_cards,
)
from wizard_rules.rules.trump import can_dealer_choose_trump
from wizard_rules.variants.bases import BASE_VARIANTS

OPENING_TURN_CLAUSES = frozenset(
    clause
    for variant in BASE_VARIANTS.values()
    for clause in (
        variant.clause_selectors.first_bidder_clause,
        variant.clause_selectors.first_player_clause,
    )
)
"""The clauses of all variants that determine the first seat to bid or to play."""
DEALER_DEPENDENT_CLAUSES = OPENING_TURN_CLAUSES | {"deal.passes-left", "bid.order"}
"""The clauses that can be tested only if the engine reports the dealer."""
TURNED_CARD_DEPENDENT_CLAUSES = frozenset(
    {"deal.turn-card", "deal.turned-aside", "trump.last-round"}
    | {"trump.turned-suit", "trump.jester-turned", "trump.wizard-turned"}
)
"""The clauses that can be tested only if the turned card is known."""


def select_untestable_clauses(has_dealer: bool, has_turned_card: bool) -> frozenset[str]:
    """Return the clauses that a round cannot test if its dealer or turned card is unknown.

    `has_dealer` and `has_turned_card` are whether each of the two is known.
    """
    no_clauses = frozenset[str]()
    return (no_clauses if has_dealer else DEALER_DEPENDENT_CLAUSES) | (
        no_clauses if has_turned_card else TURNED_CARD_DEPENDENT_CLAUSES
    )


def has_same_hands(first_hands: Iterable[Hand], second_hands: Iterable[Hand]) -> bool:
    """Return whether `first_hands` equals `second_hands`, ignoring the order within a hand."""
    first_sorted = [sorted(hand, key=str) for hand in first_hands]
    return first_sorted == [sorted(hand, key=str) for hand in second_hands]


def infer_turned_card(dealt: Dealt, kit_deal: KitDeal | None) -> Dealt:
    """Return `dealt` with its optional `turned` field set, if the value can be inferred.

    The value comes from `kit_deal`, or is None if the hands contain the entire deck.
    """
    if dealt.turned is UNSET and (kit_deal or sum(map(len, dealt.hands)) >= len(DECK)):
        return replace(dealt, turned=kit_deal.turned if kit_deal else None)
    return dealt


def check_deal_and_trump(
    context: OracleContext,
    dealt: Dealt,
    kit_deal: KitDeal | None,
    trump_choice: tuple[LoggedTurn, int] | None,
) -> tuple[Suit | None, bool]:
    """Check the cards and trump of `dealt`, and record any violations in `context`.

    `kit_deal` holds the cards that the kit supplied, if any. `trump_choice` is the logged choice of
    trump with its message index, if any. Return the trump suit and whether that suit is known.
    """
    variant, is_turned_omitted = context.rules.variant, dealt.turned is UNSET
    context.untestable_clauses = select_untestable_clauses(
        dealt.dealer is not None, not is_turned_omitted
    )
    context.counts.observed_behavior.omitted_fields.update(
        ["dealer"] * (dealt.dealer is None), ["turned"] * is_turned_omitted
    )
    if _check_cards(context, dealt, kit_deal) and not is_turned_omitted:
        return _check_trump(context, dealt, trump_choice)
    context.is_desynchronized |= variant.has_opening_card or (
        is_turned_omitted and bool(variant.house_rules)
    )
    if not is_turned_omitted:
        return dealt.trump or None, bool(dealt.trump)
    context.is_trump_reported = dealt.trump is not UNSET
    chosen_suit = _find_chosen_suit(trump_choice)
    return (chosen_suit, bool(chosen_suit)) if dealt.trump is UNSET else (dealt.trump, True)


def _find_chosen_suit(trump_choice: tuple[LoggedTurn, int] | None) -> Suit | None:
    """Return the suit that was chosen in `trump_choice`, or None if no valid suit was chosen."""
    return next((suit for suit in SUITS if trump_choice and suit == trump_choice[0].value), None)


def _build_trump_violation(rules: RuleSet, clause: str, mismatch: mm.Mismatch) -> Violation:
    """Return `mismatch` as a violation of `clause`, with the general clause on trump.

    An engine that ignores the turned card violates several clauses, and gets one finding.
    """
    return Violation(
        (clause,),
        mismatch,
        general_clause=rules.variant.clause_selectors.select_trump_clause(ORDINARY_CARDS[0]),
    )


def _check_cards(context: OracleContext, dealt: Dealt, kit_deal: KitDeal | None) -> bool:
    """Check `dealt` against the deck and `kit_deal`. Return whether its turned card is usable."""
    deal = dealt.deal
    if kit_deal is None:  # A deal that the kit supplies does not test the engine's deck.
        context.count_clauses("deck.cards", "deal.equal-hands")
        if deal.turned or "turned" not in context.counts.observed_behavior.omitted_fields:
            context.count_clauses("deal.turn-card", "deal.turned-aside")
    try:
        check_deal(deal)
    except RuleError as error:
        if error.clause == "deal.turn-card" and dealt.turned is UNSET:
            return False
        hand_size = context.round_context.hand_size if context.round_context else 0
        mismatch = mm.InvalidDeal(error.clause, error.reason, deal.hands, deal.turned, hand_size)
        if error.clause == "deal.turn-card" and dealt.trump:
            mismatch = evolve(mismatch, has_trump_without_turned_card=True)
            context.record_violation(_build_trump_violation(context.rules, error.clause, mismatch))
            return False
        # A turned card that is also in a hand may be a duplicate in the engine's deck.
        candidate_clauses = (error.clause, *["deck.cards"] * (error.clause == "deal.turned-aside"))
        surplus_cards = tuple(find_excess_cards([*sum(deal.hands, ()), deal.turned]))
        context.record_mismatch(candidate_clauses, evolve(mismatch, surplus_cards=surplus_cards))
        ordinary_cards = [card for hand in deal.hands for card in hand if card.suit]
        if error.clause == "deal.equal-hands" or len(set(ordinary_cards)) < len(ordinary_cards):
            context.is_desynchronized = True
        return error.clause != "deal.turn-card"
    if kit_deal and (
        kit_deal.turned != deal.turned or not has_same_hands(kit_deal.hands, deal.hands)
    ):
        context.record_mismatch(
            "protocol.kit-deal",
            mm.KitDealMismatch(kit_deal.hands, kit_deal.turned, deal.hands, deal.turned),
        )
    return True


def _check_trump(
    context: OracleContext, dealt: Dealt, trump_choice: tuple[LoggedTurn, int] | None
) -> tuple[Suit | None, bool]:
    """Check the trump of `dealt` and `trump_choice`. Return the suit and whether it is known."""
    rules, turned, reported_trump = context.rules, dealt.turned or None, dealt.trump
    trump_options = rules.trump_options(turned)
    clause = rules.variant.clause_selectors.select_trump_clause(turned)
    chosen_suit = _find_chosen_suit(trump_choice)
    is_choice_required = can_dealer_choose_trump(trump_options)
    allowed_trumps = (chosen_suit,) if is_choice_required else trump_options
    context.is_trump_reported = reported_trump is not UNSET
    # If trump is not reported, only the request to choose trump can be checked.
    if (
        reported_trump is not UNSET
        or len(trump_options) > 1
        or turned is WIZARD
        or not rules.variant.has_trump
    ):
        context.count_clauses(clause, topic="trump")

    is_trump_known = False
    if trump_choice and not is_choice_required:
        context.record_mismatch(clause, mm.UnexpectedTrumpChoice(turned), trump_choice[1])
    elif is_choice_required and not trump_choice:
        missing_choice = mm.MissingTrumpChoice(
            turned, reported_trump is not UNSET, reported_trump or None
        )
        context.record_violation(_build_trump_violation(rules, clause, missing_choice))
    else:
        chooser_seat = trump_choice[0].questions[-1].seat if trump_choice else None
        dealer = dealt.dealer
        if (
            trump_choice
            and chooser_seat is not None
            and dealer is not None
            and chooser_seat != dealer
        ):
            context.record_mismatch(
                clause, mm.TrumpChooserMismatch(dealer, chooser_seat), trump_choice[1]
            )
        is_trump_known = len(allowed_trumps) == 1 and bool(chosen_suit or not trump_choice)
        if is_trump_known and reported_trump is not UNSET and reported_trump not in allowed_trumps:
            mismatch = mm.TrumpMismatch(turned, chosen_suit, allowed_trumps[0], reported_trump)
            context.record_violation(_build_trump_violation(rules, clause, mismatch))
    if not rules.variant.has_trump:
        return None, True
    return (
        (allowed_trumps[0], is_trump_known) if reported_trump is UNSET else (reported_trump, True)
    )
