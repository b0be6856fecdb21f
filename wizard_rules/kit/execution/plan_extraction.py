"""Extracts from a transcript the plans that would reproduce it."""

from collections import Counter
from contextlib import suppress
from itertools import chain

from msgspec.structs import replace

from wizard_rules.errors import RuleError
from wizard_rules.kit.execution.probes import plan_probe
from wizard_rules.kit.model.plan import HiddenChange, IllegalAnswers, Plan
from wizard_rules.kit.model.transcript import LoggedTurn, RoundLog, Transcript
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.dealing import Deal, check_deal
from wizard_rules.rules.deck import DECK, SUITS, Card, Suit
from wizard_rules.rules.seats import rotate_to_seat
from wizard_rules.rules.state import Game


def locate_turn(game: Game | None) -> tuple[str, int, int]:
    """Return the stage, seat offset and trick index of the current turn of `game`.

    These are the fields of `IllegalAnswers`. `game` is None while trump is being chosen.
    """
    if game is None:
        return "trump", 0, 0
    round_state, hands, seat = game.round, game.hands, game.seat
    first_player = round_state.rules.first_player(round_state.dealer, len(hands))
    return (
        round_state.stage,
        (seat - first_player) % len(hands),
        round_state.size - len(hands[seat]),
    )


def extract_illegal_answers(turn: LoggedTurn) -> tuple[IllegalAnswers, ...]:
    """Return the illegal answers that were given in `turn`, as zero or one entry."""
    game = turn.game_before
    legal_moves = game.moves if game else SUITS
    if game and game.round.rules.bid_limit != "none" and game.round.bids.count(None) == 1:
        # A bid limit may depend on the totals, and a replay skips answers that are legal.
        legal_moves = ()
    stage, seat_offset, trick = locate_turn(game)
    # An engine may ask for a bid when a card is expected; that answer is not an illegal card.
    answers = (question.value for question in turn.questions if m.get_type_name(question) == stage)
    values = tuple(value for value in answers if value not in (None, *legal_moves))
    return (IllegalAnswers(stage, seat_offset, trick, values),) if values else ()


def extract_plan(log: RoundLog) -> Plan:
    """Return the plan that reproduces the round `log`."""
    first_player, hands, bids = log.first_player, [], [0] * log.players
    for seat, dealt_hand in enumerate(log.dealt.hands):
        played_cards, unplayed_cards = [], list(dealt_hand)
        for card in (turn.last_answer for turn in log.card_turns if turn.seat == seat):
            if card in unplayed_cards:
                unplayed_cards.remove(card)
                played_cards.append(card)
        hands.append((*played_cards, *unplayed_cards))
    for turn in log.bid_turns:
        bids[turn.seat] = int(turn.last_answer or 0)
    trump: Suit = next(
        (suit for suit in SUITS if log.trump_turn and suit == log.trump_turn.value), "C"
    )
    illegal_answers = tuple(chain.from_iterable(map(extract_illegal_answers, log.list_turns())))
    probes = tuple(
        plan_probe(logged_probe, first_player, log.players) for logged_probe in log.probes
    )
    plan_fields = (
        rotate_to_seat(first_player, hands),
        _infer_turned_card(log),
        trump,
        rotate_to_seat(first_player, bids),
    )
    return Plan(*plan_fields, illegal_answers, probes)


def _infer_turned_card(log: RoundLog) -> Card | None:
    """Return the turned card of `log`, or a consistent card if the engine did not report one."""
    if log.is_turned_card_known:
        return log.turned
    undealt_counts = Counter(DECK) - Counter(sum(log.dealt.hands, ()))
    return min(undealt_counts, key=lambda card: card.suit != log.game.round.trump, default=None)


def extract_plans(transcript: Transcript) -> tuple[Plan, ...]:
    """Return a plan for each round of `transcript` whose deal is possible with one deck."""
    rules, player_count, plans = transcript.rules, transcript.player_count, []
    for log in transcript.rounds:
        with suppress(RuleError):
            check_deal(Deal(log.dealer, log.dealt.hands, _infer_turned_card(log)))
            plans.append(extract_plan(log))
    dealer = transcript.rounds[-1].dealer if transcript.rounds else 0
    if pending_deal := transcript.pending_deal:
        dealer = pending_deal.dealer
        hands = rotate_to_seat(rules.first_player(dealer, player_count), pending_deal.cards.hands)
        probes = tuple(plan_probe(probe, 0, player_count) for probe in pending_deal.probes)
        illegal_answers = extract_illegal_answers(pending_deal.trump_turn)
        plans.append(
            Plan(
                hands, pending_deal.cards.turned, "C", (0,) * player_count, illegal_answers, probes
            )
        )
    if plans and (leak := transcript.leak) and leak.twin:
        seat_offset = (leak.seat - rules.first_player(dealer, player_count)) % player_count
        plans[-1] = replace(
            plans[-1], hidden_change=HiddenChange(leak.twin.change_kind, seat_offset)
        )
    return tuple(plans)
