"""Writes the report to the requested files, overwriting only earlier reports."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from wizard_rules.errors import WizardError
from wizard_rules.kit.config.atomic_write import write_atomically
from wizard_rules.kit.model.report import Report
from wizard_rules.kit.reporting.playback import Playlist

ReportPaths = Mapping[str, Path | None]
"""The output path for each format: `json`, `junit` or `html`."""

_REPORT_HEADER_PATTERN = re.compile(
    rb'\{\s*"format":\s*\d+,\s*"verdict":'
    rb'|<\?xml[^>]*>\s*<testsuites[^>]*>\s*<testsuite [^>]*>\s*<testcase classname="wizard-rules"'
    rb"|<!doctype html>.*</span> Wizard conformance</h1>",
    re.DOTALL,
)
"""Matches the start of a report in each format, as written by every release."""
_MAX_HEADER_BYTES = 1 << 16
"""The bytes to match. The HTML heading follows the inline styles, which are much shorter."""


def _render_report(
    report_format: str, report: Report, playlist: Playlist | None, elapsed_seconds: float
) -> bytes:
    # The JUnit and HTML renderers are imported lazily, because most runs use neither.
    if report_format == "junit":
        from wizard_rules.kit.reporting.junit import render_junit_xml

        return render_junit_xml(report, elapsed_seconds)
    if report_format == "html":
        from wizard_rules.kit.reporting.page import render_html_page

        return render_html_page(report, playlist)
    text = json.dumps(msgspec.to_builtins(report), indent=1, ensure_ascii=False)
    return f"{text}\n".encode(errors="replace")  # a file's name need not be valid Unicode


def _find_standard_descriptor(path: Path) -> int | None:
    """Return 1 or 2 if `path` refers to this process's standard output or error, or else None."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if path.parts[1:2] == ("dev",) and os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def validate_report_paths(report_paths: ReportPaths) -> None:
    """Raise WizardError if writing to `report_paths` would replace anything but a report."""
    used_paths = set()
    for path in filter(None, report_paths.values()):
        real_path = os.path.realpath(path)
        try:
            if _find_standard_descriptor(path) or (path.exists() and not path.is_file()):
                continue
            if real_path in used_paths:
                raise WizardError(f"Two reports would go to {path}. Name a file for each.")
            used_paths.add(real_path)
            with suppress(FileNotFoundError), path.open("rb") as file:
                if (header := file.read(_MAX_HEADER_BYTES)) and not _REPORT_HEADER_PATTERN.match(
                    header
                ):
                    raise WizardError(
                        f"{path} is not a report of this kit, so no report will replace it. "
                        "Name another file."
                    )
        except OSError as error:
            raise WizardError(f"Cannot write {path}: {error.strerror}.") from None


def write_reports(
    report: Report,
    report_paths: ReportPaths,
    playlist: Playlist | None = None,
    *,
    elapsed_seconds: float = 0.0,
) -> None:
    """Write `report` to each of `report_paths`, and then raise WizardError if any write failed.

    The HTML page also plays back the records in `playlist`. Only JUnit contains `elapsed_seconds`,
    the wall-clock duration of the run, so the other formats are deterministic.
    """
    errors = []
    for report_format, path in report_paths.items():
        try:
            if path:
                validate_report_paths({report_format: path})  # the engine may have created the file
                _write_output(
                    path, _render_report(report_format, report, playlist, elapsed_seconds)
                )
        except WizardError as error:
            errors.append(str(error))
        except OSError as error:
            errors.append(f"Cannot write {path}: {error.strerror}.")
    if errors:
        raise WizardError(" ".join(errors))


def _write_output(path: Path, content: bytes) -> None:
    if descriptor := _find_standard_descriptor(path):
        with open(descriptor, "wb", closefd=False) as output:
            output.write(content)
    elif path.exists() and not path.is_file():  # a pipe or a device
        path.write_bytes(content)
    else:
        write_atomically(path, content)
