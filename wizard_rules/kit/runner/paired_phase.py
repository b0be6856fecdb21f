"""The phase that searches for leaks of hidden information with paired runs."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal

from msgspec.structs import replace

from wizard_rules.kit.execution.execute import ExecutionResult
from wizard_rules.kit.execution.paired_runs import run_paired
from wizard_rules.kit.execution.plan_extraction import extract_plans
from wizard_rules.kit.generation.requests import build_play_request
from wizard_rules.kit.generation.trick_targets import classify_turned_card
from wizard_rules.kit.generation.view_probes import ViewProbes
from wizard_rules.kit.model.plan import HiddenChange
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.transcript import RoundLog
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.runner.probe_requests import SEED_LIMIT, ProbeRequests
from wizard_rules.rules.deck import WIZARD

_RoundKind = Literal["first", "last", "trump", "middle", "large"]
_Target = tuple[m.HiddenChangeKind, _RoundKind]
_Candidate = tuple[RoundLog, HiddenChange]

_CARD_TARGETS: tuple[_Target, ...] = (
    ("hand", "middle"),
    ("card", "middle"),
    ("wizard", "middle"),
    ("suit", "large"),
    ("hand", "first"),
    ("hand", "trump"),
    ("hand", "last"),
    ("card", "last"),
)
"""The comparisons that are made whatever the budget. `hand` ends at the first changed card."""
_BID_TARGETS: tuple[_Target, ...] = (("bid", "first"), ("bid", "last"))
_LARGE_HAND_SIZES = range(4, 9)
"""Hand sizes at which a changed suit usually matters to a trick, and other cards are undealt."""
_MAX_ATTEMPTS_PER_TARGET = 2
"""A comparison fails if nothing can be changed, or if the seat is shown nothing but noise."""
_MAX_ATTEMPTS_PER_OPTION = 6
"""The attempts at the target of a declared option, which a pass requires: one for each seat."""
_TARGET_BY_OPTION_CLAUSE: dict[str, _Target] = {
    "view.first-round": ("hand", "first"),
    "view.bids": ("bid", "first"),
}
_MAX_PAIRS_PER_GAME = 8
"""The comparisons that share the baseline execution of one game, once no target is due."""
_MAX_PAIRS_PER_ROUND = 3
"""The comparisons that share the baseline execution of one round."""
_PREFERRED_HAND_SIZE = 1.9
"""Orders the rounds by hand size 2, 1, 3 and so on.

A leak at hand size 2 clearly violates the privacy of hands, whereas hand size 1 is ambiguous.
"""


class PairedPhase:
    """Compares what a seat is shown before and after a change that it must not see."""

    def __init__(self, source: ProbeRequests, probes: ViewProbes) -> None:
        self._source, self._run, self._result = source, source.run, source.run.result
        self._probes, self._has_kit_deals = probes, "kit_deals" in source.capabilities
        self._feature_counts: Counter[object] = Counter()
        rules = self._result.rules
        targets = _CARD_TARGETS * self._has_kit_deals + _BID_TARGETS * (rules.bids != "open")
        self._kinds = list(dict.fromkeys(kind for kind, _ in targets))
        """The kinds of change that have shown no leak."""
        targets = targets if source.run.shard.is_first else ()  # one shard's are enough
        self._remaining_attempts = Counter(dict.fromkeys(targets, _MAX_ATTEMPTS_PER_TARGET))
        for option in rules.changed:
            if (target := _TARGET_BY_OPTION_CLAUSE.get(option.clause)) in targets:
                self._remaining_attempts[target] = _MAX_ATTEMPTS_PER_OPTION

    def run(self) -> None:
        """Spend the phase's budget, and then play a round for each target that is still due."""
        effort = self._run.shard.effort
        ratio = effort.paired_run_ratio if self._has_kit_deals else effort.own_deal_view_ratio
        for request in self._source.iter_requests(ratio) if self._kinds else ():
            self._compare_rounds(request)
            if not self._kinds:
                break
        for request in self._iter_target_requests():
            self._compare_rounds(request)

    def _iter_target_requests(self) -> Iterator[m.PlayGame]:
        """Yield requests for the first or the last round, until no target in those is due."""
        source, shard = self._source, self._run.shard
        for index in range(_MAX_ATTEMPTS_PER_OPTION):
            round_kinds = {target[1] for target in self._list_due_targets()} & {"first", "last"}
            if (
                not (round_kinds and self._result.was_part_sent.get("shown"))
                or source.should_stop()
            ):
                return
            player_count = shard.player_counts[index % len(shard.player_counts)]
            hand_sizes = self._result.rules.hand_sizes(player_count)
            hand_size = hand_sizes[0 if "first" in round_kinds else -1]
            yield build_play_request(
                shard.rules_text,
                player_count,
                "kit" if self._has_kit_deals else "engine",
                source.rng.randrange(SEED_LIMIT),
                hand_size if "play_round" in source.capabilities else None,
            )

    def _list_due_targets(self) -> list[_Target]:
        return [target for target in +self._remaining_attempts if target[0] in self._kinds]

    def _list_targets(self, log: RoundLog, change: HiddenChange) -> list[_Target]:
        """Return the targets that the comparison of `log` under `change` would reach."""
        hand_sizes = self._result.rules.hand_sizes(log.players)
        is_of_kind: dict[_RoundKind, Any] = {
            "first": log.size == hand_sizes[0],
            "last": log.size == hand_sizes[-1],
            "trump": log.trump_turn,
            "middle": log.size > 1 and log.turned,
            "large": log.size in _LARGE_HAND_SIZES and log.turned,
        }
        return [(change.kind, kind) for kind, is_match in is_of_kind.items() if is_match]

    def _compare_rounds(self, request: m.PlayGame) -> None:
        """Execute `request`, and compare some of its rounds with their paired runs."""
        source = self._source
        self._probes.start_request(should_try_cards=self._has_kit_deals)
        baseline = source.execute_request(replace(request, show=True), self._probes)
        self._probes.on_request_end(baseline)
        self._result.note_shown_messages(baseline)
        pair_limit = _MAX_PAIRS_PER_ROUND if type(request) is m.PlayRound else _MAX_PAIRS_PER_GAME
        compared: list[_Candidate] = []
        while candidate := self._choose_candidate(baseline, compared):
            due_targets = {*self._list_targets(*candidate)} & {*self._list_due_targets()}
            is_spent = len(compared) >= (pair_limit if baseline.is_finished else 1)
            if (not due_targets and (is_spent or source.is_over_limit)) or source.should_stop():
                return
            compared.append(candidate)
            self._feature_counts.update(_list_features(*candidate))
            was_compared = self._compare_round(baseline, *candidate)
            for target in due_targets:
                attempt_count = self._remaining_attempts[target]
                self._remaining_attempts[target] = 0 if was_compared else attempt_count - 1

    def _compare_round(
        self, baseline: ExecutionResult, log: RoundLog, change: HiddenChange
    ) -> bool:
        """Compare the round `log` of `baseline` with its paired run. Return whether it could."""
        source, request = self._source, baseline.record[0]
        assert isinstance(request, m.PlayGame)
        scenario = Scenario(request, extract_plans(baseline.transcript))
        paired_result = run_paired(source.session, scenario, baseline, log, change, source.counts)
        if paired_result is None:
            return False
        source.count_clauses(paired_result.clauses, 1)
        self._result.compared_clauses.update(paired_result.clauses)
        self._result.case_counts["twin rounds"] += 1
        if paired_result.differences:
            self._run.add_record(paired_result.record, paired_result.violations)
            if (is_bid := change.kind == "bid") or log.size > 1:
                self._kinds = [kind for kind in self._kinds if (kind == "bid") != is_bid]
            elif len(baseline.transcript.rounds) == 1 and type(request) is m.PlayGame:
                self._kinds = [kind for kind in self._kinds if kind == "bid"]  # no larger round
        return True

    def _choose_candidate(
        self, baseline: ExecutionResult, compared: list[_Candidate]
    ) -> _Candidate | None:
        """Return a new comparison for a due target, or else the one with the least tested features.

        The observer of each round is the seat that made its probes.
        """
        due_targets = self._list_due_targets()

        def score_candidate(candidate: _Candidate) -> tuple[float, ...]:
            targets = self._list_targets(*candidate)
            ranks = (due_targets.index(target) for target in targets if target in due_targets)
            counts = (self._feature_counts[feature] for feature in _list_features(*candidate))
            return (
                min(ranks, default=len(due_targets)),
                -sum(1 / (1 + count) ** 2 for count in counts),
                abs(candidate[0].size - _PREFERRED_HAND_SIZE),
            )

        compared_keys = {(id(log), change.kind) for log, change in compared}
        candidates = [
            (log, HiddenChange(kind, (observer - log.first_player) % log.players))
            for log in baseline.transcript.rounds
            # The engine's own deals rarely turn a Wizard again.
            if self._has_kit_deals or not log.trump_turn
            for observer in [self._probes.select_seat(log.players, log.size)]
            for kind in self._kinds
            if (id(log), kind) not in compared_keys
        ]
        return min(candidates, key=score_candidate, default=None)


def _list_features(log: RoundLog, change: HiddenChange) -> list[object]:
    """Return the features by which the comparison of `log` under `change` differs from others."""
    is_bid_change, seat = (
        change.kind == "bid",
        (log.first_player + change.seat_offset) % log.players,
    )
    return [
        (change.kind, min(log.size, 2)),
        (change.kind, classify_turned_card(log.turned)),
        (is_bid_change, log.players, change.seat_offset),
        (is_bid_change, seat),
        # A Wizard is moved only if the seat sees no Wizard.
        (change.kind, "sees", WIZARD in (log.turned, *log.dealt.hands[seat])),
    ]
