"""Plans each round of ordinary play so that it reaches uncovered targets."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from random import Random
from typing import Any

from wizard_rules.kit.execution.execute import ExecutionResult, execute_scenario
from wizard_rules.kit.execution.probes import ProbeSource
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.generation import round_targets
from wizard_rules.kit.generation.bid_choice import choose_exploratory_bids, choose_outcome_bids
from wizard_rules.kit.generation.coverage import Coverage
from wizard_rules.kit.generation.covering_array import CoveringArray, RoundPosition, RowChooser
from wizard_rules.kit.generation.game_outcomes import (
    GameOutcome,
    calculate_target_gaps,
    classify_outcome,
    iter_outcomes,
)
from wizard_rules.kit.generation.illegal_answers import IllegalAnswerChooser
from wizard_rules.kit.generation.round_builder import RoundBuilder
from wizard_rules.kit.generation.stacked_hands import stack_hand
from wizard_rules.kit.generation.trick_choice import build_trick_won_by, choose_guided_trick
from wizard_rules.kit.generation.trick_targets import (
    SPECIAL_PATTERNS,
    CoverageTarget,
    classify_turned_card,
)
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.plan import Plan
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.transcript import RoundLog
from wizard_rules.kit.oracle.request import Oracle
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.dealing import calculate_max_hand_size, deal_from
from wizard_rules.rules.deck import DECK, JESTER, ORDINARY_CARDS, SUITS, WIZARD, Card, Hand, Suit
from wizard_rules.rules.seats import rotate_to_seat
from wizard_rules.rules.state import Game, Round, ScorePad

_MAX_ATTEMPTS_PER_TARGET = 4
"""The maximum number of attempts at one target, since some engines cannot reach some targets."""
_MAX_FAILURES_PER_TURNED_CARD = 3
"""The consecutive failures after which a special card is no longer turned."""
_MAX_TIE_GAME_COUNT = 12
"""The games after which the planner stops aiming for a tie in every game."""
_EXPLORATORY_GAME_INTERVAL = 2
"""One game in this many aims for high credit counts instead of a game outcome."""
_EXPLORATORY_GAME_INTERVAL_WITH_ROUNDS = 4
"""The interval for an engine with `play_round`, whose rounds also reach high credit counts."""
_TIE_OUTCOME_KEY = ("negative", 2, False)
"""The level, winner count and `is_comeback` of the outcome that is used to reach the first tie."""
_EXTREME_LEVEL_BONUS = 10
"""The extra weight of the levels `lowest` and `highest` in the games with the most tricks."""
_MIN_STRONG_RANK = 13
"""Kings and aces count as likely trick winners in the estimate of a hand's strength."""
_MIN_LARGE_HAND_SIZE = 9
"""From this hand size, a round that the kit deals gets a seat goal whenever one is uncovered."""
_JARVIS_LARGE_ROUND_GOAL_PROBABILITY = 0.7
"""The probability of trying a seat goal in a large Jarvis round that the kit deals.

A round with a seat goal reaches few other targets, and Jarvis has many of them.
"""
_DEFAULT_GOAL_PROBABILITY = 0.45
"""The probability of trying a seat goal in a smaller round, or in one that the engine deals."""
_GOAL_HAND_SIZE_DIVISOR = 3
"""A goal's bid or credits exceed the hand size divided by this; lower counts occur by chance."""
_MAX_EARLY_SEAT_CREDITS = 10
"""In Jarvis, a goal of more credits than this is assigned to the last available seat."""
_SeatGoal = tuple[int, int, int]
"""A seat offset from the first player, with the bid and the credits planned for that seat."""


class CoverageGuidedPlanner:
    """The planner for ordinary play. One instance serves all requests under a rule set."""

    is_deal_followed = True
    shuffled_deal_probability = 0.04
    """The probability that a deal without a seat goal is a random shuffle."""

    def __init__(self, coverage: Coverage, rng: Random) -> None:
        self.covering_array: CoveringArray | None = None
        """If set, some tricks are chosen as its rows."""
        self._rows: RowChooser | None = None
        self._round_index: int | None = None
        """The index of the current round in its game, or None in a single round."""
        self.coverage, self.rules, self._rng = coverage, coverage.rules, rng
        self._illegal_answer_chooser = IllegalAnswerChooser(rng)
        self._attempt_counts: Counter[object] = Counter()
        self._outcome: GameOutcome | None = None
        self._should_choose_outcome = False
        self._has_played_rounds = self._has_kit_dealt = False
        """Whether a `play_round` request has occurred, and whether the kit has dealt a round."""
        self._is_tie_search_over = False
        """Whether a game has tied or the attempts are exhausted. Until then, games aim to tie."""
        self._failing_margins: set[str] = set()
        """The margins of the outcomes on which the engine failed, which are not tried again."""
        self._game_counts: Counter[int] = Counter()
        self._failure_counts: Counter[Card | None] = Counter()
        """The number of consecutive failed rounds, by turned card."""
        self._turned: Card | None = None

    def execute_request(
        self,
        session: Session,
        request: m.PlayGame,
        counts: ClauseCounts,
        probes: ProbeSource | None = None,
    ) -> ExecutionResult:
        """Execute `request` with this planner's deals and moves, and update the coverage."""
        self._begin_request(request)
        scenario = Scenario(request)
        result = execute_scenario(
            session, scenario, self.rules, counts, planner=self, probes=probes
        )
        self._end_request(result)
        return result

    def _begin_request(self, request: m.PlayGame) -> None:
        self._outcome = self._turned = None
        self._should_choose_outcome = False
        self._has_played_rounds |= isinstance(request, m.PlayRound)
        self._round_index = None if isinstance(request, m.PlayRound) else 0
        if not isinstance(request, m.PlayRound):
            self._game_counts[request.players] += 1
            interval = (
                _EXPLORATORY_GAME_INTERVAL_WITH_ROUNDS
                if self._has_played_rounds
                else _EXPLORATORY_GAME_INTERVAL
            )
            self._should_choose_outcome = (
                self._game_counts[request.players] % interval > 0 or not self._is_tie_search_over
            )

    def _end_request(self, result: ExecutionResult) -> None:
        self._illegal_answer_chooser.on_request_end(result.record, result.violations)
        totals, rounds = result.transcript.totals, result.transcript.rounds
        is_game = not isinstance(result.record[0], m.PlayRound)
        is_scored = is_game and bool(rounds and rounds[-1].scored)
        hand_sizes = self.rules.hand_sizes(result.transcript.player_count)
        if is_scored and totals and len(rounds) == len(hand_sizes):
            outcome = classify_outcome(totals, rounds[-1].game.totals, sum(hand_sizes))
            self.coverage.add_targets(
                outcome.iter_targets(len(totals), rounds[0].dealer, len(hand_sizes))
            )
            self._is_tie_search_over |= outcome.margin == "tie"
            if not result.is_finished:
                self._failing_margins.add(outcome.margin)
        elif not result.is_finished:
            has_timed_out = any(
                "protocol.timeout" in violation.candidate_clauses for violation in result.violations
            )
            self._failure_counts[self._turned] += (
                _MAX_FAILURES_PER_TURNED_CARD if has_timed_out else 1
            )
        self._is_tie_search_over |= self._game_counts.total() >= _MAX_TIE_GAME_COUNT

    def on_round_end(self, log: RoundLog, oracle: Oracle) -> None:
        self._failure_counts[self._turned] = 0
        self._illegal_answer_chooser.on_round_end(log)
        self.coverage.add_round(log)
        self.coverage.add_targets(round_targets.iter_total_targets(oracle.totals or ()))
        if self._rows:
            self._rows.mark_covered(log)
        if self._round_index is not None:
            self._round_index = len(oracle.rounds)

    def _take_attempt(
        self, targets: Sequence[CoverageTarget], deal_source: str | None = "kit"
    ) -> CoverageTarget | None:
        """Return the first of `targets` with attempts left for `deal_source`, and count one."""
        for target in targets:
            if self._attempt_counts[target, deal_source] < _MAX_ATTEMPTS_PER_TARGET:
                self._attempt_counts[target, deal_source] += 1
                return target
        return None

    def _choose_outcome(self, player_count: int, dealer: int, deal_source: str) -> None:
        """At a game's first deal, choose a tie or the outcome with the most uncovered targets."""
        if not self._should_choose_outcome:
            return
        self._should_choose_outcome, hand_sizes = False, self.rules.hand_sizes(player_count)

        def list_uncovered(outcome: GameOutcome) -> list[CoverageTarget]:
            targets = outcome.iter_targets(player_count, dealer, len(hand_sizes))
            # Only a runaway win reaches the highest totals, whichever outcomes are covered.
            if outcome.is_runaway_win and player_count == min(self.coverage.player_counts):
                max_total = sum(self.rules.score(size, size) for size in hand_sizes)
                targets = chain(targets, round_targets.iter_total_targets([max_total]))
            return list(filter(self.coverage.is_uncovered, targets))

        def score_outcome(outcome: GameOutcome) -> float:
            if not self._is_tie_search_over:
                key = outcome.level, len(outcome.winners), outcome.is_comeback
                return key == _TIE_OUTCOME_KEY
            # The games with the most tricks give the most extreme totals, and one game reaches only
            # one extreme.
            has_most_tricks = player_count == min(self.coverage.player_counts)
            extreme_bonus = _EXTREME_LEVEL_BONUS * (
                has_most_tricks and outcome.level in ("lowest", "highest")
            )
            weights = (
                (1 + (extreme_bonus + 1) * (target[2:] == (outcome.level, outcome.margin)))
                / 2 ** self._attempt_counts[target, deal_source]
                for target in list_uncovered(outcome)
                if self._attempt_counts[target, deal_source] < _MAX_ATTEMPTS_PER_TARGET
            )
            return sum(weights)

        candidates = [
            outcome
            for outcome in iter_outcomes(player_count, self._rng)
            if outcome.margin not in self._failing_margins
        ]
        # The kit's deals give much higher totals than the engine's.
        if deal_source == "engine" and self._has_kit_dealt:
            candidates = [outcome for outcome in candidates if outcome.level != "highest"]
        self._rng.shuffle(candidates)
        if candidates and score_outcome(outcome := max(candidates, key=score_outcome)):
            self._outcome = outcome
            self._attempt_counts.update((target, deal_source) for target in list_uncovered(outcome))

    def choose_trump(self) -> Suit:
        return self._rng.choice(SUITS)

    def choose_illegal_answers(
        self, plan: Plan | None, dealt_hands: Sequence[Hand], game: Game | None
    ) -> Sequence[Any]:
        return self._illegal_answer_chooser.choose_answers(dealt_hands, game)

    def plan_kit_deal(self, oracle: Oracle, dealer: int, hand_size: int) -> Plan:
        player_count, rng, self._has_kit_dealt = oracle.player_count, self._rng, True
        first_player = self.rules.first_player(dealer, player_count)
        score_pad = ScorePad(oracle.totals or (0,) * player_count)
        self._choose_outcome(player_count, dealer, "kit")
        goal = self._choose_seat_goal(score_pad.totals, hand_size, first_player, "kit")
        self._turned = turned = self.choose_turned_card(player_count, dealer, hand_size, goal)
        trump = rng.choice(self.rules.trump_options(turned))
        hands: Sequence[Hand] = [()] * player_count
        if goal is None and rng.random() < self.shuffled_deal_probability:
            deck = rng.sample(DECK, len(DECK))
            if turned:
                deck.remove(turned)
            hands = deal_from(deck, player_count, dealer, hand_size).hands
        round_state = Round(
            self.rules, score_pad, dealer, hand_size, turned, trump, (None,) * player_count, "bid"
        )
        return self._plan_round(round_state, hands, goal)

    def plan_engine_deal(self, game: Game) -> Plan:
        round_state, player_count = game.round, len(game.hands)
        first_player = self.rules.first_player(round_state.dealer, player_count)
        self._choose_outcome(player_count, round_state.dealer, "engine")
        goal = self._choose_seat_goal(game.totals, round_state.size, first_player, "engine")
        hands = rotate_to_seat(first_player, game.hands)
        # The strongest hand is the most likely to reach the goal.
        if goal and not self._outcome:
            suit = round_state.trump or (round_state.turned and round_state.turned.suit)
            strengths = [
                sum(
                    card is WIZARD or card.rank >= _MIN_STRONG_RANK or card.suit == suit
                    for card in hand
                )
                for hand in hands
            ]
            goal = strengths.index(max(strengths)), *goal[1:]
        return self._plan_round(round_state, hands, goal)

    def _choose_seat_goal(
        self, totals: Sequence[int], hand_size: int, first_player: int, deal_source: str
    ) -> _SeatGoal | None:
        """Return the goal for one seat in a round of `hand_size` cards, or None for no goal."""
        player_count, outcome, controlled_offsets = len(totals), self._outcome, []
        if outcome:
            gap_by_seat = calculate_target_gaps(outcome, player_count, is_last_round=False)
            controlled_offsets = [(seat - first_player) % player_count for seat in gap_by_seat]
            # The engine's deals give a seat fewer tricks, so every round must contribute.
            is_sweep_needed = deal_source == "engine" or 2 * hand_size > calculate_max_hand_size(
                player_count
            )
            if outcome.is_runaway_win or (outcome.level == "highest" and is_sweep_needed):
                trailing_seat = min(gap_by_seat, key=lambda seat: totals[seat])
                return (trailing_seat - first_player) % player_count, hand_size, hand_size
        if len(controlled_offsets) == player_count:
            return None
        large_round_probability = (
            _JARVIS_LARGE_ROUND_GOAL_PROBABILITY if self.rules.variant.has_opening_card else 1
        )
        is_large_kit_deal = hand_size >= _MIN_LARGE_HAND_SIZE and deal_source == "kit"
        if self._rng.random() > (
            large_round_probability if is_large_kit_deal else _DEFAULT_GOAL_PROBABILITY
        ):
            return None
        max_bid = (
            hand_size
            if hand_size == calculate_max_hand_size(player_count)
            else self.rules.highest_bid(hand_size, WIZARD)
        )
        has_most_tricks = player_count == min(self.coverage.player_counts)
        uncovered = [
            (round_targets.BID_RESULTS, bid, credits)
            for _, bid, credits in (
                self.coverage.get_uncovered(round_targets.BID_RESULTS) if has_most_tricks else ()
            )
            if bid <= max_bid
            and hand_size // _GOAL_HAND_SIZE_DIVISOR < max(bid, credits)
            and credits <= (hand_size if bid <= hand_size else round_targets.MAX_DOUBLED_CREDITS)
        ]
        uncovered.sort(key=lambda target: (-max(target[1:]), -target[2], -target[1]))
        sweep_target = (round_targets.SWEEPS, player_count, hand_size)
        candidates = [sweep_target] * self.coverage.is_uncovered(sweep_target) + uncovered
        if not (target := self._take_attempt(candidates, deal_source)):
            return None
        bid, credits = (hand_size, hand_size) if target is sweep_target else target[1:]
        # In Jarvis, the highest counts require earning after a Jester, which only a later position
        # can do.
        needs_late_seat = self.rules.variant.has_opening_card and credits > _MAX_EARLY_SEAT_CREDITS
        seats = [seat for seat in range(player_count) if seat not in controlled_offsets]
        return seats[-1] if needs_late_seat else self._rng.choice(seats), bid, credits

    def is_safe_to_turn(self, turned: Card) -> bool:
        """Return whether the engine has not failed repeatedly with `turned` as the turned card."""
        return self._failure_counts[turned] < _MAX_FAILURES_PER_TURNED_CARD

    def choose_turned_card(
        self, player_count: int, dealer: int, hand_size: int, goal: _SeatGoal | None
    ) -> Card | None:
        """Return a turned card for `goal` or an uncovered target, or None if all are dealt."""
        if hand_size == calculate_max_hand_size(player_count):
            return None
        rng, is_uncovered = self._rng, self.coverage.is_uncovered
        ordinary_card = next(
            (card for card in ORDINARY_CARDS if is_uncovered((round_targets.TURNED_CARDS, card))),
            rng.choice(ORDINARY_CARDS),
        )
        special_cards = [card for card in (WIZARD, JESTER) if self.is_safe_to_turn(card)]
        if goal and self.rules.variant.has_opening_card:
            return WIZARD if goal[1] > hand_size and WIZARD in special_cards else ordinary_card
        for card in rng.sample([ordinary_card, *special_cards], 1 + len(special_cards)):
            kind = classify_turned_card(card)
            if is_uncovered(
                (round_targets.TURNED_CARDS, player_count, hand_size, kind)
            ) or is_uncovered((round_targets.TURNED_CARDS, player_count, "dealer", dealer, kind)):
                return card
        return rng.choice([ordinary_card, ordinary_card, *special_cards])

    def _plan_round(
        self, round_state: Round, hands: Sequence[Hand], goal: _SeatGoal | None
    ) -> Plan:
        """Plan the cards and bids of `round_state`. Empty `hands` are dealt during planning."""
        self._illegal_answer_chooser.start_round()
        builder = RoundBuilder(
            self.rules, round_state.size, round_state.turned, round_state.trump, hands, self._rng
        )
        is_scarce_only = any(hands) and self._has_kit_dealt
        self._rows = rows = None if goal or is_scarce_only else self._create_row_chooser(builder)
        if goal:
            self._play_toward_goal(builder, goal[0], goal[2])
        elif not any(hands):
            stack_hand(builder, self.coverage)
        while builder.remaining_trick_count:
            trick = rows and rows.choose_trick()
            builder.play_trick(trick or choose_guided_trick(builder, self.coverage, is_scarce_only))
        played_cards = tuple(map(tuple, builder.played_cards))
        if not builder.is_consistent:
            return self._plan_round(round_state, played_cards, goal)
        first_player = self.rules.first_player(round_state.dealer, builder.player_count)
        credits = rotate_to_seat(-first_player, builder.credits)
        if self._outcome:
            bids = choose_outcome_bids(self._outcome, round_state, credits, self.coverage)
        else:
            bids = choose_exploratory_bids(round_state, credits, self.coverage, self._rng)
        return Plan(
            played_cards,
            round_state.turned,
            round_state.trump or self.choose_trump(),
            rotate_to_seat(first_player, bids),
        )

    def _create_row_chooser(self, builder: RoundBuilder) -> RowChooser | None:
        """Return a chooser for the round in `builder`, or None if it is not used for rows."""
        if self.covering_array is None:
            return None
        position = self._locate_round(builder.player_count, builder.remaining_trick_count)
        # The special pattern targets need the same cards, but can be reached in any round.
        is_final_round = position is not None and position.is_final
        if not is_final_round and self.coverage.has_uncovered(
            builder.round_context, SPECIAL_PATTERNS
        ):
            return None
        return RowChooser(self.covering_array, builder, position)

    def _locate_round(self, player_count: int, hand_size: int) -> RoundPosition | None:
        """Return the position of the current round in its game.

        A single round has none, unless the engine plays no games: then `hand_size` determines it.
        """
        if self._round_index is not None:
            return RoundPosition(self._round_index, len(self.rules.hand_sizes(player_count)))
        if self._game_counts:
            return None
        return RoundPosition(hand_size - 1, calculate_max_hand_size(player_count))

    def _play_toward_goal(self, builder: RoundBuilder, seat: int, credits: int) -> None:
        """Play all remaining tricks of `builder` so that `seat` earns `credits`, if possible."""
        other_seats = [
            other_seat for other_seat in range(builder.player_count) if other_seat != seat
        ]
        opponents = self._rng.sample(other_seats, self._rng.randint(1, len(other_seats)))
        while builder.remaining_trick_count:
            missing_credits = credits - builder.credits[seat]
            # A Jarvis seat that holds the turned suit must play it, so it earns first.
            if missing_credits > (
                0
                if self.rules.variant.has_opening_card
                else self._rng.random() * builder.remaining_trick_count
            ):
                builder.play_trick(build_trick_won_by(builder, seat))
            else:
                builder.play_trick(
                    build_trick_won_by(builder, self._rng.choice(opponents), excluded_seat=seat)
                )
