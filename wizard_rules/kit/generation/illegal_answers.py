"""Chooses the illegal answers that an engine must refuse."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any

from wizard_rules.kit.generation.trick_targets import classify_turned_card, encode_special_pattern
from wizard_rules.kit.model.transcript import RoundLog
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.bidding import find_balancing_bid
from wizard_rules.rules.deck import ORDINARY_CARDS, Card, Hand
from wizard_rules.rules.state import Game

_MIN_REVOKES_PER_PATTERN = 2
"""The revokes to try after each trick pattern, even in a round without other illegal answers."""
_MAX_FAILURES_PER_KIND = 2
"""The engine failures after which a kind of illegal answer is no longer sent."""
_ACTIVE_ROUND_PROBABILITY = 0.45
"""The probability that a round gets illegal answers. The others show which faults need none."""
_ILLEGAL_TRUMP_PROBABILITY = 0.3
"""The probability of illegal answers to a question for trump."""
_ILLEGAL_BID_PROBABILITY = 0.4
"""The probability of illegal answers to a question for a bid, in an active round."""
_ILLEGAL_CARD_PROBABILITY = 0.06
"""The probability of illegal cards in a turn of an active round, which has many card turns."""
_REVOKE_PROBABILITY_WITH_OFFERS = 0.15
"""The probability of a possible revoke in an active round, if the engine offers its legal cards."""
_REVOKE_PROBABILITY_WITHOUT_OFFERS = 0.8
"""The revoke probability without offers, when only a refusal shows what the engine allows."""
_SAMPLE_SIZES = (1, 1, 2, 3, 5)
"""The numbers of random illegal answers in one turn. Several in a row test repeated refusals."""
_FAR_TOO_HIGH_BIDS = (99, 256)
"""Bids far above any hand size; 256 is 0 in an engine that stores a bid in one byte."""
_MAX_NEGATIVE_BID_MAGNITUDE = 20
"""The magnitude of the lowest negative bid, which mirrors the largest hand size."""
_MAX_BID_EXCESS = 4
"""The largest amount by which a slightly too high bid exceeds the maximum."""


class IllegalAnswerChooser:
    """Chooses illegal answers in about half of the rounds, which are called active."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._is_round_active = self._has_offers = False
        self._revoke_chance_counts: Counter[object] = Counter()
        self._failure_counts: Counter[str] = Counter()
        self._kind_by_sent_value: dict[Any, str] = {}
        """The kind of each illegal answer that was sent in this round."""

    def start_round(self) -> None:
        self._is_round_active = self._rng.random() < _ACTIVE_ROUND_PROBABILITY
        self._kind_by_sent_value = {}

    def on_round_end(self, log: RoundLog) -> None:
        self._has_offers = any(
            turn.questions and turn.questions[0].offered for turn in log.card_turns
        )

    def on_request_end(self, record: m.Record, violations: Sequence[Violation]) -> None:
        """Count an engine failure in `record` against the kind of answer that caused it.

        A kind that fails repeatedly is disabled, so that it masks no other fault.
        """
        if isinstance(record[-1], m.Error):
            for violation in violations[-2:]:
                question = record[min(violation.message_index, len(record) - 1)]
                if (
                    isinstance(question, m.AskTrump | m.AskBid | m.AskCard)
                    and question.value in self._kind_by_sent_value
                ):
                    self._failure_counts[self._kind_by_sent_value[question.value]] += 1
                    return

    def choose_answers(self, dealt_hands: Sequence[Hand], game: Game | None) -> list[Any]:
        """Return the illegal answers for the current turn of `game`, which is None for trump."""
        values_by_kind: dict[str, list[Any]] = {}
        selected: list[tuple[str, Any]] = []
        random_value = self._rng.random()
        if game is None:
            values_by_kind = (
                {"suit": ["X", "Wizard"]} if random_value < _ILLEGAL_TRUMP_PROBABILITY else {}
            )
        elif game.round.stage == "bid":
            balancing_bid = (
                find_balancing_bid(game.round.size, game.round.bids)
                if self._is_round_active
                else None
            )
            if balancing_bid is not None and balancing_bid not in game.moves:
                selected = [("limit", balancing_bid)]
            values_by_kind = (
                self._generate_illegal_bids(game)
                if self._is_round_active and random_value < _ILLEGAL_BID_PROBABILITY
                else {}
            )
        else:
            if len(game.moves) < len(game.hands[game.seat]) and self._should_revoke(
                game, random_value
            ):
                revokes = [card for card in game.hands[game.seat] if card not in game.moves]
                selected = [("revoke", self._rng.choice(revokes))]
            values_by_kind = (
                self._generate_illegal_cards(dealt_hands, game)
                if self._is_round_active and random_value < _ILLEGAL_CARD_PROBABILITY
                else {}
            )
        if not values_by_kind and not selected:
            return []
        candidates = [(kind, value) for kind, values in values_by_kind.items() for value in values]
        selected += self._rng.sample(
            candidates, min(len(candidates), self._rng.choice(_SAMPLE_SIZES))
        )
        self._rng.shuffle(selected)
        kind_by_value = {
            value: kind
            for kind, value in selected
            if self._failure_counts[kind] < _MAX_FAILURES_PER_KIND
        }
        self._kind_by_sent_value |= kind_by_value
        return list(kind_by_value)

    def _should_revoke(self, game: Game, random_value: float) -> bool:
        """Count this chance to revoke in `game`, and return whether to use it."""
        pattern = (
            encode_special_pattern(game.trick),
            classify_turned_card(game.round.turned),
            len(game.hands),
        )
        self._revoke_chance_counts[pattern] += 1
        probability = (
            _REVOKE_PROBABILITY_WITH_OFFERS
            if self._has_offers
            else _REVOKE_PROBABILITY_WITHOUT_OFFERS
        )
        return self._revoke_chance_counts[pattern] <= _MIN_REVOKES_PER_PATTERN or (
            self._is_round_active and random_value < probability
        )

    def _generate_illegal_bids(self, game: Game) -> dict[str, list[Any]]:
        """Return illegal bids for the current turn of `game`, by kind."""
        round_state = game.round
        max_bid = round_state.rules.highest_bid(round_state.size, round_state.turned)
        fractional_bid = self._rng.randrange(max_bid) + 0.5
        return {
            "negative": [-1, -self._rng.randint(2, _MAX_NEGATIVE_BID_MAGNITUDE)],
            "too high": [
                max_bid + 1,
                max_bid + 1,
                max_bid + self._rng.randint(2, _MAX_BID_EXCESS),
                self._rng.choice(_FAR_TOO_HIGH_BIDS),
            ],
            "fraction": [0.5, fractional_bid],
        }

    def _generate_illegal_cards(
        self, dealt_hands: Sequence[Hand], game: Game
    ) -> dict[str, list[Any]]:
        """Return one illegal card of each available kind for the current turn of `game`."""
        hand, held_cards, dealt_cards = (
            game.hands[game.seat],
            sum(game.hands, ()),
            sum(dealt_hands, ()),
        )
        unplayed_cards, dealt_card_set, legal_cards = (
            {*held_cards, *game.trick},
            set(dealt_cards),
            set(game.moves),
        )
        values_by_kind = {
            "revoke": hand,
            "another's": held_cards,
            "played by the seat": dealt_hands[game.seat],
            "played": [card for card in dealt_cards if card not in unplayed_cards],
            "on the table": game.trick,
            "turned": [game.round.turned] if game.round.turned else [],
            "undealt": [card for card in ORDINARY_CARDS if card not in dealt_card_set],
            "Wizard": [Card.WIZARD],
            "Jester": [Card.JESTER],
        }
        illegal_by_kind = {
            kind: [card for card in cards if card not in legal_cards]
            for kind, cards in values_by_kind.items()
        }
        return {kind: [self._rng.choice(cards)] for kind, cards in illegal_by_kind.items() if cards}
