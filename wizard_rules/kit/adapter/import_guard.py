"""Rejects the import of a user module that a module loaded by the kit would silently shadow."""

import builtins
import os
import sys
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

_KIT_PACKAGE_NAME = "wizard_rules"
_NON_USER_PATH_PREFIXES = (
    f"{Path(os.__file__).parent}{os.sep}",
    f"{Path(__file__).parents[2]}{os.sep}",
)


class ImportGuard:
    """An import hook that detects user modules with the same name as an already loaded module.

    `sys.modules` holds one module per name. Create the guard before adding the adapter's
    directories to `sys.path`.
    """

    def __init__(self, adapter_path: Path) -> None:
        self._adapter_path = adapter_path
        self._loaded_names = {*sys.modules, *sys.builtin_module_names} - {"__main__"}
        self._initial_search_path = list(sys.path)
        self._find_shadowed_cached = cache(self._find_shadowed_module)

    def install_hook(self) -> None:
        """Check every subsequent `import` in user code. Unimported files are ignored."""
        original_import = builtins.__import__

        def import_with_check(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> Any:
            if (
                not level
                and (top_level_name := name.partition(".")[0]) in self._loaded_names
                and _is_user_module(globals)
            ):
                self.check_module(top_level_name)
            return original_import(name, globals, locals, fromlist, level)

        builtins.__import__ = import_with_check

    def check_module(self, name: str = _KIT_PACKAGE_NAME) -> None:
        """Raise `ImportError` if a loaded module shadows a user module called `name`."""
        if shadowed_path := self._find_shadowed_cached(name, tuple(sys.path)):
            raise ImportError(
                f"{shadowed_path} cannot be imported, because the kit has already loaded another "
                f"module called `{name}`. Rename it, or move it into a package."
            )

    def _find_shadowed_module(self, name: str, search_path: tuple[str, ...]) -> Path | None:
        """Return the user module `name` on `search_path` that a loaded module shadows, or None."""
        added_directories = list(search_path)
        for directory in filter(added_directories.__contains__, self._initial_search_path):
            added_directories.remove(directory)
        if not (
            spec := PathFinder.find_spec(
                name, [entry for entry in added_directories if not _is_installed(entry)]
            )
        ):
            return None
        module_path = Path(next(iter(spec.submodule_search_locations or []), spec.origin or ""))
        is_loaded = spec.origin and spec.origin == getattr(sys.modules.get(name), "__file__", None)
        is_kit = (module_path / "kit/adapter/host.py").exists()  # as in a clone of this project
        # Python itself prefers any other module to a directory with no __init__.py.
        is_namespace_package = not spec.origin and not (
            name == _KIT_PACKAGE_NAME and any(module_path.glob("*.py"))
        )
        return (
            None
            if is_loaded or is_kit or is_namespace_package or module_path == self._adapter_path
            else module_path
        )


def _is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


def _is_user_module(module_globals: dict[str, Any] | None) -> bool:
    """Return whether `module_globals` belong to a file outside the kit, Python and libraries."""
    file_path = (module_globals or {}).get("__file__")
    return isinstance(file_path, str) and not (
        _is_installed(file_path) or file_path.startswith(_NON_USER_PATH_PREFIXES)
    )
