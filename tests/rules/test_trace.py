"""Test that every clause and passage is traced, and that the trace check detects gaps."""

import shutil

import pytest

from tests.support import ROOT
from wizard_rules.clauses.sources import find_source_texts_directory
from wizard_rules.clauses.trace import find_trace_gaps

TRACED_DIRECTORIES = ("spec", "wizard_rules", "conformance")
requires_source_texts = pytest.mark.skipif(
    not find_source_texts_directory(), reason="needs the texts in WIZARD_SOURCES"
)


def test_every_clause_and_normative_passage_is_traced():
    assert find_trace_gaps(*(ROOT / directory for directory in TRACED_DIRECTORIES)) == []


@requires_source_texts
def test_the_index_matches_both_texts_and_covers_them_completely():
    assert (
        find_trace_gaps(
            *(ROOT / directory for directory in TRACED_DIRECTORIES), find_source_texts_directory()
        )
        == []
    )


@requires_source_texts
def test_a_changed_text_is_detected(tmp_path):
    for text_path in find_source_texts_directory().glob("*.txt"):
        (tmp_path / text_path.name).write_bytes(
            text_path.read_bytes().replace(b"Wizards beat", b"Wizards BEAT") + b" More."
        )
    gaps = find_trace_gaps(*(ROOT / directory for directory in TRACED_DIRECTORIES), tmp_path)
    assert "classic-text.wizards-win does not match its hash" in gaps
    assert any(gap.startswith("no passage covers") for gap in gaps)


@pytest.mark.parametrize(
    ("file", "old", "new", "expected_gap"),
    [
        ("spec/game.md", "classic-text.stages, ", "", "classic-text.stages has no clause"),
        (
            "spec/game.md",
            "classic-text.stages",
            "classic-text.phases",
            "classic-text.phases, which does not exist",
        ),
        (
            "spec/game.md",
            "winners | totals 90 40 90 => 0 2 | rival none\n",
            "",
            "game.tie has no example",
        ),
        ("spec/scoring.md", "**Rival reading.**", "", "score.totals has no rival reading"),
        ("wizard_rules/rules/scoring.py", ", game.tie", "", "game.tie has no function"),
        ("wizard_rules/rules/scoring.py", "game.tie", "game.draw", "winners names game.draw"),
        (
            "wizard_rules/variants/classic_clauses.py",
            '"play.void"',
            '"play.blank"',
            "clauses.py names play.blank",
        ),
        (
            "conformance/test_game.py",
            '@clause("game.stages")',
            "",
            "game.stages has no conformance test",
        ),
    ],
)
def test_a_gap_is_named(tmp_path, file, old, new, expected_gap):
    for directory in TRACED_DIRECTORIES:
        shutil.copytree(
            ROOT / directory,
            tmp_path / directory,
            ignore=shutil.ignore_patterns("__pycache__", "kit", "site"),
        )
    (tmp_path / file).write_text((ROOT / file).read_text().replace(old, new))
    assert any(
        expected_gap in actual_gap
        for actual_gap in find_trace_gaps(
            *(tmp_path / directory for directory in TRACED_DIRECTORIES)
        )
    )
