"""Chooses the strays and interludes that reach untried injection points."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from wizard_rules.kit.execution.probes import compute_seat_distance, list_possible_strays
from wizard_rules.kit.generation.trick_targets import classify_turned_card, encode_special_pattern
from wizard_rules.kit.model.transcript import InjectionPoint
from wizard_rules.kit.oracle.request import Oracle
from wizard_rules.kit.protocol import messages as m

_MAX_EXHAUSTED_COUNT = 3
"""A feature is skipped once more than this many of its injection points had no untried probe."""
_RANDOM_PROBABILITY = 0.15
"""The probability of a random probe at an injection point that has no untried one."""
_MAX_PROBE_COUNT = 6
"""The maximum number of untried probes to send at one injection point."""
_MAX_DISTINCT_SEAT_DISTANCE = 2
"""Seats at least this far from the injection point's seat, in one direction, share a role."""
_MAX_DISTINCT_TRICK_LENGTH = 3
"""Tricks that agree in this many first cards have the same pattern feature."""


def _extract_features(oracle: Oracle, injection_point: InjectionPoint) -> list[object]:
    """Return the features that distinguish `injection_point` from other injection points."""
    if injection_point.stage == "trump":
        return [oracle.player_count, min(len(oracle.rounds), 2)]
    log = oracle.rounds[-1]
    game, totals = log.game, oracle.totals or (0,)
    trick = log.tricks[-1].cards if injection_point.stage == "trick" else game.trick
    bids = game.round.bids
    return [
        (classify_turned_card(log.turned), min(log.size, 2), bool(trick)),
        (
            encode_special_pattern(trick)[:_MAX_DISTINCT_TRICK_LENGTH],
            min(len(trick), _MAX_DISTINCT_TRICK_LENGTH),
        ),
        (oracle.player_count, injection_point.seat),
        (oracle.player_count, bids.count(None), len(trick)),
        (
            injection_point.trick_index == 0,
            injection_point.trick_index == log.size - 1,
            0 in bids,
            min(totals) < 0,
        ),
    ]


class CoverageGuidedProbes:
    """A probe source that sends the untried probes at each injection point, or else a random one.

    It sends `interludes` if any are given, and otherwise strays.
    """

    def __init__(self, rng: Random, interludes: Sequence[str] = ()) -> None:
        self._rng, self._interludes = rng, interludes
        self._attempt_counts: Counter[object] = Counter()
        self._disabled_kinds: set[object] = set()
        self._kind_by_probe_id: dict[int, object] = {}
        """The stage and kind of each probe that was sent, by its `id`."""
        self._exhausted_counts: Counter[object] = Counter()
        """For each feature, the number of its injection points that had no untried probe."""

    def disable_kind(self, stray: object) -> None:
        """Disable the stage and kind of the failed `stray`, so that they mask no other fault."""
        self._disabled_kinds.add(self._kind_by_probe_id[id(stray)])

    def __call__(
        self, oracle: Oracle, question: Any, injection_point: InjectionPoint
    ) -> list[m.ProbeMessage]:
        rng, should_send_random = self._rng, self._rng.random() < _RANDOM_PROBABILITY
        features = [
            (injection_point.stage, *feature)
            for feature in enumerate(_extract_features(oracle, injection_point))
        ]
        if not should_send_random and all(
            self._exhausted_counts[feature] > _MAX_EXHAUSTED_COUNT for feature in features
        ):
            return []
        candidates = list(self._iter_candidates(oracle, question, injection_point))
        rng.shuffle(candidates)
        chosen: list[m.ProbeMessage] = []
        for category, probe in candidates:
            untried = [
                (category, feature)
                for feature in features
                if not self._attempt_counts[category, feature]
            ]
            if untried and len(chosen) < _MAX_PROBE_COUNT:
                self._attempt_counts.update(untried)
                chosen.append(probe)
        if not chosen:
            self._exhausted_counts.update(features)
            chosen = [probe for _, probe in candidates[:should_send_random]]
        self._kind_by_probe_id.update(
            (id(probe), (injection_point.stage, getattr(probe, "kind", ""))) for probe in chosen
        )
        return chosen

    def _iter_candidates(
        self, oracle: Oracle, question: Any, injection_point: InjectionPoint
    ) -> Iterator[tuple[object, m.ProbeMessage]]:
        """Yield each probe that is possible at `injection_point`, preceded by its category."""
        player_count = oracle.player_count
        dealer = (
            injection_point.seat
            if injection_point.stage == "trump"
            else oracle.rounds[-1].game.round.dealer
        )

        def classify_seat(seat: int) -> object:
            distance = compute_seat_distance(seat, injection_point, player_count)
            return (
                "dealer"
                if distance and seat == dealer
                else max(-_MAX_DISTINCT_SEAT_DISTANCE, min(distance, _MAX_DISTINCT_SEAT_DISTANCE))
            )

        for name in self._interludes:
            yield from (
                ((name, classify_seat(seat)), m.Interlude(name, seat))
                for seat in range(player_count)
            )
        strays = {} if self._interludes else list_possible_strays(oracle, question)
        for (seat, kind), values in strays.items():
            if (injection_point.stage, kind) not in self._disabled_kinds:
                value = self._rng.choice(values)
                special_value = value if value in (0, "Wizard", "Jester") else None
                yield (kind, classify_seat(seat), special_value), m.SeatMove(seat, kind, value)
