"""Builds the violations, groups and clusters that the analysis tests use."""

from attrs import evolve

from wizard_rules import parse_rules
from wizard_rules.kit.analysis.clustering import Cluster
from wizard_rules.kit.analysis.violation_store import Case, ViolationGroup
from wizard_rules.kit.oracle.records import check_record
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.deck import Card

CLASSIC = parse_rules("classic")


def parse_cards(text):
    return tuple(map(Card, text.split()))


def build_trick_question(cards_text, turned="2D"):
    """Return a `trick_winner` question on `cards_text`, with diamonds as trump."""
    return m.TrickWinner(
        rules="classic", cards=parse_cards(cards_text), trump="D", turned=Card(turned)
    )


_RECORD = [build_trick_question("AS 2S 3S"), m.Answer(1)]
_WRONG_ANSWERS = [
    _RECORD,
    [m.Score(rules="classic", bid=1, credits=1), m.Answer(0)],
    [
        m.LegalCards(
            rules="classic", players=3, hand=parse_cards("2S 3H"), trick=(), trump=None, turned=None
        ),
        m.Answer(["2S"]),
    ],
]
_MISMATCHES_BY_TOPIC = {
    violation.topic: violation.mismatch
    for record in _WRONG_ANSWERS
    for violation in check_record(record, CLASSIC)
}


def build_violation(clauses_text="trick.highest-led", topic=None, **fields):
    """Return an oracle's trick violation, with candidates `clauses_text` and other `fields`."""
    (violation,) = check_record(_RECORD, CLASSIC)
    defaults = {
        "candidate_clauses": tuple(clauses_text.split()),
        "general_clause": None,
        "unlikely_clauses": (),
    }
    if topic:
        fields["mismatch"] = _MISMATCHES_BY_TOPIC[topic]
    return evolve(violation, **defaults | fields)


def build_crash_violation(error_text):
    """Return the violation of an engine that raises `error_text` instead of answering."""
    (violation,) = check_record([_RECORD[0], m.Error(error_text)], CLASSIC)
    return violation


def wrap_in_group(violation, count=1, features=(), covering_clauses=()):
    """Return a group of `count` violations like `violation`, each in its own request and round."""
    case = Case(violation, _RECORD)
    return ViolationGroup(
        case,
        case,
        frozenset(features),
        frozenset(covering_clauses),
        count,
        request_ids=set(range(count)),
        round_ids={(request_id, 1) for request_id in range(count)},
    )


def build_group(clauses_text, count=1, features=(), covering_clauses=(), **fields):
    return wrap_in_group(build_violation(clauses_text, **fields), count, features, covering_clauses)


def build_cluster(clauses_text, count=1, **fields):
    """Return a cluster of one group, attributed to the first clause of `clauses_text`."""
    return Cluster(clauses_text.split()[0], [build_group(clauses_text, count, **fields)])


def summarize_clusters(clusters):
    return [(cluster.clause, cluster.violation_count) for cluster in clusters]
