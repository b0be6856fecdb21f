"""Extracts the features that conditions match, from violations and from opportunities for them."""

from collections.abc import Iterator, Sequence
from types import UnionType
from typing import Any

from wizard_rules import RuleSet
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model import sheet_mismatches as sm
from wizard_rules.kit.model.conditions import Features
from wizard_rules.kit.model.crash_keys import compute_crash_feature
from wizard_rules.kit.model.transcript import RoundLog
from wizard_rules.kit.model.violations import TableState, Violation, resolve_clauses
from wizard_rules.kit.oracle import violation_builders
from wizard_rules.kit.oracle.answers import classify_question
from wizard_rules.kit.oracle.deals import DEALER_DEPENDENT_CLAUSES, OPENING_TURN_CLAUSES
from wizard_rules.kit.oracle.sheet_records import (
    find_final_state,
    iter_entered_rounds,
)
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.sheet_entries import (
    EditEntry,
    InterludeEntry,
    RoundEntry,
    get_entry_kind,
)
from wizard_rules.rules.deck import DECK, JESTER, WIZARD, Card, Suit
from wizard_rules.rules.notation import SUIT_NAMES
from wizard_rules.rules.scoring import select_score_clause
from wizard_rules.rules.variant import ClauseIds

Opportunity = tuple[ClauseIds | None, Features]
"""A check that could have failed: the clauses that it tests (None for any), and its features."""

_DEALER_RELATIVE_CLAUSES = OPENING_TURN_CLAUSES - {"bid.order"}
"""The clauses that apply only to an opening turn, which is counted from the dealer."""
_TURN_ORDER_CLAUSES = DEALER_DEPENDENT_CLAUSES | {"play.clockwise", "play.winner-leads"}


def _classify_card(card: Card | None) -> str:
    """Return the feature value for the category of `card`: absent, ordinary, Wizard or Jester."""
    return "nothing" if card is None else "ordinary" if card.suit else str(card)


def _format_suit(suit: Suit | None) -> str:
    """Return the feature value for `suit`."""
    return SUIT_NAMES[suit] if suit else "none"


def _find_first_suit(table_state: TableState) -> Suit | None:
    """Return the suit of the first ordinary card in the trick of `table_state`, if any."""
    return next((card.suit for card in table_state.trick if card.suit), None)


def _classify_card_role(card: Card, table_state: TableState) -> str:
    """Return the feature value that relates `card` to the suit led and trump of `table_state`."""
    if not card.suit:
        return str(card)
    if card.suit == _find_first_suit(table_state):
        return "suit led"
    return "trump" if card.suit == table_state.trump else "other suit"


def _extract_round_features(table_state: TableState) -> Features:
    """Return the features for the hand size and, if known, the turned card of `table_state`."""
    return [
        ("hand-size", table_state.hand_size),
        *[("turned", _classify_card(table_state.turned))] * table_state.is_turned_card_known,
    ]


def _extract_table_features(table_state: TableState, is_in_play: bool) -> Features:
    """Return the features of `table_state` at a choice of card or at a complete trick.

    The hand size is included only if `is_in_play`, because a single question has no round.
    """
    trick, hand = table_state.trick, table_state.hand
    features: Features = [
        ("players", table_state.player_count),
        *(
            feature
            for feature in _extract_round_features(table_state)
            if is_in_play or feature[0] != "hand-size"
        ),
        ("trump", _format_suit(table_state.trump)),
        ("led", _classify_card(trick[0] if trick else None)),
        ("suit-led", _format_suit(_find_first_suit(table_state))),
        ("wizards-played", trick.count(WIZARD)),
        ("jesters-played", trick.count(JESTER)),
    ]
    if hand:
        features += [("wizards-held", hand.count(WIZARD)), ("jesters-held", hand.count(JESTER))]
        features += [("cards-held", len(hand)), ("position", len(trick))]
    return features


def _extract_bid_result_features(bid: float, credits: float) -> Features:
    """Return the features that compare `bid` with the earned `credits`."""
    bid_result = "made" if bid == credits else "too high" if bid > credits else "too low"
    return [
        ("bid-was", bid_result),
        ("bid", bid),
        ("earned", credits),
        ("miss", abs(bid - credits)),
    ]


def _extract_game_outcome_features(
    record: m.Record, reported_winners: Sequence[object] = ()
) -> Features:
    """Return the features of the final totals in `record` and of `reported_winners`."""
    if not (
        totals := getattr(_find_previous_message(record, len(record), m.Scored), "totals", None)
    ):
        return []
    return _extract_totals_features(totals, reported_winners)


def _extract_totals_features(
    totals: Sequence[float], reported_winners: Sequence[object] = ()
) -> Features:
    """Return the features of the final `totals` and of `reported_winners`."""
    best_total, second_total = max(totals), max(set(totals) - {max(totals)}, default=max(totals))
    sign = "negative" if best_total < 0 else "positive" if best_total else "zero"
    features: Features = [("best-sign", sign), ("best-total", best_total)]
    features += [("tied", totals.count(best_total)), ("margin", best_total - second_total)]
    if reported_winner_totals := {
        total for seat, total in enumerate(totals) if seat in reported_winners
    }:
        runner_up_label = "the runner-up" + " too" * (best_total in reported_winner_totals)
        features.append(
            (
                "names",
                runner_up_label
                if reported_winner_totals - {best_total} == {second_total}
                else "another seat",
            )
        )
    return features


def _find_previous_message(record: m.Record, end_index: int, message_type: type | UnionType) -> Any:
    """Return the last `message_type` message of `record` before `end_index`, or None."""
    earlier_messages = (record[index] for index in range(min(end_index, len(record)) - 1, 0, -1))
    return next(
        (message for message in earlier_messages if isinstance(message, message_type)), None
    )


def extract_violation_features(violation: Violation, record: m.Record) -> Features:
    """Return the features of `violation` in `record` that known-failure conditions match."""
    return _extract_specific_features(violation.mismatch.root) + _extract_topic_features(
        violation, record
    )


def _extract_specific_features(mismatch: mm.Mismatch) -> Features:
    """Return the features that only the type of `mismatch` has, whatever its clause."""
    match mismatch:
        case mm.InvalidDeal(surplus_cards=cards):
            return [("spare-card", str(card)) for card in cards]
        case mm.ConstantSeed():
            return [("bias", "constant seed")]
        case mm.RepeatedDeals():
            return [("bias", "repeats")]
        case mm.ShuffleBias(category):
            return [("bias", category)]
        case mm.QuestionNotRepeated(question_type, follows_refused_answer=True):
            return [("refused", question_type)] if question_type != "deal" else []
    return []


def _extract_topic_features(violation: Violation, record: m.Record) -> Features:
    """Return the features of `violation` in `record` that depend on its topic and clause."""
    table_state = violation.table_state
    topic = violation.topic
    player_count = getattr(record[0], "players", None)
    is_in_play = m.is_play_record(record)
    is_directly_observed = not (violation.is_ambiguous or violation.interlude_name)
    if (
        table_state
        and violation.mismatched_values
        and topic in ("cards", "trick")
        and is_directly_observed
    ):
        error_features = (
            _extract_card_features(violation, table_state, record)
            if table_state.hand
            else _extract_trick_features(violation)
        )
        return error_features + _extract_table_features(table_state, is_in_play)
    features: Features = [("players", player_count)] if player_count else []
    features += _extract_round_features(table_state) if table_state else []
    if violation.interlude_name:
        return [("interlude", violation.interlude_name.lower())]
    stray_kind = getattr(violation.probe, "kind", None)
    if stray_kind and violation.candidate_clauses[0] in ("game.in-turn", "protocol.refusal"):
        return [("error", "other"), ("stray", stray_kind)]  # Too few samples for other features.
    if violation.is_ambiguous and not (topic == "score" and len(violation.candidate_clauses) == 1):
        return features  # The fault may be at any step of the round.
    if violation.entry_count is not None and topic != "score":
        return features + _extract_sheet_features(violation.mismatch, player_count or 1)
    if topic == "bids" and table_state:
        return features + _extract_bid_features(violation, table_state, record)
    if topic == "trump" and table_state:
        reported_trump = getattr(
            _find_previous_message(record, violation.message_index + 1, m.Dealt), "trump", None
        )
        return [
            *features,
            ("error", "wrong trump"),
            ("engine-trump", _format_suit(reported_trump or None)),
        ]
    if topic == "score":
        return features + _extract_score_features(violation.mismatch.root)
    return features + _extract_control_flow_features(violation, record)


def _extract_legal_move_features(violation: Violation, record: m.Record) -> Features:
    """Return the features of a `violation` that allows too many or too few moves.

    If the question in `record` offers moves, one feature is whether the offer has the same error.
    """
    features: Features = [
        ("error", "allows too much" if is_excess else "allows too little")
        for is_excess in {is_excess for is_excess, _ in violation.mismatched_values}
    ]
    question = _find_previous_message(record, violation.message_index + 1, m.AskBid | m.AskCard)
    if question and question.offered is not None:
        is_offer_incorrect = any(
            (move in question.offered) == is_excess
            for is_excess, move in violation.mismatched_values
        )
        features.append(("offer", "wrong" if is_offer_incorrect else "right"))
    return features


def _extract_card_features(
    violation: Violation, table_state: TableState, record: m.Record
) -> Features:
    """Return the features of the mismatched cards of `violation` in `table_state`."""
    features = _extract_legal_move_features(violation, record)
    for _, card in violation.mismatched_values:
        role = _classify_card_role(card, table_state) if card in table_state.hand else "not held"
        features += [("card", str(card)), ("card-is", role)]
    return features


def _classify_bid(bid: float, hand_size: int) -> str:
    """Return the feature value that relates `bid` to `hand_size`."""
    if bid % 1:
        return "a fraction"
    if bid <= 0:
        return "negative" if bid else "zero"
    if bid == hand_size:
        return "the hand"
    return "within the hand" if bid < hand_size else "over the hand"


def _extract_bid_features(
    violation: Violation, table_state: TableState, record: m.Record
) -> Features:
    """Return the features of the mismatched bids of `violation` in `table_state`."""
    category_features = [
        ("wrong-bid", _classify_bid(bid, table_state.hand_size))
        for _, bid in violation.mismatched_values
    ]
    lowest_bid = min(bid for _, bid in violation.mismatched_values)
    return [
        *_extract_legal_move_features(violation, record),
        *category_features,
        ("lowest-wrong-bid", lowest_bid),
    ]


def _extract_trick_features(violation: Violation) -> Features:
    """Return the features of the cards that receive incorrect credits in `violation`."""
    table_state = violation.table_state
    assert table_state
    overcredited_cards = [card for is_excess, card in violation.mismatched_values if is_excess]
    undercredited_cards = [card for is_excess, card in violation.mismatched_values if not is_excess]
    features: Features = [("error", "wrong credits")]
    features += [("card", str(card)) for card in overcredited_cards]
    features += [
        ("favoured-is", _classify_card_role(card, table_state)) for card in overcredited_cards
    ]
    features += [("denied", str(card)) for card in undercredited_cards]
    features += [("denied-rank", card[0]) for card in undercredited_cards if card.suit]
    features += [
        ("denied-is", _classify_card_role(card, table_state)) for card in undercredited_cards
    ]
    if not (overcredited_cards and undercredited_cards):
        features.append(("favours", "an extra card" if overcredited_cards else "no card"))
    elif (
        len(overcredited_cards) == len(undercredited_cards) == 1
        and overcredited_cards[0].suit
        and undercredited_cards[0].suit
    ):
        (winner,), (loser,) = overcredited_cards, undercredited_cards
        is_winner_later = table_state.trick.index(winner) > table_state.trick.index(loser)
        rank_relation = "lower wins" if winner.rank < loser.rank else "higher wins"
        features.append(("favours", "a later card" if is_winner_later else "an earlier card"))
        features.append(("ranks", "equal" if winner.rank == loser.rank else rank_relation))
    return features


def _extract_score_features(mismatch: mm.Mismatch) -> Features:
    """Return the features of `mismatch`, which is about one seat's points or about all totals."""
    if isinstance(mismatch, mm.ScoreMismatch):
        features = _compare_points([mismatch.expected_points], [mismatch.actual_points])
        return features + _extract_bid_result_features(float(mismatch.bid), float(mismatch.credits))
    assert isinstance(mismatch, mm.TotalsMismatch)
    return _compare_points(mismatch.expected_totals, mismatch.actual_totals)


def _compare_points(expected_points: Sequence[float], actual_points: Sequence[float]) -> Features:
    """Return the features of each entry of `actual_points` that differs from `expected_points`."""
    features: Features = []
    pairs = zip(map(float, expected_points), map(float, actual_points), strict=True)
    for expected, actual in pairs:
        if actual != expected:
            features.append(("error", "too many points" if actual > expected else "too few points"))
            features += [("off-by", actual - expected), ("engine-points", actual)]
    return features


def _extract_control_flow_features(violation: Violation, record: m.Record) -> Features:
    """Return the features of a `violation` of turn order, game length or outcome, or of a crash."""
    clause, message_index = violation.candidate_clauses[0], violation.message_index
    message = record[min(message_index, len(record) - 1)]
    if "protocol.crash" in violation.candidate_clauses:
        return [("error", "crash"), ("crash", compute_crash_feature(violation.mismatch))]
    if clause == "game.end":
        return _extract_round_count_features(
            not isinstance(message, m.Over | m.Done),
            sum(type(entry) is m.Dealt for entry in record),
            getattr(record[0], "players", 1),
        )
    if isinstance(message, m.Over):
        error = "wrong winner" if message.winners else "no winner"
        return [("error", error), *_extract_game_outcome_features(record, message.winners)]
    if clause in _TURN_ORDER_CLAUSES and isinstance(message, m.Dealt | m.AskBid | m.AskCard):
        # The offset is from the last seat that made this kind of move, or else from the dealer.
        previous_message = _find_previous_message(record, message_index, m.Dealt | type(message))
        if clause in _DEALER_RELATIVE_CLAUSES:
            previous_message = _find_previous_message(record, message_index, m.Dealt)
        seats = [
            getattr(entry, "seat", getattr(entry, "dealer", 0))
            for entry in (message, previous_message)
        ]
        if None in seats:  # Reporting the dealer is optional.
            return [("error", "wrong seat")]
        seat_offset = (seats[0] - seats[1] + 1) % getattr(record[0], "players", 1) - 1
        return [("error", "wrong seat"), ("seats-on", seat_offset), ("seat", seats[0])]
    return [("error", "other")]


def _classify_tricks(credits: Sequence[int], hand_size: int) -> list[str]:
    """Return the value of the `wrong-tricks` feature for `credits`, if they have one."""
    if min(credits, default=0) < 0:
        return ["negative"]
    if sum(credits) == hand_size:
        return []
    return ["too few" if sum(credits) < hand_size else "too many"]


def _extract_sheet_features(mismatch: mm.Mismatch, player_count: int) -> Features:
    """Return the features of a score keeper's `mismatch`, other than one of a round's score."""
    match mismatch:
        case sm.AfterEntry(entry=entry) if not isinstance(entry, InterludeEntry):
            return [("error", "other"), ("entry", get_entry_kind(entry))]
        case sm.RefusedEntry(entry):
            return [("error", "allows too little"), ("entry", get_entry_kind(entry))]
        case sm.AcceptedEntry(RoundEntry() | EditEntry() as entry, int(hand_size)):
            wrong_bids = (bid for bid in entry.bids if not 0 <= bid <= hand_size)
            return [
                ("error", "allows too much"),
                ("entry", get_entry_kind(entry)),
                *(("wrong-bid", _classify_bid(bid, hand_size)) for bid in wrong_bids),
                *(("wrong-tricks", label) for label in _classify_tricks(entry.credits, hand_size)),
            ]
        case sm.AcceptedEntry():
            return [("error", "allows too much")]
        case mm.RoundCountMismatch(_, expected_count, actual_count):
            return _extract_round_count_features(
                actual_count > expected_count, actual_count, player_count
            )
        case mm.WinnerMismatch(totals, _, winners) | sm.SeparatedTie(totals, _, winners):
            error = "wrong winner" if winners else "no winner"
            return [("error", error), *_extract_totals_features(totals, winners)]
        case mm.SeatMismatch():
            return [("error", "wrong seat")]
    return [("error", "other")]


def _extract_round_count_features(
    is_too_long: bool, round_count: int, player_count: int
) -> Features:
    """Return the features of a game of `player_count` players that has `round_count` rounds."""
    return [
        ("error", "too many rounds" if is_too_long else "too few rounds"),
        ("rounds", round_count),
        ("off-by", round_count - len(DECK) // player_count),
    ]


def iter_opportunities(
    record: m.Record, round_logs: Sequence[RoundLog], rules: RuleSet, topic: str
) -> Iterator[Opportunity]:
    """Yield an opportunity for each check of `topic` in `record`, whether it passed or failed.

    `round_logs` are the rounds of `record`, transcribed under `rules`.
    """
    request: Any = record[0]  # `topic` determines the type of a single question.
    if isinstance(request, m.PlayGame):
        for round_log in round_logs:
            for clauses, features in _iter_round_opportunities(round_log, rules, topic):
                yield clauses and resolve_clauses(rules, clauses), features
        if topic == "other":
            is_game_over = any(type(message) is m.Over for message in record[-2:])
            yield (
                None,
                [
                    ("players", request.players),
                    *(_extract_game_outcome_features(record) if is_game_over else ()),
                ],
            )
        return
    if isinstance(request, m.ScoreSheet):
        yield from _iter_sheet_opportunities(record, rules, topic)
        return
    question_topic, clauses = classify_question(rules, request)
    if question_topic == topic == "score":
        yield (
            resolve_clauses(rules, clauses),
            _extract_bid_result_features(request.bid, request.credits),
        )
    elif question_topic == topic:
        trick, hand = (request.trick, request.hand) if topic == "cards" else (request.cards, ())
        player_count = getattr(request, "players", len(trick))
        trump = getattr(request, "trump", None)
        table_state = TableState(player_count, 1, request.turned, trump, trick, hand)
        yield (
            resolve_clauses(rules, clauses),
            _extract_table_features(table_state, is_in_play=False),
        )


def _iter_round_opportunities(
    round_log: RoundLog, rules: RuleSet, topic: str
) -> Iterator[Opportunity]:
    """Yield an opportunity for each check of `topic` in `round_log` under `rules`."""
    round_state = round_log.game.round
    round_context = (round_log.players, round_log.size, round_state.turned, round_state.trump)
    round_features = [
        ("players", round_log.players),
        *_extract_round_features(TableState(*round_context)),
    ]
    if topic == "cards":
        for _, hand, trick in round_log.list_card_plays():
            if len(set(hand)) > 1:
                clauses = (
                    *violation_builders.list_card_clauses(rules, hand, trick, round_state.turned),
                    "play.held-card",
                )
                yield (
                    clauses,
                    _extract_table_features(
                        TableState(*round_context, trick, hand), is_in_play=True
                    ),
                )
    elif topic == "trick":
        for finished_trick in round_log.tricks:
            clauses = violation_builders.list_trick_clauses(
                rules, finished_trick.cards, round_state.trump, round_state.turned
            )
            yield (
                clauses,
                _extract_table_features(
                    TableState(*round_context, finished_trick.cards), is_in_play=True
                ),
            )
    elif topic == "score":
        for bid, credits in zip(round_state.bids, round_log.game.credits, strict=True):
            if round_log.scored and bid is not None:
                yield (
                    (select_score_clause(bid, credits), "score.totals"),
                    round_features + _extract_bid_result_features(bid, credits),
                )
    elif topic == "trump":
        yield (
            (rules.variant.clause_selectors.select_trump_clause(round_state.turned),),
            round_features,
        )
    else:
        # For the topic "other", the player count is yielded once per request instead.
        yield None, round_features[topic == "other" :]


def _iter_sheet_opportunities(
    record: m.Record, rules: RuleSet, topic: str
) -> Iterator[Opportunity]:
    """Yield an opportunity for each score in the sheet `record`, or one for its final totals."""
    request: Any = record[0]
    player_features: Features = [("players", request.players)]
    if topic != "score":
        if state := find_final_state(record, rules):
            yield (
                ("game.winner", "game.tie"),
                player_features + _extract_totals_features(state.totals),
            )
        yield ("protocol.crash", "game.end", "sheet.players"), player_features
        return
    for hand_size, entry in iter_entered_rounds(request, rules):
        for bid, credits in zip(entry.bids, entry.credits, strict=True):
            yield (
                resolve_clauses(rules, (select_score_clause(bid, credits), "score.totals")),
                [
                    *player_features,
                    ("hand-size", hand_size),
                    *_extract_bid_result_features(bid, credits),
                ],
            )
