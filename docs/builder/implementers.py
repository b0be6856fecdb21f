"""Render the command reference, and provide the downloads of the schemas and the vectors."""

import json
from functools import cache

import click

from docs.builder.archives import create_zip
from docs.builder.markup import join_blocks, render_table
from docs.builder.schemas import generate_schemas
from wizard_rules.cli import commands
from wizard_rules.kit.commands.vectors import build_vector_files

# In columns. A fixed width makes the page independent of the terminal that runs the build.
_HELP_TEXT_WIDTH = 88


def render_command_reference() -> str:
    """Return a Markdown section with the `--help` text of every command."""
    root_context = click.Context(
        commands,
        info_name="wizard-rules",
        terminal_width=_HELP_TEXT_WIDTH,
        **commands.context_settings,
    )
    sections = []
    for name, command in commands.commands.items():
        help_text = command.get_help(click.Context(command, root_context, name))
        sections += [f"## {name}", f"```text\n{help_text}\n```"]
    return join_blocks(*sections)


def render_schema_links(base_url: str = "/generated/schemas") -> str:
    rows = [
        (f"[`{file_name}`]({base_url}/{file_name})", json.loads(schema_json)["title"])
        for file_name, schema_json in generate_schemas().items()
    ]
    return render_table(["Schema", "Describes"], rows)


def render_vectors_link() -> str:
    return "[Download the vectors](/generated/vectors.zip)."


@cache
def build_vectors_zip() -> bytes:
    return create_zip(build_vector_files())
