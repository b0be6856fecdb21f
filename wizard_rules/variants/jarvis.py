"""The rules in which the Jarvis variant differs from classic."""

from collections.abc import Sequence

from wizard_rules.rules.deck import (
    JESTER,
    SPECIAL_CARD_COPY_COUNT,
    WIZARD,
    Card,
    Hand,
    Suit,
    Trick,
    find_highest_card,
)
from wizard_rules.rules.play import WIZARD_SUIT, select_playable_cards
from wizard_rules.rules.ruleset import RuleSet
from wizard_rules.rules.seats import get_left_seat


def trump_options(rules: RuleSet, turned_card: Card | None) -> tuple[None]:
    """Return only None, because Jarvis has no trump.

    Clauses: jarvis.no-trump
    """
    return (None,)


def first_to_bid(rules: RuleSet, dealer: int, player_count: int) -> int:
    """Return the seat to the left of `dealer`, or the first player if `rules` has that option.

    Clauses: jarvis.first-bidder
    """
    if rules.first_bidder == "first-player":
        return rules.first_player(dealer, player_count)
    return get_left_seat(dealer, player_count)


def first_player(rules: RuleSet, dealer: int, player_count: int) -> int:
    """Return the seat that plays first: the seat to the right of `dealer`.

    Clauses: jarvis.first-player
    """
    return (dealer - 1) % player_count


def next_leader(rules: RuleSet, leader: int, credits: Sequence[int]) -> int:
    """Return `leader`, because the same seat leads every trick regardless of `credits`.

    Clauses: jarvis.first-player
    """
    return leader


def highest_bid(rules: RuleSet, hand_size: int, turned_card: Card | None) -> int:
    """Return `hand_size`, plus 1 per Wizard that a hand could hold if Wizards earn double.

    Wizards earn double when `turned_card` is a Wizard. The `highest-bid` option selects other
    limits.

    Clauses: jarvis.bid-range
    """
    if turned_card is not WIZARD or rules.highest_bid_ == "hand-size":
        return hand_size
    return (
        2 * hand_size
        if rules.highest_bid_ == "double"
        else hand_size + min(hand_size, SPECIAL_CARD_COPY_COUNT - 1)
    )


def find_opening_card(rules: RuleSet, turned_card: Card | None) -> Card | None:
    """Return the card that every trick starts from, given `turned_card`, or None.

    The opening card acts as if it had been played just before the trick's first card.

    Clauses: jarvis.turned-suit, jarvis.jester-turned, jarvis.wizard-turned, jarvis.last-round
    """
    if turned_card is WIZARD and rules.turned_wizard == "led-suit":
        return None
    if turned_card is None and rules.last_round == "as-jester":
        return JESTER
    return turned_card


def find_trick_suit(opening: Card | None, trick: Trick) -> str | None:
    """Return the suit of `trick`, starting from the card `opening`.

    The card after a Jester sets the suit. An ordinary card also sets the suit if none is set.

    Clauses: jarvis.jester-changes, jarvis.jesters, jarvis.last-jester, jarvis.wizard-suit
    """
    suit = WIZARD_SUIT if opening is WIZARD else opening and opening.suit
    previous_card = opening
    for card in trick:
        if previous_card is JESTER and card is not JESTER:
            suit = card.suit or WIZARD_SUIT
        elif suit is None:
            suit = card.suit
        previous_card = card
    return suit


def suit_to_follow(rules: RuleSet, trick: Trick, turned_card: Card | None) -> str | None:
    """Return the suit of `trick`, or None if a change is pending or the suit is wizard.

    The `follow` and `wizard-forced` options of `rules` change when the suit must be followed.

    Clauses: jarvis.follow, jarvis.wizard-forced
    """
    opening = find_opening_card(rules, turned_card)
    if (trick[-1] if trick else opening) is JESTER:
        return None
    suit = find_trick_suit(opening, trick)
    if suit == WIZARD_SUIT:
        return suit if rules.wizard_forced == "yes" else None
    if rules.follow == "everyone" or (rules.follow == "after-first" and trick):
        return suit
    return None


def legal_cards(
    rules: RuleSet,
    player_count: int,
    hand: Hand,
    trick: Trick,
    trump: Suit | None,
    turned_card: Card | None,
) -> Hand:
    """Return the cards of `hand` that may be played to `trick`.

    The rule is the classic one, but players follow the trick's current suit instead of the suit
    led.
    """
    return select_playable_cards(hand, suit_to_follow(rules, trick, turned_card))


def select_live_cards(opening: Card | None, trick: Trick) -> list[Card]:
    """Return the ordinary cards of `trick` that are not negated by directly following a Jester.

    Clauses: jarvis.negation
    """
    cards = []
    previous_card = opening
    for card in trick:
        if card.suit and previous_card is not JESTER:
            cards.append(card)
        previous_card = card
    return cards


def find_high_card(rules: RuleSet, opening: Card | None, trick: Trick) -> Card | None:
    """Return the ordinary card of `trick` that earns 1, or None if no ordinary card earns.

    By default this is the highest live card of the final suit.

    Clauses: jarvis.highest, jarvis.empty-trick, jarvis.wizard-beside
    """
    suit, eligible_cards = find_trick_suit(opening, trick), select_live_cards(opening, trick)
    if not eligible_cards or suit == WIZARD_SUIT or (rules.wizard == "takes" and WIZARD in trick):
        return None
    highest_card = find_highest_card(eligible_cards, suit)
    if highest_card is None and rules.empty_trick == "led-suit":
        return find_highest_card(eligible_cards, eligible_cards[0].suit)
    if highest_card is None and rules.empty_trick == "highest":
        return max(eligible_cards, key=lambda card: card.rank)
    return highest_card


def find_earning_wizard_indices(
    rules: RuleSet, opening: Card | None, trick: Trick, is_doubled: bool
) -> list[int]:
    """Return the indices of the Wizards in `trick` that earn credits; by default only the first.

    Clauses: jarvis.wizard-credit, jarvis.later-wizards
    """
    wizard_indices = []
    for card_index, card in enumerate(trick):
        if card is WIZARD:
            wizard_indices.append(card_index)
            is_after_jester = (trick[card_index - 1] if card_index else opening) is JESTER
            if rules.later_wizards == "nothing" or is_doubled or is_after_jester:
                break
    return wizard_indices


def trick_credits(
    rules: RuleSet, trick: Trick, trump: Suit | None, turned_card: Card | None
) -> tuple[int, ...]:
    """Return the credits for each card of `trick`: Wizards and the high card can both earn.

    Clauses: jarvis.credits, jarvis.wizard-double, jarvis.only-jesters
    """
    opening = find_opening_card(rules, turned_card)
    credits = [0] * len(trick)
    if WIZARD in trick:
        is_doubled = turned_card is WIZARD
        for card_index in find_earning_wizard_indices(rules, opening, trick, is_doubled):
            credits[card_index] = 2 if is_doubled else 1
    if highest_card := find_high_card(rules, opening, trick):
        credits[trick.index(highest_card)] = 1
    elif trick.count(JESTER) == len(trick) and opening is not JESTER:
        credits[0] = int(rules.only_jesters == "first")
    return tuple(credits)


def resolve_trick_suit(rules: RuleSet, trick: Trick, turned_card: Card | None) -> str | None:
    """Return the suit of `trick`, starting from the opening card for `turned_card`."""
    return find_trick_suit(find_opening_card(rules, turned_card), trick)


def contenders(rules: RuleSet, trick: Trick, turned_card: Card | None) -> list[Card]:
    """Return the live cards of `trick`, starting from the opening card for `turned_card`."""
    return select_live_cards(find_opening_card(rules, turned_card), trick)
