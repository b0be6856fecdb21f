"""Renders the report as JUnit XML, with one test case for each applicable clause."""

from collections.abc import Container
from itertools import count
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from wizard_rules.kit.model.escaping import escape_to_single_line, escape_unprintable
from wizard_rules.kit.model.report import Report
from wizard_rules.kit.reporting.text import SCORE_KEEPER_NOTICE, format_finding, iter_untested_lines

_ZERO_DURATION = "0"
"""Some parsers require a time for each case, but the same games test all the clauses."""
_RUN_CASE_NAME = "the run is whole"
"""The test case that holds the elapsed time, for parsers that sum the times of the cases."""


def _make_unique_name(name: str, used_names: Container[str]) -> str:
    """Return `name`, numbered if it is in `used_names`. Some parsers drop duplicate names."""
    candidates = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if candidate not in used_names)


def _include_message(message: str, text: str) -> str:
    """Return `text`, preceded by `message` unless it contains it. GitLab reads only the text."""
    message = escape_unprintable(message)
    if " ".join(message.split()) in " ".join(text.split()):
        return text
    return f"{message}\n\n{text}".rstrip()


def render_junit_xml(report: Report, elapsed_seconds: float = 0.0) -> bytes:
    """Return `report` as a JUnit XML document whose total time is `elapsed_seconds`."""
    root = Element("testsuites")
    suite = SubElement(
        root, "testsuite", name=escape_to_single_line(report.engine) or "wizard-rules"
    )
    used_names: set[str] = set()
    elapsed_text = f"{elapsed_seconds:.3f}"

    def add_test_case(
        name: str, result: str | None = None, message: str = "", text: str = ""
    ) -> None:
        name = _make_unique_name(escape_to_single_line(name), used_names)
        used_names.add(name)
        time = elapsed_text if name == _RUN_CASE_NAME else _ZERO_DURATION
        element = SubElement(suite, "testcase", classname="wizard-rules", name=name, time=time)
        if result:
            result_element = SubElement(element, result, message=escape_to_single_line(message))
            result_element.text = _include_message(message, text)

    for finding in report.findings:
        name = finding.clause
        if finding.cell:
            name += f" at {finding.file}:{finding.line}, {finding.setting}"
        add_test_case(name, "failure", finding.summary, format_finding(finding, is_portable=True))
    for finding in report.known_failures:
        add_test_case(
            finding.clause,
            "skipped",
            f"known failure: {finding.accepted}",
            format_finding(finding, is_portable=True),
        )
    for clause, status in report.clauses.items():
        if status == "passed":
            add_test_case(clause)
        elif status == "replaced":
            add_test_case(clause, "skipped", f"replaced by {report.replaced[clause]}")
        elif clause in report.unexercised:
            add_test_case(clause, "skipped", f"unexercised: {report.unexercised[clause]}")
    if report.scope == "score-keeper":
        add_test_case("card play", "skipped", SCORE_KEEPER_NOTICE)
    for clause, reason in report.stale_known_failures.items():
        add_test_case(f"known failure {clause}", "failure", reason)
    if report.verdict == "partial":
        gap_names = ", ".join(report.gaps)
        text = "\n".join(iter_untested_lines(report))
        add_test_case(
            "every rule was put to the test", "error", f"partial: not checked: {gap_names}", text
        )
    for stop_reason in report.incomplete:
        add_test_case(_RUN_CASE_NAME, "error", stop_reason)
    if not report.incomplete:
        add_test_case(_RUN_CASE_NAME)

    paths_by_count_attribute = {
        "tests": "testcase",
        "failures": "*/failure",
        "errors": "*/error",
        "skipped": "*/skipped",
    }
    suite.attrib |= {
        name: str(len(suite.findall(path))) for name, path in paths_by_count_attribute.items()
    }
    root.set("time", elapsed_text)
    suite.set("time", elapsed_text)
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True))
