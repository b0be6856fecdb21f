"""Tests whether what a seat is shown predicts the cards that are hidden from it.

Each prediction multiplies a likelihood ratio by a factor whose mean is at most 1 if nothing leaks,
whatever `CardPredictor` has learned. A ratio that falls below 1 is reset to 1, so each prediction
starts at most one product, and that ever reaches `_LEAK_RATIO` with a probability of at most
1 / `_LEAK_RATIO`. One test therefore gives a false alarm at most once in 10**9 runs.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from attrs import Factory, define, frozen

from wizard_rules.errors import RuleError
from wizard_rules.kit.model.transcript import RoundLog
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.card_facts import (
    CARD_CLASSES,
    CLASS_CARD_SETS,
    NO_HAND,
    DealLayout,
    Fact,
)
from wizard_rules.kit.oracle.card_predictor import CardPredictor
from wizard_rules.kit.oracle.hidden_cards import (
    CardSet,
    Observation,
    calculate_hit_probability,
    iter_observations,
)
from wizard_rules.kit.oracle.leak_records import LeakRecord, build_disclosure_record
from wizard_rules.kit.oracle.view_values import (
    ValuePath,
    is_compound_text,
    iter_parts,
    iter_words,
    list_path_patterns,
)
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.dealing import check_deal

_MAX_PREDICTION_COUNT = 10**7
_LEAK_RATIO = 1e16
_SUSPICIOUS_RATIO = 1e6
"""A ratio that a game without a leak rarely reaches, so that another game is worth its cost."""
_CONFIDENCE = 0.9
"""The assumed probability that a leak's prediction is right, so that one miss does not erase it."""
_MAX_SPLIT_LENGTH = 600
"""The characters that are split into words in a round, for one seat and path. Ids are endless."""
_MAX_EXAMPLE_COUNT = 200
"""The latest correct predictions that one ratio retains."""
_MIN_ROUND_COUNTS = {"view.first-round": 14, "view.private-hands": 25}
"""The rounds after which a clause counts as tested: enough to find one card that always leaks.

Each round counts by the fraction of the cards that the predictor could name in it.
"""

_RatioKey = tuple[ValuePath, int, str, int]
"""A path without indices, the pattern's index, the prediction method, and the observing seat."""


@frozen
class _Example:
    """A correct prediction from `part`, which is at `path` in the message of `observation`."""

    record: m.Record
    log: RoundLog
    observation: Observation
    path: ValuePath
    part: Hashable
    fact: Fact
    holder: int | None

    @property
    def sort_key(self) -> tuple[int, ...]:
        """A key that prefers one held card in a small round. Hand size 1 has its own clause."""
        class_size = len(CARD_CLASSES[self.fact.class_index])
        return class_size, self.holder is None, self.log.size == 1, self.log.size, self.log.players

    def build_record(self) -> LeakRecord:
        return build_disclosure_record(
            self.record,
            self.log.game.round.rules,
            self.observation.message_index,
            self.path[1:],
            self.part,
            CARD_CLASSES[self.fact.class_index],
            self.holder,
        )


@define
class _Evidence:
    """A likelihood ratio, and the correct predictions since it was last reset."""

    ratio: float = 1
    examples: deque[_Example] = Factory(lambda: deque(maxlen=_MAX_EXAMPLE_COUNT))


class PredictionTest:
    """The test of a series of requests in which the engine deals and the kit plays at random."""

    def __init__(self) -> None:
        self._predictor = CardPredictor()
        self._evidence: dict[_RatioKey, _Evidence] = {}
        self._leaks: list[_Evidence] = []
        self._prediction_count = 0
        self.is_undecided = False
        """Whether a ratio has been suspicious since this was last cleared."""
        self.round_count = 0
        self._round_weights: defaultdict[str, float] = defaultdict(float)

    @property
    def has_leak(self) -> bool:
        return bool(self._leaks)

    @property
    def has_learned_cards(self) -> bool:
        return self._predictor.has_learned_cards

    @property
    def tested_clauses(self) -> set[str]:
        """The clauses for which the rounds so far would have shown a constant leak."""
        if not self.has_learned_cards:
            return set()
        counts = self._round_weights
        return {
            clause for clause, minimum in _MIN_ROUND_COUNTS.items() if counts[clause] >= minimum
        }

    def build_leak_record(self) -> LeakRecord | None:
        """Return the record of the best example of a leak, or None if there is no leak."""
        examples = [example for evidence in self._leaks for example in evidence.examples]

        def rank_example(example: _Example) -> tuple[int, ...]:
            # A prediction may have been correct by chance, unless later rounds confirmed it.
            patterns = list_path_patterns(example.path)
            is_confirmed = self._predictor.is_confirmed(patterns, example.part, example.fact)
            return not is_confirmed, *example.sort_key

        best = min(examples, key=rank_example, default=None)
        return best.build_record() if best else None

    def add_record(
        self, record: m.Record, rounds: Sequence[RoundLog], violations: Sequence[Violation]
    ) -> None:
        """Test each of `rounds` of `record` up to the first of `violations` in it."""
        boundaries = [index for index, message in enumerate(record) if type(message) is m.Scored]
        failure_indices = [violation.message_index + 1 for violation in violations]
        for log in rounds:
            try:
                check_deal(log.dealt.deal)
            except RuleError as error:
                if log.is_turned_card_known or error.clause != "deal.turn-card":
                    continue  # The oracle reports an invalid deal.
            start = max((index for index in boundaries if index < log.start_index), default=0)
            end_indices = (*boundaries, *failure_indices, len(record))
            end = min(index for index in end_indices if index > log.start_index)
            self._add_round(record, log, range(start, end))

    def _add_round(self, record: m.Record, log: RoundLog, message_indices: range) -> None:
        """Test the predictions for `log`, and only then let the predictor learn its cards."""
        layout, occurrences = DealLayout(log), dict[tuple[int, ValuePath, Hashable], None]()
        revealed_cards: dict[_RatioKey, CardSet] = {}
        observations = iter_observations(record, log, message_indices)
        for observation, path, part in _iter_new_parts(record, observations):
            seat, patterns = observation.seat, list_path_patterns(path)
            for pattern_index, pattern in enumerate(patterns):
                if (seat, pattern, part) in occurrences:
                    continue
                occurrences[seat, pattern, part] = None
                for method, fact in self._predictor.iter_predictions(pattern, part):
                    key, cards = (
                        (patterns[0], pattern_index, method, seat),
                        CLASS_CARD_SETS[fact.class_index],
                    )
                    unknown_cards = observation.unseen_cards & ~revealed_cards.get(key, 0)
                    if cards & unknown_cards and (
                        factor := _calculate_factor(fact, unknown_cards, observation, layout, log)
                    ):
                        revealed_cards[key] = revealed_cards.get(key, 0) | cards
                        holder = _find_holder(fact, seat, layout)
                        example = _Example(record, log, observation, path, part, fact, holder)
                        self._update_evidence(key, factor, example)
        if occurrences:
            self.round_count += 1
            clause = "view.first-round" if log.size == 1 else "view.private-hands"
            self._round_weights[clause] += self._predictor.named_fraction
        for seat, pattern, part in occurrences:
            self._predictor.learn_part(pattern, part, layout.facts[seat])
        self._predictor.end_round()

    def _update_evidence(self, key: _RatioKey, factor: float, example: _Example) -> None:
        """Multiply the ratio of `key` by `factor`, which is above 1 if `example` is correct."""
        self._prediction_count += 1
        evidence = self._evidence.setdefault(key, _Evidence())
        if factor > 1:
            evidence.examples.append(example)
        if evidence.ratio >= _LEAK_RATIO or self._prediction_count > _MAX_PREDICTION_COUNT:
            return
        evidence.ratio *= factor
        self.is_undecided |= evidence.ratio >= _SUSPICIOUS_RATIO
        if evidence.ratio < 1:
            del self._evidence[key]
        elif evidence.ratio >= _LEAK_RATIO:
            self._leaks.append(evidence)


def _iter_new_parts(
    record: Sequence[Any], observations: Iterator[Observation]
) -> Iterator[tuple[Observation, ValuePath, Hashable]]:
    """Yield the parts of each of `observations` that the seat's last similar message lacked."""
    previous_values, split_lengths = dict[object, Any](), Counter[object]()
    for observation in observations:
        value = record[observation.message_index].value
        root = "before the round" if observation.is_before_round else "in the round"
        stream = observation.seat, root, len(value) if type(value) in (dict, list) else None
        for path, part in iter_parts(value, previous_values.get(stream), (root,)):
            yield observation, path, part
            if is_compound_text(part):
                key = observation.seat, list_path_patterns(path)[0]
                text = part[: _MAX_SPLIT_LENGTH - split_lengths[key]]
                split_lengths[key] += len(text)
                yield from ((observation, *word) for word in iter_words(text, path))
        previous_values[stream] = value


def _calculate_factor(
    fact: Fact, unknown_cards: CardSet, observation: Observation, layout: DealLayout, log: RoundLog
) -> float | None:
    """Return the likelihood ratio of the outcome of `fact`, or None if that is not in doubt."""
    cards = CLASS_CARD_SETS[fact.class_index]
    holding = layout.holdings[observation.seat][fact.location]
    # If the adapter omits the turned card, the seat sees an undealt card that the kit does not.
    margin = int(not log.is_turned_card_known)
    if cards & holding & ~unknown_cards or (margin and fact.location == NO_HAND):
        return None
    probability = calculate_hit_probability(
        cards, holding, unknown_cards, observation.has_play_begun, margin
    )
    if not 0 < probability < 1:
        return None
    return 1 - _CONFIDENCE + _CONFIDENCE * bool(cards & holding) / probability


def _find_holder(fact: Fact, observer: int, layout: DealLayout) -> int | None:
    """Return the seat whose hand makes `fact` true for `observer`, or None if no hand does."""
    cards = CLASS_CARD_SETS[fact.class_index] & layout.holdings[observer][fact.location]
    return next((seat for seat, hand in enumerate(layout.hand_sets) if hand & cards), None)
