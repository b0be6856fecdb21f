"""Render a table diagram as HTML. Nothing is validated, so illegal states can be rendered."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

from attrs import frozen

from wizard_rules.clauses.drawing import (
    render_card,
    render_card_placeholder,
    render_group,
    render_suit,
)
from wizard_rules.rules.deck import DECK_COPY_COUNTS, SUITS, Card
from wizard_rules.rules.state import Game

DisplayValues = Sequence[object]
"""Values to render: a card as a card image, None as a dash, and any other value as text."""

ElementAddress = tuple[object, ...]
"""The address of an element of a diagram. Seats and indices start at 0.

One of `("seat", seat)`, `("hand", seat, card_index)`, `("bid", seat)`, `("credits", seat)`,
`("trick", card_index)`, `("turned",)`, `("trump",)`, `("aside", row_index)`, `("aside", row_index,
card_index)` or `("pad", round_index, field_name, seat)`, where `field_name` is a field of
`ScorePadEntry`, such as `"points"`.
"""

_SCORE_FIELD_LABELS = {"bids": "Bid", "credits": "Credits", "points": "Points", "totals": "Total"}
_MAX_TEXT_LENGTH = 40
"""The length at which a value's text is truncated, so that long values do not break the layout."""


@frozen
class Marks:
    """The addresses of the elements that have one kind of mark, and the mark's legend text."""

    legend_text: str = ""
    addresses: Sequence[ElementAddress] = ()


@frozen
class ScorePadEntry:
    """One round of the score pad. Each sequence is indexed by seat, or is empty if unknown."""

    title: str
    bids: DisplayValues = ()
    credits: DisplayValues = ()
    points: DisplayValues = ()
    totals: DisplayValues = ()


@frozen(kw_only=True)
class TableDiagram:
    """The table state to render. A field that has its default value is not rendered."""

    dealer: object = None
    seat_to_move: object = None
    hands: Sequence[DisplayValues | None] = ()
    """The hands, indexed by seat, with None for a hidden hand."""
    bids: DisplayValues = ()
    credits: DisplayValues = ()
    trick: Sequence[tuple[object, object]] = ()
    """The `(seat, card)` pairs of the trick, in play order. An unknown seat is None."""
    turned: object = ...
    """The turned card, or None when no card is left to turn."""
    trump: object = ...
    """The trump suit, or None for no trump."""
    extra_rows: Sequence[tuple[str, DisplayValues]] = ()
    """Additional `(label, values)` rows to render in the center of the table."""
    score_pad: Sequence[ScorePadEntry] = ()
    ticked_marks: Marks = Marks()
    """The elements with a solid gold ring and a tick; in a report, the expected result."""
    crossed_marks: Marks = Marks()
    """The elements with a dashed red ring and a cross; in a report, the engine's actual result."""
    faded_marks: Marks = Marks()
    """The grey, hatched elements: cards that cannot be played or cannot earn credits."""

    @property
    def seats(self) -> range:
        return range(max(map(len, (self.hands, self.bids, self.credits))))

    @property
    def marks(self) -> dict[str, Marks]:
        return {
            "ticked": self.ticked_marks,
            "crossed": self.crossed_marks,
            "faded": self.faded_marks,
        }


def build_game_diagram(game: Game) -> TableDiagram:
    """Return a diagram of the current state of `game`, with every hand visible and no marks."""
    round_state, player_count = game.round, len(game.hands)
    leader = game.seat - len(game.trick)
    return TableDiagram(
        dealer=round_state.dealer,
        seat_to_move=game.seat if game.moves else None,
        hands=game.hands,
        bids=round_state.bids,
        credits=game.credits,
        trick=tuple(
            ((leader + index) % player_count, card) for index, card in enumerate(game.trick)
        ),
        turned=round_state.turned,
        trump=round_state.trump
        if round_state.rules.variant.has_trump and round_state.stage != "trump"
        else ...,
        score_pad=tuple(
            ScorePadEntry(
                f"Round {round_number}", result.bids, result.credits, result.points, result.totals
            )
            for round_number, result in enumerate(game.results, 1)
        ),
    )


def render_diagram(diagram: TableDiagram) -> str:
    """Return `diagram` as HTML.

    The seats are arranged clockwise around the cards in play, above the score pad and the legend.
    """
    rendered_seats = [_render_seat(diagram, seat) for seat in diagram.seats]
    far_seat_count = (len(rendered_seats) + 1) // 2
    table_sections = (
        _render_container("far", rendered_seats[:far_seat_count]),
        _render_container("middle", _render_center(diagram)),
        _render_container("near", rendered_seats[far_seat_count:]),
    )
    return _render_container(
        "scene",
        [
            _render_container("felt", table_sections),
            _render_score_pad(diagram),
            _render_container("legend", _render_legend(diagram)),
        ],
    )


def _render_container(css_class: str, parts: Iterable[str]) -> str:
    content = "".join(parts)
    return content and f'<div class="wr-{css_class}">{content}</div>'


def _escape_value(value: object) -> str:
    text = "\N{EN DASH}" if value is None else str(value)
    printable_text = text if text.isprintable() else ascii(text)
    return escape(
        printable_text
        if len(printable_text) <= _MAX_TEXT_LENGTH
        else f"{printable_text[:_MAX_TEXT_LENGTH]}…"
    )


def _render_marked_element(diagram: TableDiagram, address: ElementAddress, html: str) -> str:
    matching_marks = {
        kind: marks for kind, marks in diagram.marks.items() if address in marks.addresses
    }
    classes = "".join(f" wr-{kind}" for kind in matching_marks)
    accessible_labels = "".join(
        f'<span class="wr-said">({escape(marks.legend_text)})</span>'
        for marks in matching_marks.values()
    )
    address_text = " ".join(map(_escape_value, address))
    content = html + accessible_labels
    return f'<span class="wr-mark{classes}" data-place="{address_text}">{content}</span>'


def _render_value(diagram: TableDiagram, address: ElementAddress, value: object) -> str:
    if isinstance(value, str) and value in DECK_COPY_COUNTS:
        return _render_marked_element(diagram, address, render_card(Card(value)))
    value_html = render_suit(str(value)) if value in SUITS else _escape_value(value)
    return _render_marked_element(diagram, address, f'<span class="wr-figure">{value_html}</span>')


def _render_row(diagram: TableDiagram, address: ElementAddress, values: DisplayValues) -> str:
    rendered_values = (
        _render_value(diagram, (*address, index), value) for index, value in enumerate(values)
    )
    return f'<span class="wr-cards">{"".join(rendered_values)}</span>'


def _render_seat(diagram: TableDiagram, seat: int) -> str:
    roles = (("dealer", diagram.dealer), ("to move", diagram.seat_to_move))
    header_parts = [
        _render_marked_element(diagram, ("seat", seat), f"<b>Seat {seat}</b>"),
        *(f'<span class="wr-role">{role}</span>' for role, role_seat in roles if role_seat == seat),
    ]
    rendered_counts = (
        f"<span>{name.capitalize()} {_render_value(diagram, (name, seat), values[seat])}</span>"
        for name, values in (("bid", diagram.bids), ("credits", diagram.credits))
        if seat < len(values)
    )
    hand = diagram.hands[seat] if seat < len(diagram.hands) else ()
    hand_html = (
        render_card_placeholder("hidden")
        if hand is None
        else _render_row(diagram, ("hand", seat), hand)
    )
    parts = [
        _render_container("seat-head", header_parts),
        _render_container("figures", rendered_counts),
        "" if hand == () else hand_html,
    ]
    return _render_container("seat wr-to-move" if diagram.seat_to_move == seat else "seat", parts)


def _render_center(diagram: TableDiagram) -> Iterator[str]:
    for name, value in (("turned", diagram.turned), ("trump", diagram.trump)):
        if value is not ...:
            value_html = _render_value(diagram, (name,), "none" if value is None else value)
            yield render_group(name.capitalize(), value_html)
    for name, role_seat in (("Dealer", diagram.dealer), ("To move", diagram.seat_to_move)):
        if role_seat is not None and role_seat not in diagram.seats:
            yield render_group(
                name, _render_value(diagram, ("seat", role_seat), f"seat {role_seat}")
            )
    if diagram.trick:
        rendered_cards = (
            f'<span class="wr-played">{_render_value(diagram, ("trick", index), card)}'
            f"{'' if seat is None else f'<small>seat {_escape_value(seat)}</small>'}</span>"
            for index, (seat, card) in enumerate(diagram.trick)
        )
        yield render_group("Trick", f'<span class="wr-cards">{"".join(rendered_cards)}</span>')
    for row_index, (label, values) in enumerate(diagram.extra_rows):
        address = ("aside", row_index)
        rendered_html = _render_row(diagram, address, values)
        is_marked = any(address in marks.addresses for marks in diagram.marks.values())
        yield render_group(
            label,
            _render_marked_element(diagram, address, rendered_html) if is_marked else rendered_html,
        )


def _render_score_pad(diagram: TableDiagram) -> str:
    """Return the score pad of `diagram` as an HTML table.

    The last round and each marked round show every field. Other rounds show only their totals.
    """
    if not diagram.score_pad:
        return ""
    marked_prefixes = [
        address[:2] for marks in diagram.marks.values() for address in marks.addresses
    ]
    seats = range(
        max(
            len(getattr(entry, field_name))
            for entry in diagram.score_pad
            for field_name in _SCORE_FIELD_LABELS
        )
    )

    def render_score_row(label: str, round_index: int, field_name: str) -> str:
        values = enumerate(getattr(diagram.score_pad[round_index], field_name))
        cells = "".join(
            f"<td>{_render_value(diagram, ('pad', round_index, field_name, seat), value)}</td>"
            for seat, value in values
        )
        return cells and f'<tr><th scope="row">{escape(label)}</th>{cells}</tr>'

    rows = []
    for round_index, entry in enumerate(diagram.score_pad):
        if round_index == len(diagram.score_pad) - 1 or ("pad", round_index) in marked_prefixes:
            rows.append(f'<tr><th colspan="{len(seats) + 1}">{escape(entry.title)}</th></tr>')
            rows += [
                render_score_row(label, round_index, field_name)
                for field_name, label in _SCORE_FIELD_LABELS.items()
            ]
        else:
            rows.append(render_score_row(entry.title, round_index, "totals"))
    header_cells = "".join(f'<th scope="col">{seat}</th>' for seat in seats)
    return (
        '<table class="wr-pad" aria-label="Score pad">'
        f'<tr><th scope="row">Seat</th>{header_cells}</tr>{"".join(rows)}</table>'
    )


def _render_legend(diagram: TableDiagram) -> Iterator[str]:
    for kind, marks in diagram.marks.items():
        if marks.addresses:
            sample = f'<span class="wr-mark wr-{kind}"><span class="wr-card"></span></span>'
            yield f"<span>{sample}{escape(marks.legend_text)}</span>"
