"""Runs the properties of conformance/ on a planted engine in the current process."""

from importlib import import_module

import pytest

from conformance.support.plugin import SUITE_DIRECTORY
from conformance.support.properties import PropertyEngine, SuiteContext, is_property_applicable
from tests.planted.shapes import create_local_engine
from wizard_rules import parse_rules
from wizard_rules.kit import Settings
from wizard_rules.kit.execution.session import Session


def collect_properties(scope):
    """Return the test function and `clause` mark of each property of `scope`, by function name."""
    return {
        name: (property_test, mark)
        for path in sorted(SUITE_DIRECTORY.glob("test_*.py"))
        for name, property_test in vars(import_module(f"conformance.{path.stem}")).items()
        for mark in getattr(property_test, "pytestmark", ())
        if name.startswith("test_") and mark.name == "clause" and mark.kwargs["scope"] == scope
    }


PROPERTIES = collect_properties("engine")


def list_applicable_properties(rules):
    rules = parse_rules(rules)
    return [name for name, (_, mark) in PROPERTIES.items() if is_property_applicable(mark, rules)]


def run_property(name, engine_class, shape, rules=None, **settings):
    """Run the property `name` on an instance of `engine_class`, without shrinking.

    Return `passed`, `failed` or `skipped`.
    """
    property_test, mark = PROPERTIES[name]
    suite_context = SuiteContext(
        Session.from_engine(create_local_engine(engine_class, shape, rules)),
        Settings(**settings),
        should_shrink=False,
    )
    try:
        PropertyEngine(suite_context, mark, name).run(property_test)
    except AssertionError, pytest.fail.Exception:
        return "failed"
    except pytest.skip.Exception:
        return "skipped"
    return "passed"
