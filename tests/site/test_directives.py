"""Test the components of the Markdown extension without building the site."""

import json
import re
import subprocess
import sys
from io import BytesIO
from textwrap import indent
from zipfile import ZipFile

import pytest
from markdown import markdown

from docs.builder import files, playground
from docs.builder.directives import REGION_PATTERN
from docs.builder.markup import escape_text
from docs.builder.refresh import render_refreshed_page
from docs.builder.repository import DOCS_DIRECTORY, list_pages
from wizard_rules import WizardError
from wizard_rules.clauses.example_results import describe_example_result
from wizard_rules.clauses.examples import parse_example


def render_markdown(text):
    return markdown(
        text, extensions=["docs.builder.extension", "md_in_html", "attr_list", "tables"]
    )


def render_region(directive_line):
    return render_markdown(f"<!-- {directive_line} -->\n<!-- end -->")


@pytest.mark.parametrize(
    "page", list_pages(), ids=lambda page: page.relative_to(DOCS_DIRECTORY).as_posix()
)
def test_page_is_readable_in_a_checkout_and_up_to_date(page):
    text = page.read_text("utf-8")
    assert text == render_refreshed_page(page), "run `python -m docs.builder.refresh`"
    assert not re.findall(r"^ *(?:--8<--|\{\{ ).*", text, re.MULTILINE)
    assert not re.findall(
        r"^<!-- (?!code ).*|^ *<!-- code .*\n(?! *```)", REGION_PATTERN.sub("", text), re.M
    )


def test_stale_code_and_text_are_regenerated(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "  <!-- code docs/examples/api/whole_game.py -->\n  ```python\n  stale\n  ```\n\nKept.\n\n"
        "<!-- example score | bid 1 | credits 1 => 30 -->\nstale\n<!-- end -->\n"
    )
    text = render_refreshed_page(page)
    assert (
        indent((DOCS_DIRECTORY / "examples/api/whole_game.py").read_text(), "  ") + "  ```\n\nKept."
        in text
    )
    assert "+30 points" in text
    assert "stale" not in text


def test_repository_links_are_omitted_without_a_repository_url(monkeypatch):
    monkeypatch.delenv("WIZARD_REPOSITORY_URL", raising=False)
    assert render_region("clone") == ""
    assert "http" not in render_region("api score")


@pytest.fixture
def source_text_installer(texts_directory, tmp_path, monkeypatch):
    """Return a function that sets `WIZARD_SOURCES` to transformed copies of the source texts."""

    def install_texts(transform):
        for file in texts_directory.glob("*.txt"):
            (tmp_path / file.name).write_bytes(transform(file.read_bytes()))
        monkeypatch.setenv("WIZARD_SOURCES", str(tmp_path))

    return install_texts


def test_bom_and_crlf_in_source_text_do_not_change_quotations(source_text_installer):
    source_text_installer(lambda text: text)
    expected_html = render_region("chapter scoring")
    source_text_installer(lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    assert render_region("chapter scoring") == expected_html
    assert re.search(r'<q data-passage="classic-text.points">\w', expected_html)


def test_modified_source_text_fails_the_build(source_text_installer, tmp_path):
    source_text_installer(lambda text: text.replace(b"60-card", b"sixty-card"))
    with pytest.raises(SystemExit, match=r"classic\.txt is not the text that was indexed: bytes"):
        files.write_files(str(tmp_path / "generated"))


def test_unknown_directive_is_rejected():
    with pytest.raises(WizardError, match="unknown directive 'chaptre'"):
        render_region("chaptre play")


def test_example_that_contradicts_the_rules_is_rejected():
    with pytest.raises(WizardError, match="the rules give '1'"):
        render_region("example winner | turned 7H | trick AS 2H KS => 0")


def test_worked_round_orders_trick_seats_from_the_leader():
    round_html = render_region(
        "worked-round totals | dealer 2 | hands 2C 2D / AC 3D / 4C 4D | turned 7H"
        " | moves 0 2 1 2C AC 4C 3D 4D 2D => 20 -10 30"
    )
    assert re.findall(r"seat (\d)<", round_html.partition("Trick 1")[2]) == list("012120")
    assert re.findall(r'points \d"><.*?>(.*?)<', round_html) == ["20", "-10", "30"]


@pytest.mark.parametrize(
    ("line", "sentence"),
    [
        ("credits | trick Wizard 5H 9H => 1 0 1", "Wizard earns 1 and 9H earns 1."),
        ("credits | trick 5S 9S KC => 0 0 0", "Nobody earns."),
        ("trump => C D H S", "The dealer names clubs, diamonds, hearts or spades."),
        ("legal | hand 2C 2D Jester => 2C Jester", "Only 2C or Jester may be played."),
        ("legal | hand 2C 2D => 2C 2D", "Any card may be played."),
        ("trump => H", "Hearts are trump."),
        ("winners => 0 2", "Seats 0 and 2 share the win."),
        ("sees-hands | seat 0 => - / 3C / 4C", "Seat 0 sees only 3C and 4C."),
        ("sees-bids | seat 2 => - - 1", "Seat 2 sees that seat 2 bid 1."),
        ("sees-bids | seat 2 => - - -", "Seat 2 sees no bid."),
    ],
)
def test_result_is_formatted_as_a_sentence(line, sentence):
    example = parse_example(line, "classic")
    assert describe_example_result(example, example.result) == sentence


def test_escaped_text_produces_no_markup():
    assert not re.search(
        r"<(?!/?p>)", render_markdown(escape_text("<b>a</b> *b* _c_ [d](e)\n\n# f"))
    )


def test_second_build_writes_nothing_to_avoid_a_rebuild_loop(tmp_path, monkeypatch):
    # Slow to build, and cached per process.
    monkeypatch.delitem(files.FILE_GENERATORS, "vectors.zip")
    (tmp_path / "stale.zip").touch()
    files.write_files(str(tmp_path))
    modification_times = {
        file: file.stat().st_mtime_ns for file in tmp_path.rglob("*") if file.is_file()
    }
    files.write_files(str(tmp_path))
    assert modification_times == {
        tmp_path / name: (tmp_path / name).stat().st_mtime_ns for name in files.FILE_GENERATORS
    }


def test_the_playground_bundle_needs_only_the_standard_library(tmp_path):
    ZipFile(BytesIO(playground.build_bundle())).extractall(tmp_path)
    query = "trick=AS,2H,KS&turned=7H"
    script = f"from docs.builder.browser.page import *; print(render_page({query!r}))"
    stdout = subprocess.check_output([sys.executable, "-ES", "-c", script], cwd=tmp_path)
    assert "the highest trump" in json.loads(stdout)["parts"]["answer"]


def test_pyodide_url_is_pinned_unless_overridden(monkeypatch):
    monkeypatch.delenv("WIZARD_PYODIDE_URL", raising=False)
    assert re.search(
        r"/v\d+\.\d+\.\d+/full/$", json.loads(playground.build_settings_json())["pyodide"]
    )
    monkeypatch.setenv("WIZARD_PYODIDE_URL", "vendor/pyodide")
    assert json.loads(playground.build_settings_json()) == {"pyodide": "vendor/pyodide/"}


def test_the_pyodide_under_test_is_the_pinned_release(pyodide_directory):
    version = json.loads((pyodide_directory / "package.json").read_text())["version"]
    assert version == playground.PYODIDE_VERSION
