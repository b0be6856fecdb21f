"""Configure pytest. If WIZARD_NO_SKIPS is set, as in CI, a skipped test fails."""

import gc
import os

import pytest

from wizard_rules.kit.config.garbage_collection import GC_THRESHOLD

gc.set_threshold(GC_THRESHOLD)  # Match `check`, which most tests bypass.


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return convert_skip_to_failure((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return convert_skip_to_failure((yield))


def convert_skip_to_failure(report):
    if report.skipped and os.environ.get("WIZARD_NO_SKIPS") and report.nodeid.startswith("tests"):
        report.outcome, report.longrepr = "failed", f"No skip is allowed here: {report.longrepr}"
    return report
