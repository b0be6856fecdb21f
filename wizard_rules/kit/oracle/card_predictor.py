"""Learns which facts about a deal each part of a `shown` value implies, in any encoding."""

from collections.abc import Hashable, Iterable, Iterator

from attrs import define

from wizard_rules.kit.oracle.card_facts import (
    ANY_HAND,
    CARD_CLASSES,
    Fact,
    FactSet,
    LocationSet,
    find_distinct_fact,
    select_first_location,
    select_locations,
)
from wizard_rules.kit.oracle.view_values import ValuePath
from wizard_rules.rules.deck import RANKS, SUITS, Card

_MAX_HISTORY_COUNT = 300_000
"""The pairs of a path and a part that are remembered. Random ids would add them without end."""
_MIN_CONFIRMATION_COUNT = 2
"""The correct predictions after which a part is taken to be the name of a class of cards."""
_MIN_PROOF_COUNT = 4
_MIN_LEARNED_CLASS_COUNT = 10
"""Chance does not give this many classes `_MIN_PROOF_COUNT` correct predictions and no miss."""


@define
class _PartHistory:
    """The facts that held in every round in which one part occurred at one path pattern."""

    facts: FactSet
    round_index: int
    prediction: Fact | None = None
    confirmation_count: int = 0


class CardPredictor:
    """Predicts facts in two ways, from the rounds that it has been taught.

    By recurrence, a part at a path implies the facts that held whenever it was there. That needs no
    other message in the same encoding. By name, a part that is known to name a card puts that card
    at the location of the other cards at its path. That needs only one earlier round with the path.
    """

    def __init__(self) -> None:
        self._histories: dict[tuple[ValuePath, Hashable], _PartHistory] = {}
        self._best_history_by_part: dict[Hashable, _PartHistory] = {}
        """For each part, its history with the most confirmations at any pattern."""
        self._locations_by_pattern: dict[ValuePath, LocationSet] = {}
        self._round_locations: dict[ValuePath, LocationSet] = {}
        self._round_index = 0

    @property
    def has_learned_cards(self) -> bool:
        """Whether parts have proved to stand for cards in a hand. If not, a leak would not show."""
        classes = {
            prediction.class_index
            for history in self._histories.values()
            if history.confirmation_count >= _MIN_PROOF_COUNT
            and (prediction := history.prediction)
            and prediction.location < ANY_HAND
        }
        return len(classes) >= _MIN_LEARNED_CLASS_COUNT

    @property
    def named_fraction(self) -> float:
        """The fraction of the deck that some part is known to name, by card or by rank.

        A rank counts half, since it is weaker evidence, and more often learned by chance.
        """
        class_indices = set(map(self._find_named_class, self._best_history_by_part))
        classes = [CARD_CLASSES[index] for index in class_indices if index is not None]
        single_count = sum(len(cards) == 1 for cards in classes)
        rank_count = sum(len(cards) == len(SUITS) for cards in classes)
        return max(single_count / len(Card), rank_count / len(RANKS) / 2)

    def _find_named_class(self, part: Hashable) -> int | None:
        """Return the index of the class of cards that `part` is known to name, if any."""
        history = self._best_history_by_part.get(part)
        if history and history.prediction and history.confirmation_count >= _MIN_CONFIRMATION_COUNT:
            return history.prediction.class_index
        return None

    def iter_predictions(self, pattern: ValuePath, part: Hashable) -> Iterator[tuple[str, Fact]]:
        """Yield each fact that `part` implies at `pattern`, preceded by the method's name."""
        if (history := self._histories.get((pattern, part))) and history.prediction:
            yield "recurrence", history.prediction
        class_index = self._find_named_class(part)
        if class_index is not None and (locations := self._locations_by_pattern.get(pattern)):
            yield "name", Fact(class_index, select_first_location(locations))

    def is_confirmed(self, patterns: Iterable[ValuePath], part: Hashable, fact: Fact) -> bool:
        """Return whether `part` has repeatedly implied the class of `fact` at one of `patterns`."""
        return any(
            history.confirmation_count >= _MIN_CONFIRMATION_COUNT
            and history.prediction
            and history.prediction.class_index == fact.class_index
            for pattern in patterns
            if (history := self._histories.get((pattern, part)))
        )

    def learn_part(self, pattern: ValuePath, part: Hashable, facts: FactSet) -> None:
        """Record that `part` occurred at `pattern` in a round in which `facts` held."""
        if (class_index := self._find_named_class(part)) is not None:
            locations = select_locations(facts, class_index)
            self._round_locations[pattern] = self._round_locations.get(pattern, -1) & locations
        if not (history := self._histories.get((pattern, part))):
            if len(self._histories) < _MAX_HISTORY_COUNT:
                self._histories[pattern, part] = _PartHistory(facts, self._round_index)
            return
        if not history.facts:
            return
        history.facts &= facts
        is_new_round, history.round_index = (
            history.round_index < self._round_index,
            self._round_index,
        )
        if not (is_new_round or history.prediction):
            return
        previous, current = history.prediction, find_distinct_fact(history.facts)
        history.prediction = current
        if not (previous and current and previous.class_index == current.class_index):
            history.confirmation_count = 0
        elif is_new_round:
            history.confirmation_count += 1
            best_history = self._best_history_by_part.setdefault(part, history)
            if history.confirmation_count > best_history.confirmation_count:
                self._best_history_by_part[part] = history

    def end_round(self) -> None:
        """Narrow each pattern's locations to this round's, or replace them if none remains."""
        for pattern, locations in self._round_locations.items():
            shared_locations = self._locations_by_pattern.get(pattern, 0) & locations
            self._locations_by_pattern[pattern] = shared_locations or locations
        self._round_locations.clear()
        self._round_index += 1
