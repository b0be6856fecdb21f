"""Define the directives that fill a region from `<!-- name arguments -->` to `<!-- end -->`.

Every renderer returns Markdown. Links are relative to the root of `docs/`, as in
`/spec/play.md#...`, so that they resolve on any page and a strict build validates them.
"""

import re
from collections.abc import Callable
from functools import partial

from attrs import frozen

from docs.builder import (
    api,
    chapters,
    examples,
    implementers,
    options,
    playground,
    repository,
    rulings,
    sources,
    worked,
)
from wizard_rules.errors import WizardError

REGION_PATTERN = re.compile(
    r"^(?P<opening><!-- (?!code |end )(?P<name>[a-z-]+)(?P<arguments>[^\n]*) -->)\n"
    r"(?:(?!<!-- )[^\n]*\n)*<!-- end -->$",
    re.MULTILINE,
)


def _render_placeholder(*_: str) -> str:
    return "*This part is filled in when [the site is built](/site.md).*"


def _render_empty() -> str:
    return ""


@frozen
class Directive:
    """The two renderers of a region. Both take the region's arguments, if any, as one string."""

    render_for_site: Callable[..., str]
    render_for_checkout: Callable[..., str] = _render_placeholder
    """Returns the plain Markdown that `refresh.py` writes into the page's source file."""


DIRECTIVES = {
    "api": Directive(api.render_reference, api.render_summaries),
    "cards": Directive(examples.render_cards, lambda text: f"`{text}`"),
    "chapter": Directive(chapters.render_chapter, chapters.render_chapter_link),
    "clauses": Directive(chapters.render_clause_index),
    "clone": Directive(repository.render_clone_command, _render_empty),
    "commands": Directive(
        implementers.render_command_reference, implementers.render_command_reference
    ),
    "example": Directive(examples.render_example_figures, examples.render_example_list),
    "games": Directive(options.render_base_table, options.render_base_table),
    "options": Directive(options.render_options, partial(options.render_option_table, "`{0}`")),
    "own-copy": Directive(sources.render_own_copy_form),
    "passages": Directive(sources.render_passages),
    "playground": Directive(playground.render_form),
    "remarks": Directive(chapters.render_remarks, chapters.render_remarks),
    "ruled": Directive(sources.render_ruled_clauses),
    "rulings": Directive(rulings.render_rulings),
    "schemas": Directive(
        implementers.render_schema_links, partial(implementers.render_schema_links, "/spec/schemas")
    ),
    "supplied": Directive(sources.render_supplied_clauses),
    "vectors": Directive(implementers.render_vectors_link, _render_empty),
    "worked-round": Directive(worked.render_worked_round, examples.render_example_list),
}


def get_directive(name: str) -> Directive:
    if name not in DIRECTIVES:
        raise WizardError(f"unknown directive {name!r}: choose from {', '.join(DIRECTIVES)}")
    return DIRECTIVES[name]
