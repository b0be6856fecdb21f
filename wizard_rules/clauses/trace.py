"""Trace each clause to its sources, functions and tests, and report missing links."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from attrs import frozen

from wizard_rules.clauses.chapters import Clause, read_clauses
from wizard_rules.clauses.sources import Passage, read_pages, read_passages, read_source_text
from wizard_rules.rules.options import OPTIONS
from wizard_rules.variants.bases import BASE_VARIANTS

_CLAUSES_LINE_PATTERN = re.compile(r"^Clauses: (.*)", re.DOTALL | re.MULTILINE)
_NON_CLAUSE_SUFFIX_PATTERN = r"(?:py|md|toml|txt|csv|tsv|json|offered|sees)\b"
"""The suffixes that mark a dotted name as a file name or a message field, not a clause id."""


@frozen
class TracedFunction:
    """A rule function or a conformance test, with the ids of the clauses that it references."""

    file: Path
    name: str
    line_number: int
    """The number of the function's first line, including any decorators."""
    source: str
    clauses: tuple[str, ...]


def _iter_functions(directory: Path) -> Iterator[tuple[Path, ast.FunctionDef, int, str]]:
    for path in sorted(directory.rglob("*.py")):
        text = path.read_text("utf-8")
        lines = text.splitlines()
        for node in ast.parse(text).body:
            if isinstance(node, ast.FunctionDef):
                first_line_number = min(
                    (decorator.lineno for decorator in node.decorator_list), default=node.lineno
                )
                yield (
                    path,
                    node,
                    first_line_number,
                    "\n".join(lines[first_line_number - 1 : node.end_lineno]),
                )


def find_rule_functions(package_directory: Path) -> list[TracedFunction]:
    """Return the functions in `package_directory` whose docstrings end with `Clauses: ...`."""
    return [
        TracedFunction(
            path, node.name, line_number, source, tuple(match[1].replace(",", " ").split())
        )
        for path, node, line_number, source in _iter_functions(package_directory)
        if (match := _CLAUSES_LINE_PATTERN.search(ast.get_docstring(node) or ""))
    ]


def find_conformance_tests(suite_directory: Path) -> list[TracedFunction]:
    """Return the tests in `suite_directory` that are decorated with `@clause(...)`."""
    return [
        TracedFunction(
            path, node.name, line_number, source, tuple(map(ast.literal_eval, decorator.args))
        )
        for path, node, line_number, source in _iter_functions(suite_directory)
        for decorator in node.decorator_list
        if isinstance(decorator, ast.Call) and ast.unparse(decorator.func) == "clause"
    ]


def find_trace_gaps(
    spec_directory: Path,
    package_directory: Path,
    suite_directory: Path,
    texts_directory: Path | None = None,
) -> list[str]:
    """Return a message for each missing or invalid link between clauses, sources and code.

    If `texts_directory` is given, also check the passage index against the source texts.
    """
    clauses, passages = read_clauses(spec_directory), read_passages(spec_directory)
    functions, tests = (
        find_rule_functions(package_directory),
        find_conformance_tests(suite_directory),
    )
    source_ids = [passage.id for passage in passages] + [
        page.id for page in read_pages(spec_directory)
    ]
    clause_ids = [clause.id for clause in clauses]
    cited_source_ids = {source for clause in clauses for source in clause.sources}

    gaps = [
        f"{name} is defined twice"
        for name, count in Counter(clause_ids + source_ids).items()
        if count > 1
    ]
    gaps += [
        f"{passage.id} has no clause"
        for passage in passages
        if passage.normative and passage.id not in cited_source_ids
    ]
    gaps += [
        f"a clause cites {source}, which does not exist"
        for source in cited_source_ids - set(source_ids)
    ]
    for clause in clauses:
        gaps += [
            f"{clause.id} has no {part}" for part in _find_missing_parts(clause, functions, tests)
        ]
    gaps += [
        f"{location} names {name}, which does not exist"
        for location, name in _iter_clause_references(
            functions + tests, [spec_directory, package_directory, suite_directory], clause_ids
        )
        if name not in clause_ids
    ]
    if texts_directory:
        gaps += _iter_index_gaps(passages, texts_directory)
    return gaps


def _find_missing_parts(
    clause: Clause, functions: list[TracedFunction], tests: list[TracedFunction]
) -> Iterator[str]:
    if clause.chapter == "house":  # user-defined, and tested by coverage-guided play
        return iter(())
    presence_by_part = {"conformance test": any(clause.id in test.clauses for test in tests)}
    if clause.chapter != "protocol":
        presence_by_part |= {
            "basis": clause.basis in ("stated", "supplied", "ruled"),
            "function": any(clause.id in function.clauses for function in functions),
            "example": bool(clause.examples),
        }
    if clause.basis == "stated":
        presence_by_part["passage"] = any("-text." in source for source in clause.sources)
    if clause.basis == "supplied":
        presence_by_part["page"] = any(source.startswith("page.") for source in clause.sources)
    if clause.basis == "ruled":
        presence_by_part |= {"reason": bool(clause.rationale), "rival reading": bool(clause.rival)}
        if clause.chapter == "jarvis":
            presence_by_part["parting case"] = any(example.rival for example in clause.examples)
    return (part for part, is_present in presence_by_part.items() if not is_present)


def _iter_clause_references(
    functions: list[TracedFunction], directories: list[Path], clause_ids: list[str]
) -> Iterator[tuple[str, str]]:
    """Yield `(location, clause_id)` for each clause reference in `functions` and the options.

    Also yield each quoted string with the form of a clause id in the files under `directories`.
    """
    yield from ((function.name, name) for function in functions for name in function.clauses)
    yield from ((option.name, option.clause) for option in OPTIONS)
    prefixes = "|".join({name.partition(".")[0] for name in clause_ids})
    quoted_id_pattern = re.compile(
        rf"""["`]((?:{prefixes})\.(?!{_NON_CLAUSE_SUFFIX_PATTERN})[a-z_-]+)["`]"""
    )
    for directory in directories:
        for path in [*directory.rglob("*.py"), *directory.rglob("*.md")]:
            yield from (
                (path.name, name) for name in quoted_id_pattern.findall(path.read_text("utf-8"))
            )


def _iter_index_gaps(passages: list[Passage], texts_directory: Path) -> Iterator[str]:
    for text_name in BASE_VARIANTS:
        uncovered_bytes = bytearray(read_source_text(texts_directory, text_name))
        for passage in (passage for passage in passages if passage.text == text_name):
            content = passage.read_bytes(texts_directory)
            if sha256(content).hexdigest() != passage.sha256:
                yield f"{passage.id} does not match its hash"
            uncovered_bytes[slice(*passage.span)] = b" " * len(content)
        if uncovered_bytes.strip():
            byte_offset = len(uncovered_bytes) - len(uncovered_bytes.lstrip())
            yield f"no passage covers byte {byte_offset} of {text_name}.txt"
