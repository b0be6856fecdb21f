"""Parses record files incrementally, one line at a time."""

import gzip
import io
import json
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from wizard_rules import RuleSet, parse_rules
from wizard_rules.errors import RuleError, WizardError
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.decoding import MAX_LINE_BYTES, RecordDecoder
from wizard_rules.kit.protocol.misspellings import is_misspelled_statement
from wizard_rules.kit.protocol.multiline import MultilineSyntaxError, join_lines
from wizard_rules.kit.protocol.order import MAX_REQUEST_MESSAGE_COUNT, MAX_SHOWN_MESSAGE_COUNT
from wizard_rules.kit.protocol.shown_budget import ShownBudget
from wizard_rules.rules.dealing import calculate_max_hand_size
from wizard_rules.rules.notation import parse_card, parse_suit
from wizard_rules.rules.ruleset import require_card_play
from wizard_rules.rules.seats import PLAYER_COUNTS
from wizard_rules.rules.sheets import new_sheet

_PASS_THROUGH_TYPES = frozenset({m.Dealt, m.TrickTaken, m.Scored, m.Refused, m.AskDeal, m.Over})
_TERMINAL_TYPES = frozenset({m.Done, m.Error, m.Answer})
_MOVE_QUESTION_TYPES = frozenset({m.AskTrump, m.AskBid, m.AskCard})
_EXPLICIT_MOVE_TYPES = frozenset({m.Moved, m.SeatMove})
_ANSWER_SUBSTITUTE_TYPES = frozenset({m.Error, *m.PROBE_TYPES})
_PLAY_ONLY_TYPES = frozenset({m.Pause, m.Interlude})
"""Message types that are ignored outside a game or round, where they are custom log entries."""
_MISSING_VALUE_ERROR = "field `value`: a question needs the answer that it was given"
_MAX_ERROR_COUNT = 3
"""The recoverable errors reported per file, since a misspelling recurs in every record."""

LocatedRecord = tuple[RuleSet, m.Record, list[int]]
"""A rule set, a record, and the line number at which each message of the record starts."""


@contextmanager
def open_input_file(path: Path) -> Iterator[io.BufferedReader]:
    """Open the optionally gzipped file `path`, or standard input for `-`.

    `peek` on the result fills its buffer, even from a pipe. A read error becomes a `WizardError`.
    """
    open_file: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with open(0, "rb", closefd=False) if str(path) == "-" else open_file(path, "rb") as file:
            yield io.BufferedReader(file)
    except (OSError, EOFError, zlib.error) as error:
        raise WizardError(getattr(error, "strerror", None) or f"broken gzip: {error}") from None


def read_record_file(path: Path, budget: ShownBudget | None = None) -> Iterator[LocatedRecord]:
    """Yield the records of the optionally gzipped file `path`, or of standard input for `-`."""
    with open_input_file(path) as file:
        yield from read_records(file, budget)


def read_records(file: Any, budget: ShownBudget | None = None) -> Iterator[LocatedRecord]:
    """Yield each record of the binary `file`, then raise `WizardError` if any part was skipped.

    Reading stops at a line that is not a valid message, and continues after a misspelling or an
    incomplete record. Pass the same `budget` for all files whose records are retained together.
    """
    buffered_file = io.BufferedReader(file)
    text_stream = io.TextIOWrapper(
        buffered_file, json.detect_encoding(buffered_file.peek(4)[:4]), errors="replace"
    )
    reader = _RecordReader(budget or ShownBudget())
    yield from reader.parse_lines(iter(partial(text_stream.readline, MAX_LINE_BYTES + 1), ""))
    if reader.errors_by_line:
        raise WizardError(
            "; ".join(
                f"line {line_number}: {reason}"
                for line_number, reason in sorted(reader.errors_by_line.items())
            )
        )
    if reader.rules is None:
        raise WizardError("it holds no record")


class _RecordReader:
    """The parser state for one file: the current record and the errors found so far."""

    def __init__(self, budget: ShownBudget) -> None:
        self._budget = budget
        self.rules: RuleSet | None = None
        self.errors_by_line: dict[int, str] = {}
        """By line number: the first recoverable errors, and the error that stopped parsing."""
        self._record: m.Record = []
        self._line_numbers: list[int] = []
        self._unknown_statements: list[tuple[int, int, str, type[m.Message]]] = []
        """For each unknown statement: line number, message index, type name and similar type."""

    def parse_lines(self, text_lines: Iterable[str]) -> Iterator[LocatedRecord]:
        """Yield the records in `text_lines`, and add any errors to `errors_by_line`."""
        decoder, record, line_numbers = RecordDecoder(), self._record, self._line_numbers
        decode: Callable[[bytes], Any] = decoder.decode
        line, unanswered_line_number, line_number = "", 0, 0
        numbered_lines = enumerate(text_lines, 1)
        try:
            for line_number, line in numbered_lines:
                data = line.encode()
                if len(data) > MAX_LINE_BYTES and len(data.removesuffix(b"\n")) > MAX_LINE_BYTES:
                    raise WizardError(f"the line is longer than {MAX_LINE_BYTES:,} bytes")
                try:
                    message = decode(data)
                except WizardError:
                    if not (joined_data := join_lines(line, numbered_lines)):
                        raise
                    message = decode(data := joined_data)
                if misspelling := decoder.suspected_misspelling:
                    decoder.suspected_misspelling = None
                    if isinstance(misspelling, str):
                        self._add_error(line_number, misspelling)
                    elif len(self._unknown_statements) <= MAX_REQUEST_MESSAGE_COUNT:
                        self._unknown_statements.append((line_number, len(record), *misspelling))
                if message is None:
                    continue
                message_type = type(message)
                if message_type in _PLAY_ONLY_TYPES and not _is_play_in_progress(record):
                    continue
                if (
                    unanswered_line_number
                    and message_type not in _ANSWER_SUBSTITUTE_TYPES
                    and not isinstance(message, m.Request)
                ):
                    line_number = unanswered_line_number
                    raise WizardError(_MISSING_VALUE_ERROR)
                unanswered_line_number = (
                    line_number
                    if message_type in _MOVE_QUESTION_TYPES and message.value is None
                    else 0
                )
                if message_type is m.Shown:
                    self._budget.limit_message(message, data)
                elif (
                    message_type not in _PASS_THROUGH_TYPES
                    and message_type is not m.AskCard
                    and message_type is not m.AskBid
                ):
                    if isinstance(message, m.Request):
                        yield from self._finish_record()
                        self.rules = check_request(message)
                        message.rules = str(self.rules)
                        if isinstance(message, m.Question) and message.value is not UNSET:
                            record.append(replace(message, value=UNSET))
                            line_numbers.append(line_number)
                            message = m.Answer(message.value)
                    _normalize_value(message, record)
                has_ended = (
                    type(record[-1]) in _TERMINAL_TYPES and message_type is not m.Done
                    if record
                    else True
                )
                if has_ended and not isinstance(message, m.Request):
                    raise WizardError("a record starts with its request, such as `play_game`")
                if len(record) <= MAX_REQUEST_MESSAGE_COUNT + MAX_SHOWN_MESSAGE_COUNT + 1:
                    record.append(message)
                    line_numbers.append(line_number)
        except WizardError as error:
            if isinstance(error, MultilineSyntaxError):
                line_number += error.line_offset
            self.errors_by_line.setdefault(line_number, _diagnose_file_format(line) or str(error))
            if record and self.rules:
                yield self.rules, _drop_last_question(record), line_numbers
        else:
            yield from self._finish_record()

    def _add_error(self, line_number: int, reason: str) -> None:
        if len(self.errors_by_line) < _MAX_ERROR_COUNT:
            self.errors_by_line.setdefault(line_number, reason)

    def _finish_record(self) -> Iterator[LocatedRecord]:
        """Yield the current record, truncated at any misspelled statement, and reset the state."""
        record, line_numbers = self._record[:], self._line_numbers[:]
        unknown_statements = self._unknown_statements
        self._record.clear()
        self._line_numbers.clear()
        self._unknown_statements = []
        if not record or not self.rules:
            return
        for line_number, message_index, name, message_type in unknown_statements:
            if (
                message_index
                and m.is_play_record(record)
                and is_misspelled_statement(name, message_type, record, message_index)
            ):
                self._add_error(
                    line_number,
                    f"type {name[:40]!r} is not judged: write `{m.get_type_name(message_type)}`",
                )
                record = _drop_last_question(record[:message_index])
                break  # the remaining messages would be reported as out of order
        else:
            if missing_data := _find_missing_data(record):
                message_index, reason = missing_data
                self._add_error(line_numbers[message_index], reason)
        yield self.rules, record, line_numbers


def _is_play_in_progress(record: m.Record) -> bool:
    """Return whether `record` is of a game or round that has not ended."""
    return bool(record) and m.is_play_record(record) and type(record[-1]) not in _TERMINAL_TYPES


def _find_missing_data(record: m.Record) -> tuple[int, str] | None:
    """Return the message index and the reason if `record` lacks the data to check, or None."""
    request: Any = record[0]
    last_message: Any = record[-1]
    if isinstance(request, m.Question):
        return (
            (0, "the question has no `value`, and no `answer` follows")
            if last_message is request
            else None
        )
    if type(last_message) in _MOVE_QUESTION_TYPES and last_message.value is None:
        # A finding's record may end at the question that caused the violation.
        return None if request.clause else (-1, _MISSING_VALUE_ERROR)
    if type(last_message) is not m.Error and (
        _MOVE_QUESTION_TYPES | _EXPLICIT_MOVE_TYPES
    ).isdisjoint(map(type, record)):
        return 0, "the record has no move: no `trump`, `bid` or `card`"
    return None


def _diagnose_file_format(line: str) -> str | None:
    """Return an error message if `line` shows that the file is a JSON list or gzip data."""
    if line.replace(" ", "").strip()[:2] in ("[", "[{"):
        return "the messages are in a JSON list: put one on each line, as `jq -c .[]` does"
    if line.startswith("\x1f"):
        return "it is gzipped: give it a name that ends in .gz, or unpack it"
    return None


def _drop_last_question(record: m.Record) -> m.Record:
    """Return `record` without a final question or move, which an unparsed line may have refused."""
    return record[:-1] if type(record[-1]) in (*m.ASK_TYPES, m.SeatMove) else record


def check_request(request: m.Request) -> RuleSet:
    """Return the rule set of `request`, or raise `WizardError` if any field is invalid."""
    if request.protocol != m.PROTOCOL_VERSION:
        version_description = "is missing" if request.protocol is None else f"is {request.protocol}"
        raise WizardError(
            f"field `protocol` {version_description}, and "
            f"this release reads protocol {m.PROTOCOL_VERSION}"
        )
    try:
        rules = parse_rules(request.rules)
        if isinstance(request, m.PlayGame | m.PlayRound):
            require_card_play(rules)
    except WizardError as error:
        raise WizardError(f"field `rules`: {error}") from None
    if isinstance(request, m.PlayGame | m.LegalCards) and request.players not in PLAYER_COUNTS:
        raise WizardError(f"field `players`: Wizard is for 3 to 6, not {request.players}")
    if isinstance(request, m.ScoreSheet):
        try:
            new_sheet(rules, request.players)
        except RuleError as error:
            raise WizardError(f"field `players`: {error.reason}") from None
    if isinstance(request, m.PlayRound) and not 0 < request.size <= calculate_max_hand_size(
        request.players
    ):
        max_hand_size = calculate_max_hand_size(request.players)
        raise WizardError(f"field `size`: hands are of 1 to {max_hand_size}, not {request.size}")
    if isinstance(request, m.TrickWinner | m.TrickCredits):
        if len(request.cards) not in PLAYER_COUNTS:
            raise WizardError("field `cards`: a whole trick has 3 to 6 cards")
        if isinstance(request, m.TrickCredits) == rules.variant.one_winner:
            raise WizardError(
                f"field `rules`: `{m.get_type_name(request)}` is not for {rules.base}"
            )
    if isinstance(request, m.LegalCards) and not (
        request.hand and len(request.trick) < request.players
    ):
        raise WizardError(
            "fields `hand` and `trick`: there must be a card to play, and room for it"
        )
    return rules


def _normalize_value(message: m.Message, record: m.Record) -> None:
    """Normalize the card and suit names in the `value` of `message`, which follows `record`.

    The decoder cannot normalize these values, because their type depends on the context.
    """
    if isinstance(message, m.AskTrump) and message.value:
        with suppress(WizardError):  # the oracle reports an illegal suit
            message.value = parse_suit(message.value)
    elif isinstance(message, m.Moved | m.SeatMove) and isinstance(message.value, str):
        with suppress(WizardError):
            message.value = (parse_suit if message.kind == "trump" else parse_card)(message.value)
    elif isinstance(message, m.Answer):
        if len(record) != 1 or m.is_play_record(record):
            raise WizardError(
                "`answer` follows only a single question; in play, give the question a `value`"
            )
        if isinstance(record[0], m.LegalCards) and isinstance(message.value, list):
            message.value = [
                parse_card(card) if isinstance(card, str) else card for card in message.value
            ]
