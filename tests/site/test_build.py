"""Test the output of strict builds under MkDocs and Zensical."""

import html
import json
import re
from html.parser import HTMLParser
from urllib.parse import unquote, urljoin, urlsplit

import pytest

import wizard_rules
import wizard_rules.kit
from docs.builder.chapters import collect_traced_functions
from tests.support import ROOT
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.clauses.directories import locate_data_directory
from wizard_rules.clauses.sources import read_passages
from wizard_rules.rules.options import OPTIONS

PASSAGES = read_passages(locate_data_directory("spec"))
# A passage of up to this many characters may also occur in the site's own prose by chance.
MAX_COINCIDENTAL_MATCH_LENGTH = 40


class ParsedPage(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.ids, self.links, self.resource_urls = [], [], []
        self.feed(file.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        if "id" in attributes:
            self.ids.append(attributes["id"])
        if url := attributes.get("href") or attributes.get("src"):
            is_link = tag == "a" or attributes.get("rel") == "canonical"
            (self.links if is_link else self.resource_urls).append(url)


def find_invalid_urls(site_directory, sub_path):
    """Yield the page and URL of every broken link and external resource in `site_directory`.

    Links are resolved as if the site were served under `sub_path`.
    """
    pages = {file: ParsedPage(file) for file in site_directory.rglob("*.html")}
    for file, page in pages.items():
        page_path = file.relative_to(site_directory).as_posix()
        yield from (
            (page_path, reference) for reference in page.resource_urls if urlsplit(reference).netloc
        )
        for reference in page.links + page.resource_urls:
            url = urlsplit(urljoin(f"/{sub_path}/{page_path}", reference))
            if url.netloc or (page_path == "404.html" and reference.startswith("#")):
                continue
            target = site_directory / unquote(url.path).removeprefix(f"/{sub_path}/")
            target = target / "index.html" if target.is_dir() else target
            if not target.is_file() or (url.fragment and url.fragment not in pages[target].ids):
                yield page_path, reference


def read_page_html(site_directory, page_path):
    return (site_directory / page_path / "index.html").read_text("utf-8")


def extract_text(page_html):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page_html)).split())


def read_section_html(site_directory, page_path, anchor, heading_tag="h2"):
    return (
        read_page_html(site_directory, page_path)
        .split(f'<{heading_tag} id="{anchor}"')[1]
        .split(f"<{heading_tag} ")[0]
    )


def strip_markdown(markdown):
    return re.sub(r"[`*]|\[|\]\(.*?\)", "", markdown)


def test_every_link_and_anchor_resolves_under_a_sub_path(site_directory, sub_path):
    assert list(find_invalid_urls(site_directory, sub_path)) == []


def test_no_directive_or_attribute_list_is_left_unrendered(site_directory):
    html_files = list(site_directory.rglob("*.html"))
    assert html_files
    for file in html_files:
        prose = re.sub(r"<(code|script|style)\b.*?</\1>", "", file.read_text("utf-8"), flags=re.S)
        assert not re.findall(r"\{\{.*|\{ ?[.#][a-z].*|\]\(.*|--8<--", extract_text(prose)), file


def test_every_clause_is_complete_at_its_permalink(site_directory):
    functions = [
        function
        for role_functions in collect_traced_functions().values()
        for function in role_functions
    ]
    for clause in load_clauses().values():
        section_html = read_section_html(site_directory, *clause.url_path.split("#"))
        section_text = extract_text(section_html)
        for text in filter(None, [clause.statement, clause.basis, clause.rationale, clause.rival]):
            assert strip_markdown(text) in section_text
        for function in (function for function in functions if clause.id in function.clauses):
            assert " ".join(function.source.split()) in section_text
            relative_path = function.file.relative_to(ROOT).as_posix()
            assert f"/blob/0123abc/{relative_path}#L{function.line_number}" in section_html
        assert all(
            f"#{source_id}" in section_html for source_id in clause.sources if "-text." in source_id
        )
        assert section_html.count('class="example"') == len(clause.examples)
        assert section_html.count("playground/?rules=") == len(clause.examples)
        assert f'{clause.url_path}"' in read_page_html(site_directory, "clauses")


def test_every_passage_shows_its_summary_and_links_to_its_clauses(site_directory):
    for passage in PASSAGES:
        passage_html = read_page_html(site_directory, f"sources/{passage.text}").split(
            f'id="{passage.id}"'
        )[1]
        passage_html = passage_html.split("</div>")[0]
        citing_clause_ids = [
            clause.id for clause in load_clauses().values() if passage.id in clause.sources
        ]
        assert f"Our gist: {passage.gist}" in extract_text(passage_html)
        assert "Bytes {} to {}, SHA-256 {}".format(*passage.span, passage.sha256) in extract_text(
            passage_html
        )
        assert re.findall(r"<code>(.*?)</code>", passage_html) == citing_clause_ids


def test_every_gap_is_listed_and_every_ruling_shows_its_rival_reading(site_directory):
    gaps_html, rulings_text = (
        read_page_html(site_directory, "sources/gaps"),
        extract_text(read_page_html(site_directory, "rulings")),
    )
    for clause in load_clauses().values():
        assert (f'{clause.url_path}"' in gaps_html) == (clause.basis in ("supplied", "ruled"))
        if clause.basis == "ruled":
            assert strip_markdown(clause.rival) in rulings_text


def test_every_option_is_explained_and_empty_tricks_are_counted(site_directory):
    for option in OPTIONS:
        assert option.condensed_descriptions[-1][1] in extract_text(
            read_section_html(site_directory, "options", "options").split("<h3")[0]
        )
        assert option.condensed_descriptions[-1][1] in extract_text(
            read_section_html(site_directory, "options", option.name, "h3")
        )
    assert re.search(
        r"\d+% of tricks", read_section_html(site_directory, "options", "empty-trick", "h3")
    )


def test_the_api_page_has_every_public_name(site_directory):
    documented_names = {
        anchor.rpartition(".")[2] for anchor in ParsedPage(site_directory / "api/index.html").ids
    }
    assert {*wizard_rules.__all__, *wizard_rules.kit.__all__} <= documented_names
    assert "spec/play/#play.follow-suit" in read_section_html(
        site_directory, "api", "wizard_rules.legal_cards", "h3"
    )


def test_api_page_omits_internal_names(site_directory):
    page_text = extract_text(read_page_html(site_directory, "api"))
    assert "require_pass()" in page_text
    assert (
        re.findall(r"\b(?:(?:folder|narrowed|efforts|pad|onlooker):|sampling_for)", page_text) == []
    )


def test_every_search_entry_has_a_valid_url(site_directory):
    entries = json.loads((site_directory / "generated/search.json").read_text())["entries"]
    targets = [entry["address"].partition("#") for entry in entries]
    ids_by_path = {
        path: ParsedPage(site_directory / path / "index.html").ids
        for path in {path for path, *_ in targets}
    }
    assert [
        (path, anchor) for path, _, anchor in targets if anchor and anchor not in ids_by_path[path]
    ] == []


def test_the_builder_is_not_published(site_directory):
    assert not (site_directory / "builder").exists()
    assert list(site_directory.rglob("*.py")) == []


def test_home_page_shows_the_clone_command(site_directory):
    assert "git clone https://example.invalid/someone/wizard-rules.git" in extract_text(
        read_page_html(site_directory, "")
    )


def test_published_site_contains_no_source_text(site_directory, texts_directory):
    files = [file for file in site_directory.rglob("*") if file.suffix in (".html", ".json")]
    published_text = " ".join(extract_text(file.read_text("utf-8")) for file in files)
    passage_texts = [
        " ".join(passage.read_verified_text(texts_directory).split()) for passage in PASSAGES
    ]
    assert [
        text
        for text in passage_texts
        if len(text) > MAX_COINCIDENTAL_MATCH_LENGTH and text in published_text
    ] == []


@pytest.fixture
def home_page_path(tmp_path):
    """Configure a site with only a home page in `tmp_path`, and return the path of that page."""
    config_text = re.sub(
        r"^(?:watch|nav|extra\w*):.*\n(?: .*\n)*",
        "",
        (ROOT / "mkdocs.yml").read_text(),
        flags=re.MULTILINE,
    )
    (tmp_path / "mkdocs.yml").write_text(config_text)
    (tmp_path / "docs").mkdir()
    return tmp_path / "docs/index.md"


def test_build_cache_does_not_leak_source_text(
    build_runner, home_page_path, tmp_path, texts_directory
):
    home_page_path.write_text("# Text\n\n<!-- passages classic -->\n<!-- end -->\n")
    passage_text = PASSAGES[2].read_verified_text(texts_directory)
    for sources_setting in (str(texts_directory), ""):
        build_runner("zensical", tmp_path, WIZARD_SOURCES=sources_setting, PYTHONPATH=str(ROOT))
        assert (passage_text in extract_text(read_page_html(tmp_path / "site", ""))) == bool(
            sources_setting
        )


def test_broken_anchor_fails_the_build(build_runner, builder, home_page_path, tmp_path):
    home_page_path.write_text("# Home\n\n[gone](/index.md#no-such-anchor)")
    process = build_runner(builder, tmp_path, PYTHONPATH=str(ROOT))
    assert process.returncode != 0
    assert re.search(r"no-such-anchor|anchor does not exist", process.stdout)
