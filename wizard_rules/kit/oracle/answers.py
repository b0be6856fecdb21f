"""Checks an engine's answer to a single question against the rules. See also `sheets`."""

from typing import Any

import msgspec

from wizard_rules import RuleSet
from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.violations import TableState, Violation
from wizard_rules.kit.oracle import violation_builders
from wizard_rules.kit.protocol.decoding import is_card_name_error
from wizard_rules.kit.protocol.messages import (
    ANSWER_TYPES,
    Answer,
    Error,
    LegalCards,
    Message,
    Request,
    Score,
    TrickCredits,
    TrickWinner,
    get_type_name,
    is_unimplemented,
)
from wizard_rules.kit.transport.logs import excerpt_head
from wizard_rules.rules.deck import Hand
from wizard_rules.rules.scoring import select_score_clause
from wizard_rules.rules.variant import ClauseIds

_MAX_HEADLINE_LENGTH = 300
"""Characters kept of the first line of an `error`, which a summary quotes."""


def _list_legal_cards(rules: RuleSet, question: LegalCards) -> Hand:
    """Return the cards that `rules` allow from the hand of `question`."""
    return rules.legal_cards(
        question.players, question.hand, question.trick, question.trump, question.turned
    )


def compute_expected_answer(rules: RuleSet, question: Request) -> object:
    """Return the answer to `question` that `rules` require."""
    if type(question) is TrickWinner:
        return rules.trick_credits(question.cards, question.trump, question.turned).index(1)
    if type(question) is LegalCards:
        return list(_list_legal_cards(rules, question))
    if type(question) is TrickCredits:
        return list(rules.trick_credits(question.cards, None, question.turned))
    assert type(question) is Score
    return rules.score(question.bid, question.credits)


def classify_question(rules: RuleSet, question: Request) -> tuple[str, ClauseIds]:
    """Return the topic of `question` and the clauses of `rules` that `question` tests."""
    if type(question) is LegalCards:
        clauses = violation_builders.list_card_clauses(
            rules, question.hand, question.trick, question.turned
        )
        return "cards", (*clauses, "play.held-card")
    if type(question) is Score:
        return "score", (select_score_clause(question.bid, question.credits),)
    assert isinstance(question, TrickWinner | TrickCredits)
    trump = getattr(question, "trump", None)
    clauses = violation_builders.list_trick_clauses(rules, question.cards, trump, question.turned)
    # The question specifies trump, so it does not test how the engine determines trump.
    return "trick", clauses[:-1] if clauses[-1].startswith("trump.") else clauses


def count_question(
    rules: RuleSet, question: Request, clause_counts: ClauseCounts, check_count: int = 1
) -> None:
    """Add `check_count` checks of the clauses that `question` tests to `clause_counts`."""
    topic, clauses = classify_question(rules, question)
    clause_counts.count_resolved_clauses(rules, clauses, topic, check_count)


def check_answer(rules: RuleSet, question: Request, reply: Message) -> Violation | None:
    """Return the violation of `rules` in `reply` to `question`, or None if `reply` is correct."""
    if type(reply) is Error and is_unimplemented([question, reply]):
        return None
    violation = _find_reply_violation(rules, question, reply)
    return violation and violation.apply_clause_replacements(rules)


def parse_answer(question: Request, reply: Message) -> Any:
    """Return the typed value of `reply` to `question`, or a `Violation` if `reply` has none."""
    question_type = get_type_name(question)
    if isinstance(reply, Error):
        return build_error_violation(reply, question_type)
    if not isinstance(reply, Answer):
        return Violation(
            ("protocol.sequence",), mm.UnexpectedReply(question_type, get_type_name(reply))
        )
    try:
        return msgspec.convert(reply.value, ANSWER_TYPES[type(question)])
    except msgspec.ValidationError as error:
        mismatch = mm.MalformedAnswer(str(error), is_card_name_error(error), question_type)
        return Violation(("protocol.message",), mismatch)


def _find_reply_violation(rules: RuleSet, question: Request, reply: Message) -> Violation | None:
    """Return the violation in `reply` to `question`, if any, before clause replacements apply."""
    if type(reply) is Answer:
        expected, actual = compute_expected_answer(rules, question), reply.value
        if actual == expected and bool not in map(
            type, actual if type(actual) is list else [actual]
        ):
            return None
    question_type, actual = get_type_name(question), parse_answer(question, reply)
    if isinstance(actual, Violation):
        return actual

    if isinstance(question, Score):
        return (
            None
            if actual == expected
            else violation_builders.build_score_violation(
                rules, question.bid, question.credits, actual
            )
        )
    if isinstance(question, LegalCards):
        hand, trick = question.hand, question.trick
        if set(actual) == set(_list_legal_cards(rules, question)):
            return None
        table_state = TableState(
            question.players, len(hand), question.turned, question.trump, trick, hand
        )
        return violation_builders.build_card_violation(rules, table_state, "answers", actual)
    assert isinstance(question, TrickWinner | TrickCredits)
    player_count = len(question.cards)
    if isinstance(question, TrickWinner):
        actual = [int(position == actual) for position in range(player_count)]
    elif len(actual) != player_count:
        return Violation(
            ("protocol.message",),
            mm.LengthMismatch(question_type, "credits", "cards", player_count, len(actual)),
        )
    elif list(actual) == expected:
        return None
    table_state = TableState(
        player_count, 1, question.turned, getattr(question, "trump", None), question.cards
    )
    return violation_builders.build_trick_violation(
        rules, table_state, actual, is_trump_reported=True
    )


def build_error_violation(error: Error, question_type: str | None = None) -> Violation:
    """Return the violation for `error`, sent in play or in reply to a `question_type` question."""
    headline, _, details = (error.message or "it gave no reason").strip().partition("\n")
    mismatch = mm.EngineError(headline[:_MAX_HEADLINE_LENGTH], question_type)
    log = "\n".join(excerpt_head(details.splitlines()))
    return Violation(("protocol.crash",), mismatch, log=log)
