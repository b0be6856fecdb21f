"""Play a complete round with the rules, and render it trick by trick."""

from collections.abc import Sequence
from itertools import accumulate

from attrs import evolve

from docs.builder.browser.full_round import explain_finished_trick
from docs.builder.browser.state import State
from docs.builder.examples import parse_verified_examples, render_playground_link
from docs.builder.markup import embed_html, render_clause_link, render_div
from wizard_rules import Deal, apply, new_round
from wizard_rules.clauses.diagram import TableDiagram, build_game_diagram, render_diagram
from wizard_rules.clauses.drawing import render_text_with_cards
from wizard_rules.clauses.example_diagrams import build_explanation_diagram
from wizard_rules.clauses.explain import Explanation
from wizard_rules.rules.notation import format_moves


def render_worked_round(example_line: str) -> str:
    """Render the round of the `totals` example `example_line`: deal, bids, tricks and scores."""
    (example,) = parse_verified_examples(example_line)
    moves = example.moves
    initial_game = new_round(
        example.rules, Deal(example.parse_integer("dealer"), example.hands, example.turned)
    )
    game_states = list(accumulate(moves, apply, initial=initial_game))

    def render_link(move_count: int) -> str:
        return render_playground_link(
            str(State(dict(example.fields)).with_fields(moves=format_moves(moves[:move_count])))
        )

    deal_diagram = evolve(
        build_game_diagram(initial_game),
        bids=game_states[-1].round.bids,
        credits=(),
        seat_to_move=None,
    )
    figures = [
        render_div(
            "example deal",
            "**The deal and the bids**",
            embed_html(render_diagram(deal_diagram)),
            render_link(0),
        )
    ]
    for move_index, move in enumerate(moves):
        if trick := explain_finished_trick(game_states[move_index], move):
            figures.append(
                render_div(
                    "example",
                    f"**Trick {len(figures)}**",
                    *_render_trick(*trick),
                    render_link(move_index + 1),
                )
            )
    score_rows = [
        evolve(row, title="The score", totals=())
        for row in build_game_diagram(game_states[-1]).score_pad
    ]
    return render_div(
        "examples worked",
        *figures,
        render_div("example", embed_html(render_diagram(TableDiagram(score_pad=score_rows)))),
    )


def _render_trick(seats: Sequence[int], explanation: Explanation) -> list[str]:
    reason_items = (
        f"- {render_text_with_cards(played_card.card)}: "
        f"{render_clause_link(played_card.clause, played_card.reason)}"
        for played_card in explanation.card_results
        if not played_card.credits
    )
    return [
        embed_html(
            render_diagram(evolve(build_explanation_diagram(explanation, seats), turned=...))
        ),
        f"{render_text_with_cards(explanation.summary)}\n{{ .result }}",
        "\n".join(reason_items),
    ]
