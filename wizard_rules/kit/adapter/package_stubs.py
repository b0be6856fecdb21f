"""Stubs the packages that an engine imports but does not use in its game logic."""

import sys
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any, NoReturn


class _StubModule(ModuleType):
    """A stub for a package or any of its attributes. Using it as a value raises `RuntimeError`."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return (
            self._raise_usage_error
            if name in ("tolist", "item")
            else _StubModule(f"{self.__name__}.{name}")
        )

    def __call__(self, *args: object, **_: object) -> object:
        is_decorating = len(args) == 1 and isinstance(args[0], FunctionType | type)
        return args[0] if is_decorating else self

    def __mro_entries__(self, _: object) -> tuple[()]:
        return ()

    def __bool__(self) -> bool:
        return False  # as for `torch.cuda.is_available()`

    def _get_same_stub(self, _: object) -> _StubModule:
        return self

    def _raise_usage_error(self, *_: object) -> NoReturn:
        raise RuntimeError(f"The engine uses {self.__name__}, so it cannot do without that package")

    __getitem__ = __or__ = __ror__ = _get_same_stub  # as in annotations
    __iter__ = __len__ = __index__ = __float__ = _raise_usage_error


class _StubFinder:
    """An import finder and loader that stubs `packages` and their submodules."""

    def __init__(self, packages: tuple[str, ...]) -> None:
        self._prefixes = tuple(f"{package}." for package in packages)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if f"{name}.".startswith(self._prefixes):
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _StubModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """Leave `module` unchanged, because a stub has no code to execute."""


def do_without(*packages: str) -> None:
    """Stub `packages` and their submodules, so that they can be imported without being loaded."""
    sys.meta_path.insert(0, _StubFinder(packages))
