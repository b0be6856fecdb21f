"""Renders a mismatch as a summary and detail rows. The text is only output, and is never parsed."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.leak_text import build_leak_rows, format_leak
from wizard_rules.kit.model.sheet_mismatches import AfterEntry
from wizard_rules.kit.model.sheet_text import format_entry_context, format_sheet_summary
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.deck import Card, Hand
from wizard_rules.rules.notation import format_moves

DetailRows = tuple[tuple[str, str], ...]
"""Pairs of a label and a value."""

MAX_VALUE_LENGTH = 200
"""The maximum displayed length of a path, JSON value or decoder error. Input is unbounded."""
_MAX_MOVE_LENGTH = 40
"""The maximum displayed length of an out-of-turn move's value, which may be any string."""
_MAX_WINNER_COUNT = 20
"""The maximum number of displayed winners. An engine may report more seats than exist."""
_MAX_RANGE_COUNT = 30
"""The maximum number of ranges in a list of bids, so that the list fits on a few lines."""
_MIN_RANGE_LENGTH = 4
"""The minimum number of consecutive bids for which a range is as short as the list."""

_PARTICIPLES = {
    "offers": "offered",
    "refuses": "refused",
    "accepts": "accepted",
    "answers": "given",
}
_MOVE_VERBS = {"trump": "choose trump", "bid": "bid", "card": "play"}
_MOVE_TEMPLATES = {"trump": "choice of {} as trump", "bid": "bid of {}", "card": "card {}"}
_ORIGIN_VERBS = {"deal": "dealt", "first_bid": "bid first", "first_card": "played first"}
_DEAL_REQUIREMENTS = {
    "deal.equal-hands": "Each must hold {size}.",
    "deal.turn-card": "The next card must be turned.",
    "deal.turned-aside": "It must be one that was not dealt.",
}
_SEQUENCE_ERRORS: dict[mm.SequenceErrorKind, str] = {
    "cards_left_at_end": "The round ends with cards left, but all must be played.",
    "cards_left_at_scored": "The round is scored with cards left, but all must be played.",
    "deal_repeated": "`deal` comes again, but `dealt` must come first.",
    "deal_refused": "The engine refuses the kit's cards, and must deal them.",
    "deal_not_requested": "The engine deals its own cards, and must ask for the kit's.",
    "deal_requested": "The engine asks for cards, but was to deal its own.",
    "endless_rounds": "The engine deals round after round, and must end.",
    "second_round": "A second round is dealt, but one was asked for.",
    "trump_repeated": "Trump is chosen twice in one round, and not once.",
    "trick_before_cards": (
        "`trick` comes when no trick has been played, and must follow a trick's last card."
    ),
    "trick_unfinished": (
        "`trick` comes when the trick is unfinished, and must follow a trick's last card."
    ),
    "unprompted_refusal": "`refused` comes unasked, and must follow an answer.",
}


def format_summary(mismatch: mm.Mismatch) -> str:
    """Return the sentences that describe `mismatch`."""
    for format_group in _SUMMARY_FORMATTERS:
        if (summary := format_group(mismatch)) is not None:
            return summary
    raise TypeError(f"{type(mismatch).__name__} has no summary")


def _format_wrapper(mismatch: mm.Mismatch) -> str | None:
    """Return the summary of `mismatch` if it wraps another mismatch, or else None."""
    if not isinstance(mismatch, mm.Wrapper):
        return None
    summary = format_summary(mismatch.inner)
    match mismatch:
        case mm.AfterProbe(probe=probe):
            return f"After {_format_probe(probe)}, which must change nothing: {summary}"
        case AfterEntry():
            return f"{format_entry_context(mismatch)}: {summary}"
        case mm.OnStray(move=move):
            return f"The engine must refuse {format_move(move)} and go on. {summary}"
        case mm.OnIllegalAnswer(answer=answer):
            return f"The illegal answer {answer!r} is not refused. {summary}"
        case mm.DuringHandshake():
            return f"It never said hello. {summary}"
        case mm.DuringBatch():
            return f"{summary} That was at this question or soon after."
    return summary


def _format_legal_moves(mismatch: mm.Mismatch) -> str | None:
    """Return the summary of `mismatch` if it concerns legal cards or bids, or else None."""
    match mismatch:
        case mm.CardMismatch(action=action, trick=trick):
            position = f"After {format_moves(trick)}" if trick else "On the lead"
            participle = _PARTICIPLES[action]
            if mismatch.extra_cards:
                card = mismatch.extra_cards[0]
                return f"{position}, {card} is {participle}, but may not be played."
            card, negation = mismatch.withheld_cards[0], "not " * (action in ("offers", "answers"))
            return f"{position}, {card} may be played, but is {negation}{participle}."
        case mm.BidMismatch(action=action):
            bid = min(mismatch.mismatched_bids, key=str)
            if bid in mismatch.legal_bids:
                problem = (
                    f"may be made, but is {'not offered' if action == 'offers' else 'refused'}"
                )
            else:
                problem = f"is {_PARTICIPLES[action]}, but may not be made"
            return f"With a hand of {mismatch.hand_size}, the bid {bid} {problem}."
    return None


def _format_result(mismatch: mm.Mismatch) -> str | None:
    """Return the summary of `mismatch` if it concerns credits, scores or winners, or else None."""
    match mismatch:
        case mm.TrickMismatch(trick=trick):
            return (
                f"In the trick {format_moves(trick)}, the engine gives "
                f"{_format_trick_credits(mismatch, mismatch.actual_credits)}; "
                f"the rules give {_format_trick_credits(mismatch, mismatch.expected_credits)}."
            )
        case mm.RoundCreditsMismatch(expected, actual, points):
            source = (
                "The engine counts"
                if points is None
                else f"The points {format_moves(points)} are for"
            )
            return (
                f"{source} credits of {format_moves(actual)}, "
                f"but the tricks give {format_moves(expected)}."
            )
        case mm.ScoreMismatch(bid, credits, expected_points, actual_points, seat):
            subject = "A bid" if seat is None else f"Seat {seat}'s bid"
            caveat = " The engine may have counted the credits differently."
            return (
                f"{subject} of {bid} with {credits} earned scores {actual_points}, "
                f"not {expected_points}.{caveat * mismatch.may_be_miscounted}"
            )
        case mm.TotalsMismatch(expected_totals=expected, actual_totals=actual):
            return (
                f"The engine's totals are {format_moves(actual)}, but those before the round "
                f"plus its points are {format_moves(expected)}."
            )
        case mm.WinnerMismatch(totals, expected_seats, actual_seats):
            return (
                f"With totals {format_moves(totals)}, the "
                f"engine names {_format_winners(actual_seats)} "
                f"as the winner, not seat {' or '.join(map(str, expected_seats))}."
            )
    return None


def _format_turn_order(mismatch: mm.Mismatch) -> str | None:
    """Return the summary of `mismatch` if it concerns turn order, or else None."""
    match mismatch:
        case mm.DealerMismatch(expected, actual, previous_seat):
            return (
                f"Seat {previous_seat} dealt last, so seat {expected} must deal, "
                f"but seat {actual} does."
            )
        case mm.TrumpChooserMismatch(expected, actual):
            return f"Seat {actual} chooses trump, in place of seat {expected}, who dealt."
        case mm.BidderMismatch(expected, actual, origin):
            return (
                f"{_format_origin(origin)}, and seat {actual} is asked to bid "
                f"when it is the turn of seat {expected}."
            )
        case mm.PrematureCard(expected, actual):
            return f"Seat {actual} is asked for a card, but seat {expected} has yet to bid."
        case mm.FirstPlayerMismatch(expected, actual, origin, trick_number):
            return (
                f"{_format_origin(origin)}, and seat {actual} plays first "
                f"in trick {trick_number}, in place of seat {expected}."
            )
        case mm.NextPlayerMismatch(expected, actual, previous_seat):
            return f"After seat {previous_seat}, seat {actual} plays in place of seat {expected}."
        case mm.LeaderMismatch(expected, actual, trick):
            return (
                f"Seat {expected} wins {format_moves(trick)} and must lead, but seat {actual} does."
            )
        case mm.SkippedTurn(seat, legal_cards):
            return f"Seat {seat} may play any of {format_moves(legal_cards)}, but is not asked."
        case mm.ExtraTurn(seat, "bid"):
            return f"Seat {seat} is asked to bid a second time, but each seat bids once."
        case mm.ExtraTurn(seat):
            return f"Seat {seat} is asked for a card, but its hand is empty."
    return None


def _format_deal(mismatch: mm.Mismatch) -> str | None:
    """Return the summary of `mismatch` if it concerns rounds or deals, or else None."""
    match mismatch:
        case mm.RoundCountMismatch(player_count, expected, actual):
            if actual > expected:
                return f"The game goes on, and must end after round {expected}."
            return f"A game of {player_count} players ends after {actual} rounds, not {expected}."
        case mm.HandSizeMismatch(expected, actual, round_number):
            if round_number is None:
                return f"Hands of {actual} are dealt, not of {expected}."
            return f"Round {round_number} has hands of {actual}, not of {expected}."
        case mm.HandCountMismatch(expected, actual):
            return f"{actual} hands are dealt, not {expected}."
        case mm.InvalidDeal(clause, reason):
            requirement = _DEAL_REQUIREMENTS.get(clause, "").format(size=mismatch.expected_size)
            return f"{reason} {requirement}".strip()
        case mm.KitDealMismatch():
            return "The engine did not deal the kit's cards, and must deal exactly those."
        case mm.ConstantSeed():
            return (
                "The engine dealt the same cards at three launches, each with another `seed` in "
                "its request. Seed the shuffle from `seed`, or from the operating system."
            )
        case mm.RepeatedDeals(request_count):
            return (
                f"In {request_count} requests, each with its own seed, an earlier deal came again. "
                "The deck must be shuffled afresh."
            )
        case mm.ShuffleBias(event=event, deal_count=deal_count):
            return (
                f"{deal_count} deals are not those of a fair shuffle ({event}): "
                f"{mismatch.actual_count} times, and not about {mismatch.expected_count:.0f}."
            )
        case mm.BiasedShuffleSample():
            return ""
    return None


def _format_trump(mismatch: mm.Mismatch) -> str | None:
    """Return the summary of `mismatch` if it concerns trump, or else None."""
    match mismatch:
        case mm.TrumpMismatch(turned, chosen_suit, expected, actual):
            choice = f" and {chosen_suit} is chosen" if chosen_suit else ""
            return (
                f"{_format_turned_card(turned)}{choice}, "
                f"but trump is {actual or 'none'}, not {expected or 'none'}."
            )
        case mm.MissingTrumpChoice(turned, is_trump_reported, actual):
            result = f" Trump is {actual or 'none'}." * is_trump_reported
            return (
                f"{_format_turned_card(turned)}, so the dealer chooses trump, "
                f"but the engine asks nobody.{result}"
            )
        case mm.UnexpectedTrumpChoice(turned):
            return (
                f"{_format_turned_card(turned)}, so nobody chooses trump, "
                "but the engine has someone choose it."
            )
        case mm.TrumpAnswerMismatch("refuses", value):
            return f"{value} is refused as trump, but any suit may be chosen."
        case mm.TrumpAnswerMismatch(value=value):
            return f"{value!r} is accepted as trump, but only a suit may be."
    return None


def _format_view(mismatch: mm.Mismatch) -> str | None:
    """Return the summary of `mismatch` if it concerns the view of a seat, or else None."""
    match mismatch:
        case mm.BidViewMismatch(seat, owner_seat, expected_bids, actual_bids):
            expected, actual = expected_bids[owner_seat], actual_bids[owner_seat]
            predicate = "is not shown" if actual is None else f"is shown {actual} as"
            reason = "which it may not see yet" if expected is None else f"which is {expected}"
            return f"Seat {seat} {predicate} seat {owner_seat}'s bid, {reason}."
        case mm.HandViewMismatch(seat, owner_seat, expected_hands, actual_hands):
            cards = format_moves(actual_hands[owner_seat])
            expected_hand = expected_hands[owner_seat]
            if expected_hand is None:
                return (
                    f"Seat {seat} is shown {cards} in seat {owner_seat}'s hand, "
                    "which it may not see."
                )
            return (
                f"Seat {seat} is shown {cards or 'nothing'} as seat {owner_seat}'s hand, "
                f"which is {format_moves(expected_hand) or 'empty'}."
            )
        case mm.Leak():
            return format_leak(mismatch)
    return None


def _format_engine_failure(mismatch: mm.Mismatch) -> str | None:
    """Return the summary of `mismatch` if it is a crash, timeout or decoding error, or None."""
    match mismatch:
        case mm.EngineError(headline, question_type):
            task = f" to answer `{question_type}`" if question_type else ""
            return f"The engine failed{task}: {headline}"
        case mm.EngineExit(status, signal_name):
            if status >= 0:
                return f"The engine exited with status {status}."
            return f"The engine was ended ({signal_name})."
        case mm.EngineTimeout(timeout_seconds, has_unterminated_line):
            hint = " Its last line has no line end." * has_unterminated_line
            return (
                f"The engine sent no message for {timeout_seconds:g} s.{hint} "
                "If it is only slow, raise --timeout."
            )
        case mm.MalformedMessage(reason):
            return f"Broken message: {reason}."
        case mm.MalformedAnswer(reason, question_type=question_type):
            return f"In the answer to `{question_type}`: {reason[:MAX_VALUE_LENGTH]}."
        case mm.MalformedMove(reason, message_type=message_type):
            return f"In `{message_type}`, {reason}."
    return None


def _format_message_content(mismatch: mm.Mismatch) -> str | None:
    """Return the summary of `mismatch` if it concerns a field of a message, or else None."""
    match mismatch:
        case mm.LengthMismatch(message_type, field_name, unit, expected, actual):
            verb = "has" if unit == "seats" else "gave"
            return f"`{message_type}` {verb} {actual} {field_name} for {expected} {unit}."
        case mm.SeatOutOfRange(message_type, field_name, seat, player_count):
            return (
                f"`{message_type}` has {field_name} {seat}, but seats are 0 to {player_count - 1}."
                f"{_format_expected_seat(mismatch)}"
            )
        case mm.IncompleteMessage("credits"):
            return "`trick` needs `credits`: this game has no winner."
        case mm.IncompleteMessage("sees"):
            return "The lists in `sees` need one entry a seat."
    return None


def _format_message_order(mismatch: mm.Mismatch) -> str | None:
    """Return the summary of `mismatch` if it concerns message order, or else None."""
    match mismatch:
        case mm.SequenceError(kind):
            return _SEQUENCE_ERRORS[kind]
        case mm.MisplacedMessage(order_error):
            return order_error.summary
        case mm.UnexpectedReply(question_type, reply_type):
            return f"`{reply_type}` came in place of the answer to `{question_type}`."
        case mm.ProbeInsteadOfDeal(probe_type):
            return f"`{probe_type}` comes in place of the cards."
        case mm.OverlongRequest(message_count):
            return f"The request goes on past {message_count:,} messages, and must end."
        case mm.AcceptedStray(move, kind, seat):
            subject = "the dealer" if seat is None else f"seat {seat}"
            reason = f"{subject} is to {_MOVE_VERBS[kind]}" if kind else "no move is due"
            return f"The engine takes {format_move(move)}, and must refuse it: {reason}."
        case mm.QuestionNotRepeated(expected_type, expected_seat, actual_type, actual_seat):
            return (
                f"{'An answer is refused. ' * mismatch.follows_refused_answer}"
                f"The engine sends {_format_name_with_seat(actual_type, actual_seat)}, "
                f"and must send {_format_name_with_seat(expected_type, expected_seat)} again."
            )
    return None


_SUMMARY_FORMATTERS = (
    _format_wrapper,
    _format_legal_moves,
    _format_result,
    _format_turn_order,
    _format_deal,
    _format_trump,
    _format_view,
    _format_engine_failure,
    _format_message_content,
    _format_message_order,
    format_sheet_summary,
)
"""The formatters for the groups of mismatch types. Each returns None for other types."""


def build_detail_rows(mismatch: mm.Mismatch) -> DetailRows:
    """Return the rows that are displayed below the summary of `mismatch`."""
    if isinstance(mismatch, mm.Wrapper):
        return _build_context_rows(mismatch) + build_detail_rows(mismatch.inner)
    return _build_play_rows(mismatch) or _build_other_rows(mismatch)


def _build_context_rows(wrapper: mm.Wrapper) -> DetailRows:
    match wrapper:
        case mm.AfterProbe(violated_clause=clause) | AfterEntry(violated_clause=str(clause)):
            return (("then breaks", clause),)
        case mm.DuringRound(trick=trick, seat=seat, hand=hand):
            rows = (("trick", trick), (f"seat {seat} holds", hand))
            return tuple((label, format_moves(cards)) for label, cards in rows if cards)
        case mm.BetweenRounds(round_count=round_count, totals=totals):
            return ((f"totals after round {round_count}", format_moves(totals)),)
    return ()


def _build_play_rows(mismatch: mm.Mismatch) -> DetailRows:
    match mismatch:
        case mm.CardMismatch(action, seat, hand, trick, legal_cards, actual_cards):
            return (
                ("trick so far", format_moves(trick) or "nothing"),
                ("hand" if seat is None else f"seat {seat} holds", format_moves(hand)),
                ("rules allow", format_moves(legal_cards)),
                (f"engine {action}", format_moves(actual_cards) or "nothing"),
            )
        case mm.BidMismatch(action, seat, bids_by_seat=bids, totals=totals):
            return (
                ("bids by seat", format_moves("-" if bid is None else bid for bid in bids)),
                *([] if totals is None else [("totals", format_moves(totals))]),
                (f"seat {seat} may bid", _format_bid_ranges(mismatch.legal_bids)),
                (f"engine {action}", _format_bid_ranges(sorted(mismatch.actual_bids))),
            )
        case mm.TrickMismatch(trick, leader, inferred_from_points=points):
            return (
                (
                    "trick",
                    format_moves(trick) + ("" if leader is None else f", led by seat {leader}"),
                ),
                ("rules give", _format_trick_credits(mismatch, mismatch.expected_credits)),
                ("engine gives", _format_trick_credits(mismatch, mismatch.actual_credits)),
                *(
                    []
                    if points is None
                    else [("inferred from", f"the points, {format_moves(points)}")]
                ),
            )
        case mm.ScoreMismatch(bid, credits, expected, actual, inferred_from_totals=totals_pair):
            labels = ("totals before", "engine's totals")
            return (
                ("bid", str(bid)),
                ("earned", str(credits)),
                ("rules give", str(expected)),
                ("engine gives", str(actual)),
                *zip(labels, map(format_moves, totals_pair or ()), strict=False),
            )
        case mm.TotalsMismatch(previous_totals, points, expected_totals, actual_totals):
            return (
                ("totals before", format_moves(previous_totals)),
                ("points", format_moves(points)),
                ("rules give", format_moves(expected_totals)),
                ("engine's totals", format_moves(actual_totals)),
            )
        case mm.WinnerMismatch(_, expected_seats, actual_seats):
            return (
                ("rules name", f"seat {format_moves(expected_seats)}"),
                ("engine names", _format_winners(actual_seats)),
            )
    return ()


def _build_other_rows(mismatch: mm.Mismatch) -> DetailRows:
    match mismatch:
        case mm.InvalidDeal(hands=hands, turned=turned):
            return (("dealt", _format_hands(hands, turned)),)
        case mm.KitDealMismatch(expected_hands, expected_turned, actual_hands, actual_turned):
            return (
                ("kit gave", _format_hands(expected_hands, expected_turned)),
                ("engine dealt", _format_hands(actual_hands, actual_turned)),
            )
        case mm.ShuffleBias(event=event):
            return (
                ("event", event),
                ("fair shuffle", f"about {mismatch.expected_count:.0f} times"),
                ("engine", f"{mismatch.actual_count} times"),
            )
        case mm.MissingTrumpChoice() if mismatch.actual_trump or not mismatch.is_trump_reported:
            return (("if a bot chose it", "report the choice with `moved`, before `dealt`"),)
        case mm.Leak():
            return build_leak_rows(mismatch)
        case mm.AcceptedStray(is_question_repeated=True):
            return (("if it ignored the move", "send `refused` before asking again"),)
    return ()


def format_move(move: m.SeatMove) -> str:
    """Return `move` as a noun phrase, such as `seat 1's bid of 0`."""
    value = str(move.value)[:_MAX_MOVE_LENGTH]
    return f"seat {move.seat}'s {_MOVE_TEMPLATES[move.kind].format(value)}"


def _format_probe(probe: m.ProbeMessage) -> str:
    if isinstance(probe, m.SeatMove):
        return f"{format_move(probe)} is refused"
    return f"the interlude {_format_name_with_seat(probe.name, probe.seat)}"


def _format_name_with_seat(name: str, seat: int | None) -> str:
    """Return the message or interlude `name`, followed by `seat` unless `seat` is None."""
    return f"`{name}`" if seat is None else f"`{name}` for seat {seat}"


def _format_expected_seat(mismatch: mm.SeatOutOfRange) -> str:
    if mismatch.message_type == "trump":
        return " The dealer chooses trump."
    if mismatch.expected_seat is None:
        return ""
    if mismatch.field_name == "dealer":
        return f" Seat {mismatch.expected_seat} must deal."
    return f" It is the turn of seat {mismatch.expected_seat}."


def _format_origin(origin: mm.TurnOrigin) -> str:
    return f"Seat {origin.seat} {_ORIGIN_VERBS[origin.event]}"


def _format_turned_card(turned: Card | None) -> str:
    return f"{turned} is turned" if turned else "No card is turned"


def _format_hands(hands: Iterable[Hand], turned: Card | None) -> str:
    return f"{' / '.join(map(format_moves, hands))}, turned {turned or 'nothing'}"


def _format_winners(seats: Sequence[object]) -> str:
    return f"seat {format_moves(seats[:_MAX_WINNER_COUNT])}" if seats else "nobody"


def _format_trick_credits(mismatch: mm.TrickMismatch, credits: Sequence[float]) -> str:
    """Return the nonzero `credits`, each with its seat and its card in the trick of `mismatch`."""

    def format_recipient(position: int) -> str:
        if mismatch.leader is None:
            return f"position {position}"
        return f"seat {(mismatch.leader + position) % mismatch.player_count}"

    phrases = [
        f"{count} to {format_recipient(position)} ({mismatch.trick[position]})"
        for position, count in enumerate(credits)
        if count
    ]
    return " and ".join(phrases) or "nothing to anyone"


def _format_bid_ranges(bids: Iterable[object]) -> str:
    """Return the numbers in `bids` with consecutive ones as ranges, such as `0 to 7 9`."""
    numbers = [bid for bid in bids if isinstance(bid, int | float)]
    groups = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    ranges = [[bid for _, bid in group] for _, group in groups]
    phrases = [
        f"{values[0]} to {values[-1]}" if len(values) >= _MIN_RANGE_LENGTH else format_moves(values)
        for values in ranges
    ]
    return " ".join(phrases[:_MAX_RANGE_COUNT]) or "nothing"
