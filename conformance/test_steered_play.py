"""Every clause under every rule set, with the same verdict as `wizard-rules check`.

The kit plays thousands of coverage-guided tricks, and its oracle checks each message. The check
runs once per rule set, when the first test of that rule set runs.
"""

import pytest

from wizard_rules.kit.reporting.text import format_finding


@pytest.mark.steered
def test_steered_play_upholds(clause, report):
    for finding in report.findings:
        if finding.clause == clause:
            pytest.fail(format_finding(finding), pytrace=False)
    for finding in report.known_failures:
        if finding.clause == clause:
            pytest.xfail(f"known failure: {finding.accepted}")
    if report.clauses[clause] != "passed":
        pytest.skip(f"unexercised: {report.unexercised.get(clause, 'the run was cut short')}")
