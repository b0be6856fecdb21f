"""Render a chapter of `spec/`: every clause with its examples, sources, functions and tests."""

from functools import cache, partial
from itertools import groupby
from operator import attrgetter

from docs.builder.examples import render_gallery
from docs.builder.markup import (
    join_blocks,
    render_basis_badge,
    render_clause_link,
    render_collapsible,
    render_div,
    render_table,
)
from docs.builder.repository import REPOSITORY_ROOT, render_source_link
from docs.builder.sources import render_citations
from wizard_rules.clauses.chapters import CLAUSE_PATTERN, Clause, load_clauses
from wizard_rules.clauses.directories import PACKAGE_DIRECTORY, locate_data_directory
from wizard_rules.clauses.trace import TracedFunction, find_conformance_tests, find_rule_functions
from wizard_rules.rules.options import OPTIONS
from wizard_rules.variants.bases import BASE_VARIANTS

_SOURCES_HEADING = "**Sources** ([check them](/sources/texts.md))"


@cache
def collect_traced_functions() -> dict[str, list[TracedFunction]]:
    """Return the rule functions and the conformance tests, keyed by the label of their listings."""
    return {
        "Carried out by": find_rule_functions(PACKAGE_DIRECTORY),
        "Checked by": find_conformance_tests(REPOSITORY_ROOT / "conformance"),
    }


def render_chapter(chapter_name: str) -> str:
    """Return `spec/<chapter_name>.md` with its clauses rendered and its other text unchanged."""
    text = (locate_data_directory("spec") / f"{chapter_name}.md").read_text("utf-8")
    render_clause = partial(
        _render_clause,
        citations_by_id=render_citations(),
        functions_by_role=collect_traced_functions(),
    )
    return CLAUSE_PATTERN.sub(lambda match: render_clause(load_clauses()[match[2]]) + "\n\n", text)


def render_remarks(clause_id: str) -> str:
    """Return the paragraphs that follow the statement of the clause `clause_id`."""
    return join_blocks(*load_clauses()[clause_id].remarks)


def render_readings(clause: Clause) -> str | None:
    """Return the rationale and the rival reading of `clause`, or None if it has no rationale."""
    if not clause.rationale:
        return None
    return render_div(
        "readings", f"**Why.** {clause.rationale}", f"**Rival reading.** {clause.rival}"
    )


def _render_clause(
    clause: Clause,
    citations_by_id: dict[str, str],
    functions_by_role: dict[str, list[TracedFunction]],
) -> str:
    source_list = "\n".join(f"- {citations_by_id[source_id]}" for source_id in clause.sources)
    listings = [
        _render_listing(role, function)
        for role, functions in functions_by_role.items()
        for function in functions
        if clause.id in function.clauses
    ]
    return join_blocks(
        f"## {clause.title} {{#{clause.id}}}",
        render_div("tags", " ".join(_render_tags(clause))),
        render_div("statement", clause.statement),
        *clause.remarks,
        render_readings(clause),
        render_gallery(clause.examples),
        source_list and render_div("sources", _SOURCES_HEADING, source_list),
        render_div("listings", *listings),
    )


def _render_tags(clause: Clause) -> list[str]:
    tags = [render_clause_link(clause.id)]
    if clause.basis:
        tags.append(render_basis_badge(clause.basis))
    if clause.bases != tuple(BASE_VARIANTS):
        tags += [f"[{base} only](/options.md#games){{ .badge }}" for base in clause.bases]
    return tags + [
        f"[option: {option.name}](/options.md#{option.name}){{ .badge }}"
        for option in OPTIONS
        if option.clause == clause.id
    ]


def _render_listing(role: str, function: TracedFunction) -> str:
    relative_path = function.file.relative_to(REPOSITORY_ROOT).as_posix()
    code_block = f'````python title="{relative_path}"\n{function.source}\n````'
    return render_collapsible(
        f"{role} `{function.name}`",
        join_blocks(code_block, render_source_link(relative_path, function.line_number)),
    )


def render_chapter_link(chapter_name: str) -> str:
    return f"This page is built from [`spec/{chapter_name}.md`](/spec/{chapter_name}.md)."


def render_clause_index() -> str:
    """Return one table of clauses per chapter."""
    sections = []
    for chapter_name, chapter_clauses in groupby(load_clauses().values(), attrgetter("chapter")):
        heading = (
            (locate_data_directory("spec") / f"{chapter_name}.md")
            .read_text("utf-8")
            .splitlines()[0]
        )
        rows = [
            [render_clause_link(clause.id), f"**{clause.title}.** {clause.statement}"]
            for clause in chapter_clauses
        ]
        sections += [f"#{heading}", render_table(["Clause", "Says"], rows)]
    return join_blocks(*sections)
