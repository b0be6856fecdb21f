"""Parse the clauses from the Markdown chapters in `spec/`."""

import re
from functools import cache
from pathlib import Path

from attrs import frozen

from wizard_rules import RuleSet
from wizard_rules.clauses.directories import locate_data_directory
from wizard_rules.clauses.examples import Example, parse_example
from wizard_rules.variants.bases import BASE_VARIANTS
from wizard_rules.variants.scopes import SCORE_KEEPER_REQUIREMENTS, Scope

_CHAPTER_LINK_PATTERN = re.compile(r"^\d+\. \[.+\]\((\w+)\.md\)$", re.MULTILINE)
CLAUSE_PATTERN = re.compile(
    r"^## ([^\n]+) \{#([a-z._-]+)\}\n(.*?)(?=^## |\Z)", re.MULTILINE | re.DOTALL
)
_METADATA_PATTERN = re.compile(r"^- (Basis|Sources|Applies to): (.+)$", re.MULTILINE)
_EXAMPLES_BLOCK_PATTERN = re.compile(r"^```examples\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@frozen
class Clause:
    """One rule of the specification."""

    id: str
    chapter: str
    """The name of the chapter file that contains the clause, without `.md`."""
    title: str
    statement: str
    basis: str | None
    """The rule's origin: `stated`, `supplied` or `ruled`; None for protocol and house rules."""
    bases: tuple[str, ...]
    sources: tuple[str, ...]
    """The ids of the source passages and web pages that the clause cites."""
    remarks: tuple[str, ...]
    rationale: str | None
    rival: str | None
    examples: tuple[Example, ...]

    @property
    def url_path(self) -> str:
        """The permanent URL of the clause, relative to the site root."""
        return f"spec/{self.chapter}/#{self.id}"

    def is_in_scope(self, scope: Scope) -> bool:
        """Return whether this clause concerns a program or a file of `scope`."""
        if scope == "engine":
            return self.chapter != "sheets"
        return self.id in SCORE_KEEPER_REQUIREMENTS

    def is_applicable(self, rules: RuleSet, scope: Scope = "engine") -> bool:
        """Return whether this clause applies under `rules` to a program or a file of `scope`."""
        if not self.is_in_scope(scope):
            return False
        if self.chapter == "house":
            return self.id in rules.variant.house_rules
        is_inactive = self.id == "bid.limit-from" and rules.bid_limit == "none"
        return (
            rules.base in self.bases
            and not is_inactive
            and self.id not in rules.variant.clause_replacements
        )

    def format_statement(self, rules: RuleSet) -> str:
        """Return the statement as plain text, followed by the effect of the options in `rules`."""
        option_sentences = [
            f" With {option.name}={value}, {description}."
            for option in rules.changed
            for value, description in option.value_descriptions
            if option.clause == self.id and value == rules.value(option)
        ]
        return (self.statement + "".join(option_sentences)).replace("*", "")


def _parse_clause(chapter: str, title: str, clause_id: str, body: str) -> Clause:
    metadata = {name: tuple(text.split(", ")) for name, text in _METADATA_PATTERN.findall(body)}
    prose = _METADATA_PATTERN.sub("", _EXAMPLES_BLOCK_PATTERN.sub("", body))
    statement, *paragraphs = (
        " ".join(text.split()) for text in prose.split("\n\n") if text.strip()
    )

    def find_labelled_paragraph(label: str) -> str | None:
        return next(
            (text.removeprefix(label) for text in paragraphs if text.startswith(label)), None
        )

    bases = metadata.get("Applies to", tuple(BASE_VARIANTS))
    lines = "".join(_EXAMPLES_BLOCK_PATTERN.findall(body)).splitlines()
    return Clause(
        id=clause_id,
        chapter=chapter,
        title=title,
        statement=statement,
        basis=metadata["Basis"][0] if "Basis" in metadata else None,
        bases=bases,
        sources=metadata.get("Sources", ()),
        remarks=tuple(text for text in paragraphs if not text.startswith("**")),
        rationale=find_labelled_paragraph("**Why.** "),
        rival=find_labelled_paragraph("**Rival reading.** "),
        examples=tuple(parse_example(line, bases[0]) for line in lines),
    )


def read_clauses(spec_directory: Path) -> list[Clause]:
    """Return the clauses of the chapters listed in `index.md` of `spec_directory`, in order."""
    return [
        _parse_clause(chapter, *match_groups)
        for chapter in _CHAPTER_LINK_PATTERN.findall(
            (spec_directory / "index.md").read_text("utf-8")
        )
        for match_groups in CLAUSE_PATTERN.findall(
            (spec_directory / f"{chapter}.md").read_text("utf-8")
        )
    ]


@cache
def load_clauses() -> dict[str, Clause]:
    """Return the specification's clauses by id, in document order."""
    return {clause.id: clause for clause in read_clauses(locate_data_directory("spec"))}
