"""Converts a record to one diagram for each step, using the oracle's transcript."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from attrs import evolve, frozen
from msgspec import UNSET

from wizard_rules import Game, RuleSet
from wizard_rules.clauses.diagram import Marks, ScorePadEntry, TableDiagram, build_game_diagram
from wizard_rules.clauses.explain import list_negated_indices
from wizard_rules.kit.model.transcript import FinishedTrick, LoggedTurn, RoundLog
from wizard_rules.kit.oracle.records import transcribe_record
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.reporting.captions import Entry, format_caption
from wizard_rules.rules.steps import place_bid, play_card, record_round_result


@frozen
class Frame:
    """The table state after one step, with the corresponding part of the transcript."""

    entry: Entry | None
    """The step's message, or None for a card that the engine played without a question."""
    caption: str
    scene: TableDiagram
    log: RoundLog | None = None
    turn: LoggedTurn | None = None
    completed_trick: FinishedTrick | None = None
    """The trick that this step's card completes."""


def filter_messages(record: Sequence[Entry]) -> m.Record:
    """Return the entries of `record` that are decoded messages."""
    return [entry for entry in record if isinstance(entry, m.Message)]


def build_frames(record: Sequence[Entry], rules: RuleSet) -> list[Frame]:
    """Return a frame for each entry of `record`, and for each card played without a question."""
    logs_by_deal = {
        id(log.dealt): log for log in transcribe_record(filter_messages(record), rules).rounds
    }
    frames = [Frame(record[0], format_caption(record[0]), _build_initial_scene(record[0], rules))]
    recorded_ids = set(map(id, record))
    score_rows: tuple[ScorePadEntry, ...] = ()
    pending_frames: list[Frame] = []
    """The frames of the current round's bids and cards that have not been emitted yet."""
    for entry, next_entry in zip(record[1:], [*record[2:], None], strict=False):
        completed_count = _count_completed_moves(pending_frames, entry, frames[-1])
        frames += pending_frames[:completed_count]
        del pending_frames[:completed_count]
        if frames[-1].entry is entry:
            continue
        scene, log = frames[-1].scene, frames[-1].log
        if isinstance(entry, m.Dealt):
            log = logs_by_deal.get(id(entry))
            scene = _build_dealt_scene(entry, log, score_rows)
            round_frames = _iter_move_frames(log, score_rows) if log else ()
            pending_frames = [
                frame
                for frame in round_frames
                if frame.entry is None or id(frame.entry) in recorded_ids
            ]
        elif isinstance(entry, m.AskDeal):
            scene = _build_kit_deal_scene(entry.value, len(scene.seats))
            scene, log = evolve(scene, dealer=entry.dealer, score_pad=score_rows), None
        elif isinstance(entry, m.AskTrump) and log and score_rows and log.scored:
            scene, log = (
                evolve(_build_kit_deal_scene(None, len(scene.seats)), score_pad=score_rows),
                None,
            )
        elif isinstance(entry, m.Scored) and log and log.scored is entry:
            score_rows += (_build_reported_score_row(log, entry, f"Round {len(score_rows) + 1}"),)
            scene = evolve(
                scene, seat_to_move=None, credits=score_rows[-1].credits, score_pad=score_rows
            )
        frames.append(
            Frame(entry, format_caption(entry, isinstance(next_entry, m.Refused)), scene, log)
        )
    return frames


def _count_completed_moves(
    pending_frames: Sequence[Frame], entry: Entry, previous_frame: Frame
) -> int:
    """Return how many of `pending_frames` have been played by the time of `entry`."""
    if entry_position := next(
        (index for index, frame in enumerate(pending_frames, 1) if frame.entry is entry), 0
    ):
        return entry_position
    automatic_moves = list(takewhile(lambda frame: frame.entry is None, pending_frames))
    if isinstance(entry, m.TrickTaken) and not previous_frame.completed_trick:
        return next(
            (index for index, frame in enumerate(automatic_moves, 1) if frame.completed_trick), 0
        )
    return len(automatic_moves) if isinstance(entry, m.Scored) else 0


def _build_initial_scene(request: Any, rules: RuleSet) -> TableDiagram:
    """Return an empty table, or the cards of `request` if it is a question. Seat 0 leads."""
    if isinstance(request, m.Score):
        return TableDiagram(bids=[request.bid], credits=[request.credits])
    if not isinstance(request, m.Question):
        return TableDiagram(hands=[()] * request.players)
    question: Any = request
    trump = getattr(question, "trump", None) if rules.variant.has_trump else ...
    if not isinstance(question, m.LegalCards):
        hands, trick = [()] * len(question.cards), tuple(enumerate(question.cards))
        return TableDiagram(hands=hands, trick=trick, turned=question.turned, trump=trump)
    seat = len(question.trick)
    return TableDiagram(
        hands=[
            question.hand if seat_index == seat else () for seat_index in range(question.players)
        ],
        seat_to_move=seat,
        trick=tuple(enumerate(question.trick)),
        turned=question.turned,
        trump=trump,
    )


def _build_kit_deal_scene(deal: m.KitDeal | None, player_count: int) -> TableDiagram:
    return (
        TableDiagram(hands=deal.hands, turned=deal.turned)
        if deal
        else TableDiagram(hands=[()] * player_count)
    )


def build_table_scene(game: Game, log: RoundLog) -> TableDiagram:
    """Return the scene of `game`, without a dealer or turned card that `log` only inferred."""
    scene = evolve(build_game_diagram(game), dealer=log.dealt.dealer)
    return scene if log.is_turned_card_known else evolve(scene, turned=...)


def _build_dealt_scene(
    dealt: m.Dealt, log: RoundLog | None, score_rows: Sequence[ScorePadEntry]
) -> TableDiagram:
    if log is None:  # the oracle could not interpret the deal
        turned = ... if dealt.turned is UNSET else dealt.turned
        return TableDiagram(hands=dealt.hands, turned=turned, score_pad=score_rows)
    table = build_table_scene(log.game, log)
    first_bidder = (
        None
        if dealt.dealer is None
        else log.game.round.rules.first_to_bid(dealt.dealer, log.players)
    )
    return evolve(
        table,
        hands=dealt.hands,
        seat_to_move=first_bidder,
        bids=(),
        credits=(),
        trick=(),
        score_pad=score_rows,
    )


def _iter_move_frames(log: RoundLog, score_rows: Sequence[ScorePadEntry]) -> Iterator[Frame]:
    """Yield a frame for each bid and card in `log`, including the refused attempts."""
    seats: list[int] = []
    tricks = iter(log.tricks)

    def build_scene(game: Game) -> TableDiagram:
        trick = zip(seats[len(seats) - len(game.trick) :], game.trick, strict=False)
        negated_indices = list_negated_indices(game.round.rules, game.trick, log.turned)
        return evolve(
            build_table_scene(game, log),
            trick=tuple(trick),
            score_pad=score_rows,
            faded_marks=Marks("Negated", [("trick", index) for index in negated_indices]),
        )

    stages: Any = ((log.bid_turns, place_bid), (log.card_turns, play_card))
    for turns, apply_move in stages:
        for turn in turns:
            is_played = turn.value is not None
            for question in turn.questions[:-1] if is_played else turn.questions:
                is_last = question is turn.questions[-1]
                entry: Any = (is_last and turn.move_message) or question
                caption = format_caption(entry, turn.is_refused or not is_last)
                yield Frame(entry, caption, build_scene(turn.game_before), log, turn)
            if not is_played:
                continue
            seats += [turn.seat] * (apply_move is play_card)
            next_state = apply_move(turn.game_before, turn.value)
            finished_trick = next(tricks, None) if len(next_state.trick) == log.players else None
            scene = build_scene(next_state)
            if finished_trick:
                scene = _mark_trick_result(
                    scene, evolve(log, game=next_state, uncollected_trick=finished_trick)
                )
            if turn.questions:
                entry = turn.move_message or turn.questions[-1]
                yield Frame(entry, format_caption(entry), scene, log, turn, finished_trick)
            else:
                caption = f"Seat {turn.seat} plays {turn.value} without being asked."
                yield Frame(None, caption, scene, log, turn, finished_trick)


def _mark_trick_result(scene: TableDiagram, log: RoundLog) -> TableDiagram:
    """Return `scene` with the cards that earn credits marked. `log.on_table` must be set."""
    finished_trick = log.uncollected_trick
    assert finished_trick
    credited_cards = [
        ("trick", index)
        for index, credit_count in enumerate(
            finished_trick.order_by_position(finished_trick.expected_credits)
        )
        if credit_count
    ]
    verb = "Wins" if log.game.round.rules.variant.one_winner else "Earns"
    leader = log.compute_current_state().seat if any(log.game.hands) else None
    return evolve(
        scene, seat_to_move=leader, ticked_marks=Marks(f"{verb}, by the rules", credited_cards)
    )


def build_expected_score_row(log: RoundLog, title: str) -> ScorePadEntry:
    """Return the expected score row for `log`. It has no points if a bid is missing."""
    bids = log.game.round.bids
    if None in bids:
        return ScorePadEntry(title, bids, log.game.credits)
    score_row = record_round_result(log.game).results[-1]
    return ScorePadEntry(
        title, score_row.bids, score_row.credits, score_row.points, score_row.totals
    )


def _build_reported_score_row(log: RoundLog, scored: m.Scored, title: str) -> ScorePadEntry:
    """Return the score row that `scored` reports, with expected values for its omitted fields."""
    reported_scores = {"credits": scored.credits, "points": scored.points, "totals": scored.totals}
    overrides: dict[str, Any] = {name: values for name, values in reported_scores.items() if values}
    return evolve(build_expected_score_row(log, title), **overrides)
