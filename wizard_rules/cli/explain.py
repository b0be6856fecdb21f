"""`wizard-rules explain`."""

import click

from wizard_rules import RuleSet, WizardError, parse_rules
from wizard_rules.cli.shared import build_options
from wizard_rules.kit.config.flags import HOUSE_RULES_FLAG
from wizard_rules.rules.notation import format_moves, parse_suit


@click.command("explain", params=build_options(HOUSE_RULES_FLAG))
@click.argument("trick", nargs=-1, metavar="[CLAUSE | CARDS...]")
@click.option(
    "--hand", default="", metavar="CARDS", help="Ask what this hand may play to the trick."
)
@click.option(
    "--turned",
    default="none",
    metavar="CARD",
    help="The turned card; none by default, as in the last round.",
)
@click.option(
    "--trump", default="", metavar="SUIT", help="The dealer's choice, when a Wizard is turned."
)
@click.option(
    "--rules", default="classic", metavar="RULES", help="The rule set; classic by default."
)
def command(
    trick: tuple[str, ...], hand: str, turned: str, trump: str, rules: str, house_rules: str | None
) -> None:
    """Show a clause, or say who earns a trick or what a hand may play, and why.

    \b
    wizard-rules explain play.wizard-led
    wizard-rules explain Jester 2H AH --turned 7S
    """
    rule_set = parse_rules(rules, house_rules)
    if len(trick) != 1 or "." not in trick[0]:
        formatter = _format_situation(rule_set, " ".join(trick), hand, turned, trump)
    elif hand or trump or turned != "none":
        raise click.UsageError("A clause takes no --hand, --turned or --trump.")
    else:
        formatter = _format_clause(trick[0].strip("`#").lower(), rule_set)
    click.echo(formatter.getvalue(), nl=False)


def _format_clause(name: str, rules: RuleSet) -> click.HelpFormatter:
    """Return a formatter that contains the clause `name` under `rules`, with its examples."""
    from difflib import get_close_matches

    from wizard_rules.clauses.chapters import load_clauses
    from wizard_rules.clauses.example_results import describe_example_result
    from wizard_rules.clauses.explain import format_series
    from wizard_rules.kit.reporting.text import strip_markdown

    if name not in load_clauses():
        close_matches = get_close_matches(name, load_clauses())
        hint = f" Did you mean {format_series(close_matches, 'or')}?" if close_matches else ""
        raise WizardError(f"There is no clause {name[:40]!r}.{hint}")
    clause, formatter = load_clauses()[name], click.HelpFormatter(max_width=100)
    formatter.write_text(f"{clause.id}: {clause.title} ({format_series(clause.bases)})")
    paragraphs = [
        clause.format_statement(rules),
        *clause.remarks,
        clause.rationale and f"Why: {clause.rationale}",
        clause.rival and f"Rival reading: {clause.rival}",
    ]
    for paragraph in filter(None, paragraphs):
        formatter.write_paragraph()
        formatter.write_text(strip_markdown(paragraph))
    for example in clause.examples:
        field_texts = (f"{field} {text}" for field, text in example.fields if text != "classic")
        with formatter.section("Example"):
            formatter.write_text(", ".join(field_texts))
            formatter.write_text(
                f"{describe_example_result(example, example.result)} {example.remark or ''}"
            )
            if example.rival:
                formatter.write_text(
                    f"By the rival reading: {describe_example_result(example, example.rival)}"
                )
    return formatter


def _format_situation(
    rules: RuleSet, trick: str, hand: str, turned: str, trump: str
) -> click.HelpFormatter:
    """Return a formatter that explains the legal cards of `hand`, or else the result of `trick`."""
    from wizard_rules.clauses.chapters import load_clauses
    from wizard_rules.clauses.explain import explain_from_text

    explanation = explain_from_text(rules, trick, hand, turned, trump)
    if trump and parse_suit(trump) not in explanation.rules.trump_options(explanation.turned):
        raise click.UsageError("Trump follows from --turned. --trump is only for a choice.")
    formatter = click.HelpFormatter(max_width=100)
    formatter.write_text(explanation.summary)
    with formatter.indentation():
        if explanation.hand:
            formatter.write_text(f"May be played: {format_moves(explanation.legal_cards)}")
        else:
            formatter.write_dl(
                [
                    (f"{played_card.card:<6} {played_card.credits}", played_card.reason)
                    for played_card in explanation.card_results
                ]
            )
    with formatter.section("Decided by"):
        formatter.write_dl(
            [
                (name, load_clauses()[name].format_statement(explanation.rules))
                for name in explanation.clauses
            ]
        )
    return formatter
