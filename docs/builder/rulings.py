"""Render the rulings, with the rationale, rival reading and distinguishing examples of each one."""

from docs.builder.chapters import render_readings
from docs.builder.examples import render_gallery
from docs.builder.markup import join_blocks, render_clause_link, render_div
from wizard_rules.clauses.chapters import Clause, load_clauses


def render_rulings(base: str) -> str:
    """Return the rulings that `base` introduces.

    For `jarvis` these are the rulings of the Jarvis chapter, and for `classic` all other rulings.
    """
    return join_blocks(
        *(
            _render_ruling(clause)
            for clause in load_clauses().values()
            if clause.basis == "ruled" and clause.bases[0] == base
        )
    )


def _render_ruling(clause: Clause) -> str:
    return join_blocks(
        f"### {clause.title} {{#{clause.id}}}",
        render_div("tags", render_clause_link(clause.id)),
        render_div("statement", clause.statement),
        render_readings(clause),
        render_gallery([example for example in clause.examples if example.rival]),
    )
