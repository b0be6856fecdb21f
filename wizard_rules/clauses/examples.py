"""Parse the examples of the specification, and evaluate them with the rule functions."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import reduce

from attrs import frozen

import wizard_rules as rules
from wizard_rules import Card, Game, Move, RuleSet, Suit
from wizard_rules.rules import sheets
from wizard_rules.rules.deck import SUITS, Hand
from wizard_rules.rules.game import can_move
from wizard_rules.rules.notation import format_moves

_VERB_PHRASES_BY_STAGE = {"trump": "names trump", "bid": "bids", "card": "plays"}


@frozen
class ExampleEntry:
    """One entry of a `sheet` example: a round, an edit, or an undo, which has no bids."""

    bids: tuple[int, ...]
    credits: tuple[int, ...]
    edited_round_index: int | None


@frozen
class Example:
    """One line of an `examples` block, in the format that `spec/index.md` describes."""

    line: str
    kind: str
    fields: tuple[tuple[str, str], ...]
    result: str
    rival: str | None
    remark: str | None

    def get_text(self, field_name: str, default: str = "") -> str:
        return dict(self.fields).get(field_name, default)

    def parse_integer(self, field_name: str) -> int:
        return int(self.get_text(field_name))

    def parse_integers(self, field_name: str, default: str = "") -> tuple[int, ...]:
        return tuple(map(int, self.get_text(field_name, default).split()))

    def parse_cards(self, field_name: str) -> Hand:
        return rules.parse_cards(self.get_text(field_name))

    @property
    def rules(self) -> RuleSet:
        return rules.parse_rules(self.get_text("rules"))

    @property
    def turned(self) -> Card | None:
        text = self.get_text("turned", "none")
        return None if text == "none" else rules.parse_card(text)

    @property
    def trump(self) -> Suit | None:
        (trump,) = rules.trump_options(self.rules, self.turned)
        return trump

    @property
    def hands(self) -> tuple[Hand, ...]:
        return tuple(map(rules.parse_cards, self.get_text("hands").split("/")))

    @property
    def moves(self) -> tuple[Move, ...]:
        return tuple(map(_parse_move, self.get_text("moves").split()))

    @property
    def entries(self) -> tuple[ExampleEntry, ...]:
        return tuple(map(_parse_entry, filter(None, self.get_text("entries").split(" / "))))

    @property
    def game(self) -> Game:
        """The state of the example's round after its moves have been applied."""
        deal = rules.Deal(self.parse_integer("dealer"), self.hands, self.turned)
        initial_state = rules.new_round(self.rules, deal, self.parse_integers("totals"))
        return reduce(rules.apply, self.moves, initial_state)


def _parse_move(token: str) -> Move:
    if token.lstrip("-").isdigit():
        return int(token)
    return rules.parse_suit(token) if token in SUITS else rules.parse_card(token)


def _parse_entry(text: str) -> ExampleEntry:
    """Parse `text`, such as `bid 1 0 won 1 0`, `edit 0 bid 1 0 won 1 0` or `undo`."""
    prefix, _, numbers = text.partition("bid ")
    bids, _, credits = numbers.partition(" won ")
    return ExampleEntry(
        tuple(map(int, bids.split())),
        tuple(map(int, credits.split())),
        int(prefix.removeprefix("edit ")) if prefix.startswith("edit ") else None,
    )


def parse_example(line: str, base: str) -> Example:
    """Parse `line` as an example. `base` is the rule set to use if `line` specifies none."""
    body, _, remark = line.partition(" # ")
    inputs, _, results = body.partition(" => ")
    result, _, rival = results.partition(" | rival ")
    kind, *parts = inputs.split(" | ")
    fields = {"rules": base} | {
        name: value for name, _, value in (part.partition(" ") for part in parts)
    }
    return Example(line, kind, tuple(fields.items()), result, rival or None, remark or None)


def _format_optional_values(values: Iterable[object], placeholder: str = "-") -> str:
    return format_moves(placeholder if value is None else value for value in values)


def _evaluate_legal_bids(example: Example) -> str:
    bids = tuple(
        None if bid == "-" else int(bid) for bid in example.get_text("bids", "- - -").split()
    )
    totals, dealer = example.parse_integers("totals", "0 0 0"), int(example.get_text("dealer", "0"))
    hand_size = example.parse_integer("size")
    return format_moves(
        rules.legal_bids(example.rules, hand_size, example.turned, bids, totals, dealer)
    )


def _evaluate_turn(example: Example) -> str:
    game = example.game
    return (
        f"seat {game.seat} {_VERB_PHRASES_BY_STAGE[game.round.stage]}"
        if rules.legal_moves(game)
        else "over"
    )


def _evaluate_dealers(example: Example) -> str:
    game = rules.new_game(example.rules, example.parse_integer("players"))
    dealers = {}
    while moves := rules.legal_moves(game):
        dealers[len(game.results)] = game.round.dealer
        game = rules.apply(game, moves[0])
    return format_moves(dealers.values())


def _evaluate_shuffles(example: Example) -> str:
    decks = {
        tuple(rules.shuffled_deck(0, round_index))
        for round_index in range(example.parse_integer("rounds"))
    }
    is_every_deck_complete = all(Counter(deck) == Counter(rules.DECK) for deck in decks)
    extent = "the whole" if is_every_deck_complete else "part of the"
    return f"{len(decks)} different orders of {extent} deck"


def _evaluate_visible_hands(example: Example) -> str:
    hands = rules.view(example.game, example.parse_integer("seat")).hands
    return " / ".join("-" if hand is None else format_moves(hand) for hand in hands)


def _evaluate_sheet(example: Example) -> sheets.Sheet:
    sheet = sheets.new_sheet(example.rules, example.parse_integer("players"))
    for entry in example.entries:
        if entry.edited_round_index is not None:
            sheet = sheets.edit_round(sheet, entry.edited_round_index, entry.bids, entry.credits)
        elif entry.bids:
            sheet = sheets.enter_round(sheet, entry.bids, entry.credits)
        else:
            sheet = sheets.undo_round(sheet)
    return sheet


_EVALUATORS_BY_KIND: dict[str, Callable[[Example], object]] = {
    "winner": lambda example: rules.trick_winner(example.parse_cards("trick"), example.trump),
    "credits": lambda example: format_moves(
        rules.trick_credits(
            example.rules, example.parse_cards("trick"), example.trump, example.turned
        )
    ),
    "legal": lambda example: format_moves(
        rules.legal_cards(
            example.rules, example.parse_cards("hand"), example.parse_cards("trick"), example.turned
        )
    ),
    "trump": lambda example: _format_optional_values(
        rules.trump_options(example.rules, example.turned), "none"
    ),
    "bids": _evaluate_legal_bids,
    "score": lambda example: example.rules.score(
        example.parse_integer("bid"), example.parse_integer("credits")
    ),
    "winners": lambda example: format_moves(rules.winners(example.parse_integers("totals"))),
    "sizes": lambda example: format_moves(
        rules.hand_sizes(example.rules, example.parse_integer("players"))
    ),
    "dealers": _evaluate_dealers,
    "count": lambda example: rules.DECK.count(*example.parse_cards("card")),
    "shuffles": _evaluate_shuffles,
    "turn": _evaluate_turn,
    "may": lambda example: (
        "yes"
        if can_move(example.game, example.parse_integer("seat"), example.get_text("move"))
        else "no"
    ),
    "tally": lambda example: format_moves(example.game.credits),
    "totals": lambda example: format_moves(example.game.totals),
    "sheet": lambda example: format_moves(_evaluate_sheet(example).totals),
    "sheet-sizes": lambda example: format_moves(_evaluate_sheet(example).hand_sizes),
    "sees-hands": _evaluate_visible_hands,
    "sees-bids": lambda example: _format_optional_values(
        rules.view(example.game, example.parse_integer("seat")).bids
    ),
}


def run_example(example: Example) -> str:
    """Evaluate `example` with the rules, and return the result in the specification's notation."""
    try:
        return str(_EVALUATORS_BY_KIND[example.kind](example))
    except rules.RuleError as error:
        return f"refused {error.clause}"
