"""Checks one round's bids, cards and tricks, and tracks the engine's actual moves."""

from collections.abc import Callable
from typing import Any

from attrs import evolve
from msgspec import UNSET

from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.transcript import LoggedTurn, RoundLog, SeatValues, build_winner_credits
from wizard_rules.kit.model.violations import TableState, Violation
from wizard_rules.kit.oracle import violation_builders
from wizard_rules.kit.oracle.context import OracleContext
from wizard_rules.kit.oracle.credits import CreditsChecker, TrickChecker
from wizard_rules.kit.oracle.forced_cards import (
    classify_forced_card,
    count_auto_played_cards,
    find_forced_card,
    is_possibly_auto_played,
)
from wizard_rules.kit.oracle.round_scores import RoundScores
from wizard_rules.kit.oracle.views import check_view
from wizard_rules.kit.protocol.messages import AskBid, AskCard, Scored, TrickTaken
from wizard_rules.rules.bidding import find_balancing_bid, is_bid_limit_leader_only
from wizard_rules.rules.deck import SUITS, Card
from wizard_rules.rules.steps import place_bid, set_seat_to_move


class RoundOracle:
    """Checks the moves of one round, and writes them to `log`.

    If `can_refuse`, an answer that the engine does not refuse is one that it considers legal.
    """

    def __init__(
        self,
        context: OracleContext,
        log: RoundLog,
        are_totals_known: bool,
        is_trump_known: bool,
        can_refuse: bool,
    ) -> None:
        self.context, self.log, self.rules, self.player_count = (
            context,
            log,
            context.rules,
            log.players,
        )
        self.is_every_card_requested = False
        """Whether the engine is known to request every card, so a skipped seat has not played."""
        self.should_replay = False
        """Whether a card that was assumed to be auto-played was requested later instead."""
        self.is_engine_move = False
        """Whether the engine chose the current move, which must be legal but tests no refusal."""
        self._is_dealer_known = log.dealt.dealer is not None
        self._are_totals_known = are_totals_known
        self._is_trump_known = is_trump_known
        self._can_refuse = can_refuse
        self._trick_checker = TrickChecker(context, log)
        self._observed_behavior = context.counts.observed_behavior
        self._should_count_moves = context.counts.should_count_moves
        self._auto_played_turns: list[LoggedTurn] = []
        self._seats_with_invalid_bids: set[int] = set()

    @property
    def is_predictable(self) -> bool:
        """Whether the oracle knows enough to predict the next seat and its legal moves."""
        is_state_known = self._is_dealer_known and self._are_totals_known and self._is_trump_known
        return is_state_known and not (
            self.context.is_desynchronized or self._observed_behavior.has_auto_played
        )

    def on_bid_question(self, question: AskBid) -> None:
        """Check the seat, the offered bids and the view in `question`."""
        context, log, seat, round_state = self.context, self.log, question.seat, self.log.game.round
        if round_state.stage != "bid" or round_state.bids[seat] is not None:
            context.record_and_desynchronize(
                ("bid.order", "game.stages"), mm.ExtraTurn(seat, "bid")
            )
            return
        are_bids_open = self.rules.bids == "open"  # the order of hidden bids is unobservable
        is_first_bid = are_bids_open and round_state.bids.count(None) == self.player_count
        if is_first_bid and not self._is_dealer_known:
            self._infer_dealer(self.rules.first_to_bid, seat)
        clause = (
            self.rules.variant.clause_selectors.first_bidder_clause if is_first_bid else "bid.order"
        )
        context.count_clauses(clause)
        if seat != log.game.seat:
            if are_bids_open:
                context.record_mismatch(
                    clause, mm.BidderMismatch(log.game.seat, seat, self._find_turn_origin())
                )
            log.game = set_seat_to_move(log.game, seat)
        if self._should_count_moves and self._can_observe_legal_moves(question):
            context.count_clauses(*violation_builders.list_bid_clauses(round_state), topic="bids")
        if question.offered is not None and question.offered != log.game.moves:
            mismatched_bids = set(question.offered) ^ set(log.game.moves)
            if mismatched_bids - {self.ambiguous_bid}:
                context.record_violation(self._build_move_violation("offers", question.offered))
        if question.sees:
            check_view(context, log.game, question.sees, not self._seats_with_invalid_bids)

    def _infer_dealer(self, get_first_seat: Callable[[int, int], int], seat: int) -> None:
        """Set the unreported dealer to the seat for which `get_first_seat` returns `seat`."""
        game, self._is_dealer_known = self.log.game, True
        dealer = next(
            candidate
            for candidate in range(self.player_count)
            if get_first_seat(candidate, self.player_count) == seat
        )
        self.log.game = evolve(game, round=evolve(game.round, dealer=dealer), seat=seat)

    def _find_turn_origin(self) -> mm.TurnOrigin:
        """Return the deal, or the round's first move if the engine reports no dealer."""
        log = self.log
        if log.dealt.dealer is None and self.rules.bids == "open" and log.bid_turns:
            return mm.TurnOrigin(log.bid_turns[0].seat, "first_bid")
        if log.dealt.dealer is None and log.card_turns:
            return mm.TurnOrigin(log.card_turns[0].seat, "first_card")
        return mm.TurnOrigin(log.dealer, "deal")

    def _can_observe_legal_moves(self, question: AskBid | AskCard) -> bool:
        """Return whether `question` or its outcome reveals which moves the engine allows."""
        return question.offered is not None or (self._can_refuse and not self.is_engine_move)

    @property
    def ambiguous_bid(self) -> int | None:
        """The bid whose legality under the bid limit cannot be determined, if there is one."""
        rules, round_state = self.rules, self.log.game.round
        are_totals_missing = is_bid_limit_leader_only(rules) and not self._are_totals_known
        if rules.bid_limit != "none" and (self._seats_with_invalid_bids or are_totals_missing):
            return find_balancing_bid(round_state.size, round_state.bids)
        return None

    def on_card_question(self, question: AskCard, is_repeat: bool) -> None:
        """Check the seat, the offered cards and the view in `question`.

        `is_repeat` means that `question` is repeated after a refusal or a probe.
        """
        log, seat, offered = self.log, question.seat, question.offered
        log.collect_trick()
        if not self._is_dealer_known and log.game.round.stage == "card":
            self._infer_dealer(self.rules.first_player, seat)
        if not is_repeat and (find_forced_card(log.game) or self._auto_played_turns):
            self._apply_auto_played_cards(question)
        if seat != log.game.seat or not log.game.trick:
            self._check_turn(seat)
        game = log.game
        hand = game.hands[seat]
        if not hand:
            self.context.record_and_desynchronize("game.stages", mm.ExtraTurn(seat, "card"))
        elif (
            self._should_count_moves
            and len(set(hand)) > 1
            and self._can_observe_legal_moves(question)
        ):
            involved_clauses = violation_builders.list_card_clauses(
                self.rules, hand, game.trick, game.round.turned
            )
            self.context.count_clauses(*involved_clauses, "play.held-card", topic="cards")
        if hand and offered not in (None, game.moves) and set(offered or ()) != set(game.moves):
            self.context.record_violation(self._build_move_violation("offers", offered))
        if question.sees:
            check_view(self.context, game, question.sees, not self._seats_with_invalid_bids)

    def _apply_auto_played_cards(self, question: AskCard) -> None:
        """Play the forced cards that the engine auto-played before `question`."""
        log, observed_behavior, seat = self.log, self._observed_behavior, question.seat
        if self.is_every_card_requested:
            return
        card_count, is_certain = count_auto_played_cards(
            question, log.game, observed_behavior, bool(log.trick_messages)
        )
        for _ in range(card_count):
            self._play_forced_card()
            log.collect_trick()
        self.context.is_desynchronized |= not is_certain
        game = log.game
        if auto_played_cards := {
            turn.value for turn in self._auto_played_turns if turn.seat == seat
        }:
            auto_played_cards -= set(game.hands[seat])
            is_still_held = not auto_played_cards.isdisjoint(
                (question.value, *(question.offered or ()))
            )
            self._request_replay_if(is_still_held or seat != game.seat or not game.hands[seat])
        if is_certain and seat == game.seat and find_forced_card(game):
            observed_behavior.was_asked_by_kind[classify_forced_card(game)].add(True)

    def _play_forced_card(self) -> bool:
        """Play the only legal card of the seat to move, and return whether a card was played."""
        log = self.log
        if self.is_every_card_requested or not (card := find_forced_card(log.game)):
            return False
        self.context.is_desynchronized |= not self._is_dealer_known  # the leader is unknown
        log.card_turns.append(LoggedTurn(game_before=log.game))
        self._auto_played_turns.append(log.card_turns[-1])
        self._play_card(card)
        return True

    def play_forced_cards(self) -> None:
        """Play forced cards until a seat has a choice or the hands are empty."""
        self.log.collect_trick()
        while self._play_forced_card():
            self.log.collect_trick()

    def _request_replay_if(self, is_contradicted: bool) -> None:
        """Request a replay if `is_contradicted`, unless the engine is known to auto-play."""
        self.should_replay |= (
            is_contradicted
            and bool(self._auto_played_turns)
            and not self._observed_behavior.has_auto_played
        )

    def _check_skipped_turn(self) -> bool:
        """Record and return whether an auto-playing engine skipped a seat that has a choice."""
        game = self.log.game
        if is_turn_skipped := self._observed_behavior.has_auto_played and len(set(game.moves)) > 1:
            mismatch = mm.SkippedTurn(game.seat, game.moves)
            # The engine may allow too few cards, due to a fault that its offers have revealed.
            hand, turned = game.hands[game.seat], game.round.turned
            indirect_clauses = (
                *violation_builders.list_card_clauses(self.rules, hand, game.trick, turned),
                "play.clockwise",
            )
            violation = Violation(
                ("play.held-card",), mismatch, unlikely_clauses=indirect_clauses, is_ambiguous=True
            )
            self.context.record_violation(evolve(violation, table_state=self.build_table_state()))
            self.context.is_desynchronized = True
        return is_turn_skipped

    def _check_turn(self, seat: int) -> None:
        """Check that `seat` is the next to play a card, and make it the seat to move."""
        context, log = self.context, self.log
        expected_seat, round_state = log.game.seat, log.game.round
        if round_state.stage == "bid":
            context.record_and_desynchronize(
                ("game.stages", "bid.order"), mm.PrematureCard(expected_seat, seat)
            )
            while None in (bids := log.game.round.bids):
                log.game = place_bid(set_seat_to_move(log.game, bids.index(None)), 0)
        elif log.game.trick:
            previous_seat = log.trick_seats[-1]
            if self._observed_behavior.has_auto_played:
                self.play_forced_cards()
            if not self._check_skipped_turn():
                mismatch = mm.NextPlayerMismatch(expected_seat, seat, previous_seat)
                context.record_violation(
                    Violation(("play.clockwise",), mismatch, unlikely_clauses=("play.held-card",))
                )
                context.is_desynchronized |= seat in log.trick_seats
        elif log.tricks and self.rules.variant.one_winner:
            self._trick_checker.check_leader(seat)
        else:
            clause = self.rules.variant.clause_selectors.first_player_clause
            context.count_clauses(clause)
            if seat != expected_seat:
                origin, trick_number = self._find_turn_origin(), len(log.tricks) + 1
                context.record_mismatch(
                    clause, mm.FirstPlayerMismatch(expected_seat, seat, origin, trick_number)
                )
        if seat != log.game.seat:
            log.game = set_seat_to_move(log.game, seat)

    def on_legal_answer_refused(self, question: AskBid | AskCard) -> None:
        """Record that the engine refused the legal answer in `question`."""
        if question.value == self.ambiguous_bid:
            return
        violation, log = self._build_move_violation("refuses", [question.value]), self.log
        if (
            self._observed_behavior.has_auto_played
            and not log.trick_messages
            and any(map(is_possibly_auto_played, log.card_turns))
        ):
            # The engine may already be in the next trick, where the card is illegal.
            candidate_clauses = violation_builders.deduplicate_clauses(
                *violation.candidate_clauses, "play.held-card"
            )
            violation = evolve(violation, candidate_clauses=candidate_clauses, is_ambiguous=True)
        self.context.record_violation(violation)

    def accept_bid(self, bid: Any, message_index: int) -> None:
        """Apply `bid`, and record a violation at `message_index` if it is illegal."""
        game = self.log.game
        round_state = game.round
        if round_state.stage != "bid" or round_state.bids[game.seat] is not None:
            return
        if (
            bid not in game.moves
            and bid != self.ambiguous_bid
            and (self._can_refuse or self.is_engine_move)
        ):
            self.context.record_violation(
                self._build_move_violation("accepts", [bid]), message_index
            )
        if bid not in range(self.rules.highest_bid(round_state.size, round_state.turned) + 1):
            self._seats_with_invalid_bids.add(game.seat)
        self.log.bid_turns[-1].value = bid
        self.log.game = place_bid(game, int(bid))

    def accept_card(self, card: Any, message_index: int) -> None:
        """Apply `card`, and record a violation at `message_index` if it is illegal."""
        game = self.log.game
        if card not in game.moves:
            hand = game.hands[game.seat]
            if hand and (self._can_refuse or self.is_engine_move):
                self.context.record_violation(
                    self._build_move_violation("accepts", [card]), message_index
                )
            if card not in hand:
                self.context.is_desynchronized = True
                if not hand:
                    return
                card = hand[0]  # an arbitrary card keeps the hand sizes consistent
        self._play_card(card)

    def _play_card(self, card: Card) -> None:
        """Play `card`, and desynchronize if the trick's credits depend on an unknown trump."""
        self.log.record_card(card)
        if not self._is_trump_known and (trick := self.log.uncollected_trick):
            compute_credits, turned = self.rules.trick_credits, self.log.turned
            possible_credits = {
                compute_credits(trick.cards, trump, turned) for trump in (*SUITS, None)
            }
            self.context.is_desynchronized |= len(possible_credits) > 1

    def on_trick(self, message: TrickTaken) -> None:
        """Check the winner and the credits in `message` against the completed trick."""
        log, context = self.log, self.context
        log.trick_messages.append(message)
        while not log.uncollected_trick and self._play_forced_card():
            pass
        if not (trick := log.uncollected_trick):
            self._request_replay_if(True)
            self._check_skipped_turn()
            mismatch = mm.SequenceError(
                "trick_unfinished" if log.game.trick else "trick_before_cards"
            )
            candidate_clauses = ("protocol.sequence", "play.clockwise")
            context.record_violation(
                Violation(candidate_clauses, mismatch, unlikely_clauses=("play.held-card",))
            )
            context.is_desynchronized = True
            return
        credit_reports = [] if message.credits is None else [message.credits]
        if message.winner is not UNSET and (message.winner is not None or not credit_reports):
            if self.rules.variant.one_winner:
                credit_reports.append(build_winner_credits(message.winner, self.player_count))
            elif not credit_reports:
                context.record_mismatch("protocol.message", mm.IncompleteMessage("credits"))
        if credit_reports:
            trick.reported_credits = (
                credit_reports[0]
                if credit_reports[0] != trick.expected_credits
                else credit_reports[-1]
            )
            self._trick_checker.count_trick_clauses(trick)
            if trick.reported_credits != trick.expected_credits:
                context.record_violation(
                    self._trick_checker.build_credits_violation(trick, trick.reported_credits)
                )
        log.collect_trick()

    def on_scored(self, message: Scored, previous_totals: SeatValues | None) -> SeatValues | None:
        """Check the scores in `message`, and return the engine's new totals if they are known.

        `previous_totals` are the engine's totals before this round.
        """
        log, context = self.log, self.context
        log.scored = message
        log.collect_trick()
        credits_before_auto_play, round_state = log.game.credits, log.game.round
        self.play_forced_cards()
        bids = [
            None if seat in self._seats_with_invalid_bids else bid
            for seat, bid in enumerate(round_state.bids)
        ]
        scores = RoundScores(context, tuple(bids), previous_totals, message)
        # Scores that exclude the last tricks show that those were skipped, not auto-played.
        are_tricks_skipped = (
            credits_before_auto_play != log.game.credits
            and not scores.is_consistent_with(log.game.credits)
        )
        are_tricks_skipped = (
            are_tricks_skipped
            and not self._observed_behavior.has_auto_played
            and scores.is_consistent_with(credits_before_auto_play)
        )
        if are_tricks_skipped or (any(log.game.hands) and not self._check_skipped_turn()):
            context.record_and_desynchronize(
                "game.stages", mm.SequenceError("cards_left_at_scored")
            )
        if context.is_desynchronized:
            self._trick_checker.abort_round()
            return scores.compute_totals(None)
        for turn in self._auto_played_turns:
            forced_card_kind = classify_forced_card(turn.game_before)
            self._observed_behavior.was_asked_by_kind[forced_card_kind].add(False)
            self._observed_behavior.has_auto_played = True
        context.count_clauses("game.stages")
        if any(turn.questions and turn.game_before.trick for turn in log.card_turns):
            context.count_clauses("play.clockwise")
        credits = CreditsChecker(context, log, scores).check_credits()
        if credits is not None:
            scores.check_points(credits)
        scores.check_totals()
        return scores.compute_totals(None if self._seats_with_invalid_bids else credits)

    def abort_round(self) -> None:
        """Record the deferred violations of a round that will not be scored."""
        self._trick_checker.abort_round()

    def build_table_state(self) -> TableState:
        """Return the current trick, seat to move and hand as a `TableState`."""
        log, game = self.log, self.log.game
        hand = () if log.uncollected_trick else game.hands[game.seat]
        trick_index = len(log.tricks) - bool(log.uncollected_trick)
        return TableState.from_round_log(log, game.trick, trick_index, game.seat, hand)

    def _build_move_violation(self, action: mm.EngineAction, moves: Any) -> Violation:
        """Return the violation of an engine that applies `action` to `moves` in this turn."""
        game = self.log.game
        if game.round.stage == "bid":
            return violation_builders.build_bid_violation(
                game.round, game.seat, game.moves, action, moves
            )
        return violation_builders.build_card_violation(
            self.rules, self.build_table_state(), action, moves
        )
