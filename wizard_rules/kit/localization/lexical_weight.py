"""Estimates how likely a line is to violate a clause, from its text and its function's name.

The weights were tuned on mutants of public engines. docs/proof.md has the results on other ones.
"""

import linecache
import math
import re
from functools import cache

from wizard_rules.kit.localization.keywords import get_clause_keywords
from wizard_rules.kit.model.report import SourceLocation

_IMPLEMENTATION_WEIGHT = 4.5
"""The weight of a function whose name suggests that it implements the clause."""
_INPUT_WEIGHT = 3.0
"""The weight of a function whose name suggests that it computes an input of the clause."""
_SPECIAL_CARD_WEIGHT = 7.0
"""The weight of a line that names the Wizard or the Jester, if the clause id also does."""
_MUTATION_WEIGHT = 1.5
"""The weight of a line that mutates an object, because an incorrect stored value persists."""
_MIN_OPERATOR_COUNT = 0.1
"""The operator count of a line without operators, so that its weight is not zero."""
_DENSITY_EXPONENT = 1.5
"""The exponent of a line's operator density, which sets the influence of that factor."""

_WORD_PATTERN = re.compile(r"\w+")
_OPERATOR_PATTERN = re.compile(
    r"\b(?:and|or|not|in|is|max|min|all|any|True|False|\d+)\b|[-+*/%<>&|?]+|[=!]="
)
_MUTATION_PATTERN = re.compile(
    r"\w\.\w+(\[.*\])?\s*(:[^=]+)?[-+*]?= (?!\[?0\b)|\.(append|push|remove|pop|discard|add)\("
)
"""Matches code that mutates an object, except for a reset to 0."""


def compute_lexical_weight(location: SourceLocation, clause: str) -> float:
    """Return the prior weight of the line at `location` as the cause of a violation of `clause`.

    The weight grows with the number of operators and numeric literals per word, because each one
    is a possible mistake.
    """
    code = linecache.getline(location.file, location.line).partition("#")[0]
    special_cards = [card for card in ("wizard", "jester") if card in clause or "special" in clause]
    operator_count = len(_OPERATOR_PATTERN.findall(code)) or _MIN_OPERATOR_COUNT
    density = operator_count / (1 + len(_WORD_PATTERN.findall(code)))
    return (
        math.pow(density, _DENSITY_EXPONENT)
        * (_MUTATION_WEIGHT if _MUTATION_PATTERN.search(code) else 1)
        * (_SPECIAL_CARD_WEIGHT if any(card in code.lower() for card in special_cards) else 1)
        * _compute_name_weight(location.function.rpartition(".")[2].lower(), clause)
    )


@cache
def _compute_name_weight(function_name: str, clause: str) -> float:
    """Return the weight of `function_name`, by its match with the keywords of `clause`."""
    keywords = get_clause_keywords(clause)
    if keywords.implementation_pattern and re.search(
        keywords.implementation_pattern, function_name
    ):
        return _IMPLEMENTATION_WEIGHT
    return (
        _INPUT_WEIGHT
        if keywords.input_pattern and re.search(keywords.input_pattern, function_name)
        else 1
    )
