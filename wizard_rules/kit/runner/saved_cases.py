"""Saved cases: human-readable TOML scenarios that every check executes first."""

import tomllib
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any, Literal

import msgspec
import tomlkit
from msgspec import Struct, field
from msgspec.structs import replace

from wizard_rules import RuleSet, parse_cards, parse_rules
from wizard_rules.errors import WizardError
from wizard_rules.kit.config.atomic_write import write_atomically
from wizard_rules.kit.config.settings import Settings
from wizard_rules.kit.execution.cases import execute_case, find_missing_case_capability
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.model.escaping import escape_to_single_line
from wizard_rules.kit.model.plan import HiddenChange, IllegalAnswers, Plan, PlannedProbe
from wizard_rules.kit.model.reasons import LeftOut, MissingRequirement, OtherReason
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.oracle.deals import has_same_hands
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.records import check_request as check_request
from wizard_rules.kit.runner.shard_run import ShardRun
from wizard_rules.kit.runner.sheet_phase import select_sheet_player_counts
from wizard_rules.rules.dealing import Deal, check_deal
from wizard_rules.rules.deck import Card, Suit
from wizard_rules.rules.notation import format_moves

_FILE_HEADER = """\
# A case that `wizard-rules check` plays first. Seats count from a round's first player, and each
# hand is in the order of play.
"""
_SHEET_FILE_HEADER = "# A sheet that `wizard-rules check` sends first. Rounds count from 0.\n"


class SavedProbe(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """The file format of a planned probe. An interlude omits `kind`, because TOML has no null."""

    stage: str
    seat_index: int = field(name="place")
    trick_index: int = field(name="trick")
    seat_offset: int = field(name="steps")
    kind: m.MoveKind | None = None
    value: str | int | float


class SavedRound(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """The file format of a `Plan`."""

    hands: tuple[str, ...]
    turned: Card | None = None
    trump: Suit = "C"
    bids: tuple[int, ...]
    illegal: tuple[IllegalAnswers, ...] = ()
    probes: tuple[SavedProbe, ...] = field(default=(), name="asides")
    change: HiddenChange | None = None
    dealing_order: tuple[str, ...] = ()


class SavedRequest(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """The file format of one request of a `Scenario`."""

    request: dict[str, Any]
    rounds: tuple[SavedRound, ...] = ()


class SavedCase(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """The file format of a `Scenario`. Only a case with `earlier` requests has format 2."""

    format: Literal[1, 2]
    earlier: tuple[SavedRequest, ...] = ()
    request: dict[str, Any]
    rounds: tuple[SavedRound, ...] = ()


def _to_saved_probe(probe: PlannedProbe) -> SavedProbe:
    return SavedProbe(
        stage=probe.stage,
        seat_index=probe.seat_offset,
        trick_index=probe.trick_index,
        seat_offset=probe.sender_offset,
        kind=probe.kind,
        value=probe.value,
    )


def _to_planned_probe(probe: SavedProbe) -> PlannedProbe:
    return PlannedProbe(
        probe.stage, probe.seat_index, probe.trick_index, probe.seat_offset, probe.kind, probe.value
    )


def _to_saved_request(scenario: Scenario) -> SavedRequest:
    fields = msgspec.to_builtins(scenario.request)
    fields = {name: value for name, value in fields.items() if value is not None}
    rounds = tuple(
        SavedRound(
            hands=tuple(map(format_moves, plan.hands)),
            turned=plan.turned,
            trump=plan.trump,
            bids=plan.bids,
            illegal=plan.illegal_answers,
            probes=tuple(map(_to_saved_probe, plan.probes)),
            change=plan.hidden_change,
            dealing_order=tuple(map(format_moves, plan.dealing_order)),
        )
        for plan in scenario.plans
    )
    return SavedRequest(request=fields, rounds=rounds)


def format_saved_case(scenario: Scenario, comments: list[str]) -> str:
    """Return `scenario` as a TOML document that starts with `comments`."""
    scenario = scenario.replace_rules(scenario.oracle_rules_text or scenario.request.rules)
    *earlier, last = map(_to_saved_request, (*scenario.history, scenario))
    saved_case = SavedCase(
        format=2 if earlier else 1, earlier=tuple(earlier), request=last.request, rounds=last.rounds
    )
    case = msgspec.json.decode(msgspec.json.encode(saved_case))
    return (
        (_SHEET_FILE_HEADER if isinstance(scenario.request, m.ScoreSheet) else _FILE_HEADER)
        + "".join(f"#\n# {escape_to_single_line(comment)}\n" for comment in comments)
        + tomlkit.dumps(case)
    )


def save_case(text: str, clause: str, directory: Path) -> Path:
    """Write `text` to the first unused name for `clause` in `directory`, and return the path.

    If an earlier file for `clause` already contains `text`, return its path instead.
    """
    for ordinal in count(1):
        path = directory / f"{clause}{f'-{ordinal}' * (ordinal > 1)}.toml"
        if not (path.exists() or path.is_symlink()):
            write_atomically(path, text.encode())
            break
        if path.is_file() and path.read_bytes() == text.encode():
            break
    return path


def _parse_plan(saved_round: SavedRound, player_count: int) -> Plan:
    """Validate `saved_round` for `player_count` players, and convert it to a `Plan`."""
    hands = tuple(map(parse_cards, saved_round.hands))
    if not len(hands) == len(saved_round.bids) == player_count:
        raise WizardError(f"a round needs {player_count} hands and {player_count} bids")
    check_deal(Deal(0, hands, saved_round.turned))
    dealing_order = tuple(map(parse_cards, saved_round.dealing_order))
    if dealing_order and not has_same_hands(dealing_order, hands):
        raise WizardError("`dealing_order` must have the cards of `hands`")
    illegal_answers = tuple(
        replace(answers, values=parse_cards(format_moves(answers.values)))
        if answers.stage == "card"
        else answers
        for answers in saved_round.illegal
    )
    return Plan(
        hands=hands,
        turned=saved_round.turned,
        trump=saved_round.trump,
        bids=saved_round.bids,
        illegal_answers=illegal_answers,
        probes=tuple(map(_to_planned_probe, saved_round.probes)),
        hidden_change=saved_round.change,
        dealing_order=dealing_order,
    )


def _parse_case(text: str) -> Scenario:
    case = msgspec.convert(tomllib.loads(text), SavedCase)
    return replace(_parse_request(case), history=tuple(map(_parse_request, case.earlier)))


def _parse_request(case: SavedCase | SavedRequest) -> Scenario:
    fields = dict(case.request)
    for question_type in m.ANSWER_TYPES:  # TOML has no null
        if m.get_type_name(question_type) == fields.get("type"):
            fields = (
                dict.fromkeys({"turned", "trump"} & {*question_type.__struct_fields__}) | fields
            )
    request: Any = msgspec.convert(fields, m.PlayGame | m.PlayRound | m.SingleQuestion)
    check_request(replace(request, protocol=m.PROTOCOL_VERSION))
    player_count = getattr(request, "players", 0)
    plans = tuple(_parse_plan(saved_round, player_count) for saved_round in case.rounds)
    if isinstance(request, m.PlayRound) and any(plan.size != request.size for plan in plans):
        raise WizardError(f"the hands must be of {request.size}, as `size` says")
    return Scenario(request, plans)


def read_case(path: Path) -> Scenario:
    """Return the scenario saved at `path`. Raise WizardError if it is unreadable or invalid."""
    try:
        return _parse_case(path.read_text("utf-8-sig"))
    except OSError as error:
        raise WizardError(f"{path}: {error.strerror}") from None
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise WizardError(
            f"The saved case {path} is damaged: {error}".replace("`$.", "`")
        ) from None


def load_saved_scenarios(
    rules: RuleSet, session: Session, settings: Settings
) -> dict[str, Scenario]:
    """Return the saved scenarios to execute under `rules`, by name.

    A scenario whose own rule set is not checked runs under the first checked one of its base.
    """
    checked_rule_sets, scenarios = session.select_rule_sets(settings.rules), {}
    for path in sorted(settings.saved.glob("*.toml")) if settings.saved else ():
        scenario = read_case(path)
        case_rules = parse_rules(scenario.request.rules, session.house_rules)
        fallback_rules = next(
            (other for other in checked_rule_sets if other.base == case_rules.base), None
        )
        if rules == (case_rules if case_rules in checked_rule_sets else fallback_rules):
            scenarios[f"the saved case {path.stem.lower()}"] = scenario
    return scenarios


def run_saved_cases(run: ShardRun, scenarios: Mapping[str, Scenario]) -> None:
    """Execute `scenarios`, and record by name each one that the engine cannot play."""
    session, result = run.auxiliary_session, run.result
    for name, scenario in scenarios.items():
        scenario = scenario.replace_rules(run.shard.rules_text)
        request = replace(scenario.request, clause=None)
        player_count = getattr(request, "players", None)
        player_counts = session.player_counts
        if isinstance(request, m.ScoreSheet):
            player_counts = select_sheet_player_counts(session.hello, result.rules)
        if player_count in session.excluded_player_counts:
            result.skipped_cases[name] = LeftOut("--players")
        elif player_count is not None and player_count not in player_counts:
            result.skipped_cases[name] = OtherReason(
                f"the engine does not declare {player_count} players"
            )
        elif missing_capability := find_missing_case_capability(session, scenario, result.rules):
            result.skipped_cases[name] = MissingRequirement(f"`{missing_capability}`")
        elif not run.should_stop():
            scenario = replace(scenario, request=request)
            execution = execute_case(
                session, scenario, result.rules, result.violation_store.clause_counts
            )
            run.add_record(execution.record, execution.violations)
            result.case_counts["saved cases"] += 1
            if m.is_unimplemented(execution.record):
                result.skipped_cases[name] = OtherReason("not implemented")
            is_skipped = not (execution.is_deal_followed or execution.violations)
            if is_skipped and getattr(request, "deals", None) == "engine":
                result.skipped_cases[name] = OtherReason("the engine dealt other cards")
