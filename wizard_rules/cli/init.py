"""`wizard-rules init`."""

import os
from pathlib import Path
from typing import NamedTuple

import click

from wizard_rules.errors import WizardError
from wizard_rules.kit.config.command_line import join_command

_TEMPLATE_DIRECTORY = Path(__file__).parent.parent / "templates"


class Template(NamedTuple):
    """The files that `init` writes, each from the template's directory or else its language's."""

    adapter: str
    stub_engine: str
    engine_setting: str
    """The line of the settings file that names the engine."""
    helper_files: tuple[str, ...] = ()
    build_commands: tuple[str, ...] = ()
    stub_server: str | None = None
    dependency_file: str | None = None


_PYTHON = Template("adapter.py", "stand_in.py", 'engine = "adapter.py"')
_PYTHON_SOCKET = _PYTHON._replace(
    build_commands=("pip install websockets python-socketio time-machine",),
    stub_server="stand_in_server.py",
    dependency_file="requirements.txt",
)
_JAVASCRIPT = Template(
    "adapter.mjs",
    "stand-in.cjs",
    'command = "node adapter.mjs"',
    ("wizard-kit.mjs", "wizard-control.mjs"),
)
_JAVASCRIPT_SOCKET = _JAVASCRIPT._replace(
    helper_files=(
        *_JAVASCRIPT.helper_files,
        "wizard-socket.mjs",
        "wizard-transport.mjs",
        "wizard-preload.mjs",
    ),
    build_commands=("npm install --save-dev ws socket.io-client @sinonjs/fake-timers",),
    stub_server="stand-in-server.cjs",
    dependency_file="package.json",
)
_JAVA = Template(
    "Adapter.java",
    "StandIn.java",
    'command = "java -cp wizard-classes Adapter"',
    ("WizardKit.java",),
    ("javac -d wizard-classes Adapter.java",),
)
TEMPLATES = {
    "python": _PYTHON,
    "python-stepped": _PYTHON,
    "python-server": _PYTHON,
    "python-socket": _PYTHON_SOCKET,
    "python-score-keeper": _PYTHON._replace(stub_engine="stand_in_pad.py"),
    "javascript": _JAVASCRIPT,
    "javascript-server": _JAVASCRIPT,
    "javascript-socket": _JAVASCRIPT_SOCKET,
    "javascript-score-keeper": _JAVASCRIPT._replace(stub_engine="stand-in-reducer.mts"),
    "java": _JAVA,
    "java-server": _JAVA,
    "java-score-keeper": _JAVA._replace(stub_engine="StandInPad.java"),
}


def _write_files(directory: Path, files: dict[str, bytes]) -> None:
    """Create `files` in `directory`. If any write fails, remove the files already created."""
    written_paths = []
    try:
        directory.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            with (directory / name).open("xb") as file:
                written_paths.append(directory / name)
                file.write(content)
    except OSError as error:
        for path in written_paths:
            path.unlink()
        raise WizardError(
            f"Cannot write {error.filename or directory}: {error.strerror}."
        ) from None


def _read_template_file(kind: str, name: str) -> bytes:
    """Return the file `name` of the template `kind`, or of its language if it has none."""
    path = _TEMPLATE_DIRECTORY / kind / name
    language_path = _TEMPLATE_DIRECTORY / kind.partition("-")[0] / name
    return (path if path.exists() else language_path).read_bytes()


def _has_content(path: Path, content: bytes) -> bool:
    return path.is_file() and os.access(path, os.R_OK) and path.read_bytes() == content


@click.command("init")
@click.argument("kind", default="python", type=click.Choice(list(TEMPLATES), case_sensitive=False))
@click.argument(
    "directory", metavar="[FOLDER]", default=".", type=click.Path(file_okay=False, path_type=Path)
)
def command(kind: str, directory: Path) -> None:
    """Write an adapter, with a stand-in engine for you to replace.

    `python` (the default), `javascript` and `java` are for an engine that calls its players,
    `python-stepped` for one with a step function, the `-server` kinds for one that takes
    moves from any seat, and the `-socket` kinds for a networked server. The `-score-keeper` kinds
    are for a program with bids and tricks but no cards. Nothing is overwritten.
    """
    from wizard_rules.kit.config.settings import SETTINGS_FILE, SETTINGS_FORMAT

    template, settings_name = TEMPLATES[kind], SETTINGS_FILE.name
    descriptions = {
        template.adapter: "edit this, to connect your engine",
        template.stub_engine: "a stand-in for your engine, to delete",
    }
    if template.stub_server:
        descriptions[template.stub_server] = "a stand-in for your server, to delete"
    descriptions |= dict.fromkeys(template.helper_files, "a helper, which needs no editing")
    if template.dependency_file:
        descriptions[template.dependency_file] = "lists the dependencies"
    files = {name: _read_template_file(kind, name) for name in descriptions}
    files[settings_name] = f"format = {SETTINGS_FORMAT}\n{template.engine_setting}\n".encode()
    descriptions[settings_name] = "names the engine"

    existing_names = [name for name in files if os.path.lexists(directory / name)]
    reusable_names = [
        settings_name,
        template.dependency_file,  # the build command installs the packages without it
        *(name for name in template.helper_files if _has_content(directory / name, files[name])),
    ]
    if conflicting_paths := [
        str(directory / name) for name in existing_names if name not in reusable_names
    ]:
        raise WizardError(
            f"Nothing was written, so as not to overwrite {', '.join(conflicting_paths)}. "
            f"Name another folder: wizard-rules init {kind} FOLDER"
        )
    if settings_name in existing_names:
        descriptions[settings_name] = f"to check this adapter, it needs: {template.engine_setting}"
    _write_files(
        directory, {name: content for name, content in files.items() if name not in existing_names}
    )

    width = max(map(len, descriptions))
    for name, description in descriptions.items():
        click.echo(
            f"{'Kept ' if name in existing_names else 'Wrote'} {name:<{width}}   {description}"
        )
    cd_commands = [] if directory.samefile(".") else [join_command(["cd", str(directory)])]
    next_commands = [
        *cd_commands,
        *template.build_commands,
        "wizard-rules doctor",
        "wizard-rules check",
    ]
    click.echo("\n  ".join(["\nNext:", *next_commands]))
    click.echo(f"\nUntil you edit {template.adapter}, these judge the stand-in, not your engine.")
