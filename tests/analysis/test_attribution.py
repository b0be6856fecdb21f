"""Tests each attribution step directly. One-letter clause ids stand for arbitrary clauses."""

from collections import Counter

import pytest

from tests.analysis.factories import (
    build_cluster,
    build_crash_violation,
    build_group,
    build_trick_question,
    parse_cards,
    summarize_clusters,
    wrap_in_group,
)
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.kit.analysis import attribution
from wizard_rules.kit.analysis.clustering import Cluster, merge_clusters
from wizard_rules.kit.analysis.known_clusters import split_by_known_failure
from wizard_rules.kit.analysis.violation_store import ViolationStore
from wizard_rules.kit.config.settings import KnownFailure
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.variants.clause_hierarchy import GENERAL_CLAUSES, NARROWER_CLAUSES


def build_groups(counts_by_clauses):
    return [build_group(clauses_text, count) for clauses_text, count in counts_by_clauses.items()]


def build_crash_clusters(error_texts):
    return [
        Cluster("protocol.crash", [wrap_in_group(build_crash_violation(error_text))])
        for error_text in error_texts
    ]


@pytest.mark.parametrize(
    ("counts_by_clauses", "test_counts", "expected_clause"),
    [
        pytest.param({"a b": 10}, None, "a", id="tie goes to the earlier candidate"),
        pytest.param({"a b": 10, "b": 1}, None, "b", id="highest count without test counts"),
        pytest.param({"a b": 5}, Counter(a=500, b=5), "b", id="highest failure rate"),
        pytest.param({"a b": 4}, Counter(a=500, b=4), "a", id="too few for a failure rate"),
        pytest.param({"a b": 8, "b": 1}, Counter(a=8, b=500), "a", id="narrow clause dominates"),
        pytest.param({"a b": 7, "b": 1}, Counter(a=7, b=500), "b", id="too few for narrow clause"),
        pytest.param({"a b": 20, "b": 3}, Counter(a=20, b=30), "b", id="wide clause fails often"),
    ],
)
def test_selects_likeliest_clause(counts_by_clauses, test_counts, expected_clause):
    groups = build_groups(counts_by_clauses)
    assert attribution.select_likeliest_clause(groups, test_counts) == expected_clause


def test_cover_assigns_each_group_once():
    clusters = attribution.cover_groups(build_groups({"a b": 3, "b c": 2, "c": 1}))
    assert summarize_clusters(clusters) == [("b", 5), ("c", 1)]


@pytest.mark.parametrize(
    ("candidate_texts", "expected_clause"),
    [
        (["jarvis.follow"], "jarvis.follow"),
        (["jarvis.follow jarvis.jesters"], "jarvis.jesters"),
        (["jarvis.follow jarvis.jesters jarvis.last-jester"], "jarvis.last-jester"),
        (["jarvis.follow jarvis.jesters", "jarvis.follow"], "jarvis.follow"),
    ],
)
def test_narrows_to_clause_that_explains_every_group(candidate_texts, expected_clause):
    groups = list(map(build_group, candidate_texts))
    assert attribution.narrow_clause("jarvis.follow", groups) == expected_clause


def test_hierarchy_contains_only_specified_clauses():
    clause_ids = GENERAL_CLAUSES.union(NARROWER_CLAUSES, *NARROWER_CLAUSES.values())
    assert clause_ids
    assert clause_ids <= load_clauses().keys()


@pytest.mark.parametrize(
    ("pair_texts", "correct_pair_count", "expected_clause"),
    [
        (["2S 3S", "4S 5S", "6S 7S"], 3, "b"),
        (["2S 3S", "4S 5S", "6S 7S"], 2, "deck.rank-order"),
        (["AS 3S", "AS 5S", "AS 7S"], 3, "deck.rank-order"),
    ],
)
def test_clears_rank_order_if_pairs_are_also_ranked_correctly(
    pair_texts, correct_pair_count, expected_clause
):
    pairs = [frozenset(parse_cards(text)) for text in pair_texts]
    cluster = build_cluster("deck.rank-order b")
    cluster.groups[0].mismatched_value_sets.update(pairs)
    revised = attribution.reattribute_rank_order(cluster, set(pairs[:correct_pair_count]))
    assert revised.clause == expected_clause


@pytest.mark.parametrize(
    ("violation_counts", "features", "test_count", "expected_clauses"),
    [
        pytest.param([9, 3], [("position", 2)], 500, "g", id="shared feature"),
        pytest.param([9, 2], [("position", 2)], 500, "a b", id="small minority"),
        pytest.param([9, 3], [], 500, "a b", id="no shared feature"),
        pytest.param([9, 3], [("players", 3)], 500, "a b", id="only player count of the run"),
        pytest.param([4, 3], [("trump", "S")], 500, "a b", id="request feature, few requests"),
        pytest.param([9, 3, 3], [], 29, "g", id="most tests fail"),
        pytest.param([9, 3, 3], [], 30, "a b c", id="half of the tests fail"),
    ],
)
def test_generalizes_clusters(violation_counts, features, test_count, expected_clauses):
    clusters = [
        build_cluster(clause, count, features=features, general_clause="g")
        for clause, count in zip("abc", violation_counts, strict=False)
    ]
    generalized = attribution.generalize_clusters(clusters, Counter(g=test_count), {3})
    assert [cluster.clause for cluster in generalized] == expected_clauses.split()


@pytest.mark.parametrize(
    ("common_clause", "second_topic", "expected"),
    [
        ("c", "trick", [("c", 2)]),
        ("c", "cards", [("a", 1), ("b", 1)]),
        ("c", "score", [("a", 1), ("b", 1)]),
        ("jarvis.follow", "trick", [("a", 1), ("b", 1)]),
    ],
)
def test_merges_card_and_trick_clusters_under_narrow_clause(common_clause, second_topic, expected):
    clusters = [
        build_cluster(f"a {common_clause}", topic="cards"),
        build_cluster(f"b {common_clause}", topic=second_topic),
    ]
    assert summarize_clusters(attribution.merge_across_topics(clusters, Counter())) == expected


@pytest.mark.parametrize(
    ("clauses_text", "expected"),
    [("c b a", [("a", 1), ("b", 2)]), ("c d", [("a", 1), ("b", 1), ("c", 1)])],
)
def test_assigns_ambiguous_group_to_likeliest_cluster(clauses_text, expected):
    clusters = [build_cluster("a"), build_cluster("b")]
    groups = [build_group(clauses_text, is_ambiguous=True)]
    assert summarize_clusters(attribution.assign_ambiguous_groups(clusters, groups)) == expected


@pytest.mark.parametrize(
    ("request_count", "hinted_count", "expected_clause"),
    [(12, 0, "protocol.refusal"), (11, 0, "a"), (12, 1, "a")],
)
def test_reattributes_faults_that_follow_refusals(request_count, hinted_count, expected_clause):
    clusters = [build_cluster("a", request_count, is_after_refusal=True)]
    (cluster,) = attribution.reattribute_refusals(clusters, hinted_count)
    assert cluster.clause == expected_clause


@pytest.mark.parametrize(
    ("error_texts", "expected_counts"),
    [
        (["KeyError: 3", "KeyError: 4"], [2]),
        (["KeyError", "IndexError", "TypeError"], [1, 1, 1]),
        (["KeyError", "IndexError", "TypeError", "NameError", "OSError"], [1, 1, 3]),
    ],
)
def test_merges_crashes_by_signature_up_to_limit(error_texts, expected_counts):
    clusters = attribution.limit_crash_clusters(merge_clusters(build_crash_clusters(error_texts)))
    assert [cluster.violation_count for cluster in clusters] == expected_counts


@pytest.mark.parametrize(
    ("hints", "expected"),
    [
        ([], [("protocol.message", 1), ("a", 4)]),
        (["b"], [("b", 3), ("protocol.message", 1), ("c", 1)]),
    ],
)
def test_attributes_hinted_then_protocol_then_rule_violations(hints, expected):
    groups = [
        *build_groups({"a b": 3, "protocol.message": 1}),
        build_group("c a", is_ambiguous=True),
    ]
    store = ViolationStore(groups=dict(enumerate(groups)))
    assert summarize_clusters(attribution.attribute_violations(store, hints)) == expected


@pytest.mark.parametrize(
    ("original_fields", "shrunk_text", "shrunk_fields", "plan_count", "expected_clause"),
    [
        ({}, "b a", {}, 1, "a"),
        ({}, "b c", {}, 1, "b"),
        ({"is_ambiguous": True}, "b a", {}, 1, "b"),
        ({"is_after_refusal": True}, "a", {"is_after_refusal": True}, 1, "protocol.refusal"),
        ({"is_after_refusal": True}, "a", {}, 1, "a"),
        ({}, "a score.totals", {"topic": "score"}, 2, "score.totals"),
        ({}, "a score.totals", {"topic": "score"}, 1, "a"),
    ],
)
def test_reattributes_after_shrinking(
    original_fields, shrunk_text, shrunk_fields, plan_count, expected_clause
):
    cluster = build_cluster("a b", **original_fields)
    violation = build_group(shrunk_text, **shrunk_fields).violation
    scenario = Scenario(build_trick_question("AS 2S 3S"), (None,) * plan_count)
    revised = attribution.reattribute_after_shrinking(cluster, violation, scenario)
    assert revised.clause == expected_clause


@pytest.mark.parametrize(
    ("clauses_text", "covering_clauses", "other_clauses", "expected_clause"),
    [("a b", "b", "", "b"), ("a b", "", "", "a"), ("a b", "b", "b", "a"), ("a", "b", "", "a")],
)
def test_reattributes_to_missing_known_failure(
    clauses_text, covering_clauses, other_clauses, expected_clause
):
    cluster = build_cluster(clauses_text, covering_clauses=covering_clauses.split())
    known_failures = {"b": KnownFailure("reason", "players: 3")}
    revised = attribution.reattribute_to_missing_known_failure(
        cluster, known_failures, 1_000, other_clauses.split()
    )
    assert revised.clause == expected_clause


@pytest.mark.parametrize(
    ("condition", "expected_clause"), [("players: 3", "b"), ("players: 4", "a")]
)
def test_reattributes_to_matching_known_failure(condition, expected_clause):
    known_failures = {"b": KnownFailure("reason", condition)}
    revised = attribution.reattribute_to_matching_known_failure(
        build_cluster("a b"), known_failures
    )
    assert revised.clause == expected_clause


@pytest.mark.parametrize(
    ("known_failure", "expected"),
    [
        (None, [(52, None)]),
        (KnownFailure("reason", "players: 3"), [(2, None), (50, "reason")]),
        (KnownFailure("reason", "times: 5 or less"), [(52, None)]),
    ],
)
def test_splits_cluster_by_known_failure(known_failure, expected):
    cluster = Cluster("a", [build_group("a", 50, covering_clauses=["a"]), build_group("a", 2)])
    parts = split_by_known_failure(cluster, known_failure, 100_000)
    assert [(part.violation_count, reason) for part, reason in parts] == expected


@pytest.mark.parametrize(("violation_count", "expected"), [(4, ["b"]), (5, [])])
def test_lists_alternatives_only_for_small_cluster(violation_count, expected):
    assert attribution.find_alternative_clauses(build_cluster("a b", violation_count)) == expected
