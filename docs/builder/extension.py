"""The Python-Markdown extension. It uses no hook or plugin, so it works in MkDocs and Zensical."""

import re
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor
from markdown.treeprocessors import Treeprocessor

from docs.builder.directives import REGION_PATTERN, get_directive

_SPEC_LINK_PATTERN = re.compile(r"\]\((?:\.\./)+(spec/\w+\.md)")
# Widths are in characters. A table that is wider than a phone's screen is stacked.
_PHONE_SCREEN_WIDTH = 40
_CELL_PADDING_WIDTH = 3
# A column of sentences is readable if its longest cell wraps to this many lines...
_MAX_WRAPPED_LINE_COUNT = 4
# ...or if the column has this width, however long the cell is.
_READABLE_COLUMN_WIDTH = 20
# Higher priorities run first: regions before fenced code, and tables after inline markup.
_REGION_PRIORITY = 33
_WIDE_TABLE_PRIORITY = 5


def _render_region(region: re.Match[str]) -> str:
    return get_directive(region["name"]).render_for_site(*region["arguments"].split(maxsplit=0))


class _RegionPreprocessor(Preprocessor):
    """Renders every region, and redirects links into `spec/` to the generated pages."""

    def run(self, lines: list[str]) -> list[str]:
        return _SPEC_LINK_PATTERN.sub(
            r"](/\1", REGION_PATTERN.sub(_render_region, "\n".join(lines))
        ).split("\n")


class _WideTableProcessor(Treeprocessor):
    """Labels the cells of tables that are too wide for a phone, so that `site.css` stacks them."""

    def run(self, root: Element) -> None:
        for table in root.iter("table"):
            for header_cell in table.iterfind("thead/tr/th"):
                if not header_cell.text and not len(header_cell):
                    header_cell.tag = "td"  # a screen reader would announce an empty heading
            rows = [["".join(cell.itertext()) for cell in row] for row in table.iter("tr")]
            if sum(map(_estimate_min_width, zip(*rows, strict=False))) > _PHONE_SCREEN_WIDTH:
                table.set("data-wide", "")
                for row in table.iterfind("tbody/tr"):
                    for cell, label in zip(row, rows[0], strict=False):
                        cell.set("data-label", label)


def _estimate_min_width(column: tuple[str, ...]) -> int:
    """Return the minimum width of `column` in characters, including padding.

    The width fits the longest word, and keeps sentences readable.
    """
    max_word_length = max(map(len, " ".join(column).split()), default=0)
    return (
        max(
            max_word_length,
            min(max(map(len, column)) // _MAX_WRAPPED_LINE_COUNT, _READABLE_COLUMN_WIDTH),
        )
        + _CELL_PADDING_WIDTH
    )


class SiteExtension(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        md.preprocessors.register(_RegionPreprocessor(md), "regions", _REGION_PRIORITY)
        md.treeprocessors.register(_WideTableProcessor(md), "wide_tables", _WIDE_TABLE_PRIORITY)


def makeExtension(**_cache_keys: object) -> SiteExtension:
    """Return the extension. Python-Markdown calls this entry point by name.

    `_cache_keys` is ignored: the settings exist only to invalidate Zensical's cache.
    """
    return SiteExtension()
