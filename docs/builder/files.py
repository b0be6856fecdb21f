"""Generate the site's files other than pages: downloads, card styles and the playground's code."""

from collections.abc import Callable
from pathlib import Path

from docs.builder import chapters, implementers, playground, search, sources
from docs.builder.schemas import generate_schemas
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.clauses.drawing import CARDS_CSS_PATH
from wizard_rules.errors import WizardError

FILE_GENERATORS: dict[str, Callable[[], bytes]] = {
    "cards.css": CARDS_CSS_PATH.read_bytes,
    "passages.json": sources.build_passage_hashes_json,
    "search.json": search.build_search_index,
    "playground.json": playground.build_settings_json,
    "playground.zip": playground.build_bundle,
    "vectors.zip": implementers.build_vectors_zip,
    **{f"schemas/{name}": text.encode for name, text in generate_schemas().items()},
}
"""The deterministic generator of every file, by name. Pages link to `/generated/<name>`."""


def write_files(output_directory: str) -> None:
    """Write the files of `FILE_GENERATORS` to `output_directory`, and delete all other files there.

    `mkdocs.yml` calls this function while it is loaded, before either builder lists `docs/`.
    """
    # `mkdocs serve` rebuilds in one process, and the files may have changed.
    load_clauses.cache_clear()
    chapters.collect_traced_functions.cache_clear()
    try:
        sources.verify_source_texts()
    except (WizardError, OSError) as error:
        raise SystemExit(f"WIZARD_SOURCES: {error}") from None
    output_path = Path(output_directory)
    expected_contents = {
        output_path / name: generate_content() for name, generate_content in FILE_GENERATORS.items()
    }
    for stale_file in {
        file for file in output_path.rglob("*") if file.is_file()
    } - expected_contents.keys():
        stale_file.unlink()
    for file, content in expected_contents.items():
        # Writing an unchanged file would trigger another rebuild, in an infinite loop.
        if not file.exists() or file.read_bytes() != content:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
