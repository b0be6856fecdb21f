"""Determines for each clause without a finding whether it passed, or why it was not tested."""

from collections.abc import Collection, Container, Iterator, Mapping
from typing import NamedTuple

from wizard_rules import RuleSet
from wizard_rules.clauses.chapters import Clause, load_clauses
from wizard_rules.kit.analysis.shard_result import ShardResult
from wizard_rules.kit.analysis.violation_store import ViolationStore
from wizard_rules.kit.model.gaps import Gap
from wizard_rules.kit.model.reasons import (
    MaskedByFailure,
    MissingRequirement,
    NotReached,
    OtherReason,
    Reason,
    TooManyPlayers,
)
from wizard_rules.kit.model.report import Outcome
from wizard_rules.kit.model.violations import REQUEST_ABORTING_CLAUSES
from wizard_rules.kit.oracle.deals import DEALER_DEPENDENT_CLAUSES, TURNED_CARD_DEPENDENT_CLAUSES
from wizard_rules.kit.oracle.probes import PROBE_CLAUSES
from wizard_rules.kit.protocol.capabilities import can_play
from wizard_rules.rules.deck import DECK, SPECIAL_CARD_COPY_COUNT
from wizard_rules.variants.clause_requirements import (
    MOVE_CHAPTERS,
    AdapterFeature,
    Precondition,
    get_requirements,
)
from wizard_rules.variants.scopes import Scope

_OPTIONAL_CLAUSE_PREFIXES = ("view.", "protocol.", "game.in-turn")
"""A conforming engine may have no views and accept no strays, so these must be declared."""
_DECLARING_CAPABILITY = {"game.in-turn": "strays", "view.private-hands": "shows"}
_BLOCKING_CLAUSE_PREFIXES = (
    *REQUEST_ABORTING_CLAUSES,
    "game.end",
    "game.schedule",
    "game.stages",
    "deal.turn-card",
    "trump.",
)
"""Clauses whose failure ends play early or changes its rounds, so others are never reached."""
_LIVE_PLAY_CLAUSES = {"deal.shuffle", "protocol.kit-deal", "protocol.timeout"}
_MAX_IMPLICATED_FRACTION = 0.5
"""A clause that is a candidate in a larger fraction of its tests than this has not passed."""

_PAIRED_RUNS = "paired runs"
_PAIRED_BIDS = "paired runs with hidden bids"
_SCORED_FIELDS = {"scored.credits", "scored.points", "scored.totals"}
_VIEW_FIELDS = {"bid.sees", "card.sees"}
_ANY_SCORED_FIELD = "`credits`, `points` or `totals` in `scored`"


class _FeatureDefinition(NamedTuple):
    """How an adapter provides an `AdapterFeature`."""

    description: str
    providers: set[str]
    """The capabilities, messages and fields of which any one provides the feature."""


_FEATURE_DEFINITIONS = {
    AdapterFeature.GAME_LOOP: _FeatureDefinition("`play_game`", {"play_game", "play_round"}),
    AdapterFeature.COMPLETE_GAMES: _FeatureDefinition("`play_game`", {"play_game"}),
    AdapterFeature.OWN_DEALS: _FeatureDefinition("`own_deals`", {"own_deals"}),
    AdapterFeature.KIT_DEALS: _FeatureDefinition("`kit_deals`", {"kit_deals"}),
    AdapterFeature.LEGAL_BIDS: _FeatureDefinition(
        "`offered` with each bid, or `refuse`", {"bid.offered", "refuse"}
    ),
    AdapterFeature.LEGAL_CARDS: _FeatureDefinition(
        "`offered` with each card, or `refuse`", {"card.offered", "refuse"}
    ),
    AdapterFeature.TRICK_RESULTS: _FeatureDefinition(_ANY_SCORED_FIELD, {*_SCORED_FIELDS, "trick"}),
    AdapterFeature.ROUND_RESULTS: _FeatureDefinition(_ANY_SCORED_FIELD, _SCORED_FIELDS),
    AdapterFeature.POINTS: _FeatureDefinition(
        "`totals` in `scored`", {"scored.points", "scored.totals"}
    ),
    AdapterFeature.TOTALS: _FeatureDefinition("`totals` in `scored`", {"scored.totals"}),
    AdapterFeature.WINNERS: _FeatureDefinition("the `over` message", {"over"}),
    AdapterFeature.CARD_VIEWS: _FeatureDefinition(
        "`sees` or `shows`", {*_VIEW_FIELDS, _PAIRED_RUNS}
    ),
    AdapterFeature.BID_VIEWS: _FeatureDefinition(
        "`sees`, or `shows` with hidden bids", {*_VIEW_FIELDS, _PAIRED_BIDS}
    ),
    AdapterFeature.REFUSALS: _FeatureDefinition("`refuse`", {"refuse", "strays"}),
    AdapterFeature.STRAYS: _FeatureDefinition("`strays`", {"strays"}),
    AdapterFeature.INTERLUDES: _FeatureDefinition("`interludes`", {"interludes"}),
}


def _find_unmet_precondition(
    clause: Clause, rules: RuleSet, player_counts: Collection[int]
) -> Reason | None:
    """Return why no game under `rules` with `player_counts` can reach `clause`, or None."""
    schedules = {count: rules.hand_sizes(count) for count in player_counts}
    hand_sizes = {size for sizes in schedules.values() for size in sizes}
    undealt_counts = {
        len(DECK) - count * size for count, sizes in schedules.items() for size in sizes
    }
    match get_requirements(clause.id, clause.chapter).precondition:
        case Precondition.ALL_JESTER_TRICK if min(player_counts) > SPECIAL_CARD_COPY_COUNT:
            return TooManyPlayers(min(player_counts))
        case Precondition.OPEN_BIDS if rules.bids != "open":
            return OtherReason("the order of hidden bids makes no difference")
        case Precondition.ROUND_WITHOUT_TURNED_CARD if 0 not in undealt_counts:
            return OtherReason("no round of this game uses all the cards")
        case Precondition.ROUND_WITH_TURNED_CARD if undealt_counts == {0}:
            return OtherReason("no round of this game has a card to turn")
        case Precondition.MULTI_CARD_HAND if max(hand_sizes) == 1:
            return OtherReason("every hand of this game is one card")
        case Precondition.SINGLE_CARD_HAND if min(hand_sizes) > 1:
            return OtherReason("no round of this game has hands of 1")
        case Precondition.MULTIPLE_ROUNDS if max(map(len, schedules.values())) == 1:
            return OtherReason("this game has one round")
    return None


def is_required(
    clause: Clause,
    rules: RuleSet,
    player_counts: Collection[int],
    capabilities: Container[str] = (),
) -> bool:
    """Return whether a pass requires `clause`, which applies to `rules`, given `capabilities`."""
    is_declared = _DECLARING_CAPABILITY.get(clause.id, "") in capabilities or any(
        option.clause == clause.id for option in rules.changed
    )
    is_optional = clause.id.startswith(_OPTIONAL_CLAUSE_PREFIXES) and not is_declared
    return not is_optional and not _find_unmet_precondition(clause, rules, player_counts)


def _is_reached_by_chance(clause: Clause) -> bool:
    """Return whether the kit cannot guide play to `clause` unless it supplies the deals."""
    return AdapterFeature.KIT_DEALS in get_requirements(clause.id, clause.chapter).features


def has_tested_move_clauses(rules: RuleSet, test_counts: Mapping[str, int]) -> bool:
    """Return whether `test_counts` covers every clause of `rules` that is counted for each move.

    Clauses that are reached only by chance are ignored, because they may never be reached.
    """
    return all(
        test_counts.get(clause.id) or _is_reached_by_chance(clause)
        for clause in load_clauses().values()
        if clause.chapter in MOVE_CHAPTERS and clause.is_applicable(rules)
    )


def _find_missing_requirement(clause: Clause, missing: set[str]) -> MissingRequirement | None:
    """Return the first requirement of `clause` whose providers are all in `missing`, or None."""
    features = get_requirements(clause.id, clause.chapter).features
    for feature in (AdapterFeature.GAME_LOOP, *features):
        definition = _FEATURE_DEFINITIONS[feature]
        if definition.providers <= missing:
            return MissingRequirement(definition.description)
    field_name = _find_missing_deal_field(clause, missing)
    return MissingRequirement(f"`{field_name}` in `dealt`") if field_name else None


def _find_missing_deal_field(clause: Clause, missing: set[str]) -> str | None:
    """Return the first field of `dealt` that `clause` requires and that is in `missing`."""
    if clause.id in DEALER_DEPENDENT_CLAUSES and "dealer" in missing:
        return "dealer"
    requirements = get_requirements(clause.id, clause.chapter)
    is_turned_required = clause.id in TURNED_CARD_DEPENDENT_CLAUSES or (
        requirements.depends_on_turned_card and "kit_deals" in missing
    )
    return "turned" if is_turned_required and "turned" in missing else None


def _collect_missing_providers(result: ShardResult) -> set[str]:
    """Return the capabilities, messages and fields that the adapter did not use in `result`."""
    missing = (
        result.missing_features
        | result.violation_store.clause_counts.observed_behavior.omitted_fields
    )
    if "shows" not in result.capabilities:
        missing.add(_PAIRED_RUNS)
    if _PAIRED_RUNS in missing or result.rules.bids == "open":
        missing.add(_PAIRED_BIDS)
    return missing | ({"interludes"} - set(result.case_counts))


def has_reachable_untested_clause(result: ShardResult, player_counts: Collection[int]) -> bool:
    """Return whether `result` lacks a required clause that further play could reach."""
    groups = result.violation_store.groups.values()
    if any(
        group.violation.candidate_clauses[0].startswith(_BLOCKING_CLAUSE_PREFIXES)
        for group in groups
    ):
        return False
    test_counts, missing = (
        result.violation_store.clause_counts.sum_by_clause(),
        _collect_missing_providers(result),
    )
    return any(
        not test_counts[clause.id] and is_required(clause, result.rules, player_counts)
        for clause in load_clauses().values()
        if not clause.id.startswith(_OPTIONAL_CLAUSE_PREFIXES)  # tested after ordinary play
        if clause.is_applicable(result.rules) and not _find_missing_requirement(clause, missing)
    )


def find_implicated_clauses(violation_store: ViolationStore) -> dict[str, set[str]]:
    """Map each clause that appears to fail in `violation_store` to its alternative candidates.

    Such a clause has not passed, even if the finding is attributed to another clause.
    """
    test_counts, implicated = violation_store.clause_counts.sum_by_clause(), {}
    for clause in load_clauses():
        groups = [
            group
            for group in violation_store.groups.values()
            if clause in (*group.violation.candidate_clauses, *group.violation.unlikely_clauses)
        ]
        is_first_candidate = any(group.violation.candidate_clauses[0] == clause for group in groups)
        violation_count = sum(group.violation_count for group in groups)
        is_frequent = violation_count > _MAX_IMPLICATED_FRACTION * test_counts[clause] > 0
        if is_first_candidate or is_frequent:
            implicated[clause] = {
                other for group in groups for other in group.violation.attributable_clauses
            }
    return implicated


def explain_masking(failed_clauses: set[str], candidate_clauses: set[str]) -> MaskedByFailure:
    """Name the `failed_clauses` that are in `candidate_clauses`, or all of them if none is."""
    return MaskedByFailure(tuple(sorted(failed_clauses & candidate_clauses or failed_clauses)))


def list_clauses_without_finding(
    outcome: Outcome, rules: RuleSet, scope: Scope = "engine"
) -> list[Clause]:
    """Return the clauses that apply to `rules` in `scope` and have no finding in `outcome`."""
    failed_clauses = outcome.failed_clauses
    return [
        clause
        for clause in load_clauses().values()
        if clause.id not in failed_clauses and clause.is_applicable(rules, scope)
    ]


def find_replaced_clauses(rules: RuleSet, scope: Scope = "engine") -> dict[str, str]:
    """Map each clause of `scope` and the base of `rules` that is replaced to its house rule."""
    return {
        clause: house_rule
        for clause, house_rule in rules.variant.clause_replacements.items()
        if rules.base in load_clauses()[clause].bases and load_clauses()[clause].is_in_scope(scope)
    }


def set_record_statuses(outcome: Outcome, rules: RuleSet, violation_store: ViolationStore) -> None:
    """Set the status of each clause in `outcome`, which covers records or a single case.

    Every clause that was tested without a violation passes, and no clause is a gap.
    """
    test_counts = violation_store.clause_counts.sum_by_clause()
    implicated = find_implicated_clauses(violation_store)
    missing = violation_store.clause_counts.observed_behavior.omitted_fields | {"kit_deals"}
    outcome.replaced = find_replaced_clauses(rules, outcome.scope)
    for clause in list_clauses_without_finding(outcome, rules, outcome.scope):
        reason: Reason
        if clause.id in implicated and outcome.failed_clauses:
            reason = explain_masking(outcome.failed_clauses, implicated[clause.id])
        elif clause.id in implicated:
            reason = OtherReason("in doubt")
        elif test_counts[clause.id]:
            outcome.passed.append(clause.id)
            continue
        elif field_name := _find_missing_deal_field(clause, missing):
            reason = OtherReason(f"`{field_name}` is missing from `dealt`")
        elif not outcome.file:
            reason = NotReached.IN_SINGLE_CASE
        elif clause.id in _LIVE_PLAY_CLAUSES:
            reason = NotReached.OUTSIDE_LIVE_PLAY
        else:
            reason = NotReached.IN_RECORDS
        outcome.add_untested(clause.id, reason)


class _DefaultReasons(NamedTuple):
    """The reason for an untested clause that has no specific one, by the phase that tests it."""

    play: Reason
    probes: Reason
    paired_runs: Reason


def _choose_default_reasons(outcome: Outcome, result: ShardResult) -> _DefaultReasons:
    """Return the default reasons, given the findings in `outcome` and the messages in `result`."""
    blocking = {
        clause for clause in outcome.failed_clauses if clause.startswith(_BLOCKING_CLAUSE_PREFIXES)
    }
    has_stopped_early = bool(blocking or outcome.incomplete)

    play_reason: Reason = NotReached.IN_GENERATED_CASES
    if outcome.failed_clauses:
        play_reason = explain_masking(outcome.failed_clauses, blocking)
    elif outcome.incomplete:
        play_reason = OtherReason("the run was cut short")

    probe_reason = play_reason
    if result.was_part_sent.get("refused") is False:
        probe_reason = OtherReason("the adapter kept every illegal move from the engine")
    elif not has_stopped_early:
        probe_reason = OtherReason("the engine asked no question at which to try it")

    paired_run_reason = play_reason
    if result.was_part_sent.get("shown") is False:
        paired_run_reason = MissingRequirement("the `shown` message")
    elif not has_stopped_early and "kit_deals" in result.capabilities:
        paired_run_reason = OtherReason(
            "nothing that a seat was shown could be compared between two runs"
        )
    elif shuffle_failures := outcome.failed_clauses & {"deal.shuffle", "deck.cards"}:
        paired_run_reason = explain_masking(shuffle_failures, shuffle_failures)
    elif not has_stopped_early:
        paired_run_reason = OtherReason(
            "in too few rounds was a seat shown anything that stands for a card"
        )
    return _DefaultReasons(play_reason, probe_reason, paired_run_reason)


def set_check_statuses(
    outcome: Outcome,
    rules: RuleSet,
    result: ShardResult,
    player_counts: Collection[int],
    interludes: Collection[str],
) -> None:
    """Set the status of each clause in `outcome`, and its gaps, from the `result` of a check.

    A clause passes only in the engine's own game loop. A required clause that does not is a gap.
    """
    failed_clauses, missing = outcome.failed_clauses, _collect_missing_providers(result)
    if interludes:
        missing.discard("interludes")
    test_counts = result.violation_store.clause_counts.sum_by_clause()
    implicated = find_implicated_clauses(result.violation_store)
    default_reasons = _choose_default_reasons(outcome, result)
    outcome.replaced = find_replaced_clauses(rules)
    for clause in list_clauses_without_finding(outcome, rules):
        is_mandatory = is_required(clause, rules, player_counts, result.capabilities)
        is_satisfied = test_counts[clause.id] and clause.id not in implicated
        if is_satisfied and (
            clause.id in result.clauses_tested_in_play or clause.id in REQUEST_ABORTING_CLAUSES
        ):
            outcome.passed.append(clause.id)
            if is_mandatory and _is_reached_by_chance(clause) and "kit_deals" in missing:
                outcome.by_luck.append(clause.id)
            continue
        requirement = _find_missing_requirement(clause, missing)
        if unmet_precondition := _find_unmet_precondition(clause, rules, player_counts):
            reason = unmet_precondition
        elif requirement and clause.id not in result.clauses_tested_in_play:
            reason = requirement
        elif clause.id in implicated and failed_clauses:
            reason = explain_masking(failed_clauses, implicated[clause.id])
        elif clause.id.startswith("view.") and _PAIRED_RUNS not in missing:
            reason = default_reasons.paired_runs
        elif clause.id in PROBE_CLAUSES:
            reason = default_reasons.probes
        else:
            reason = default_reasons.play
        outcome.add_untested(clause.id, reason)
        if is_satisfied:
            outcome.answered.append(clause.id)
        if is_mandatory:
            outcome.add_gap(Gap(clause.id, reason))
    if can_play(result.capabilities):
        for gap in _iter_declaration_gaps(result, player_counts, interludes, default_reasons):
            outcome.add_gap(gap)
    for case_name, reason in result.skipped_cases.items():
        outcome.add_gap(Gap(case_name, reason))


def _iter_declaration_gaps(
    result: ShardResult,
    player_counts: Collection[int],
    interludes: Collection[str],
    default_reasons: _DefaultReasons,
) -> Iterator[Gap]:
    """Yield a gap for each declared player count, capability or interlude that `result` lacks."""
    for player_count in player_counts:
        if player_count not in result.completed_player_counts:
            yield Gap.from_player_count(player_count, default_reasons.play)
    if "shows" in result.capabilities and not result.compared_clauses:
        yield Gap("the capability shows", default_reasons.paired_runs)
    has_accepted_illegal_move = any(
        is_wrongly_allowed
        for group in result.violation_store.groups.values()
        for is_wrongly_allowed, _ in group.violation.mismatched_values
    )
    if "refuse" in result.capabilities and not (
        result.was_part_sent.get("refused") or has_accepted_illegal_move
    ):
        yield Gap("the capability refuse", default_reasons.probes)
    if "blocking_pauses" in result.capabilities:
        if "strays" not in result.capabilities:
            yield Gap("the capability blocking_pauses", MissingRequirement("`strays`"))
        elif result.was_part_sent.get("pause") is False:
            yield Gap("the capability blocking_pauses", MissingRequirement("the `pause` message"))
    for interlude in interludes:
        if interlude not in result.sent_interludes:
            yield Gap(f"the interlude {interlude.lower()}", default_reasons.probes)
