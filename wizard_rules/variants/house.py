"""House rules: the functions of a Python file that replace individual rules of a variant."""

import inspect
import runpy
import traceback
from collections.abc import Callable
from difflib import get_close_matches
from os import PathLike, fspath
from typing import Any

from attrs import evolve, field, frozen

from wizard_rules.calling import Caller, inspect_parameters, make_caller
from wizard_rules.errors import HouseRuleError, WizardError
from wizard_rules.rules.notation import parse_card
from wizard_rules.rules.ruleset import RuleSet
from wizard_rules.rules.variant import ClauseIds, Variant
from wizard_rules.variants.replaceable_rules import REPLACEABLE_RULES, RuleArguments

_MAX_RESULT_TEXT_LENGTH = 200
"""The number of characters of an invalid return value that an error message quotes."""
_MAX_EXCEPTION_TEXT_LENGTH = 300
"""The number of characters of a house rule's exception that an error message quotes."""
_MIN_NAME_SIMILARITY = 0.8
"""The `difflib` ratio from which an unused function's name counts as a misspelled rule name."""

_SUIT_CLAUSES = (
    "jarvis.turned-suit jarvis.jester-turned jarvis.wizard-turned jarvis.last-round "
    "jarvis.jester-changes jarvis.jesters jarvis.wizard-suit"
)
"""The clauses that affect both legal cards and credits, replaced only if both rules are."""


@frozen
class _ConstantClauseSelector:
    """A clause selector that returns `clauses` for any arguments."""

    clauses: ClauseIds

    def __call__(self, *arguments: object) -> ClauseIds:
        return self.clauses


@frozen
class _HouseRule:
    """A function from a house-rule file, adapted to the signature of the rule that it replaces."""

    name: str
    file_path: str
    line_number: int
    original_rule: Callable[..., Any]
    call_function: Caller

    def __call__(self, rules: RuleSet, *positional_arguments: Any) -> Any:
        rule = REPLACEABLE_RULES[self.name]
        arguments = dict(zip(rule.parameter_names.split(), positional_arguments, strict=True))
        if arguments.get("hand") == ():  # the round is over, so the function is not called
            return ()

        def usual(**overrides: Any) -> Any:
            merged_arguments = arguments | {
                name: _normalize_argument(value) for name, value in overrides.items()
            }
            return rule.convert_original_result(
                self.original_rule(rules, *merged_arguments.values())
            )

        # Pass lists, as an adapter receives. They are copies, so the function may mutate them.
        copied_arguments = {
            name: list(value) if type(value) is tuple else value
            for name, value in arguments.items()
        }
        try:
            result = self.call_function(copied_arguments | {"rules": str(rules), "usual": usual})
        except (Exception, SystemExit) as error:
            raise self._build_error(
                _find_error_line(error, self.file_path),
                arguments,
                f"raised {_format_exception(error)}",
            ) from None
        try:
            return rule.parse_result(rules, result, arguments)
        except (WizardError, TypeError) as error:
            raise self._build_error(
                self.line_number,
                arguments,
                f"gave {result!r:.{_MAX_RESULT_TEXT_LENGTH}}, but {error}",
            ) from None

    def _build_error(
        self, line_number: int | None, arguments: RuleArguments, problem: str
    ) -> HouseRuleError:
        arguments_text = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
        source_location = f"{self.file_path}, line {line_number or self.line_number}"
        return HouseRuleError(f"{source_location}: {self.name}({arguments_text}) {problem}.")


def _normalize_argument(value: Any) -> Any:
    """Convert `value` to a rule argument: lists to tuples, and card names to cards."""
    if isinstance(value, list | tuple):
        return tuple(map(_normalize_argument, value))
    return parse_card(value) if isinstance(value, str) and len(value) > 1 else value


def _find_error_line(error: BaseException, file_path: str) -> int | None:
    """Return the line number of the innermost frame of `error` in `file_path`, or None."""
    frames = reversed(list(traceback.walk_tb(error.__traceback__)))
    return next(
        (line_number for frame, line_number in frames if frame.f_code.co_filename == file_path),
        None,
    )


def _format_exception(error: BaseException) -> str:
    return traceback.format_exception_only(error)[-1].strip()[:_MAX_EXCEPTION_TEXT_LENGTH]


@frozen(eq=False)
class HouseRules:
    """The functions of a house-rule file. Create an instance with `read_house_rules`."""

    file_path: str
    functions: dict[str, tuple[int, Caller]] = field(repr=False)
    """The line number and the caller of each function, by function name."""

    def apply_to(self, rules: RuleSet) -> RuleSet:
        """Return `rules` with these house rules applied, skipping those that its variant lacks."""
        variant = rules.variant
        for name, (line_number, call_function) in self.functions.items():
            if REPLACEABLE_RULES[name].is_applicable(variant):
                original_rule = getattr(variant, REPLACEABLE_RULES[name].field_name)
                variant = _replace_rule(
                    variant,
                    _HouseRule(name, self.file_path, line_number, original_rule, call_function),
                )
        return evolve(rules, variant=variant)


def _replace_rule(variant: Variant, house_rule: _HouseRule) -> Variant:
    """Return a copy of `variant` in which `house_rule` replaces a rule and that rule's clauses."""
    replaceable_rule = REPLACEABLE_RULES[house_rule.name]
    clause, selectors = f"house.{house_rule.name}", variant.clause_selectors
    replaced_clauses = replaceable_rule.replaced_clauses.split()
    if replaceable_rule.field_name == "legal_cards":
        selectors = evolve(selectors, select_legal_card_clauses=_ConstantClauseSelector((clause,)))
    if replaceable_rule.field_name == "trick_credits":
        selectors = evolve(selectors, select_suit_clauses=_ConstantClauseSelector(()))
        replaced_clauses += (
            _SUIT_CLAUSES.split() if "house.legal_cards" in variant.house_rules else []
        )
    field_override: dict[str, Any] = {replaceable_rule.field_name: house_rule}
    return evolve(
        variant,
        clause_selectors=selectors,
        house_rules=(*variant.house_rules, clause),
        clause_replacements=variant.clause_replacements | dict.fromkeys(replaced_clauses, clause),
        **field_override,
    )


def read_house_rules(path: str | PathLike[str]) -> HouseRules:
    """Execute the Python file at `path`, and return the house rules that the file defines.

    Raise `WizardError`, with the line number, if the file is invalid.
    """
    file_path = fspath(path)
    try:
        namespace = runpy.run_path(file_path)
    except (Exception, SystemExit) as error:
        line_number = _find_error_line(error, file_path) or getattr(error, "lineno", None)
        if line_number is None and isinstance(error, OSError):
            raise HouseRuleError(f"{file_path}: {error.strerror}.") from None
        raise HouseRuleError(
            f"{file_path}, line {line_number or 1}: {_format_exception(error)}"
        ) from None
    line_numbers = {
        name: value.__code__.co_firstlineno
        for name, value in namespace.items()
        if inspect.isfunction(value) and value.__code__.co_filename == file_path
    }
    referenced_names = {
        name
        for function_name in line_numbers
        for name in namespace[function_name].__code__.co_names
    }
    for name in line_numbers.keys() - REPLACEABLE_RULES.keys() - referenced_names:
        for suggested_name in get_close_matches(
            name.lower(), REPLACEABLE_RULES.keys() - line_numbers.keys(), 1, _MIN_NAME_SIMILARITY
        ):
            raise HouseRuleError(
                f"{file_path}, line {line_numbers[name]}: `{name}` is no rule. "
                f"Call it `{suggested_name}`."
            )
    functions = {
        name: (line_numbers[name], _make_rule_caller(namespace[name], name))
        for name in REPLACEABLE_RULES
        if name in line_numbers
    }
    if not functions:
        raise HouseRuleError(
            f"{file_path} defines none of the rules: {', '.join(REPLACEABLE_RULES)}."
        )
    return HouseRules(file_path, functions)


def _make_rule_caller(function: Callable[..., object], rule_name: str) -> Caller:
    argument_names = ["rules", *REPLACEABLE_RULES[rule_name].parameter_names.split()]
    if rule_name == "trick_credits":  # as in an adapter, since such a variant has no trump
        argument_names.remove("trump")
    return make_caller(
        function, argument_names + ["usual"] * ("usual" in inspect_parameters(function))
    )
