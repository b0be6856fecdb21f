"""Provide the playground's form and the files that its script loads. The logic is in `browser/`."""

import json
import os
from importlib.metadata import files
from pathlib import Path

from docs.builder.archives import create_zip
from docs.builder.markup import embed_html
from docs.builder.repository import REPOSITORY_ROOT
from wizard_rules.clauses.directories import PACKAGE_DIRECTORY, locate_data_directory

PYODIDE_VERSION = "314.0.8"
DEFAULT_PYODIDE_URL = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE_VERSION}/full/"

_BUILDER_DIRECTORY = Path(__file__).parent


def render_form() -> str:
    return embed_html((_BUILDER_DIRECTORY / "playground.html").read_text("utf-8"))


def build_settings_json() -> bytes:
    """Return JSON with the URL of Pyodide: `WIZARD_PYODIDE_URL`, or else the pinned release.

    The URL is either absolute or relative to the site's root.
    """
    pyodide_url = os.environ.get("WIZARD_PYODIDE_URL") or DEFAULT_PYODIDE_URL
    return json.dumps({"pyodide": pyodide_url.removesuffix("/") + "/"}).encode()


def build_bundle() -> bytes:
    """Return an importable zip of the rules, the specification, and attrs with its licence."""
    package_directories = [
        PACKAGE_DIRECTORY / name for name in ("", "rules", "variants", "clauses")
    ] + [_BUILDER_DIRECTORY / "browser"]
    members = {
        file.relative_to(REPOSITORY_ROOT).as_posix(): file
        for directory in package_directories
        for file in directory.glob("*.py")
    }
    members |= {
        f"wizard_rules/spec/{file.name}": file
        for file in locate_data_directory("spec").glob("*.md")
    }
    members |= {
        file.as_posix(): Path(file.locate())
        for file in files("attrs") or ()
        if file.suffix == ".py" or file.name == "LICENSE"
    }
    return create_zip({name: file.read_bytes() for name, file in members.items()})
