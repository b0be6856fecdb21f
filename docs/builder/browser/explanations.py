"""Render the playground's explanations and error messages as HTML."""

from html import escape

from docs.builder.browser.controls import render_element
from wizard_rules import RuleError, RuleSet
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.clauses.drawing import describe_card, render_card, render_text_with_cards
from wizard_rules.clauses.explain import Explanation, format_series


def render_sentence(text: str, css_class: str | None = None) -> str:
    return render_element("p", render_text_with_cards(text), class_=css_class)


def _render_clause_link(clause_id: str, html: str) -> str:
    return render_element("a", html, href=f"../{load_clauses()[clause_id].url_path}")


def _render_clause(clause_id: str, rules: RuleSet | None) -> str:
    """Return a link to the clause `clause_id`, followed by the clause's statement.

    If an option of `rules` changes the clause, the option's meaning replaces the statement.
    """
    option_descriptions = [
        f"With {option.name}={rules.value(option)}, "
        f"{dict(option.value_descriptions)[rules.value(option)]}."
        for option in (rules.changed if rules else ())
        if rules and option.clause == clause_id
    ]
    statement = " ".join(option_descriptions) or load_clauses()[clause_id].statement
    link = _render_clause_link(clause_id, render_element("code", clause_id))
    return f"{link} {escape(statement.replace('*', '').replace('`', ''))}"


def render_error(error: ValueError, rules: RuleSet | None = None) -> str:
    if isinstance(error, RuleError):
        html = f"{render_text_with_cards(error.reason)} {_render_clause(error.clause, rules)}"
        return render_element("p", html, class_="problem")
    return render_element("p", escape(str(error)), class_="problem")


def render_reasons(explanation: Explanation) -> str:
    """Render the outcome in `explanation`, followed by the deciding clauses.

    The outcome is the list of legal cards for a hand, or the credits of every card for a trick.
    """
    played_card_items = (
        render_element(
            "li",
            render_card(played_card.card),
            render_element("b", f"+{played_card.credits}" if played_card.credits else "0"),
            _render_clause_link(played_card.clause, escape(played_card.reason)),
        )
        for played_card in explanation.card_results
    )
    if explanation.hand:
        outcome_html = render_sentence(
            "May be played: "
            f"{format_series(dict.fromkeys(map(describe_card, explanation.legal_cards)))}."
        )
    else:
        outcome_html = render_element("ol", *played_card_items, class_="fates")
    clause_items = (
        render_element("li", _render_clause(clause_id, explanation.rules))
        for clause_id in explanation.clauses
    )
    return (
        outcome_html
        + render_element("p", render_element("b", "Decided by"))
        + render_element("ul", *clause_items, class_="deciding")
    )
