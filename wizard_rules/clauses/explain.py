"""Explain a trick or a hand in English, for the terminal, the site and the playground."""

from collections.abc import Iterable

from attrs import evolve, frozen

from wizard_rules import RuleSet, parse_rules
from wizard_rules.errors import RuleError, WizardError
from wizard_rules.rules.deck import DECK_COPY_COUNTS, Card, Hand, Suit, Trick, find_excess_cards
from wizard_rules.rules.notation import SUIT_NAMES, parse_card, parse_cards, parse_suit
from wizard_rules.rules.ruleset import iter_neighbor_rule_sets
from wizard_rules.rules.seats import PLAYER_COUNTS
from wizard_rules.rules.trump import can_dealer_choose_trump

_HOUSE_LEGAL_CARDS_CLAUSE = "house.legal_cards"
_HOUSE_RULE_REASON = "by the house rule"
_CREDIT_REASONS = {
    "trick.first-wizard": "the first Wizard",
    "trick.highest-trump": "the highest trump",
    "trick.highest-led": "the highest of the suit led",
    "trick.only-jesters": "the first of only Jesters",
    "jarvis.only-jesters": "the first of only Jesters",
    "jarvis.wizard-credit": "the first Wizard",
    "jarvis.wizard-double": "the first Wizard, doubled by the turned Wizard",
    "jarvis.later-wizards": "a later Wizard that earns",
    "jarvis.wizard-beside": "the high card, beside the Wizard",
    "jarvis.highest": "the highest live card of the final suit",
    "jarvis.empty-trick": "the best live card, with none in the final suit",
}
_NO_CREDIT_REASONS = {
    "deck.rank-order": "outranked in its suit",
    "trick.first-wizard": "beaten by the first Wizard",
    "trick.highest-trump": "trumped",
    "trick.highest-led": "neither trump nor of the suit led",
    "trick.jester-loses": "a Jester loses",
    "trick.only-jesters": "not the first Jester",
    "jarvis.only-jesters": "one of only Jesters",
    "jarvis.later-wizards": "not the first Wizard",
    "jarvis.last-jester": "a last Jester does nothing",
    "jarvis.jester-changes": "makes a change pending",
    "jarvis.negation": "negated by the Jester before it",
    "jarvis.jester-turned": "negated by the turned Jester",
    "jarvis.last-round": "negated, as under a turned Jester",
    "jarvis.wizard-turned": "the suit is wizard",
    "jarvis.wizard-suit": "the suit became wizard",
    "jarvis.wizard-beside": "the Wizard takes the trick",
    "jarvis.highest": "not of the final suit",
    "jarvis.empty-trick": "not of the final suit",
}


@frozen
class CardResult:
    """The credits that one card of a complete trick earns, with the reason and the clause."""

    card: Card
    credits: int
    reason: str
    clause: str


@frozen
class Explanation:
    """The explanation of the legal cards of a hand, or of the credits of a complete trick.

    If `hand` is not empty, `trick` is incomplete and `legal_cards` holds the result. Otherwise
    `card_results` holds the result.
    """

    rules: RuleSet
    turned: Card | None
    trump: Suit | None
    trick: Trick
    hand: Hand
    summary: str
    card_results: tuple[CardResult, ...]
    legal_cards: Hand
    clauses: tuple[str, ...]
    """The clauses that decided the result, ordered from most to least specific."""

    @property
    def result(self) -> tuple[object, ...]:
        """The legal cards, or the credits of each card in play order."""
        return self.legal_cards or tuple(card_result.credits for card_result in self.card_results)


def format_series(items: Iterable[object], conjunction: str = "and") -> str:
    """Join `items` with commas and a final `conjunction`, as in `a, b and c`."""
    *leading_items, last_item = map(str, items)
    return f"{', '.join(leading_items)} {conjunction} {last_item}" if leading_items else last_item


def describe_legal_cards(hand: Hand, legal_cards: Hand) -> str:
    if set(legal_cards) == set(hand):
        return "Any card may be played"
    return f"Only {format_series(dict.fromkeys(legal_cards), 'or')} may be played"


def list_negated_indices(rules: RuleSet, trick: Trick, turned: Card | None) -> list[int]:
    """Return the indices of the ordinary cards of `trick` that cannot earn a credit."""
    contenders = rules.contenders(trick, turned)
    return [index for index, card in enumerate(trick) if card.suit and card not in contenders]


def explain_play(
    rules: RuleSet, trick: Trick, hand: Hand, turned_card: Card | None, trump: Suit | None = None
) -> Explanation:
    """Explain which cards of `hand` may be played to `trick`.

    If `hand` is empty, explain the credits of the complete `trick` instead. `trump` is the dealer's
    choice, and is used only if `rules` gives the dealer a choice.
    """
    _validate_cards(trick, hand, turned_card)
    if not hand and trump is None and can_dealer_choose_trump(rules.trump_options(turned_card)):
        clause = rules.variant.resolve_clause("trump.wizard-turned")
        raise RuleError(clause, f"{turned_card or 'Nothing'} is turned: say which suit is trump.")

    def explain_with_rules(rules: RuleSet) -> Explanation:
        options = rules.trump_options(turned_card)
        effective_trump = trump if trump in options else options[0]
        if hand:
            return _explain_hand(rules, trick, hand, turned_card, effective_trump)
        return _explain_trick(rules, trick, turned_card, effective_trump)

    explanation = explain_with_rules(rules)
    deciding_options = [
        option
        for option, neighbor_rules in iter_neighbor_rule_sets(rules)
        if neighbor_rules.value(option) == option.default
        and _extract_outcome(explain_with_rules(neighbor_rules)) != _extract_outcome(explanation)
    ]
    option_sentences = "".join(
        f" The option {option.name}={rules.value(option)} decides this."
        for option in deciding_options
    )
    clauses = map(
        rules.variant.resolve_clause,
        [*(option.clause for option in deciding_options), *explanation.clauses],
    )
    return evolve(
        explanation,
        summary=explanation.summary + option_sentences,
        clauses=tuple(dict.fromkeys(clauses)),
    )


def _extract_outcome(explanation: Explanation) -> object:
    """Return the part of `explanation` that is compared between rule sets.

    Trump is part of the outcome of a complete trick, but does not affect the legal cards of a hand.
    """
    return explanation.legal_cards or (explanation.result, explanation.trump)


def explain_from_text(
    rules: RuleSet | str, trick: str, hand: str, turned: str, trump: str = ""
) -> Explanation:
    """Parse the user-entered `trick`, `hand`, `turned` and `trump`, and call `explain_play`.

    `turned` is empty or `none` in the last round.
    """
    turned_card = None if turned.strip().lower() in ("", "none") else parse_card(turned)
    trump_suit = parse_suit(trump) if trump.strip() else None
    return explain_play(
        parse_rules(rules), parse_cards(trick), parse_cards(hand), turned_card, trump_suit
    )


def _validate_cards(trick: Trick, hand: Hand, turned_card: Card | None) -> None:
    for card in find_excess_cards([*trick, *hand, turned_card]):
        raise RuleError("deck.cards", f"The deck has only {DECK_COPY_COUNTS[card]} of {card}.")
    if hand and len(trick) >= max(PLAYER_COUNTS):
        raise WizardError("A trick that is still to be played to has at most 5 cards.")
    if not hand and len(trick) not in PLAYER_COUNTS:
        raise WizardError("Give a whole trick of 3 to 6 cards, or a hand to play from.")


def _format_suit(suit: str) -> str:
    return SUIT_NAMES.get(suit, suit)


def _explain_hand(
    rules: RuleSet, trick: Trick, hand: Hand, turned_card: Card | None, trump: Suit | None
) -> Explanation:
    legal_cards = rules.legal_cards(max(PLAYER_COUNTS), hand, trick, trump, turned_card)
    suit = rules.suit_to_follow(trick, turned_card)
    clauses = rules.variant.clause_selectors.select_legal_card_clauses(
        rules, hand, trick, turned_card
    )
    reason = f"the suit to follow is {_format_suit(suit)}" if suit else "there is no suit to follow"
    if suit and legal_cards == hand:
        reason += ", and it rules out no card of this hand"
    if _HOUSE_LEGAL_CARDS_CLAUSE in rules.variant.house_rules:
        reason = _HOUSE_RULE_REASON
    summary = f"{describe_legal_cards(hand, legal_cards)}: {reason}."
    if not all(card.suit for card in hand):
        clauses += ("play.special-any-time",)
    return Explanation(rules, turned_card, trump, trick, hand, summary, (), legal_cards, clauses)


def _explain_trick(
    rules: RuleSet, trick: Trick, turned_card: Card | None, trump: Suit | None
) -> Explanation:
    credits = rules.trick_credits(trick, trump, turned_card)
    selectors = rules.variant.clause_selectors
    deciding_clauses = tuple(
        map(
            rules.variant.resolve_clause,
            selectors.iter_deciding_clauses(rules, trick, trump, turned_card),
        )
    )
    card_results = tuple(
        CardResult(
            card,
            card_credits,
            (_CREDIT_REASONS if card_credits else _NO_CREDIT_REASONS).get(
                clause, _HOUSE_RULE_REASON
            ),
            clause,
        )
        for card, card_credits, clause in zip(trick, credits, deciding_clauses, strict=True)
    )
    earning_results = [card_result for card_result in card_results if card_result.credits]
    clauses = (
        *(card_result.clause for card_result in earning_results),
        *deciding_clauses,
        *selectors.select_suit_clauses(trick, turned_card),
    )
    if rules.variant.has_trump:
        suit_sentence = (
            f"{_format_suit(trump).capitalize()} are trump." if trump else "There is no trump."
        )
        clauses += (selectors.select_trump_clause(turned_card),)
    else:
        suit = rules.trick_suit(trick, turned_card)
        suit_sentence = f"The final suit is {_format_suit(suit)}." if suit else "No suit is set."
    verb = "wins" if rules.variant.one_winner else "earns {}"
    outcome = " ".join(
        f"{card_result.card} {verb.format(card_result.credits)}: {card_result.reason}."
        for card_result in earning_results
    )
    summary = f"{suit_sentence} {outcome or 'Nobody earns.'}"
    return Explanation(rules, turned_card, trump, trick, (), summary, card_results, (), clauses)
