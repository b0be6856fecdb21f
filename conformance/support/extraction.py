"""Extracts observations from the transcript of one round."""

from collections.abc import Callable, Iterator
from itertools import groupby
from operator import add, sub
from typing import Any

from attrs import frozen
from msgspec import UNSET

from conformance.support.observations import (
    Observation,
    ObservedBid,
    ObservedBids,
    ObservedHands,
    ObservedRound,
    ObservedScore,
    ObservedTrick,
    ObservedTurn,
    ValuesBySeat,
)
from wizard_rules import SUITS, RuleSet
from wizard_rules.kit.model.transcript import FinishedTrick, LoggedTurn, RoundLog
from wizard_rules.kit.protocol import messages as m

_STAGES = ("dealt", "bid", "card", "scored")


@frozen
class RecordedRound:
    """A round's transcript, with the context that is needed to interpret it."""

    rules: RuleSet
    log: RoundLog
    messages: m.Record
    totals_before: ValuesBySeat | None
    can_refuse: bool

    @property
    def scored(self) -> m.Scored:
        return self.log.scored or m.Scored()

    @property
    def totals_after(self) -> ValuesBySeat | None:
        """The totals that the engine reported, or else `totals_before` plus the round's points."""
        totals_before, scored = self.totals_before, self.scored
        computed_totals = (
            tuple(map(add, totals_before, scored.points, strict=False))
            if totals_before and scored.points
            else None
        )
        return scored.totals or computed_totals

    @property
    def trump(self) -> Any:
        """The trump that the engine reported, or else that the rules determine, or else UNSET."""
        log, options = self.log, self.rules.trump_options(self.log.turned)
        if log.dealt.trump is not UNSET:
            return log.dealt.trump
        return (
            options[0]
            if len(options) == 1
            else log.trump_turn.last_answer
            if log.trump_turn
            else UNSET
        )

    def has_legality_data(self, turn: LoggedTurn) -> bool:
        """Return whether offers or refusals show which moves the engine allows in `turn`."""
        if not turn.questions:
            return False
        return bool(
            self.can_refuse or _get_refused_questions(turn) or turn.questions[0].offered is not None
        )

    def collect_trick_results(self) -> list[tuple[FinishedTrick, ValuesBySeat]]:
        """Return each trick whose result is known, with its credits by seat.

        Without a `trick` message, a one-card round's credits or the next leader give the result.
        """
        results = []
        for trick in self.log.tricks:
            if credits_by_seat := trick.reported_credits or (
                self.log.size == 1 and self.scored.credits
            ):
                results.append((trick, credits_by_seat))
            elif trick.is_next_lead_observed and self.rules.variant.one_winner:
                results.append((trick, trick.observed_credits))
        return results


def _get_refused_questions(turn: LoggedTurn) -> list[Any]:
    """Return the questions of `turn` whose answers the engine refused."""
    return turn.questions if turn.is_refused else turn.questions[:-1]


def _classify_moves(turn: LoggedTurn, candidates: set[Any]) -> dict[str, set[Any]]:
    """Return the allowed and the forbidden moves of `turn`, from its offers and refusals.

    If the engine offers moves, the `candidates` that it omits are forbidden.
    """
    refused = {question.value for question in _get_refused_questions(turn)}
    allowed = set() if turn.is_refused else {turn.last_answer} - {None}
    if (offered := turn.questions[0].offered) is not None:
        return {"allowed": allowed | set(offered), "forbidden": refused | candidates - set(offered)}
    return {"allowed": allowed, "forbidden": refused}


def _extract_bids(recorded: RecordedRound) -> Iterator[ObservedBid]:
    """Yield the bidding turns of `recorded` that show which bids the engine allows."""
    log = recorded.log
    for turn in filter(recorded.has_legality_data, log.bid_turns):
        earlier_bids = tuple(bid for bid in turn.game_before.round.bids if bid is not None)
        yield ObservedBid(
            rules=recorded.rules,
            size=log.size,
            turned=log.turned,
            seat=turn.seat,
            earlier=earlier_bids,
            is_last=len(earlier_bids) == log.players - 1,
            totals=recorded.totals_before,
            **_classify_moves(turn, set(range(2 * log.size + 1))),
        )


def _extract_turns(recorded: RecordedRound) -> Iterator[ObservedTurn]:
    """Yield the card turns of `recorded` that show which cards the engine allows."""
    context = {
        "rules": recorded.rules,
        "turned": recorded.log.turned,
        "trump": recorded.trump or None,
    }
    for turn, hand, trick in recorded.log.list_card_plays():
        if recorded.has_legality_data(turn):
            yield ObservedTurn(
                **context, trick=trick, hand=hand, **_classify_moves(turn, set(hand))
            )


def _extract_tricks(recorded: RecordedRound) -> Iterator[ObservedTrick]:
    """Yield the tricks of `recorded` whose result is known, if the trump is known."""
    context = {"rules": recorded.rules, "turned": recorded.log.turned, "trump": recorded.trump}
    for trick, credits in recorded.collect_trick_results() if recorded.trump is not UNSET else ():
        yield ObservedTrick(**context, cards=trick.cards, credits=trick.order_by_position(credits))


def _extract_scores(recorded: RecordedRound) -> Iterator[ObservedScore]:
    """Yield the score of each seat in `recorded`, deriving unreported points and credits."""
    log, scored = recorded.log, recorded.scored
    points, credits = scored.points, scored.credits
    if not points and scored.totals and recorded.totals_before:
        points = tuple(map(sub, scored.totals, recorded.totals_before, strict=False))
    if not credits and recorded.trump is not UNSET and len(log.tricks) == log.size:
        credits = tuple(
            map(sum, zip(*(trick.observed_credits for trick in log.tricks), strict=True))
        )
    for seat, bid in enumerate(log.game.round.bids):
        if points and credits and bid is not None:
            yield ObservedScore(
                rules=recorded.rules, bid=bid, credits=credits[seat], points=points[seat]
            )


def _iter_views(recorded: RecordedRound) -> Iterator[tuple[Any, m.Sees, dict[str, Any]]]:
    """Yield the game state, the `sees` field and the context of each view in `recorded`."""
    for turn in (*recorded.log.bid_turns, *recorded.log.card_turns):
        if turn.questions and (view := turn.questions[-1].sees):
            is_card_turn = isinstance(turn.questions[-1], m.AskCard)
            context = {"rules": recorded.rules, "size": recorded.log.size, "seat": turn.seat}
            yield turn.game_before, view, context | {"bidding_is_over": is_card_turn}


def _extract_hand_views(recorded: RecordedRound) -> Iterator[ObservedHands]:
    """Yield the views in `recorded` that include hands."""

    def map_hands_by_seat(hands: Any) -> dict[int, Any]:
        return {
            seat: sorted(filter(None, hand)) for seat, hand in enumerate(hands) if any(hand or ())
        }

    for game, view, context in _iter_views(recorded):
        if view.hands:
            yield ObservedHands(
                **context, all=map_hands_by_seat(game.hands), shown=map_hands_by_seat(view.hands)
            )


def _extract_bid_views(recorded: RecordedRound) -> Iterator[ObservedBids]:
    """Yield the views in `recorded` that include bids."""

    def map_bids_by_seat(bids: Any) -> dict[int, Any]:
        return {seat: bid for seat, bid in enumerate(bids) if bid is not None}

    for game, view, context in _iter_views(recorded):
        if view.bids:
            yield ObservedBids(
                **context, all=map_bids_by_seat(game.round.bids), shown=map_bids_by_seat(view.bids)
            )


def _infer_trumps(recorded: RecordedRound) -> set[Any]:
    """Return the reported trump of `recorded`, or else every trump that fits its trick results."""
    rules, log = recorded.rules, recorded.log
    if log.dealt.trump is not UNSET or not rules.variant.has_trump:
        return {log.dealt.trump or None}
    results = [
        (trick.cards, trick.order_by_position(credits))
        for trick, credits in recorded.collect_trick_results()
    ]
    return {
        trump
        for trump in (*SUITS, None)
        if all(
            rules.trick_credits(cards, trump, log.turned) == credits for cards, credits in results
        )
    }


def _extract_round(recorded: RecordedRound) -> Iterator[ObservedRound]:
    """Yield one observation of the complete round `recorded`."""
    log, scored, messages = recorded.log, recorded.scored, recorded.messages
    kit_deal = next((message.value for message in messages if isinstance(message, m.AskDeal)), None)
    chooser = log.trump_turn.questions[-1].seat if log.trump_turn else None
    type_names = (
        message.kind if type(message) is m.Moved else m.get_type_name(message)
        for message in messages
    )
    stages = groupby(name for name in type_names if name in _STAGES)
    has_dealer = log.dealt.dealer is not None
    accepted_turns = [turn for turn in log.card_turns if not turn.is_refused]
    reported_credits = [trick.reported_credits for trick in log.tricks if trick.reported_credits]
    yield ObservedRound(
        rules=recorded.rules,
        players=log.players,
        size=log.size,
        dealer=log.dealer,
        turned=log.turned,
        kit_deal=kit_deal and (kit_deal.hands, kit_deal.turned),
        chosen_trump=log.trump_turn.last_answer if log.trump_turn else None,
        hands=log.dealt.hands,
        trumps=_infer_trumps(recorded),
        choosers=[chooser if has_dealer and chooser is not None else log.dealer]
        if log.trump_turn
        else [],
        stages=[name for name, _ in stages],
        bidders=[turn.seat for turn in log.bid_turns],
        bids=list(log.game.round.bids),
        seats_by_trick=[trick.seats for trick in log.tricks],
        played=[
            [turn.last_answer for turn in accepted_turns if turn.seat == seat]
            for seat in range(log.players)
        ],
        repeated_questions=[
            [(question.seat, set(question.offered or ())) for question in turn.questions]
            + ["not asked again"] * turn.is_refused
            for turn in (*log.bid_turns, *log.card_turns)
            if _get_refused_questions(turn)
        ],
        credits_by_trick=reported_credits if len(reported_credits) == log.size else None,
        credits=scored.credits,
        points=scored.points,
        totals=scored.totals,
        totals_before=recorded.totals_before,
        is_repeatable=has_dealer and m.Moved not in map(type, messages),
        interludes=[message.name for message in messages if type(message) is m.Interlude],
    )


EXTRACTORS: dict[type, Callable[[RecordedRound], Iterator[Observation]]] = {
    ObservedBid: _extract_bids,
    ObservedTurn: _extract_turns,
    ObservedTrick: _extract_tricks,
    ObservedScore: _extract_scores,
    ObservedHands: _extract_hand_views,
    ObservedBids: _extract_bid_views,
    ObservedRound: _extract_round,
}
"""The extraction functions, by the type of observation that each one yields."""
