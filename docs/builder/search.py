"""Build the index for `assets/search.js`: one entry per clause, option, term and section."""

import json
import re
import tomllib
from collections.abc import Iterator
from html import unescape
from pathlib import Path

from attrs import asdict, frozen
from markdown import markdown

from docs.builder import api
from docs.builder.directives import REGION_PATTERN
from docs.builder.repository import DOCS_DIRECTORY, list_pages
from wizard_rules.clauses.chapters import Clause, load_clauses
from wizard_rules.clauses.drawing import describe_card
from wizard_rules.errors import WizardError
from wizard_rules.rules.deck import ORDINARY_CARDS
from wizard_rules.rules.options import OPTIONS
from wizard_rules.variants.bases import BASE_VARIANTS

_SEARCH_TERMS_PATH = Path(__file__).with_name("search.toml")
_JSON_KEYS = {"url": "address", "query_phrases": "asked", "secondary_text": "more"}
_MARKDOWN_EXTENSIONS = ["meta", "toc", "attr_list", "def_list", "fenced_code", "tables"]
_SECTION_PATTERN = re.compile(r'<h([123]) id="(.*?)">(.*?)</h\1>(.*?)(?=<h[123] id=|\Z)', re.DOTALL)
_DEFINITION_PATTERN = re.compile(r"<dt>(.*?)</dt>\s*<dd>(.*?)</dd>", re.DOTALL)


@frozen
class SearchEntry:
    """One document in the search index."""

    url: str
    title: str
    text: str
    """The text that is displayed under `title`."""
    kind: str
    """`rule` if the entry applies to classic; otherwise its base or chapter, `card` or `page`."""
    label: str
    """The text beside `title`. A query that equals `label` ranks the entry first."""
    query_phrases: tuple[str, ...] = ()
    """Phrases that a player might type to find the entry."""
    secondary_text: str = ""
    """Additional text that is searched with a lower weight."""


def _serialize_entry(entry: SearchEntry) -> dict[str, object]:
    """Return the fields of `entry` under the keys that `assets/search.js` reads."""
    return {_JSON_KEYS.get(name, name): value for name, value in asdict(entry).items()}


def _strip_html(html: str) -> str:
    return " ".join(unescape(re.sub(r"<!--.*?-->|<[^>]*>", "", html)).split())


def _strip_markdown(text: str) -> str:
    return re.sub(r"[*`]|\[|\]\(.*?\)", "", text)


def _get_entry_kind(bases: tuple[str, ...]) -> str:
    return "rule" if next(iter(BASE_VARIANTS)) in bases else bases[0]


def _build_clause_entry(clause: Clause, query_phrases: tuple[str, ...]) -> SearchEntry:
    cards = dict.fromkeys(
        token
        for example in clause.examples
        for token in example.line.split()
        if token in ORDINARY_CARDS
    )
    secondary_text = " ".join([*clause.remarks, clause.rationale or "", clause.rival or "", *cards])
    kind = _get_entry_kind(clause.bases) if clause.basis else clause.chapter
    title, text = _strip_markdown(clause.title), _strip_markdown(clause.statement)
    return SearchEntry(
        clause.url_path,
        title,
        text,
        kind,
        clause.id,
        query_phrases,
        _strip_markdown(secondary_text),
    )


def _iter_rule_entries(phrases_by_id: dict[str, tuple[str, ...]]) -> Iterator[SearchEntry]:
    for clause in load_clauses().values():
        yield _build_clause_entry(clause, phrases_by_id.pop(clause.id, ()))
    for option in OPTIONS:
        text = "; ".join(f"{value}: {meaning}" for value, meaning in option.condensed_descriptions)
        url, title = f"options/#{option.name}", f"Option: {option.name}"
        yield SearchEntry(
            url,
            title,
            text,
            _get_entry_kind(option.bases),
            option.name,
            phrases_by_id.pop(option.name, ()),
        )
    for card in ORDINARY_CARDS:
        text = f"{card} is how the specification writes the {describe_card(card)}."
        yield SearchEntry(
            load_clauses()["deck.cards"].url_path, f"The {describe_card(card)}", text, "card", card
        )
    for unknown_id in phrases_by_id:
        raise WizardError(
            f"{_SEARCH_TERMS_PATH.name} names {unknown_id}, which is no clause or option"
        )


def _iter_page_entries(page: Path) -> Iterator[SearchEntry]:
    """Yield the entries for the sections, defined terms and API names of `page`.

    Clauses and options are skipped, because `_iter_rule_entries` yields their entries.
    """
    page_name = page.relative_to(DOCS_DIRECTORY).with_suffix("").as_posix()
    page_url = f"{page_name}/".removesuffix("index/")
    for region in REGION_PATTERN.finditer(page.read_text("utf-8")):
        if region["name"] == "api":
            for public_name, member in api.iter_members(region["arguments"]):
                text = _strip_markdown(" ".join(api.format_docstring(member).split()))
                yield SearchEntry(
                    f"{page_url}#wizard_rules.{public_name}",
                    public_name,
                    text,
                    "page",
                    "Python API",
                )
    source_path = (
        DOCS_DIRECTORY.parent / f"{page_name}.md" if page_name.startswith("spec/") else page
    )
    text = REGION_PATTERN.sub(
        lambda match: match[0] * (match["name"] == "commands"), source_path.read_text("utf-8")
    )
    html = markdown(text, extensions=_MARKDOWN_EXTENSIONS)
    sections = _SECTION_PATTERN.findall(html)
    for heading_level, anchor, title, body in sections:
        if anchor not in load_clauses():
            section_url = page_url if heading_level == "1" else f"{page_url}#{anchor}"
            page_title = _strip_html(sections[0][2])
            yield SearchEntry(
                section_url,
                _strip_html(title),
                _strip_html(_DEFINITION_PATTERN.sub("", body)),
                "page",
                page_title,
            )
            for term, definition in _DEFINITION_PATTERN.findall(body):
                yield SearchEntry(
                    section_url, _strip_html(term), _strip_html(definition), "page", page_title
                )


def build_search_index() -> bytes:
    search_terms = tomllib.loads(_SEARCH_TERMS_PATH.read_text("utf-8"))
    entries = [
        *_iter_rule_entries(search_terms.pop("asked")),
        *(entry for page in list_pages() for entry in _iter_page_entries(page)),
    ]
    return json.dumps(search_terms | {"entries": list(map(_serialize_entry, entries))}).encode()
