"""Paths in the checkout, and links to the repository if `WIZARD_REPOSITORY_URL` is set."""

import os
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parents[2]
DOCS_DIRECTORY = REPOSITORY_ROOT / "docs"


def _get_repository_url() -> str:
    return os.environ.get("WIZARD_REPOSITORY_URL", "").removesuffix("/").removesuffix(".git")


def render_source_link(relative_path: str, line_number: int) -> str:
    if not _get_repository_url():
        return ""
    revision = os.environ.get("WIZARD_REVISION") or "HEAD"
    url = f"{_get_repository_url()}/blob/{revision}/{relative_path}#L{line_number}"
    return f"[See it in the repository]({url}){{ .source-link }}"


def render_clone_command() -> str:
    if not _get_repository_url():
        return ""
    url = _get_repository_url()
    return f"```sh\ngit clone {url}.git\ncd {url.rpartition('/')[2]}\n```"


def list_pages() -> list[Path]:
    return sorted(DOCS_DIRECTORY.rglob("*.md"))
