"""Translates between an engine's card and suit objects and the kit's names."""

from collections import Counter
from collections.abc import Callable, Iterable, MutableSequence, Sequence
from itertools import chain
from typing import Any, SupportsInt

from attrs import evolve

from wizard_rules.kit.adapter.table import JsonObject, Stray, Table

HandGetter = Callable[[int], Iterable[Any]]


def _format_label(value: object) -> str:
    """Return the display name of `value`: its `name`, as for an enum member, or else its `str`."""
    return str(getattr(value, "name", value))


def _get_sort_key(card: object) -> str:
    """Return a sort key that distinguishes copies of `card` and excludes its memory address."""
    return repr(getattr(card, "__dict__", card))


class Cards:
    """A two-way mapping between an engine's cards and suits and the kit's names.

    `deck` holds the engine's cards, and `describe(card)` returns a card's suit and rank. `suits`
    are the engine's values for C, D, H and S, and `ranks` are its values for 2 to A. `wizard` and
    `jester` are the ranks of those cards, and `no_suit` is the engine's value for "no trump".
    """

    def __init__(
        self,
        deck: Iterable[Any],
        describe: Callable[[Any], tuple[Any, Any]],
        suits: Iterable[Any],
        *,
        wizard: object,
        jester: object,
        ranks: Iterable[Any] = range(1, 14),
        no_suit: object = None,
    ) -> None:
        suits, ranks = list(suits), list(ranks)
        if (len(set(suits)), len(set(ranks))) != (4, 13):
            raise ValueError(f"Cards takes 4 different suits and 13 ranks, not {suits} and {ranks}")
        self._describe = describe
        self._letters_by_suit = dict(zip(suits, "CDHS", strict=True)) | {no_suit: None, None: None}
        self._suits_by_letter = dict(zip("CDHS", suits, strict=True)) | {None: no_suit}
        self._symbols_by_rank = dict(zip(ranks, "23456789TJQKA", strict=True))
        self._special_names_by_rank = {wizard: "Wizard", jester: "Jester"}
        self._copies_by_name: dict[str | None, list[Any]] = {None: [None]}
        for card in sorted(deck, key=_get_sort_key):
            self._copies_by_name.setdefault(self.name(card), []).append(card)

    def name(self, card: Any) -> Any:
        """Return the kit's name for `card`.

        An unrecognized card is named by its suit and rank, so that the kit reports it.
        """
        if card is None:
            return None
        suit, rank = self._describe(card)
        if rank in self._special_names_by_rank:
            return self._special_names_by_rank[rank]
        if rank in self._symbols_by_rank and (letter := self._letters_by_suit.get(suit)):
            return self._symbols_by_rank[rank] + letter
        return f"{_format_label(suit)} {_format_label(rank)}"

    def names(self, cards: Iterable[Any]) -> list[str]:
        """Return the kit's name for each of `cards`."""
        return [self.name(card) for card in cards]

    def card(self, name: str | None, among: Iterable[Any] = ()) -> Any:
        """Return the engine's card called `name`, preferring a copy that is in `among`."""
        if name not in self._copies_by_name:
            raise LookupError(f"The deck given to Cards has no {name}: check its suits and ranks")
        return next(
            (card for card in among if self.name(card) == name), self._copies_by_name[name][0]
        )

    def take(self, name: str, pile: MutableSequence[Any]) -> Any:
        """Remove the card called `name` from `pile`, which is a hand or a deck, and return it."""
        names = self.names(pile)
        if name not in names:
            raise LookupError(f"There is no {name} left among the engine's {len(pile)} cards")
        return pile.pop(names.index(name))

    def letter(self, suit: object) -> str | None:
        """Return the kit's letter for the engine's `suit`, or None for no trump."""
        return self._letters_by_suit.get(suit, _format_label(suit))

    def suit(self, letter: str | None) -> Any:
        """Return the engine's suit for `letter`.

        An illegal `letter` is returned unchanged, so that the engine can refuse it.
        """
        return self._suits_by_letter.get(letter, letter)

    def translate(self, table: Table, hand: HandGetter | None = None) -> TranslatedTable:
        """Return a wrapper of `table` that accepts and returns the engine's cards and suits.

        If the engine distinguishes copies of a Wizard, `hand(seat)` returns the cards to select
        from.
        """
        return TranslatedTable(table, self, hand)

    def in_own_words(self) -> dict[str, str]:
        """Map the kit's names of suits and ordinary cards to the engine's, for use in findings."""

        def format_card(card: object) -> str:
            return (
                card
                if isinstance(card, str)
                else " ".join(map(_format_label, self._describe(card)))
            )

        card_labels = {
            name: format_card(self.card(name))
            for name in self._copies_by_name
            if name and len(name) == 2
        }
        return {letter: _format_label(self.suit(letter)) for letter in "CDHS"} | card_labels

    def _assign_copies(self, names_by_hand: Sequence[Sequence[str]]) -> list[list[Any]]:
        """Return the engine's cards for `names_by_hand`.

        Copies are assigned in a fixed order, so that the same deal gives each seat the same
        objects.
        """
        dealt_counts: Counter[str] = Counter()

        def take_next_copy(name: str) -> Any:
            copies = self._copies_by_name.get(name) or [self.card(name)]
            dealt_counts[name] += 1
            return copies[(dealt_counts[name] - 1) % len(copies)]

        return [[take_next_copy(name) for name in hand] for hand in names_by_hand]


class TranslatedTable(Table):
    """A `Table` whose methods accept and return the engine's card and suit objects."""

    def __init__(self, table: Table, cards: Cards, hand: HandGetter | None) -> None:
        vars(self).update(vars(table))
        self._wrapped_table, self._cards, self._get_hand = table, cards, hand
        self._send_statement = lambda message: table._send_statement(
            self._translate_message(message)
        )
        self._send_question = self._send_translated_question

    def deal(self, dealer: SupportsInt | None, size: SupportsInt) -> tuple[list[list[Any]], Any]:
        """Request `size` cards per seat. Return the hands by seat, and the turned card or None."""
        names, turned = self._wrapped_table.deal(dealer, size)
        *hands, (card,) = self._cards._assign_copies([*names, [turned]])  # type: ignore[list-item]
        return hands, card

    def stack(
        self,
        deck: MutableSequence[Any],
        dealer: SupportsInt | None,
        size: SupportsInt,
        *,
        first: int = 0,
        one_by_one: bool = False,
        from_end: bool = False,
    ) -> None:
        """If the kit deals, reorder `deck` in place so that the engine deals the kit's cards.

        The engine deals to seat `first` first, one complete hand at a time unless `one_by_one`, and
        then turns a card. It draws from the front of `deck` unless `from_end`.
        """
        if self.deals != "kit":
            return
        names, turned = self._wrapped_table.deal(dealer, size)
        remaining_cards = sorted(deck, key=_get_sort_key)  # assigns copies in a fixed order
        hands = [[self._cards.take(name, remaining_cards) for name in hand] for hand in names]
        ordered_hands = hands[first % self.players :] + hands[: first % self.players]
        top_cards = [*chain(*(zip(*ordered_hands, strict=True) if one_by_one else ordered_hands))]
        top_cards += [self._cards.take(turned, remaining_cards)] if turned else []
        deck.clear()
        deck.extend(
            reversed(top_cards + remaining_cards) if from_end else top_cards + remaining_cards
        )

    def _translate_message(self, message: JsonObject) -> JsonObject:
        """Return `message` with the engine's cards and suits replaced by the kit's names."""
        cards, kind = self._cards, message.get("kind", message["type"])
        translators: dict[str, Callable[[Any], object]] = {
            "hands": self._translate_hands,
            "sees": lambda sees: {**sees, "hands": self._translate_hands(sees.get("hands"))},
            "turned": cards.name,
            "trump": cards.letter,
        }
        if kind == "card":
            translators |= {"offered": cards.names, "value": cards.name}
        elif kind == "trump":
            translators["value"] = cards.letter
        present_fields = (field for field in translators if message.get(field) is not None)
        return message | {field: translators[field](message[field]) for field in present_fields}

    def _translate_hands(self, hands: Iterable[Any] | None) -> list[Any] | None:
        if hands is None:
            return None
        return [None if hand is None else self._cards.names(hand) for hand in hands]

    def _send_translated_question(self, question: JsonObject) -> Any:
        """Send `question` with the kit's names, and return the reply with the engine's objects."""
        if question.get("offered") is not None:  # it is read twice, and may be a generator
            question = question | {"offered": list(question["offered"])}
        reply = self._wrapped_table._send_question(self._translate_message(question))
        if isinstance(reply, Stray):
            return evolve(
                reply, value=self._translate_move(reply.seat, reply.kind, reply.value, ())
            )
        if isinstance(reply, str):
            offered = question.get("offered") or ()
            return self._translate_move(question["seat"], question["type"], reply, offered)
        return reply

    def _translate_move(self, seat: int, kind: str, value: Any, offered: Iterable[Any]) -> Any:
        """Return the engine's object for the move `value` of `kind` by `seat`."""
        if kind == "card":
            return self._cards.card(value, self._get_hand(seat) if self._get_hand else offered)
        return self._cards.suit(value) if kind == "trump" else value
