"""The phase that sends sheets to a score keeper."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from random import Random

from wizard_rules import RuleSet
from wizard_rules.kit.execution.sheet_runs import execute_sheet
from wizard_rules.kit.generation.sheets import SheetGenerator
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.runner.shard_run import ShardRun
from wizard_rules.rules.sheets import list_sheet_player_counts, new_sheet

_CARDS_PER_SHEET_SET = 35_000
"""The effort that one set of sheets stands for: quick effort has 1 set, default 2, and deep 22."""


def select_sheet_player_counts(hello: m.Hello, rules: RuleSet) -> list[int]:
    """Return the player counts in `hello` that a sheet can have under `rules`."""
    return sorted(set(hello.players) & set(list_sheet_player_counts(rules)))


def run_sheet_phase(run: ShardRun, rng: Random) -> None:
    """Send the generated sheets for each player count that the engine declares."""
    session, result = run.session, run.result
    if not (run.shard.is_first and "score_sheet" in session.capabilities):
        return
    for request in _iter_requests(run, rng):
        if run.should_stop():
            break
        if run.budget.should_skip(request):
            result.incomplete_reason = (
                f"The engine kept failing in `score_sheet` for {request.players} players, "
                "so fewer sheets were sent."
            )
            continue
        execution = execute_sheet(
            session, request, result.rules, result.violation_store.clause_counts
        )
        run.add_record(execution.record, execution.violations)
        result.add_sheet(execution.record)


def _iter_requests(run: ShardRun, rng: Random) -> Iterator[m.ScoreSheet]:
    """Yield the requests of all player counts interleaved, so that small sheets come first."""
    session, rules = run.session, run.result.rules

    def iter_player_requests(player_count: int) -> Iterator[m.ScoreSheet]:
        generator = SheetGenerator(
            new_sheet(rules, player_count), session.capabilities, session.interludes, rng
        )
        for entries in generator.iter_entry_lists():
            yield m.ScoreSheet(
                rules=run.shard.rules_text, players=player_count, entries=tuple(entries)
            )

    for _ in range(max(1, run.shard.effort.card_count // _CARDS_PER_SHEET_SET)):
        streams = map(iter_player_requests, select_sheet_player_counts(session.hello, rules))
        yield from filter(None, chain.from_iterable(zip_longest(*streams)))
