"""Markdown formatting functions that the directives share."""

import re
from collections.abc import Iterable, Sequence
from textwrap import indent

from wizard_rules.clauses.chapters import Clause, load_clauses


def join_blocks(*blocks: str | None) -> str:
    """Join the non-empty `blocks` as Markdown paragraphs."""
    return "\n\n".join(filter(None, blocks))


def render_div(css_classes: str, *blocks: str | None) -> str:
    """Wrap the Markdown `blocks` in a `div` with `css_classes`, which `site.css` styles."""
    return join_blocks(f'<div class="{css_classes}" markdown>', *blocks, "</div>")


def embed_html(html: str) -> str:
    """Wrap `html` in a `div` whose content Markdown does not process."""
    return f'<div class="drawn">{html}</div>'


def render_collapsible(title: str, content: str) -> str:
    """Return a collapsed block with the heading `title`, which shows `content` on a click."""
    return f'??? trace "{title}"\n\n{indent(content, "    ")}'


def render_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def escape_text(text: str) -> str:
    """Return `text` on one line, with all Markdown and HTML syntax escaped."""
    return re.sub(r"[^\w\s,.]|_", lambda match: f"&#{ord(match[0])};", " ".join(text.split()))


def format_clause_url(clause: Clause) -> str:
    return f"/spec/{clause.chapter}.md#{clause.id}"


def render_clause_link(clause_id: str, text: str | None = None) -> str:
    """Return a link to the clause `clause_id`, labelled with `text` or by default with the id."""
    return f"[{text or f'`{clause_id}`'}]({format_clause_url(load_clauses()[clause_id])})"


def render_basis_badge(basis: str) -> str:
    return f"[{basis}](/spec/index.md#clauses){{ .badge .{basis} }}"
