"""A violation of the rules, and the state of the table at which it occurred."""

import re

from attrs import evolve, frozen

from wizard_rules import RuleSet
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.crash_keys import compute_crash_signature
from wizard_rules.kit.model.mismatch_text import (
    MAX_VALUE_LENGTH,
    DetailRows,
    build_detail_rows,
    format_summary,
)
from wizard_rules.kit.model.transcript import RoundLog
from wizard_rules.kit.protocol.messages import Disclosure, Interlude, ProbeMessage
from wizard_rules.rules.deck import Card, Hand, Suit, Trick
from wizard_rules.rules.variant import ClauseIds

REQUEST_ABORTING_CLAUSES = {
    "protocol.crash",
    "protocol.message",
    "protocol.sequence",
    "protocol.timeout",
}
"""The clauses whose violation aborts the current request."""


@frozen
class TableState:
    """The state of the table at the time of a check."""

    player_count: int
    hand_size: int
    turned: Card | None
    trump: Suit | None
    trick: Trick = ()
    hand: Hand = ()
    seat: int | None = None
    """The seat that holds `hand`, or the leader of `trick` if `hand` is empty."""
    trick_index: int = 0
    is_turned_card_known: bool = True
    is_trump_determined: bool = True

    @classmethod
    def from_round_log(
        cls, round_log: RoundLog, trick: Trick, trick_index: int, seat: int | None, hand: Hand = ()
    ) -> TableState:
        """Return the table state of `round_log` during `trick`."""
        round_state, is_turned_card_known = round_log.game.round, round_log.is_turned_card_known
        return cls(
            round_log.players,
            round_state.size,
            round_state.turned,
            round_state.trump,
            trick,
            hand,
            seat,
            trick_index,
            is_turned_card_known,
        )


@frozen
class Violation:
    """A mismatch, with its position and the clauses that it may violate.

    Clustering chooses the clause that is reported, once all violations are known.
    """

    candidate_clauses: ClauseIds
    """The candidate clauses, the most likely first."""
    mismatch: mm.Mismatch
    general_clause: str | None = None
    """The clause to report if the fault occurs under many of the topic's clauses."""
    unlikely_clauses: ClauseIds = ()
    """Unlikely clauses. They are not ranked, but an existing cluster may claim the violation."""
    is_ambiguous: bool = False
    """Whether the engine reported too little to identify the step that failed."""
    table_state: TableState | None = None
    message_index: int = 0
    """The index in the record of the first incorrect message."""
    detection_index: int = 0
    """The index of the message that confirmed the violation."""
    is_after_refusal: bool = False
    """Whether the engine refused an answer before the violation."""
    log: str = ""
    """An excerpt of the engine's diagnostic output, such as a stack trace."""
    probe: ProbeMessage | None = None
    """The latest interlude or refused stray before the violation, in the same request."""
    entry_count: int | None = None
    """In the answer to `score_sheet`, the number of entries before the incorrect state."""

    @property
    def summary(self) -> str:
        """The sentences that describe the mismatch."""
        return format_summary(self.mismatch)

    @property
    def detail_rows(self) -> DetailRows:
        """The rows that are displayed below the summary."""
        return build_detail_rows(self.mismatch)

    @property
    def topic(self) -> mm.Topic:
        return self.mismatch.topic

    @property
    def mismatched_values(self) -> mm.MismatchedValues:
        return self.mismatch.mismatched_values

    @property
    def interlude_name(self) -> str:
        """The name of the interlude to which the violation is attributed, or "" if none."""
        is_attributed = self.candidate_clauses[0] == "protocol.interlude"
        return self.probe.name if is_attributed and isinstance(self.probe, Interlude) else ""

    @property
    def crash_signature(self) -> str:
        """The crash message without its variable values, or "" if this is not a crash."""
        is_crash = self.candidate_clauses == ("protocol.crash",)
        return compute_crash_signature(self.mismatch) if is_crash else ""

    @property
    def leak_path(self) -> str:
        """The path of the value that leaks, without indices, or "" if this is not a leak."""
        root = self.mismatch.root
        return re.sub(r"\d+", "", root.path[:MAX_VALUE_LENGTH]) if isinstance(root, mm.Leak) else ""

    @property
    def is_statistical(self) -> bool:
        """Whether the violation rests on many deals, so that no single case reproduces it."""
        root = self.mismatch.root
        evidence = root.evidence if isinstance(root, mm.Leak) else None
        is_prediction = isinstance(evidence, Disclosure) and bool(evidence.cards)
        return is_prediction or "deal.shuffle" in self.candidate_clauses

    @property
    def attributable_clauses(self) -> ClauseIds:
        """All clauses to which the violation can be attributed."""
        refusal_clauses = ("protocol.refusal",) if self.is_after_refusal else ()
        return (
            *self.candidate_clauses,
            *filter(None, [self.general_clause]),
            *self.unlikely_clauses,
            *refusal_clauses,
        )

    def apply_clause_replacements(self, rules: RuleSet) -> Violation:
        """Return a copy in which the house rules of `rules` replace the clauses they override."""
        if not rules.variant.clause_replacements:
            return self
        general_clause = self.general_clause and rules.variant.resolve_clause(self.general_clause)
        candidate_clauses = resolve_clauses(rules, self.candidate_clauses)
        unlikely_clauses = resolve_clauses(rules, self.unlikely_clauses)
        return evolve(
            self,
            candidate_clauses=candidate_clauses,
            general_clause=general_clause,
            unlikely_clauses=unlikely_clauses,
        )


def resolve_clauses(rules: RuleSet, clauses: ClauseIds) -> ClauseIds:
    """Return `clauses` after applying the clause replacements of the house rules in `rules`."""
    replacements = rules.variant.clause_replacements
    if not replacements:
        return clauses
    return tuple(dict.fromkeys(map(rules.variant.resolve_clause, clauses)))
