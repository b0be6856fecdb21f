"""Test an environment in PettingZoo's TerminateIllegalWrapper whose adapter declares `refuse`."""

import pytest

from tests import forked
from tests.adapters.helpers import edit_file
from tests.commands.small_budget import run_main_with_small_budget
from tests.support import list_finding_clauses

pytest.importorskip("pettingzoo.utils.wrappers")

ENVIRONMENT_EXPRESSION = "WizardEnv(table.players, table.size)"
WRAPPED_EXPRESSION = f"wrappers.TerminateIllegalWrapper({ENVIRONMENT_EXPRESSION}, -1)"


@pytest.fixture
def environment_checker(template_factory, working_directory):
    """A function that checks the environment that `expression` builds."""
    template_factory("python", "python/wizard_env.py", "python/environment.py")

    def check_environment(expression):
        header = "from pettingzoo.utils import wrappers\nPLAYERS = [3]\nCAN ="
        edit_file(
            "environment.py", "CAN =", header, ', "shows"', "", ENVIRONMENT_EXPRESSION, expression
        )
        arguments = ("check", "--engine", "environment.py", "--effort", "quick")
        return forked.run_with_report(
            working_directory, *arguments, entry_point=run_main_with_small_budget
        )[1]

    return check_environment


def test_a_correct_environment_in_nested_wrappers_has_no_finding(environment_checker):
    report = environment_checker(f"wrappers.OrderEnforcingWrapper({WRAPPED_EXPRESSION})")
    assert (report["findings"], report["verdict"]) == ([], "partial")
    assert report["clauses"]["bid.range"] == "passed"


def test_refusal_is_unexercised_in_the_wrapper(environment_checker):
    assert environment_checker(WRAPPED_EXPRESSION)["clauses"]["protocol.refusal"] == "unexercised"


def test_refusal_is_tested_without_the_wrapper(environment_checker):
    report = environment_checker(f"wrappers.OrderEnforcingWrapper({ENVIRONMENT_EXPRESSION})")
    assert report["clauses"]["protocol.refusal"] == "passed"


def test_an_incorrect_action_mask_is_found_in_the_wrapper(environment_checker):
    edit_file("wizard_env.py", "action in legal for", "action in legal and action != 2 for")
    assert list_finding_clauses(environment_checker(WRAPPED_EXPRESSION)) == ["bid.range"]
