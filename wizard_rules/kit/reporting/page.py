"""Renders the report as one self-contained HTML page."""

import gzip
import hashlib
import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import evolve, frozen
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from wizard_rules import RuleSet, parse_rules
from wizard_rules.clauses import drawing
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.clauses.diagram import render_diagram
from wizard_rules.clauses.example_diagrams import build_example_diagram
from wizard_rules.clauses.example_results import describe_example_result
from wizard_rules.errors import WizardError
from wizard_rules.kit.model.escaping import escape_to_single_line, escape_unprintable
from wizard_rules.kit.model.links import build_clause_url, build_site_url
from wizard_rules.kit.model.report import Finding, Report
from wizard_rules.kit.protocol.decoding import RecordDecoder
from wizard_rules.kit.protocol.messages import ScoreSheet
from wizard_rules.kit.reporting import playback, score_pad, text
from wizard_rules.kit.reporting.captions import Entry
from wizard_rules.kit.reporting.frames import Frame, build_frames, filter_messages
from wizard_rules.kit.reporting.mismatch_diagram import draw_finding
from wizard_rules.kit.reporting.sheet_frames import build_sheet_frames
from wizard_rules.variants.house import read_house_rules

_TEMPLATE_DIRECTORY = Path(__file__).parent
_GZIP_LEVEL = 6
"""The default level of zlib, which balances speed and size."""


@frozen
class Stepper:
    """The steps of a record, and the index of the step that is displayed first."""

    steps: Sequence[str]
    """The HTML of each step."""
    start_index: int

    @property
    def compressed_steps(self) -> str:
        """The steps as gzipped JSON in Base64, for page.js. A game compresses about 40 to 1."""
        return b64encode(
            gzip.compress(json.dumps(self.steps).encode(), _GZIP_LEVEL, mtime=0)
        ).decode()


def _build_stepper(frames: Sequence[Frame], start_index: int) -> Stepper:
    step_template = Markup('<p class="caption">{}</p>{}')
    return Stepper(
        [
            step_template.format(
                escape_to_single_line(frame.caption), Markup(render_diagram(frame.scene))
            )
            for frame in frames
        ],
        start_index,
    )


def _decode_entry(fields: Mapping[str, Any]) -> Entry:
    """Return `fields` as a message, or unchanged if they cannot be decoded."""
    with suppress(WizardError):
        return RecordDecoder().decode(json.dumps(fields).encode()) or fields
    return fields


def build_finding_frames(finding: Finding, rules: RuleSet) -> tuple[list[Frame], int]:
    """Return the frames of the record of `finding`, and the index of the one with the mismatch."""
    record = list(map(_decode_entry, finding.record))
    if isinstance(record[0], ScoreSheet):
        frames = build_sheet_frames(filter_messages(record), rules, finding.clause)
        return frames, len(frames) - 1
    frames = build_frames(record, rules)
    index, scene = draw_finding(frames, finding, rules)
    frames[index] = evolve(frames[index], scene=scene)
    return frames, index


def _render_inline_code(sentence: str) -> Markup:
    """Return `sentence` as HTML, with each span in backticks as a `code` element.

    An unpaired backtick comes from the engine's text, and is preserved.
    """
    parts = escape_unprintable(sentence).split("`")
    if len(parts) % 2 == 0:
        parts[-2:] = ["`".join(parts[-2:])]
    code_template = Markup("<code>{}</code>")
    return Markup().join(
        code_template.format(part) if index % 2 else part for index, part in enumerate(parts)
    )


def _build_playground_url(finding: Finding) -> str:
    if not (table := finding.table):
        return ""
    link_arguments = (table.trick, table.hand, table.turned, table.trump)
    return build_site_url(drawing.build_playground_url(finding.rules, *link_arguments))


def render_html_page(report: Report, playlist: playback.Playlist | None = None) -> bytes:
    """Return `report` as an HTML page that also plays back the records in `playlist`."""
    house_rules_path = report.house_rules
    house_rules = (
        read_house_rules(house_rules_path)
        if house_rules_path and (report.findings or report.known_failures)
        else None
    )
    sheet_games = playlist.sheet_games if playlist else []
    script = (_TEMPLATE_DIRECTORY / "page.js").read_text("utf-8")
    styles = (
        path.read_text("utf-8")
        for path in (drawing.CARDS_CSS_PATH, _TEMPLATE_DIRECTORY / "page.css")
        + (_TEMPLATE_DIRECTORY / "score_pad.css",) * bool(sheet_games)
    )
    finding_numbers = score_pad.assign_finding_numbers(report.findings)
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATE_DIRECTORY),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: escape_unprintable(value) if type(value) is str else value,
    )
    environment.filters |= {
        "render_inline_code": _render_inline_code,
        "strip_markdown": text.strip_markdown,
        "build_clause_url": build_clause_url,
        "build_playground_url": _build_playground_url,
        "format_json_line": lambda fields: json.dumps(fields, separators=(",", ":")),
        "render_example_scene": lambda example: Markup(
            render_diagram(build_example_diagram(example))
        ),
        "render_example_result": lambda example, result: Markup(
            drawing.render_text_with_cards(describe_example_result(example, result))
        ),
        "build_finding_stepper": lambda finding: _build_stepper(
            *build_finding_frames(finding, parse_rules(finding.rules, house_rules))
        ),
        "build_record_stepper": lambda item: _build_stepper(
            build_sheet_frames(item.record, item.rules)
            if isinstance(item.record[0], ScoreSheet)
            else build_frames(item.record, item.rules),
            0,
        ),
    }
    page = environment.get_template("page.html").render(
        report=report,
        playlist_items=playlist.items if playlist else [],
        omitted_record_count=playlist.omitted_count if playlist else 0,
        score_pads=[score_pad.build_score_pad(*item, finding_numbers) for item in sheet_games],
        omitted_pad_count=playlist.omitted_sheet_game_count if playlist else 0,
        chart_size=(score_pad.CHART_WIDTH, score_pad.CHART_HEIGHT),
        max_record_count=playback.MAX_RECORD_COUNT,
        max_message_count=playback.MAX_MESSAGE_COUNT,
        text=text,
        clauses=load_clauses(),
        styles=Markup("".join(styles)),
        script=Markup(script),
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode()
