"""Describes one message of a record in a sentence."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec import UNSET

from wizard_rules.clauses.explain import format_series
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.notation import SUIT_NAMES, format_moves

Entry = m.Message | Mapping[str, Any]
"""A decoded message, or the raw fields of a message that could not be decoded."""

_MAX_VALUE_LENGTH = 300
"""The characters of an engine's value or error that a caption shows, to keep it readable."""
_VERBS_BY_MOVE_KIND = {"trump": "name", "bid": "bid", "card": "play"}


def format_truncated_json(value: object) -> str:
    """Return `value` as JSON, truncated to `_MAX_VALUE_LENGTH` characters."""
    text = msgspec.json.encode(value).decode()
    return text if len(text) <= _MAX_VALUE_LENGTH else f"{text[:_MAX_VALUE_LENGTH]}…"


def _format_seats(seats: Iterable[object]) -> str:
    seat_list = list(seats)
    return f"seat{'s' * (len(seat_list) > 1)} {format_series(seat_list)}" if seat_list else "nobody"


def _format_verb(kind: str, is_refused: bool = False) -> str:
    return (
        f"tries to {_VERBS_BY_MOVE_KIND[kind]}" if is_refused else f"{_VERBS_BY_MOVE_KIND[kind]}s"
    )


def _describe_move(question: m.AskBid | m.AskCard, is_refused: bool) -> str:
    kind, offered = m.get_type_name(question), question.offered
    offer_text = (
        "" if offered is None else f" The engine offered {format_moves(offered) or 'nothing'}."
    )
    if question.value is None:
        return f"Seat {question.seat} is asked to {_VERBS_BY_MOVE_KIND[kind]}.{offer_text}"
    return f"Seat {question.seat} {_format_verb(kind, is_refused)} {question.value}.{offer_text}"


def _describe_trick(message: m.TrickTaken) -> str:
    if message.credits is not None:
        credit_phrases = [
            f"{credit_count} to seat {seat}"
            for seat, credit_count in enumerate(message.credits)
            if credit_count
        ]
        return (
            "The engine gives "
            f"{format_series(credit_phrases) if credit_phrases else 'nothing to anyone'}."
        )
    if message.winner is UNSET or message.winner is None:
        return "The trick is over."
    return f"The engine gives the trick to seat {message.winner}."


def format_caption(entry: Entry, is_refused: bool = False) -> str:
    """Return a sentence that describes `entry`. `is_refused` means that its move was rejected."""
    match entry:
        case m.PlayRound():
            return f"One round for {entry.players} players, with hands of {entry.size}."
        case m.PlayGame():
            return f"A game for {entry.players} players."
        case m.Score():
            return "The engine is asked for the points of one bid."
        case m.LegalCards():
            return "The engine is asked which cards this hand may play."
        case m.Question():
            return "The engine is asked who earns this trick. Seat 0 led it."
        case m.Answer():
            return f"The engine answers {format_truncated_json(entry.value)}."
        case m.AskDeal():
            deal_suffix = ", and is given these" if entry.value else ""
            return f"The engine asks for hands of {entry.size}{deal_suffix}."
        case m.AskTrump():
            subject = "The dealer" if entry.seat is None else f"Seat {entry.seat}"
            if entry.value is None:
                return f"{subject} is asked to name trump."
            suit = SUIT_NAMES.get(entry.value, entry.value)
            return f"{subject} {_format_verb('trump', is_refused)} {suit} as trump."
        case m.Dealt():
            return "The cards are dealt."
        case m.AskBid() | m.AskCard():
            return _describe_move(entry, is_refused)
        case m.Moved():
            verb = _format_verb(entry.kind)
            return f"The engine itself {verb} {entry.value} for seat {entry.seat}."
        case m.SeatMove():
            verb = _format_verb(entry.kind, is_refused)
            return f"Seat {entry.seat} {verb} {entry.value}, unasked."
        case m.Interlude():
            seat_suffix = "" if entry.seat is None else f", for seat {entry.seat}"
            return f"An interlude, which must change nothing: {entry.name}{seat_suffix}."
        case m.Pause():
            return "The engine waits" + (", and must take no move." if entry.blocking else ".")
        case m.Shown():
            return f"Seat {entry.seat} is shown {format_truncated_json(entry.value)}."
        case m.Refused():
            return "The engine refuses" + (f": {entry.reason}" if entry.reason else " that.")
        case m.TrickTaken():
            return _describe_trick(entry)
        case m.Scored():
            return "The round is scored."
        case m.Over():
            return f"The game is over. The engine gives the win to {_format_seats(entry.winners)}."
        case m.Done():
            return "The engine has finished."
        case m.Error():
            first_line = (entry.message or "it gives no reason").strip().partition("\n")[0]
            return f"The engine fails: {first_line[:_MAX_VALUE_LENGTH]}"
    return f"Next comes {format_truncated_json(entry)}."
