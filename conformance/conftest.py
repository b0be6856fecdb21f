"""Registers the suite's options and fixtures. docs/guide/suite.md describes how to run it."""

import pytest

from conformance.support.plugin import SuitePlugin
from conformance.support.properties import PropertyEngine
from wizard_rules.kit.config.flags import CHECK_FLAGS, REPORT_FLAGS
from wizard_rules.kit.model.report import Report


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("wizard-rules")
    for flag in (*CHECK_FLAGS, *REPORT_FLAGS):
        if flag.pytest_option:
            group.addoption(
                flag.pytest_option,
                dest=f"wizard_{flag.name}",
                action="append" if flag.is_repeatable else "store",
                type=flag.type,
                choices=flag.choices or None,
                metavar=flag.metavar,
                help=flag.help,
            )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "clause(id): a property that checks this clause")
    config.addinivalue_line("markers", "steered: a clause under steered play")
    config.addinivalue_line("markers", "xdist_group(name): tests that share one check")
    if not config.getoption("help"):
        config.pluginmanager.register(SuitePlugin(config), "wizard-rules")


@pytest.fixture
def engine(request: pytest.FixtureRequest) -> PropertyEngine:
    """The interface through which a property plays examples on the engine under test."""
    return request.config.pluginmanager.get_plugin("wizard-rules").create_property_engine(
        request.node
    )


@pytest.fixture
def report(request: pytest.FixtureRequest) -> Report:
    """The report of `check` for the rule set in `request.param`."""
    return request.config.pluginmanager.get_plugin("wizard-rules").get_report(request)
