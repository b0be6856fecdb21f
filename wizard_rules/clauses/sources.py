"""The index of the two source texts, and the web pages that cover rules the texts omit."""

import os
import tomllib
from hashlib import sha256
from pathlib import Path
from typing import Any

from attrs import frozen

from wizard_rules.errors import WizardError
from wizard_rules.variants.bases import BASE_VARIANTS


@frozen
class Passage:
    """A sentence, heading or list item of a source text."""

    id: str
    text: str
    """The file name, without `.txt`, of the source text that contains the passage."""
    section: str
    span: tuple[int, int]
    sha256: str
    normative: bool
    gist: str

    def read_bytes(self, texts_directory: Path) -> bytes:
        """Return the original bytes of the passage from its source text in `texts_directory`."""
        return read_source_text(texts_directory, self.text)[slice(*self.span)]

    def read_verified_text(self, texts_directory: Path) -> str:
        """Return the original text of the passage from `texts_directory`.

        Raise `WizardError` if the hash differs, which indicates another version of the source text.
        """
        content = self.read_bytes(texts_directory)
        if sha256(content).hexdigest() != self.sha256:
            raise WizardError(
                f"{texts_directory / self.text}.txt is not the text that was indexed: "
                f"bytes {self.span[0]} to {self.span[1]} do not have the hash of {self.id}"
            )
        return content.decode()


@frozen
class WebPage:
    """A web page that a clause cites."""

    id: str
    title: str
    url: str


def read_source_text(texts_directory: Path, name: str) -> bytes:
    """Return the source text `name` from `texts_directory`, normalized as for indexing.

    The result is UTF-8, with LF line endings and no byte order mark.
    """
    return (texts_directory / f"{name}.txt").read_text("utf-8-sig", "replace").encode()


def _load_source_index(spec_directory: Path, name: str) -> dict[str, Any]:
    return tomllib.loads((spec_directory / "sources" / f"{name}.toml").read_text("utf-8"))


def read_passages(spec_directory: Path) -> list[Passage]:
    """Return the passages of both source texts, in order, from the index in `spec_directory`."""
    return [
        Passage(text=text_name, **entry | {"span": tuple(entry["span"])})
        for text_name in BASE_VARIANTS
        for entry in _load_source_index(spec_directory, text_name)["passage"]
    ]


def read_pages(spec_directory: Path) -> list[WebPage]:
    return [WebPage(**entry) for entry in _load_source_index(spec_directory, "pages")["page"]]


def find_source_texts_directory() -> Path | None:
    """Return the directory of source texts that `WIZARD_SOURCES` names, or None if it is unset."""
    directory = os.environ.get("WIZARD_SOURCES")
    return Path(directory) if directory else None
