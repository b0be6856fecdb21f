"""Converts a case into the fields of a finding."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from wizard_rules import RuleSet, parse_rules
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.clauses.explain import list_negated_indices
from wizard_rules.kit.analysis.clustering import Cluster
from wizard_rules.kit.analysis.excerpt import extract_excerpt
from wizard_rules.kit.analysis.history_text import describe_history_need, iter_history_rows
from wizard_rules.kit.analysis.rerun_command import format_rerun_command
from wizard_rules.kit.analysis.shrinker import ShrunkCase
from wizard_rules.kit.analysis.violation_store import Case
from wizard_rules.kit.config.settings import Settings
from wizard_rules.kit.model.links import build_clause_url
from wizard_rules.kit.model.report import CardsInView, Finding
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.sheet_states import apply_entries
from wizard_rules.kit.model.sheet_text import build_entry_rows
from wizard_rules.kit.model.violations import TableState, Violation
from wizard_rules.kit.oracle.records import transcribe_record
from wizard_rules.kit.protocol.messages import Record, ScoreSheet
from wizard_rules.rules.notation import SUIT_NAMES, format_moves
from wizard_rules.rules.sheets import new_sheet


def _format_round_context(table_state: TableState, rules: RuleSet, is_from_play: bool) -> str:
    """Format the player count, hand size, turned card and trump of `table_state`."""
    parts = [f"{table_state.player_count} players"]
    if is_from_play:
        parts.append(f"hands of {table_state.hand_size}")
    if table_state.is_turned_card_known:
        parts.append(f"{table_state.turned} turned" if table_state.turned else "no card turned")
    if rules.variant.has_trump and table_state.is_trump_determined:
        trump = table_state.trump
        parts.append(f"{SUIT_NAMES[trump]} are trump" if trump else "no trump")
    return ", ".join(parts)


def convert_record_to_json(record: Record) -> list[dict[str, Any]]:
    """Convert `record` to lists and dictionaries, without the optional fields that are null."""
    return msgspec.json.decode(msgspec.json.encode(record), type=list[dict[str, Any]])


def build_rerun_fields(
    settings: Settings, rules_text: str, scenario: Scenario | None, clause: str, rules: RuleSet
) -> dict[str, Any]:
    """Return a finding's `case` token and its `rerun` command.

    The command executes `scenario`, or checks the complete rule set if `scenario` is None. It
    requests `rules_text` from the engine, and checks the messages against `rules`.
    """
    flags: dict[str, object] = {}
    declared_rules = parse_rules(rules_text)
    if scenario is None:
        flags |= {"rules": declared_rules, "seed": settings.seed, "effort": settings.effort}
    else:
        rules_override = None if str(declared_rules) == str(rules) else str(rules)
        request = replace(scenario.request, clause=clause)
        flags["case"] = replace(scenario, request=request, oracle_rules_text=rules_override).token
    return {"rerun": format_rerun_command(settings, flags), "case": flags.get("case")}


def _select_card_names(
    table_state: TableState | None, card_names: Mapping[str, str]
) -> dict[str, str]:
    """Return the `card_names` of the cards in `table_state` that differ from the kit's names."""
    cards = (*table_state.trick, *table_state.hand, table_state.turned) if table_state else ()
    return {
        str(card): card_names[card] for card in cards if card and card_names.get(card, card) != card
    }


def _extract_displayed_cards(violation: Violation) -> CardsInView | None:
    if not (state := violation.table_state) or not (state.trick or state.hand):
        return None
    mismatched_cards = sorted(card for _, card in violation.mismatched_values) if state.hand else ()
    return CardsInView(state.turned, state.trump, state.trick, state.hand, tuple(mismatched_cards))


def _iter_context_rows(case: Case, rules: RuleSet) -> Iterator[tuple[str, str]]:
    """Yield the negated cards in the trick of `case`, and the dealer's hand for a trump fault."""
    state = case.violation.table_state
    if (
        state
        and state.is_turned_card_known
        and (indices := list_negated_indices(rules, state.trick, state.turned))
    ):
        yield "negated", format_moves(state.trick[index] for index in indices)
    if not (case.violation.candidate_clauses[0].startswith("trump.") and state):
        return
    transcript = transcribe_record(case.record, rules)
    if deal := transcript.pending_deal:
        yield f"dealer, seat {deal.dealer}, holds", format_moves(deal.cards.hands[deal.dealer])
    elif transcript.rounds and (log := transcript.rounds[-1]).turned == state.turned:
        yield f"dealer, seat {log.dealer}, holds", format_moves(log.dealt.hands[log.dealer])


def _build_sheet_rows(case: Case, rules: RuleSet) -> tuple[tuple[str, str], ...]:
    """Return the rows for the entries that lead to the violation, if `case` is a sheet."""
    request = case.record[0]
    if not isinstance(request, ScoreSheet):
        return ()
    rows = build_entry_rows(request.entries[: case.violation.entry_count])
    if case.violation.entry_count is not None or not request.entries:
        return rows
    # The request failed, so the answer has no totals to show.
    totals = apply_entries(new_sheet(rules, request.players), request.entries).totals
    return (*rows, ("totals by the rules", format_moves(totals)))


def describe_case(
    example: ShrunkCase,
    cluster: Cluster,
    rules: RuleSet,
    card_names: Mapping[str, str],
    /,
    **fields: Any,
) -> Finding:
    """Return the finding that shows `example` as the case of `cluster`, with further `fields`."""
    case = example.case
    violation, table_state, clause = case.violation, case.violation.table_state, cluster.clause
    record = convert_record_to_json(
        extract_excerpt(case, clause, rules, example.needs_earlier_rounds)
    )
    if str(parse_rules(record[0]["rules"])) != str(rules):
        record[0]["rules"] = str(rules)
    return Finding(
        clause=clause,
        statement=load_clauses()[clause].format_statement(rules),
        link=build_clause_url(clause),
        rules=str(rules),
        summary=violation.summary,
        setting=_format_round_context(table_state, rules, case.is_from_play) if table_state else "",
        facts=(
            *_build_sheet_rows(case, rules),
            *violation.detail_rows,
            *_iter_context_rows(case, rules),
            *iter_history_rows(example, rules),
        ),
        when=describe_history_need(example),
        table=_extract_displayed_cards(violation),
        names=_select_card_names(table_state, card_names),
        seen=cluster.violation_count,
        record=record,
        log=violation.log or None,
        suspects=violation.attributable_clauses,
        **fields,
    )
