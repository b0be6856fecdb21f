"""The conformance kit: an oracle checks the messages of an engine, and reports list violations."""

from importlib import import_module
from typing import TYPE_CHECKING

from wizard_rules.kit.adapter.card_translation import Cards
from wizard_rules.kit.adapter.driving import Turn, drive
from wizard_rules.kit.adapter.environments import drive_environment
from wizard_rules.kit.adapter.package_stubs import do_without
from wizard_rules.kit.adapter.sheet_driving import drive_sheet
from wizard_rules.kit.adapter.table import Interlude, Stray, Table

if TYPE_CHECKING:
    from wizard_rules.kit.adapter.sockets.game import Client
    from wizard_rules.kit.adapter.sockets.server import Server
    from wizard_rules.kit.adapter.sockets.session import drive_socket
    from wizard_rules.kit.commands.check import check
    from wizard_rules.kit.config.settings import Settings, load_settings
    from wizard_rules.kit.model.report import Report

__all__ = [
    "Cards",
    "Client",
    "Interlude",
    "Report",
    "Server",
    "Settings",
    "Stray",
    "Table",
    "Turn",
    "check",
    "do_without",
    "drive",
    "drive_environment",
    "drive_sheet",
    "drive_socket",
    "load_settings",
]

# An adapter imports this package each time its process starts, so these names are imported lazily.
_LAZY_MODULES_BY_NAME = {
    "Client": ".adapter.sockets.game",
    "Server": ".adapter.sockets.server",
    "drive_socket": ".adapter.sockets.session",
    "check": ".commands.check",
    "Report": ".model.report",
    "Settings": ".config.settings",
    "load_settings": ".config.settings",
}

if not TYPE_CHECKING:  # so that a type checker still rejects a misspelled name

    def __getattr__(name: str) -> object:
        if name not in _LAZY_MODULES_BY_NAME:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_LAZY_MODULES_BY_NAME[name], __name__), name)
