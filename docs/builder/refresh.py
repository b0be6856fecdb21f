"""Copy code and generated text into the pages: `python -m docs.builder.refresh [PAGE...]`.

The pages are then readable in a checkout without a build. A test asserts that they are up to date.
"""

import re
import sys
from functools import partial
from os.path import relpath
from pathlib import Path
from textwrap import dedent, indent

from docs.builder.directives import REGION_PATTERN, get_directive
from docs.builder.repository import DOCS_DIRECTORY, REPOSITORY_ROOT, list_pages
from wizard_rules.errors import WizardError

_CODE_BLOCK_PATTERN = re.compile(
    r"^(?P<opening>(?P<indent> *)<!-- code (?P<file>[^\s:]+)(?::(?P<part>\S+))? -->\n"
    r"(?P=indent)(?P<fence>`{3,})[^\n]*\n).*?^(?P=indent)(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)
_SNIPPET_MARKER_PATTERN = re.compile(r"^.*--8<-- \[.*\n", re.MULTILINE)
_ROOT_RELATIVE_LINK_PATTERN = re.compile(r"\]\(/([^)#]+)")


def _read_snippet(relative_path: str, selector: str | None) -> str:
    """Return the code in the file `relative_path` that `selector` selects.

    `selector` is the number of the first line, the name of a marked snippet, or None for the entire
    file.
    """
    text = (REPOSITORY_ROOT / relative_path).read_text("utf-8")
    if selector and selector.isdigit():
        text = "".join(text.splitlines(keepends=True)[int(selector) - 1 :])
    elif selector:
        match = re.search(
            rf"\[start:{selector}\].*?\n(.*?)^[^\n]*\[end:{selector}\]", text, re.S | re.M
        )
        if not match:
            raise WizardError(f"{relative_path} marks no part {selector!r}")
        text = match[1]
    return dedent(_SNIPPET_MARKER_PATTERN.sub("", text)).strip("\n")


def _refresh_code_block(block: re.Match[str]) -> str:
    code = f"{_read_snippet(block['file'], block['part'])}\n{block['fence']}"
    return block["opening"] + indent(code, block["indent"])


def _refresh_region(page: Path, region: re.Match[str]) -> str:
    def make_link_relative(link: re.Match[str]) -> str:
        target = (REPOSITORY_ROOT if link[1].startswith("spec/") else DOCS_DIRECTORY) / link[1]
        return f"]({Path(relpath(target, page.parent)).as_posix()}"

    text = get_directive(region["name"]).render_for_checkout(*region["arguments"].split(maxsplit=0))
    body = text and f"\n{_ROOT_RELATIVE_LINK_PATTERN.sub(make_link_relative, text)}\n\n"
    return f"{region['opening']}\n{body}<!-- end -->"


def render_refreshed_page(page: Path) -> str:
    """Return the text of `page` with its code blocks and regions regenerated."""
    return REGION_PATTERN.sub(
        partial(_refresh_region, page),
        _CODE_BLOCK_PATTERN.sub(_refresh_code_block, page.read_text("utf-8")),
    )


def main(page_paths: list[str]) -> None:
    for page in [Path(page_path).resolve() for page_path in page_paths] or list_pages():
        try:
            text = render_refreshed_page(page)
        except (WizardError, OSError) as error:
            raise SystemExit(f"{page}: {error}") from None
        if text != page.read_text("utf-8"):
            page.write_text(text, "utf-8")
            print(f"Refreshed {relpath(page)}")


if __name__ == "__main__":
    main(sys.argv[1:])
