"""Build table diagrams for explanations and specification examples."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

from wizard_rules import SUITS, Card
from wizard_rules.clauses.diagram import DisplayValues, ElementAddress, Marks, TableDiagram
from wizard_rules.clauses.examples import Example
from wizard_rules.clauses.explain import Explanation, explain_play, list_negated_indices

FIELD_LABELS = {
    "card": "Card",
    "players": "Players",
    "rounds": "Rounds",
    "size": "Hand size",
    "bid": "Bid",
    "credits": "Credits earned",
    "bids": "Bids, by seat",
    "totals": "Totals, by seat",
}
"""The label of each example field that is rendered as a row, by field name."""


def explain_example(example: Example) -> Explanation | None:
    """Return the explanation of `example`, or None if `example` has neither a trick nor a hand."""
    trick, hand = example.parse_cards("trick"), example.parse_cards("hand")
    return explain_play(example.rules, trick, hand, example.turned) if trick or hand else None


def build_marks(explanation: Explanation, hand_address: ElementAddress) -> tuple[Marks, Marks]:
    """Return the ticked marks and the faded marks for `explanation`.

    The cards of a hand, located at `hand_address`, are marked by legality. The cards of a trick are
    marked by whether they earn credits or are negated.
    """
    if explanation.hand:
        legality_by_element = {
            (*hand_address, card_index): card in explanation.legal_cards
            for card_index, card in enumerate(explanation.hand)
        }
        return (
            Marks(
                "may be played",
                [element for element in legality_by_element if legality_by_element[element]],
            ),
            Marks(
                "may not",
                [element for element in legality_by_element if not legality_by_element[element]],
            ),
        )
    earning_elements = [
        ("trick", card_index)
        for card_index, card_result in enumerate(explanation.card_results)
        if card_result.credits
    ]
    negated_elements = [
        ("trick", card_index)
        for card_index in list_negated_indices(
            explanation.rules, explanation.trick, explanation.turned
        )
    ]
    verb = "wins" if explanation.rules.variant.one_winner else "earns"
    return Marks(verb, earning_elements), Marks("negated", negated_elements)


def build_explanation_diagram(
    explanation: Explanation, seats: Iterable[int | None] = repeat(None)
) -> TableDiagram:
    """Return the diagram of `explanation`, with the trick's cards played by `seats`."""
    ticked_marks, faded_marks = build_marks(explanation, ("aside", 0))
    return TableDiagram(
        turned=explanation.turned,
        trick=tuple(zip(seats, explanation.trick, strict=False)),
        extra_rows=[("Hand", explanation.hand)] if explanation.hand else [],
        ticked_marks=ticked_marks,
        faded_marks=faded_marks,
    )


def build_example_diagram(example: Example) -> TableDiagram:
    """Return a diagram of the inputs of `example`."""
    if explanation := explain_example(example):
        return build_explanation_diagram(explanation)
    extra_rows: list[tuple[str, DisplayValues]] = [
        (label, example.get_text(field).split())
        for field, label in FIELD_LABELS.items()
        if example.get_text(field)
    ]
    extra_rows += [*_iter_move_rows(example), *_iter_entry_rows(example)]
    hands: Sequence[DisplayValues | None] = example.hands if example.get_text("hands") else ()
    if example.kind == "sees-hands":
        hands = [None if hand == "-" else hand.split() for hand in example.result.split(" / ")]
    is_last_move_refused = example.moves and example.result.startswith("refused ")
    return TableDiagram(
        dealer=example.parse_integer("dealer") if example.get_text("dealer") else None,
        hands=hands,
        turned=example.turned if example.get_text("turned") else ...,
        extra_rows=extra_rows,
        crossed_marks=Marks("refused", [("aside", len(extra_rows) - 1, len(extra_rows[-1][1]) - 1)])
        if is_last_move_refused
        else Marks(),
    )


def _iter_move_rows(example: Example) -> Iterator[tuple[str, DisplayValues]]:
    moves = example.moves
    if suits := [move for move in moves if move in SUITS]:
        yield "Trump named", suits
    if bids := [move for move in moves if isinstance(move, int)]:
        yield "Bids, in turn", bids
    if played_cards := [move for move in moves if isinstance(move, Card)]:
        yield "Played, in turn", played_cards


def _iter_entry_rows(example: Example) -> Iterator[tuple[str, DisplayValues]]:
    round_count = 0
    for entry in example.entries:
        if not entry.bids:
            round_count -= 1
            yield "Then", ["undo"]
            continue
        if entry.edited_round_index is None:
            round_count += 1
            label = f"Round {round_count}"
        else:
            label = f"Edit of round {entry.edited_round_index + 1}"
        yield f"{label}, bids", entry.bids
        yield f"{label}, won", entry.credits
