"""Checks that every example in the specification produces its documented result."""

import pytest

from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.clauses.examples import run_example


@pytest.mark.parametrize(
    "clause_id", [clause_id for clause_id, clause in load_clauses().items() if clause.examples]
)
def test_the_examples_of(clause_id):
    for example in load_clauses()[clause_id].examples:
        assert run_example(example) == example.result != example.rival, example.line
