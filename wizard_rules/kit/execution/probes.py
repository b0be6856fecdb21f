"""Lists the possible strays, and injects the probes (strays and interludes) of a scenario."""

from collections.abc import Callable, Sequence
from typing import Any

from wizard_rules.kit.model.plan import Plan, PlannedProbe, select_plan
from wizard_rules.kit.model.transcript import InjectionPoint, LoggedProbe
from wizard_rules.kit.oracle.forced_cards import iter_forced_states
from wizard_rules.kit.oracle.request import Oracle
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.bidding import find_balancing_bid
from wizard_rules.rules.deck import SUITS
from wizard_rules.rules.game import can_move
from wizard_rules.rules.seats import get_left_seat

ProbeSource = Callable[[Oracle, Any, InjectionPoint], list[m.ProbeMessage]]
"""Returns the probes to send before the answer to the question that the oracle last handled."""
Strays = dict[tuple[int, m.MoveKind], Sequence[Any]]
"""The values that only the engine's turn check can refuse, by seat and move kind."""


def list_possible_strays(oracle: Oracle, question: Any) -> Strays:
    """Return the strays that are possible before the answer to `question`."""
    if type(question) is m.AskTrump:
        return _list_trump_stage_strays(oracle, question)
    is_blocked = m.is_blocking_pause(question)
    if oracle.round_oracle is None:
        return _list_between_round_strays(oracle, is_blocked)
    log, rules = oracle.round_oracle.log, oracle.rules
    game, player_count = log.compute_current_state(), oracle.player_count
    round_state, movable_states = game.round, [game]
    # The engine may have advanced past seats that have only one legal card.
    if type(question) is m.Pause:
        states = [game] if is_blocked else list(iter_forced_states(game))
        if not states[-1].moves:
            return _list_between_round_strays(oracle, is_blocked)
        movable_states = [] if is_blocked else states
    bids = [*range(rules.highest_bid(round_state.size, round_state.turned) + 1)]
    if (
        rules.bid_limit != "none"
        and (balancing_bid := find_balancing_bid(round_state.size, round_state.bids)) in bids
    ):
        bids.remove(balancing_bid)
    # A suit other than trump makes any effect of the stray observable.
    other_suits = [suit for suit in SUITS if suit != round_state.trump]
    strays: Strays = {(round_state.dealer, "trump"): other_suits} if rules.variant.has_trump else {}
    for seat, hand in enumerate(game.hands):
        strays[seat, "bid"] = bids
        # With a completed trick on the table, the engine may have given the lead to another seat.
        if hand and (is_blocked or not log.uncollected_trick):
            strays[seat, "card"] = rules.legal_cards(
                player_count, hand, game.trick, round_state.trump, round_state.turned
            )
    return {
        move: values
        for move, values in strays.items()
        if values and not any(can_move(state, *move) for state in movable_states)
    }


def _list_trump_stage_strays(oracle: Oracle, question: m.AskTrump) -> Strays:
    """Return the strays that are possible while the trump `question` is pending."""
    deal, seats = oracle.start_checker.deal_question, range(oracle.player_count)
    choosing_seats = {question.seat, deal.dealer if deal else None} - {None}
    strays: Strays = {
        (seat, "trump"): SUITS for seat in seats if choosing_seats and seat not in choosing_seats
    }
    if oracle.rules.bids == "open":
        strays |= {(seat, "bid"): (0, 1) for seat in seats}
    hands = deal.value.hands if deal and deal.value else ()
    return strays | {(seat, "card"): hand for seat, hand in enumerate(hands)}


def _list_between_round_strays(oracle: Oracle, is_blocked: bool) -> Strays:
    """Return the strays that are possible after the last round of `oracle`.

    Unless `is_blocked`, moves that could open the next round are excluded, since the engine may
    already have dealt it.
    """
    rules, player_count, last_dealer = (
        oracle.rules,
        oracle.player_count,
        oracle.rounds[-1].dealt.dealer,
    )
    if last_dealer is None and not is_blocked:
        return {}
    dealer, strays = get_left_seat(last_dealer or 0, player_count), Strays()
    first_bidder = rules.first_to_bid(dealer, player_count)
    for seat in range(player_count):
        if rules.variant.has_trump and (is_blocked or seat != dealer):
            strays[seat, "trump"] = SUITS
        if is_blocked or (rules.bids == "open" and seat != first_bidder):
            strays[seat, "bid"] = (0, 1)
    return strays


def _compute_seat_offset(
    injection_point: InjectionPoint, first_player: int, player_count: int
) -> int:
    """Return the seat offset of `injection_point` from `first_player`, or 0 outside turns."""
    return (
        (injection_point.seat - first_player) % player_count
        if injection_point.stage in ("bid", "card")
        else 0
    )


def compute_signed_distance(seat_offset: int, player_count: int) -> int:
    """Return the clockwise `seat_offset` as a signed distance, so that -1 is the right neighbor.

    The shorter direction is used, so that the distance stays valid with fewer players.
    """
    distance = seat_offset % player_count
    return distance - player_count if 2 * distance > player_count else distance


def compute_seat_distance(seat: int, injection_point: InjectionPoint, player_count: int) -> int:
    """Return the signed distance from the seat of `injection_point` to `seat`."""
    return compute_signed_distance(seat - injection_point.seat, player_count)


def plan_probe(logged_probe: LoggedProbe, first_player: int, player_count: int) -> PlannedProbe:
    """Convert `logged_probe` to its planned form, with seat offsets relative to `first_player`."""
    probe, injection_point = logged_probe.message, logged_probe.injection_point
    assert injection_point
    kind, value = (probe.kind, probe.value) if isinstance(probe, m.SeatMove) else (None, probe.name)
    distance = compute_seat_distance(probe.seat or 0, injection_point, player_count)
    return PlannedProbe(
        injection_point.stage,
        _compute_seat_offset(injection_point, first_player, player_count),
        injection_point.trick_index,
        distance,
        kind,
        value,
    )


class ScenarioProbes:
    """A probe source that sends each probe of `plans` once, if the engine declares its kind."""

    def __init__(
        self, plans: Sequence[Plan], can_send_strays: bool, interludes: Sequence[str]
    ) -> None:
        self._plans = plans
        self._unsent_by_plan_id = {
            id(plan): [
                probe
                for probe in plan.probes
                if (can_send_strays if probe.kind else probe.value in interludes)
            ]
            for plan in plans
        }

    def __call__(
        self, oracle: Oracle, question: Any, injection_point: InjectionPoint
    ) -> list[m.ProbeMessage]:
        player_count, first_player, hand_sizes = (
            oracle.player_count,
            0,
            [log.size for log in oracle.rounds],
        )
        if injection_point.stage == "trump":
            hand_sizes.append((oracle.start_checker.deal_question or self._plans[-1]).size)
        else:
            first_player = oracle.rounds[-1].first_player
        unsent_probes = self._unsent_by_plan_id.get(id(select_plan(self._plans, hand_sizes)), [])
        current_key = (
            injection_point.stage,
            _compute_seat_offset(injection_point, first_player, player_count),
            injection_point.trick_index,
        )
        matching_probes = [
            probe
            for probe in unsent_probes
            if (probe.stage, probe.seat_offset, probe.trick_index) == current_key
        ]
        probes: list[m.ProbeMessage] = []
        for planned_probe in matching_probes:
            unsent_probes.remove(planned_probe)
            seat = (injection_point.seat + planned_probe.sender_offset) % player_count
            if planned_probe.kind is None:
                probes.append(m.Interlude(str(planned_probe.value), seat))
            elif values := list_possible_strays(oracle, question).get((seat, planned_probe.kind)):
                value = planned_probe.value if planned_probe.value in values else values[0]
                probes.append(m.SeatMove(seat, planned_probe.kind, value))
        return probes
