"""Test the HTML diagrams that the site, the playground and the reports share."""

import re
from functools import reduce

from wizard_rules import DECK, Deal, apply, new_round
from wizard_rules.clauses.diagram import (
    Marks,
    ScorePadEntry,
    TableDiagram,
    build_game_diagram,
    render_diagram,
)
from wizard_rules.clauses.drawing import render_card_row, render_text_with_cards

# Longer than a complete diagram, so a shorter diagram proves that the text was truncated.
OVERSIZED_TEXT_LENGTH = 10_000


def find_aria_labels(html):
    return re.findall(r'aria-label="(.*?)"', html)


def find_marked_locations(html, mark_kind):
    return re.findall(rf'wr-{mark_kind}[ \w-]*" data-place="(.*?)"', html)


def test_every_card_has_its_own_label_and_every_suit_its_own_shape():
    html = render_card_row(DECK)
    assert len(set(find_aria_labels(html))) == len(set(DECK))
    assert len(set(re.findall(r' d="(.*?)"', html))) == len("CDHS") + len(["Wizard", "Jester"])


def test_text_is_escaped_and_card_names_are_rendered_as_cards():
    html = render_text_with_cards("<QS> wins")
    assert html.startswith("&lt;")
    assert find_aria_labels(html) == ["queen of spades"]


def test_trick_seats_start_from_the_leader():
    initial_game = new_round("classic", Deal(1, (["2C"], ["3C"], ["4C"]), "7H"))
    diagram = build_game_diagram(reduce(apply, [0, 0, 1, "4C", "2C"], initial_game))
    assert (diagram.trick, diagram.seat_to_move, diagram.trump) == (((2, "4C"), (0, "2C")), 1, "H")


def test_marks_are_rendered_by_location_with_labels_and_a_legend():
    diagram = TableDiagram(
        hands=[["Wizard", "Wizard"], [], None],
        score_pad=[
            ScorePadEntry(
                f"Round {round_number}",
                points=[20, 30, -10],
                totals=[round_number, round_number, round_number],
            )
            for round_number in (1, 2, 3)
        ],
        ticked_marks=Marks("the rules", [("hand", 0, 1), ("seat", 2)]),
        crossed_marks=Marks("the engine", [("seat", 2), ("pad", 0, "points", 1)]),
    )
    html = render_diagram(diagram)
    assert find_marked_locations(html, "ticked") == ["hand 0 1", "seat 2"]
    assert find_marked_locations(html, "crossed") == ["seat 2", "pad 0 points 1"]
    assert html.count("(the rules)") == 2
    assert "the engine" in html.partition("wr-legend")[2]
    assert "pad 1 points" not in html


def test_invalid_values_are_rendered_as_text():
    invalid_value = '"><i>\ud800'
    diagram = TableDiagram(
        dealer=invalid_value,
        seat_to_move=[9],
        hands=[[invalid_value, {}], []],
        bids=[0.5],
        trick=[(invalid_value, invalid_value)],
        turned=invalid_value,
        trump=invalid_value,
        extra_rows=[("Winners", ["x" * OVERSIZED_TEXT_LENGTH])],
        score_pad=[ScorePadEntry("<i>", totals=[invalid_value])],
    )
    html = render_diagram(diagram).encode().decode()
    assert "<i>" not in html
    assert html.count("&lt;i&gt;") == 9
    assert all(text in html for text in ("0.5", "seat [9]", "{}"))
    assert len(html) < OVERSIZED_TEXT_LENGTH
