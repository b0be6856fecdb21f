"""The two base variants, and the parser for rule set text."""

from functools import lru_cache
from os import PathLike

from attrs import evolve

from wizard_rules.errors import MAX_QUOTED_INPUT_LENGTH, WizardError
from wizard_rules.rules.options import OPTIONS_BY_NAME
from wizard_rules.rules.ruleset import RuleSet, describe_base_options, iter_neighbor_rule_sets
from wizard_rules.rules.variant import ClauseSelectors
from wizard_rules.variants import jarvis, jarvis_clauses
from wizard_rules.variants.classic import CLASSIC
from wizard_rules.variants.house import HouseRules, read_house_rules

JARVIS = evolve(
    CLASSIC,
    name="jarvis",
    summary="the turned card is the suit, Jesters change it, and Wizards earn credits",
    trump_options=jarvis.trump_options,
    first_to_bid=jarvis.first_to_bid,
    highest_bid=jarvis.highest_bid,
    first_player=jarvis.first_player,
    next_leader=jarvis.next_leader,
    suit_to_follow=jarvis.suit_to_follow,
    legal_cards=jarvis.legal_cards,
    trick_suit=jarvis.resolve_trick_suit,
    contenders=jarvis.contenders,
    trick_credits=jarvis.trick_credits,
    clause_selectors=ClauseSelectors(
        first_bidder_clause="jarvis.first-bidder",
        bid_range_clause="jarvis.bid-range",
        first_player_clause="jarvis.first-player",
        credits_clause="jarvis.credits",
        unforced_special_card_clauses=(),
        select_trump_clause=jarvis_clauses.select_trump_clause,
        select_legal_card_clauses=jarvis_clauses.select_legal_card_clauses,
        select_revoke_clause=jarvis_clauses.select_revoke_clause,
        select_suit_clauses=jarvis_clauses.select_suit_clauses,
        iter_deciding_clauses=jarvis_clauses.iter_deciding_clauses,
    ),
    has_trump=False,
    one_winner=False,
    has_opening_card=True,
)
BASE_VARIANTS = {variant.name: variant for variant in (CLASSIC, JARVIS)}

_PARSE_CACHE_SIZE = 256
"""The number of parsed rule sets to cache, since the public functions parse text on every call."""


def parse_rules(
    text: str | RuleSet, house_rules: str | PathLike[str] | HouseRules | None = None
) -> RuleSet:
    """Parse `text` as a rule set, such as `classic,bid-limit=last-bidder`, ignoring case.

    `house_rules` is the path of a Python file whose functions replace individual rules.
    """
    if not isinstance(text, str | RuleSet):
        raise WizardError(
            f"a rule set such as 'classic' is needed, not {str(text)[:MAX_QUOTED_INPUT_LENGTH]}"
        )
    rules = _parse_rules_text(text) if isinstance(text, str) else text
    if house_rules is None:
        return rules
    loaded_house_rules = (
        house_rules if isinstance(house_rules, HouseRules) else read_house_rules(house_rules)
    )
    return loaded_house_rules.apply_to(rules)


@lru_cache(_PARSE_CACHE_SIZE)
def _parse_rules_text(text: str) -> RuleSet:
    base, *settings = (part.strip() for part in text.lower().split(","))
    if base not in BASE_VARIANTS:
        raise WizardError(
            f"unknown base {base[:MAX_QUOTED_INPUT_LENGTH]!r}: choose {' or '.join(BASE_VARIANTS)}"
        )
    option_values: dict[str, str] = {}
    for setting in filter(None, settings):
        name, _, value = (part.strip() for part in setting.partition("="))
        if name not in OPTIONS_BY_NAME:
            raise WizardError(
                f"unknown option {name[:MAX_QUOTED_INPUT_LENGTH]!r}: {describe_base_options(base)}"
            )
        option = OPTIONS_BY_NAME[name]
        if option_values.setdefault(option.field_name, value) != value:
            raise WizardError(f"{name} is set twice: choose one of {', '.join(option.values)}")
    return RuleSet(BASE_VARIANTS[base], **option_values)


def standard_rule_sets() -> tuple[RuleSet, ...]:
    """Return each base rule set, and each rule set that differs from a base in one option.

    Each numeric option contributes one value: `rounds=5`, and `bid-limit-from=2` combined with
    `last-bidder`, because `bid-limit-from` has no effect without a bid limit. An option that is
    only for score sheets contributes none.
    """
    rule_sets = []
    for base in map(parse_rules, BASE_VARIANTS):
        rule_sets.append(base)
        for option, rules in iter_neighbor_rule_sets(base):
            if option.is_for_sheets_only:
                continue
            if not rules.value(option).isdigit() or rules.rounds == "5":
                rule_sets.append(rules)
            elif rules.bid_limit_from == "2":
                rule_sets.append(evolve(rules, bid_limit="last-bidder"))
    return tuple(rule_sets)
