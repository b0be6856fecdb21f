"""Render the links between the source texts and the clauses, in both directions."""

import json
from collections.abc import Iterator
from itertools import groupby

from docs.builder.markup import (
    embed_html,
    escape_text,
    join_blocks,
    render_clause_link,
    render_div,
    render_table,
)
from wizard_rules.clauses.chapters import Clause, load_clauses
from wizard_rules.clauses.directories import locate_data_directory
from wizard_rules.clauses.sources import (
    Passage,
    WebPage,
    find_source_texts_directory,
    read_pages,
    read_passages,
)
from wizard_rules.variants.bases import BASE_VARIANTS

# A citation abbreviates a SHA-256 to this length. The page of the source text shows it in full.
_CITATION_HASH_LENGTH = 12


def _enumerate_passages(text_name: str) -> Iterator[tuple[int, Passage]]:
    return enumerate(
        (
            passage
            for passage in read_passages(locate_data_directory("spec"))
            if passage.text == text_name
        ),
        1,
    )


def _render_passage_content(passage: Passage, hash_length: int | None = None) -> str:
    """Return the summary, quotation, byte range and hash of `passage`.

    The hash is truncated to `hash_length` digits, if given. Without `WIZARD_SOURCES` the quotation
    is empty, and `own-copy.js` fills it in the browser.
    """
    texts_directory = find_source_texts_directory()
    quotation = escape_text(passage.read_verified_text(texts_directory)) if texts_directory else ""
    digest = passage.sha256[:hash_length] + "…" * bool(hash_length)
    return (
        f"<span class=gist>**Our gist:** {passage.gist}</span> "
        f'<q data-passage="{passage.id}">{quotation}</q> '
        f"<small>Bytes {passage.span[0]} to {passage.span[1]}, SHA-256 {digest}</small>"
    )


def verify_source_texts() -> None:
    """Raise `WizardError` if `WIZARD_SOURCES` names texts that differ from the indexed texts."""
    if texts_directory := find_source_texts_directory():
        for passage in read_passages(locate_data_directory("spec")):
            passage.read_verified_text(texts_directory)


def build_passage_hashes_json() -> bytes:
    """Return JSON with the id, byte range and hash of every passage, keyed by source text.

    The browser uses the hashes to verify a reader's copy of a text.
    """
    hashes_by_text = {
        text_name: [
            [passage.id, *passage.span, passage.sha256]
            for _, passage in _enumerate_passages(text_name)
        ]
        for text_name in BASE_VARIANTS
    }
    return json.dumps(hashes_by_text).encode()


def render_own_copy_form() -> str:
    return embed_html(
        '<div class="own-copy"><label>Open your copy of a text '
        '<input type="file" accept=".txt,text/plain" multiple></label>'
        '<p role="status"></p><button type="button" hidden>Forget my copies</button></div>'
    )


def _render_page_link(page: WebPage) -> str:
    return f"[{page.title}]({page.url})"


def render_citations() -> dict[str, str]:
    """Return the Markdown citation of every passage and web page, keyed by id."""
    citations_by_id = {
        page.id: _render_page_link(page) for page in read_pages(locate_data_directory("spec"))
    }
    for text_name in BASE_VARIANTS:
        for passage_number, passage in _enumerate_passages(text_name):
            link_text = (
                f"{text_name.capitalize()} text, {passage.section}, passage {passage_number}"
            )
            link = f"[{link_text}](/sources/{text_name}.md#{passage.id})"
            citations_by_id[passage.id] = (
                f"{link}. {_render_passage_content(passage, _CITATION_HASH_LENGTH)}"
            )
    return citations_by_id


def render_passages(text_name: str) -> str:
    """Render every passage of the text `text_name` in order, with the clauses that cite it."""
    rendered_blocks = [render_own_copy_form()]
    for section, numbered_passages in groupby(
        _enumerate_passages(text_name), lambda pair: pair[1].section
    ):
        rendered_blocks += [
            f"## {section}",
            *(_render_passage(*numbered_passage) for numbered_passage in numbered_passages),
        ]
    return join_blocks(*rendered_blocks)


def _render_passage(passage_number: int, passage: Passage) -> str:
    clause_links = [
        render_clause_link(clause.id)
        for clause in load_clauses().values()
        if passage.id in clause.sources
    ]
    return render_div(
        "passage" if passage.normative else "passage aside",
        f"[{passage_number}](#{passage.id}){{ #{passage.id} }}",
        _render_passage_content(passage),
        " ".join(clause_links) or "States no rule",
    )


def _filter_clauses_by_basis(basis: str) -> list[Clause]:
    return [clause for clause in load_clauses().values() if clause.basis == basis]


def _render_clause_cell(clause: Clause) -> str:
    return f"**{render_clause_link(clause.id, clause.title)}**<br>{clause.statement}"


def render_supplied_clauses() -> str:
    """Return a table of the clauses for which a published page fills a gap in the source texts."""
    pages = read_pages(locate_data_directory("spec"))
    rows = [
        [
            _render_clause_cell(clause),
            ";<br>".join(_render_page_link(page) for page in pages if page.id in clause.sources),
        ]
        for clause in _filter_clauses_by_basis("supplied")
    ]
    return render_div("gaps", render_table(["Clause", "Settled by"], rows))


def render_ruled_clauses() -> str:
    """Return a table of the clauses for which a ruling fills a gap in the source texts."""
    rows = [
        [_render_clause_cell(clause), f"[Our ruling, and its rival](/rulings.md#{clause.id})"]
        for clause in _filter_clauses_by_basis("ruled")
    ]
    return render_div("gaps", render_table(["Clause", "Settled by"], rows))
