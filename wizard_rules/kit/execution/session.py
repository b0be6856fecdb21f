"""Combines an engine with its validated declaration and its budget."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from attrs import Factory, evolve, frozen

from wizard_rules import RuleSet, parse_rules
from wizard_rules.errors import HouseRuleError, WizardError
from wizard_rules.kit.execution.budget import Budget, Cost
from wizard_rules.kit.execution.request_log import RequestLog
from wizard_rules.kit.model.violations import Violation
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.capabilities import (
    CAPABILITIES,
    DEAL_CAPABILITIES,
    can_play,
    determine_scope,
)
from wizard_rules.kit.transport.engine import Engine
from wizard_rules.rules.ruleset import require_card_play
from wizard_rules.rules.seats import PLAYER_COUNTS
from wizard_rules.variants.house import HouseRules

ViolationHandler = Callable[[m.Record, Sequence[Violation]], None]
_MAX_NAME_LENGTH = 200
"""The characters of the engine's name that are kept for reports."""
_MAX_QUOTED_RULES_LENGTH = 80
"""The characters of an invalid rule set that an error message quotes."""
_MAX_QUOTED_CAPABILITY_LENGTH = 60
"""The characters of an unknown capability that an error message quotes."""


def require_house_rules_in_force(
    house_rules: HouseRules | None, rule_sets: Collection[RuleSet]
) -> None:
    """Raise `HouseRuleError` if `house_rules` replaces no rule of any of `rule_sets`."""
    if house_rules and rule_sets and not any(rules.variant.house_rules for rules in rule_sets):
        bases = " or ".join(dict.fromkeys(rules.base for rules in rule_sets))
        raise HouseRuleError(f"{house_rules.file_path} replaces no rule that {bases} has.")


@frozen
class Session:
    """An engine that has completed the handshake. Copies share the engine and its budget."""

    engine: Engine
    hello: m.Hello
    house_rules: HouseRules | None
    rule_sets: Mapping[RuleSet, str]
    """Each declared rule set, with the text by which the engine declared it."""
    budget: Budget
    on_violations: ViolationHandler | None = None
    """Receives the violations of every execution, whatever the caller does with its result."""
    request_log: RequestLog = Factory(RequestLog)
    excluded_player_counts: tuple[int, ...] = ()
    """The player counts that the engine declares and that `narrow_session` took out of `hello`."""
    max_round_count: int | None = None
    """The rounds after which the kit ends a game, or None for no limit."""
    on_deal: Callable[[int], None] = lambda card_count: None
    """Receives the number of cards in the hands of each round that is dealt."""

    @classmethod
    def from_engine(cls, engine: Engine, house_rules: HouseRules | None = None) -> Session:
        """Perform the handshake. Raise `WizardError` if the declaration cannot be checked."""
        hello = engine.get_validated_hello()
        rule_sets = _parse_rule_sets(hello, house_rules)
        _validate_declaration(hello)
        # An open engine may have failed in an earlier check, which counts against this one.
        initial_cost = Cost(
            restart_count=engine.restart_count,
            failure_count=engine.restart_count,
            hang_count=engine.hang_count,
        )
        return cls(engine, hello, house_rules, rule_sets, Budget(initial_cost))

    @property
    def name(self) -> str:
        return self.hello.name[:_MAX_NAME_LENGTH]

    @property
    def capabilities(self) -> tuple[str, ...]:
        return self.hello.can

    @property
    def can_refuse(self) -> bool:
        return "refuse" in self.hello.can

    @property
    def interludes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.hello.interludes))

    @property
    def player_counts(self) -> list[int]:
        """The declared player counts that the rules support."""
        return sorted(set(self.hello.players) & set(PLAYER_COUNTS))

    def with_handler(self, on_violations: ViolationHandler) -> Session:
        """Return a copy that passes its violations to `on_violations`."""
        return evolve(self, on_violations=on_violations)

    def with_separate_budget(self) -> Session:
        """Return a copy whose cost does not count against this session's limits."""
        return evolve(self, budget=Budget(self.budget.spent))

    def resolve_rules(self, request: m.Request, case_request: m.Request, rules: RuleSet) -> RuleSet:
        """Return the rule set of `request`, given that `case_request` is checked under `rules`."""
        is_same = request.rules == case_request.rules
        return rules if is_same else parse_rules(request.rules, self.house_rules)

    def select_rule_sets(self, rules_texts: Iterable[str]) -> dict[RuleSet, str]:
        """Map the rule sets of `rules_texts`, or else the declared ones, to the engine's text."""
        selected = [
            parse_rules(rules_text, self.house_rules) for rules_text in rules_texts
        ] or self.rule_sets
        if determine_scope(self.capabilities) == "engine":
            for rules in selected:
                require_card_play(rules)
        return {rules: self.rule_sets.get(rules, str(rules)) for rules in selected}

    def interrupt(self) -> None:
        """Stop the engine, and exhaust the budget so that it is not started again."""
        self.budget.is_interrupted = True
        self.engine.close()


def _parse_rule_sets(hello: m.Hello, house_rules: HouseRules | None) -> dict[RuleSet, str]:
    rule_sets: dict[RuleSet, str] = {}
    for rules_text in hello.rules:
        try:
            rule_sets.setdefault(parse_rules(rules_text, house_rules), rules_text)
        except WizardError as error:
            excerpt = rules_text[:_MAX_QUOTED_RULES_LENGTH]
            raise WizardError(f"The engine declares the rule set {excerpt!r}: {error}.") from None
    return rule_sets


def _validate_declaration(hello: m.Hello) -> None:
    if not hello.rules or set(PLAYER_COUNTS).isdisjoint(hello.players):
        raise WizardError(
            "The engine's hello needs a rule set in `rules`, and one of 3 to 6 in `players`."
        )
    if unknown_names := [name for name in hello.can if name not in CAPABILITIES]:
        excerpt = unknown_names[0][:_MAX_QUOTED_CAPABILITY_LENGTH]
        raise WizardError(
            f"The engine declares {excerpt!r}, which is no ability. "
            f"The abilities are {', '.join(CAPABILITIES)}."
        )
    if can_play(hello.can) and set(DEAL_CAPABILITIES).isdisjoint(hello.can):
        raise WizardError("The engine plays, but `can` has neither own_deals nor kit_deals.")
