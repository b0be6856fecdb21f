"""Draws the step at which a finding's mismatch occurs, marking the expected and actual values."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from attrs import evolve, frozen
from msgspec import UNSET

from wizard_rules import RuleSet
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.clauses.diagram import (
    DisplayValues,
    ElementAddress,
    Marks,
    ScorePadEntry,
    TableDiagram,
)
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.leak_text import format_disclosure
from wizard_rules.kit.model.report import Finding
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.oracle.records import check_record
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.reporting.captions import format_truncated_json
from wizard_rules.kit.reporting.frames import (
    Frame,
    build_expected_score_row,
    build_table_scene,
    filter_messages,
)
from wizard_rules.rules.deck import DECK_COPY_COUNTS, SUITS, find_excess_cards

_EXPECTED_LABEL, _ACTUAL_LABEL = "The rules' answer", "The engine's answer"
_PROBE_CLAUSES = ("protocol.interlude", "protocol.refusal")
_FAILURE_PHRASES_BY_CLAUSE = {
    "protocol.crash": "fails",
    "protocol.timeout": "falls silent",
    "protocol.message": "sends a broken message",
    "deal.shuffle": "deals unevenly",
}


@frozen
class _MismatchContext:
    """A violation, with the frames of its record and the index of its first incorrect message."""

    frames: Sequence[Frame]
    frame_index: int
    violation: Violation
    rules: RuleSet

    @property
    def frame(self) -> Frame:
        return self.frames[self.frame_index]

    @property
    def mismatch(self) -> mm.Mismatch:
        return self.violation.mismatch.root

    @property
    def message(self) -> Any:
        return self.frame.entry

    @property
    def request(self) -> Any:
        return self.frames[0].entry

    @property
    def question_frame(self) -> Frame:
        """The current frame, or the frame of the preceding question if the message is a refusal."""
        return self.frames[self.frame_index - isinstance(self.message, m.Refused)]

    @property
    def question(self) -> Any:
        """The mismatched message. An explicit move is converted to a question with its answer."""
        entry = self.question_frame.entry
        if isinstance(entry, m.Moved | m.SeatMove):
            return m.ASK_TYPES_BY_MOVE_KIND[entry.kind](seat=entry.seat, value=entry.value)
        return entry

    def list_earlier_frames(self, message_type: type[m.Message]) -> list[Frame]:
        """Return the frames before `frame_index` whose entry is a `message_type`."""
        return [
            frame
            for frame in self.frames[: self.frame_index]
            if isinstance(frame.entry, message_type)
        ]


def draw_finding(
    frames: Sequence[Frame], finding: Finding, rules: RuleSet
) -> tuple[int, TableDiagram]:
    """Return the index of the frame in `frames` that shows `finding`, and its marked diagram."""
    record = filter_messages([frame.entry for frame in frames if frame.entry is not None])
    violation = _recover_violation(record, finding, rules)
    if violation is None:  # A record does not show a timeout or a biased shuffle.
        return len(frames) - 1, _draw_generic_mismatch(frames[-1], finding.clause)
    message = record[min(violation.message_index, len(record) - 1)]
    frame_index = next(index for index, frame in enumerate(frames) if frame.entry is message)
    diagram = _draw_mismatch(_MismatchContext(frames, frame_index, violation, rules))
    diagram = diagram or _draw_generic_mismatch(frames[frame_index], finding.clause)
    # An irrelevant score pad would only separate the table from its legend.
    return frame_index, diagram if isinstance(message, m.Scored | m.Over) else evolve(
        diagram, score_pad=()
    )


def _recover_violation(record: m.Record, finding: Finding, rules: RuleSet) -> Violation | None:
    """Return the violation in `record` that `finding` reports, since a report does not store it.

    The record of a finding ends at the message that confirmed its violation. A violation with a
    larger `detection_index` comes from the last answer, to which the engine has not yet responded.
    """

    def rank_violation(violation: Violation) -> tuple[int, ...]:
        is_confirmed = violation.detection_index < len(record)
        return (
            violation.attributable_clauses == finding.suspects,
            is_confirmed,
            violation.detection_index,
            -violation.message_index,
        )

    violations = check_record(record, rules)
    candidates = [
        violation for violation in violations if finding.clause in violation.attributable_clauses
    ]
    return max(candidates, key=rank_violation, default=None)


def _draw_mismatch(context: _MismatchContext) -> TableDiagram | None:
    """Return the diagram for the mismatch of `context`, or None if it has no specific one."""
    match mismatch := context.mismatch:
        case mm.CardMismatch():
            return _draw_moves(
                context, "card", mismatch.action, mismatch.legal_cards, mismatch.actual_cards
            )
        case mm.BidMismatch():
            return _draw_moves(
                context, "bid", mismatch.action, mismatch.legal_bids, mismatch.actual_bids
            )
        case mm.TrickMismatch():
            return _draw_trick(context, mismatch)
        case mm.ScoreMismatch(seat=None):
            points = [mismatch.expected_points], [mismatch.actual_points]
            return _draw_comparison(context.frame.scene, "Points", *points)
        case mm.WinnerMismatch():
            return _draw_winners(context.frame.scene, mismatch)
        case mm.DealerMismatch():
            return _draw_dealer(context.frame.scene, mismatch)
        case mm.RoundCountMismatch(_, expected_count, actual_count):
            return _draw_comparison(context.frame.scene, "Rounds", [expected_count], [actual_count])
        case mm.KitDealMismatch():
            return _draw_kit_deal(context.frame.scene, mismatch)
        case mm.AcceptedStray(move):
            return _draw_stray(context.frame.scene, move)
        case mm.Leak():
            return _draw_leak(context.frame.scene, mismatch)
        case mm.BidViewMismatch() | mm.HandViewMismatch():
            return _draw_view(context.frame, mismatch)
    return _draw_by_clause(context)


def _draw_by_clause(context: _MismatchContext) -> TableDiagram | None:
    """Return the diagram that all mismatches with the clause or the message of `context` share."""
    candidate_clauses = context.violation.candidate_clauses
    # After a probe or a refusal, the diagram shows the subsequent violation.
    clause = next(
        (clause for clause in candidate_clauses if clause not in _PROBE_CLAUSES),
        candidate_clauses[0],
    )
    renderer = _RENDERERS_BY_CLAUSE.get(clause)
    if renderer is None and not clause.startswith("protocol."):
        renderer = _RENDERERS_BY_MESSAGE_TYPE.get(type(context.question))
    return renderer(context) if renderer else None


def _add_marks(
    diagram: TableDiagram,
    expected_addresses: Sequence[ElementAddress],
    actual_addresses: Sequence[ElementAddress],
    legend_labels: tuple[str, str] = (_EXPECTED_LABEL, _ACTUAL_LABEL),
) -> TableDiagram:
    """Return `diagram` with `expected_addresses` ticked and `actual_addresses` crossed."""
    return evolve(
        diagram,
        ticked_marks=Marks(legend_labels[0], expected_addresses),
        crossed_marks=Marks(legend_labels[1], actual_addresses),
    )


def _append_row(
    diagram: TableDiagram, label: str, values: DisplayValues
) -> tuple[TableDiagram, ElementAddress]:
    """Return `diagram` with an extra row of `label` and `values`, and the address of that row."""
    diagram = evolve(diagram, extra_rows=[*diagram.extra_rows, (label, values or ["nothing"])])
    return diagram, ("aside", len(diagram.extra_rows) - 1)


def _draw_comparison(
    diagram: TableDiagram, subject: str, expected: DisplayValues, actual: DisplayValues
) -> TableDiagram:
    """Return `diagram` with marked rows for the `expected` and `actual` values of `subject`."""
    diagram, expected_address = _append_row(diagram, f"{subject}, by the rules", expected)
    diagram, actual_address = _append_row(diagram, f"{subject}, by the engine", actual)
    return _add_marks(diagram, [expected_address], [actual_address])


def _draw_generic_mismatch(frame: Frame, clause: str) -> TableDiagram:
    """Draw `frame` for a violation of `clause` that concerns no specific card or number."""
    type_name = (
        m.get_type_name(frame.entry) if isinstance(frame.entry, m.Message) else "something else"
    )
    diagram, expected_address = _append_row(
        frame.scene, "The rules ask for", [load_clauses()[clause].title]
    )
    diagram, actual_address = _append_row(
        diagram, "The engine", [_FAILURE_PHRASES_BY_CLAUSE.get(clause, f"sends “{type_name}”")]
    )
    return _add_marks(diagram, [expected_address], [actual_address])


def _draw_move_choice(
    diagram: TableDiagram,
    move_kind: str,
    legal_moves: Collection[Any],
    action: str,
    actual_moves: Collection[Any],
) -> TableDiagram:
    """Return `diagram` with `legal_moves` ticked and the mismatched moves crossed.

    `action` is the verb for the engine's response to `actual_moves`, such as "refuses".
    """
    extra_moves = (
        [] if action == "refuses" else [move for move in actual_moves if move not in legal_moves]
    )
    withheld_moves = (
        actual_moves
        if action == "refuses"
        else [move for move in legal_moves if move not in actual_moves]
    )
    mismatched_moves = extra_moves or withheld_moves
    action_label = action if extra_moves or action == "refuses" else "withholds"
    moves_by_address: dict[ElementAddress, Any] = {}
    if move_kind == "card":
        seat: Any = diagram.seat_to_move
        moves_by_address = {
            ("hand", seat, index): card for index, card in enumerate(diagram.hands[seat] or ())
        }
    if undrawn_moves := sorted({*legal_moves, *mismatched_moves} - {*moves_by_address.values()}):
        diagram, row_address = _append_row(
            diagram, "Not held" if move_kind == "card" else move_kind.title() + "s", undrawn_moves
        )
        moves_by_address |= {
            (*row_address, index): move for index, move in enumerate(undrawn_moves)
        }
    return _add_marks(
        diagram,
        [address for address, move in moves_by_address.items() if move in legal_moves],
        [address for address, move in moves_by_address.items() if move in mismatched_moves],
        (f"The rules allow this {move_kind}", f"The engine {action_label} this {move_kind}"),
    )


def _draw_table_before_move(frame: Frame) -> TableDiagram:
    """Draw the table of `frame` in its state before the question was answered."""
    assert frame.turn
    assert frame.log
    diagram = build_table_scene(frame.turn.game_before, frame.log)
    trick = frame.scene.trick[: len(diagram.trick)]
    return evolve(
        diagram, trick=trick, seat_to_move=frame.turn.seat, score_pad=frame.scene.score_pad
    )


def _draw_moves(
    context: _MismatchContext,
    move_kind: str,
    action: mm.EngineAction,
    legal_moves: Collection[Any],
    actual_moves: Collection[Any],
) -> TableDiagram | None:
    """Mark `legal_moves`, and the moves on which `action` and `actual_moves` contradict them."""
    if action == "answers":
        return _draw_move_choice(
            context.frame.scene, move_kind, legal_moves, "allows", actual_moves
        )
    if not context.question_frame.turn:
        return None
    return _draw_move_choice(
        _draw_table_before_move(context.question_frame),
        move_kind,
        legal_moves,
        action,
        actual_moves,
    )


def _draw_trick_credits(
    diagram: TableDiagram,
    expected_credits: DisplayValues,
    actual_credits: DisplayValues,
    has_one_winner: bool,
) -> TableDiagram:
    """Mark the cards in `diagram` that earn `expected_credits` or `actual_credits`.

    Both sequences are indexed by position in the complete trick.
    """
    expected_addresses = [
        ("trick", index) for index, credits in enumerate(expected_credits) if credits
    ]
    actual_addresses = [("trick", index) for index, credits in enumerate(actual_credits) if credits]
    diagram = evolve(diagram, seat_to_move=None)
    verb = "Wins" if has_one_winner else "Earns"
    if expected_addresses and actual_addresses and expected_addresses != actual_addresses:
        return _add_marks(
            diagram,
            expected_addresses,
            actual_addresses,
            (f"{verb}, by the rules", f"{verb}, by the engine"),
        )
    return _draw_comparison(diagram, "Each card's credits", expected_credits, actual_credits)


def _draw_trick(context: _MismatchContext, mismatch: mm.TrickMismatch) -> TableDiagram | None:
    """Mark both results of the trick, or the score pad if only the scores show `mismatch`."""
    credits = mismatch.expected_credits, mismatch.actual_credits
    has_one_winner = context.rules.variant.one_winner
    if isinstance(context.request, m.Question):
        return _draw_trick_credits(
            context.frame.scene, *credits, isinstance(context.request, m.TrickWinner)
        )
    trick_index = context.violation.table_state and context.violation.table_state.trick_index
    for frame in context.frames[: context.frame_index]:
        trick = frame.completed_trick
        is_in_round = frame.log is context.frame.log
        if (
            trick
            and is_in_round
            and trick.trick_index == trick_index
            and trick.observed_credits != trick.expected_credits
        ):
            return _draw_trick_credits(frame.scene, *credits, has_one_winner)
    return _draw_scores(context) if isinstance(context.message, m.Scored) else None


def _draw_turn_order(context: _MismatchContext) -> TableDiagram | None:
    """Mark the expected and actual seat to move in `context`, or return None if they are equal."""
    if not isinstance(context.question, m.AskBid | m.AskCard):
        return None
    diagram, seat = context.frames[context.frame_index - 1].scene, context.question.seat
    # A skipped seat may appear to have played without a question.
    if diagram.seat_to_move in (None, seat):
        diagram = context.list_earlier_frames(m.Message)[-1].scene
    if diagram.seat_to_move in (None, seat) or seat not in diagram.seats:
        return None
    expected, actual = [("seat", diagram.seat_to_move)], [("seat", seat)]
    legend_labels = ("Its turn, by the rules", "The engine asks this seat")
    return _add_marks(evolve(diagram, seat_to_move=None), expected, actual, legend_labels)


def _draw_refusal(context: _MismatchContext) -> TableDiagram | None:
    """Draw the message of `context` that follows a refusal instead of the repeated question."""
    diagram, previous_frame = _draw_turn_order(context), context.list_earlier_frames(m.Message)[-1]
    if diagram or not isinstance(previous_frame.entry, m.Refused):
        return diagram
    return _draw_comparison(
        previous_frame.scene, "Next", ["the same question"], [m.get_type_name(context.message)]
    )


def _draw_stray(diagram: TableDiagram, move: m.SeatMove) -> TableDiagram:
    diagram, _ = _append_row(diagram, f"Seat {move.seat}'s {move.kind}", [move.value])
    return _draw_comparison(diagram, "That move", ["refused"], ["taken"])


def _draw_leak(diagram: TableDiagram, leak: mm.Leak) -> TableDiagram:
    if isinstance(evidence := leak.evidence, m.Disclosure):
        label = f"Revealed to seat {leak.seat}"
        return _draw_comparison(diagram, label, ["nothing"], [format_disclosure(evidence)])
    values = (
        [format_truncated_json(evidence.original_value)],
        [format_truncated_json(evidence.paired_value)],
    )
    return _draw_comparison(diagram, f"What seat {leak.seat} is shown after the change", *values)


def _draw_view(
    frame: Frame, mismatch: mm.BidViewMismatch | mm.HandViewMismatch
) -> TableDiagram | None:
    if not frame.turn:
        return None
    if isinstance(mismatch, mm.BidViewMismatch):
        bids = mismatch.expected_bids, mismatch.actual_bids
        return _draw_comparison(
            _draw_table_before_move(frame), f"Bids that seat {mismatch.seat} sees", *bids
        )
    expected, actual = (
        [card for hand in hands for card in hand or ()]
        for hands in (mismatch.expected_hands, mismatch.actual_hands)
    )
    return _draw_comparison(
        _draw_table_before_move(frame), f"Cards that seat {mismatch.seat} sees", expected, actual
    )


def _draw_dealer(diagram: TableDiagram, mismatch: mm.DealerMismatch) -> TableDiagram:
    previous_dealer = f"seat {mismatch.previous_dealer}"
    diagram, _ = _append_row(
        evolve(diagram, seat_to_move=None), "Last round's dealer", [previous_dealer]
    )
    expected, actual = [("seat", mismatch.expected_seat)], [("seat", mismatch.actual_seat)]
    return _add_marks(diagram, expected, actual, ("Deals, by the rules", "Deals, by the engine"))


def _draw_hand_sizes(context: _MismatchContext) -> TableDiagram | None:
    """Draw the expected and actual hand sizes of the round in `context`."""
    request = context.request
    message = context.message
    round_index = len(context.list_earlier_frames(m.Dealt))
    player_count = request.players
    expected_sizes = (
        [request.size]
        if isinstance(request, m.PlayRound)
        else context.rules.hand_sizes(player_count)
    )
    if round_index >= len(expected_sizes):
        return _draw_round_count(context)
    actual_sizes = (
        list(map(len, message.hands))
        if isinstance(message, m.Dealt)
        else [message.size] * player_count
    )
    return _draw_comparison(
        context.frame.scene,
        "Hand sizes",
        [expected_sizes[round_index]] * player_count,
        actual_sizes,
    )


def _draw_round_count(context: _MismatchContext) -> TableDiagram:
    """Draw the expected and actual number of rounds in `context`."""
    request, actual_count = context.request, len(context.list_earlier_frames(m.Dealt))
    actual_count += isinstance(context.message, m.Dealt | m.AskDeal)
    expected_count = (
        1 if isinstance(request, m.PlayRound) else len(context.rules.hand_sizes(request.players))
    )
    return _draw_comparison(context.frame.scene, "Rounds", [expected_count], [actual_count])


def _draw_excess_copies(context: _MismatchContext) -> TableDiagram | None:
    """Mark the copies of the first card in `context` that occurs more often than in the deck."""
    diagram, hands = context.frame.scene, context.message.hands
    cards_by_address: dict[ElementAddress, Any] = {
        ("hand", seat, index): card
        for seat, hand in enumerate(hands)
        for index, card in enumerate(hand)
    }
    cards_by_address[("turned",)] = context.message.turned
    for card in find_excess_cards(cards_by_address.values()):
        diagram, row_address = _append_row(
            diagram, "The deck holds", [card] * DECK_COPY_COUNTS[card]
        )
        copy_addresses = [
            address for address in cards_by_address if cards_by_address[address] == card
        ]
        return _add_marks(
            diagram, [row_address], copy_addresses, ("The rules' copies", "The engine's copies")
        )
    return None


def _draw_turned_card(context: _MismatchContext) -> TableDiagram:
    """Draw the expected and actual turned card of the deal in `context`."""
    actual = context.message.turned
    expected = "none" if actual else "the next card"
    return _draw_comparison(context.frame.scene, "Turned", [expected], [actual or "none"])


def _draw_kit_deal(diagram: TableDiagram, mismatch: mm.KitDealMismatch) -> TableDiagram:
    """Add the first differing hand of `mismatch` to `diagram`, or else the two turned cards."""
    hand_pairs = zip(mismatch.expected_hands, mismatch.actual_hands, strict=False)
    for seat, (expected, actual) in enumerate(hand_pairs):
        if sorted(expected) != sorted(actual):
            return _draw_comparison(diagram, f"Seat {seat}'s hand", expected, actual)
    turned_cards = [mismatch.expected_turned or "none"], [mismatch.actual_turned or "none"]
    return _draw_comparison(diagram, "Turned", *turned_cards)


def _draw_trump(context: _MismatchContext) -> TableDiagram | None:
    """Draw the expected and actual trump, or chooser of trump, in `context`.

    Trump is chosen before `dealt` reports the cards, so the table is that of the next `dealt`.
    """
    question = context.question
    frame = next(
        (
            later_frame
            for later_frame in context.frames[context.frame_index :]
            if isinstance(later_frame.entry, m.Dealt)
        ),
        None,
    )
    if isinstance(question, m.AskTrump):
        action = "refuses" if isinstance(context.message, m.Refused) else "accepts"
        if action == "refuses" or question.value not in SUITS:
            return _draw_move_choice(
                (frame or context.frame).scene, "suit", SUITS, action, [question.value]
            )
    if not (frame and (round_log := frame.log)):
        return None
    diagram = evolve(frame.scene, seat_to_move=None)
    trump_options = context.rules.trump_options(round_log.turned)
    expected: list[object] = [option or "none" for option in trump_options]
    if isinstance(question, m.AskTrump):
        if len(trump_options) == 1:
            return _draw_comparison(evolve(diagram, trump=...), "Trump", expected, ["a choice"])
        legend_labels = ("Names trump, by the rules", "The engine asks this seat")
        return _add_marks(
            diagram, [("seat", diagram.dealer)], [("seat", question.seat)], legend_labels
        )
    if len(trump_options) > 1:
        expected = [round_log.trump_turn.value if round_log.trump_turn else "the dealer's choice"]
    reported_trump = (
        "nobody is asked" if round_log.dealt.trump is UNSET else round_log.dealt.trump or "none"
    )
    return _draw_comparison(evolve(diagram, trump=...), "Trump", expected, [reported_trump])


def _draw_scores(context: _MismatchContext) -> TableDiagram | None:
    """Draw the expected and actual scores of `context`, and mark the first column that differs."""
    diagram, round_log, message = context.frame.scene, context.frame.log, context.message
    if not round_log or any(round_log.game.hands):
        return None
    *earlier_entries, last_entry = diagram.score_pad
    expected_entry = build_expected_score_row(round_log, f"{last_entry.title}, by the rules")
    reported_columns = {
        column_name: getattr(message, column_name) or ()
        for column_name in ("credits", "points", "totals")
    }
    actual_entry = ScorePadEntry(f"{last_entry.title}, by the engine", **reported_columns)
    diagram = evolve(
        diagram, credits=(), score_pad=[*earlier_entries, expected_entry, actual_entry]
    )
    # An incorrect value propagates to the later columns.
    for column_name, actual_values in reported_columns.items():
        pairs = enumerate(zip(getattr(expected_entry, column_name), actual_values, strict=False))
        if seats := [seat for seat, (expected, actual) in pairs if expected != actual]:
            row_index = len(earlier_entries)
            return _add_marks(
                diagram,
                [("pad", row_index, column_name, seat) for seat in seats],
                [("pad", row_index + 1, column_name, seat) for seat in seats],
            )
    return None


def _draw_winners(diagram: TableDiagram, mismatch: mm.WinnerMismatch) -> TableDiagram:
    expected, actual = (
        [f"seat {seat}" for seat in seats]
        for seats in (mismatch.expected_seats, mismatch.actual_seats)
    )
    empty_table = TableDiagram(hands=[()] * len(mismatch.totals), score_pad=diagram.score_pad)
    return _draw_comparison(empty_table, "Winners", expected, actual)


_RENDERERS_BY_CLAUSE: dict[str, Callable[[_MismatchContext], TableDiagram | None]] = {
    "deck.cards": _draw_excess_copies,
    "deal.turned-aside": _draw_excess_copies,
    "deal.turn-card": _draw_turned_card,
    "deal.equal-hands": _draw_hand_sizes,
    "game.players": _draw_hand_sizes,
    "game.schedule": _draw_hand_sizes,
    "house.hand_sizes": _draw_hand_sizes,
    "protocol.refusal": _draw_refusal,
    "protocol.sequence": _draw_turn_order,
}
_RENDERERS_BY_MESSAGE_TYPE: dict[type, Callable[[_MismatchContext], TableDiagram | None]] = {
    m.AskTrump: _draw_trump,
    m.Dealt: _draw_trump,
    m.AskBid: _draw_turn_order,
    m.AskCard: _draw_turn_order,
    m.Scored: _draw_scores,
}
