"""Statically finds the names that each statement of a Python file reads and writes.

A local name is qualified by its function. Any other name is tracked by its last component, so
`engine.bids` and `self.bids` are one name. A function's name represents its last return value.
"""

import ast
import linecache
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import frozen

NameSet = frozenset[str]

_MUTATING_METHODS = {
    "append",
    "extend",
    "insert",
    "add",
    "update",
    "remove",
    "discard",
    "pop",
    "clear",
}
_BRANCH_NODES = (ast.If, ast.For, ast.While, ast.Match)
_EXIT_NODES = (ast.Return, ast.Break, ast.Continue)
_FUNCTION_NODES = (ast.FunctionDef, ast.AsyncFunctionDef)
_BLOCK_NODES = (ast.stmt, ast.ExceptHandler, ast.match_case)


@frozen(eq=False)
class Scope:
    """A function, or the top level of a file."""

    label: str
    """A unique id. It is also the pseudo-variable that the function's call site writes."""
    call_name: str = ""
    """The name by which the function is called. For a constructor, this is the class name."""
    parameters: Sequence[str] = ()
    local_names: NameSet = frozenset()

    def qualify_name(self, name: str) -> str:
        """Return `name`, prefixed with the scope's label if it is a local variable."""
        return f"{self.label}:{name}" if name in self.local_names else name

    def resolve_name(self, node: ast.AST) -> str:
        """Return the tracked name of `node`. A subscript has the name of its container."""
        if isinstance(node, ast.Subscript):
            return self.resolve_name(node.value)
        return (
            self.qualify_name(node.id) if isinstance(node, ast.Name) else getattr(node, "attr", "")
        )

    def collect_read_names(self, *nodes: ast.AST) -> NameSet:
        """Return the tracked names that `nodes` and their descendants read."""
        subnodes = (subnode for node in nodes for subnode in ast.walk(node))
        loads = (node for node in subnodes if isinstance(getattr(node, "ctx", None), ast.Load))
        return frozenset(map(self.resolve_name, loads)) - {""}


class Write(NamedTuple):
    """An assignment to, or a mutation of, one tracked name."""

    target: str
    read_names: NameSet | None = None
    """The names that the new value depends on, or None for all that the statement reads."""
    is_partial: bool = False
    """Whether the previous value of `target` still contributes to the new value."""


class Call(NamedTuple):
    """A call expression, with the names that each argument reads."""

    callee_name: str
    positional_reads: Sequence[NameSet]
    keyword_reads: dict[str, NameSet]

    def bind_arguments(self, parameters: Sequence[str]) -> dict[str, NameSet]:
        """Map each of `parameters` to the names that its argument reads."""
        return dict(zip(parameters, self.positional_reads, strict=False)) | self.keyword_reads


@frozen(eq=False)
class Statement:
    """A simple statement, or the header of a compound statement."""

    lines: tuple[tuple[str, int], ...]
    scope: Scope
    guard: str
    """The pseudo-variable of the branch or call that controls whether the statement executes."""
    read_names: NameSet
    writes: Sequence[Write]
    calls: Sequence[Call]
    is_branch: bool

    def find_call(self, callee_name: str) -> Call | None:
        """Return the statement's first call to `callee_name`, or None."""
        return next((call for call in self.calls if call.callee_name == callee_name), None)


def parse_statements(path: str) -> dict[int, Statement]:
    """Return the statements of the file at `path`, keyed by each of their line numbers.

    The result is empty if the file is not Python, such as a template that was compiled to Python.
    """
    try:
        with warnings.catch_warnings(action="ignore"):  # the engine's process already emitted them
            module = ast.parse("".join(linecache.getlines(path)))
    except SyntaxError:
        return {}
    statements = _iter_statements(module.body, path, Scope(path), path, "")
    return {number: statement for statement in statements for _, number in statement.lines}


def _iter_statements(
    body: Sequence[ast.AST], path: str, scope: Scope, guard: str, class_name: str
) -> Iterator[Statement]:
    """Yield the statements of `body` recursively. `guard` controls whether `body` executes."""
    for node in body:
        children = [
            child for child in ast.iter_child_nodes(node) if isinstance(child, _BLOCK_NODES)
        ]
        if isinstance(node, _FUNCTION_NODES):
            function_scope = _build_scope(node, path, class_name)
            yield from _iter_statements(children, path, function_scope, function_scope.label, "")
        elif isinstance(node, ast.ClassDef) or not isinstance(node, ast.stmt):
            yield from _iter_statements(children, path, scope, guard, getattr(node, "name", ""))
        elif isinstance(node, _BRANCH_NODES):
            branch_label = f"{path}:{node.lineno}"
            nested = list(_iter_statements(children, path, scope, branch_label, class_name))
            # A branch that is not taken affects every name that its body would have written.
            targets = {write.target for statement in nested for write in statement.writes}
            branch_writes = [
                Write(branch_label),
                *(Write(target, is_partial=True) for target in sorted(targets)),
            ]
            yield from (_build_statement(node, path, scope, guard, branch_writes), *nested)
            if any(isinstance(subnode, _EXIT_NODES) for subnode in ast.walk(node)):
                guard = branch_label
        else:
            yield _build_statement(node, path, scope, guard)
            yield from _iter_statements(children, path, scope, guard, class_name)


def _build_scope(
    function: ast.FunctionDef | ast.AsyncFunctionDef, path: str, class_name: str
) -> Scope:
    """Return the scope of `function`. `class_name` is empty unless `function` is a method."""
    arguments = function.args.posonlyargs + function.args.args + function.args.kwonlyargs
    parameters = [argument.arg for argument in arguments if argument.arg not in ("self", "cls")]
    name_nodes = (node for node in ast.walk(function) if isinstance(node, ast.Name))
    assigned_names = (node.id for node in name_nodes if isinstance(node.ctx, ast.Store))
    local_names = frozenset([*parameters, *assigned_names])
    call_name = class_name if function.name.endswith("init__") else function.name
    return Scope(f"{path}:{function.lineno}", call_name, parameters, local_names)


def _build_statement(
    node: ast.stmt, path: str, scope: Scope, guard: str, branch_writes: Sequence[Write] = ()
) -> Statement:
    """Return the `Statement` for `node`, without the blocks that are nested in `node`."""
    header = [child for child in ast.iter_child_nodes(node) if not isinstance(child, _BLOCK_NODES)]
    subnodes = [subnode for child in header for subnode in ast.walk(child)]
    end_line = max((getattr(subnode, "end_lineno", 0) for subnode in subnodes), default=0)
    writes = (write for write in _iter_writes(node, subnodes, scope) if write.target)
    return Statement(
        lines=tuple((path, line) for line in range(node.lineno, max(node.lineno, end_line) + 1)),
        scope=scope,
        guard=guard,
        read_names=scope.collect_read_names(*header),
        writes=[*branch_writes, *writes],
        calls=[_build_call(call, scope) for call in subnodes if isinstance(call, ast.Call)],
        is_branch=bool(branch_writes),
    )


def _iter_writes(node: ast.stmt, subnodes: Sequence[ast.AST], scope: Scope) -> Iterator[Write]:
    """Yield the writes of `node`, whose header consists of `subnodes`."""
    match node:
        case ast.Return():
            yield Write(scope.call_name)
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            for target, value in zip(targets, values, strict=False):
                yield Write(scope.resolve_name(target), scope.collect_read_names(value))
            return
    for subnode in subnodes:
        match subnode:
            case ast.Call(func=ast.Attribute(value=receiver, attr=method)) if (
                method in _MUTATING_METHODS
            ):
                yield Write(scope.resolve_name(receiver), is_partial=True)
            case ast.Call(func=ast.Name(id=name), keywords=keywords) if name[0].isupper():
                for keyword in keywords:
                    yield Write(keyword.arg or "", scope.collect_read_names(keyword.value))
            case _ if isinstance(getattr(subnode, "ctx", None), ast.Store | ast.Del):
                is_partial = isinstance(subnode, ast.Subscript) or isinstance(node, ast.AugAssign)
                yield Write(scope.resolve_name(subnode), is_partial=is_partial)


def _build_call(node: ast.Call, scope: Scope) -> Call:
    """Return the `Call` for `node`, with its names resolved in `scope`."""
    return Call(
        callee_name=getattr(node.func, "attr", None) or getattr(node.func, "id", ""),
        positional_reads=[scope.collect_read_names(argument) for argument in node.args],
        keyword_reads={
            keyword.arg: scope.collect_read_names(keyword.value)
            for keyword in node.keywords
            if keyword.arg
        },
    )
