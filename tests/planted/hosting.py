"""Checks a planted engine that the kit can restart, in a process of its own or in this one."""

from pathlib import Path

from tests.planted.shapes import build_fault_shape
from wizard_rules import kit
from wizard_rules.kit.transport.local import LocalEngine

_REPOSITORY_ROOT = Path(__file__).parents[2]


def write_adapter(directory, engine, expression):
    """Write an adapter to `directory` that imports the class `engine` and exposes `expression`."""
    (directory / "adapter.py").write_text(
        f"import sys\nsys.path.insert(0, {str(_REPOSITORY_ROOT)!r})\n"
        f"from {engine.__module__} import {engine.__name__} as Engine\n"
        f"{expression}\n"
        "globals().update({key: getattr(adapter, key) for key in dir(adapter) if key[0] != '_'})\n"
    )
    (directory / "wizard-rules.toml").write_text('engine = "adapter.py"\n')


def write_planted_adapter(directory, engine, shape=None):
    """Write an adapter to `directory` for the planted class `engine` with `shape`."""
    shape = shape or build_fault_shape(engine)
    write_adapter(
        directory,
        engine,
        "from tests.planted.shapes import Shape\n"
        f"adapter = {shape!r}.build_adapter(Engine(), Engine.rules)",
    )


class RestartableEngine(LocalEngine):
    """An in-process engine that `close` replaces with a new result of `create_adapter`."""

    can_restart = True

    def __init__(self, create_adapter):
        self._create_adapter = create_adapter
        self.close()

    def close(self):
        super().__init__(self._create_adapter())


def check_directory(directory, **settings):
    """Return the report of a check of the adapter in `directory`."""
    return kit.check(None, kit.load_settings(directory / "wizard-rules.toml", **settings))
