"""Call a function from an adapter or a house-rule file with the arguments that it declares."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Mapping, Sequence
from typing import Any

Caller = Callable[[Mapping[str, Any]], Any]
"""A wrapper that calls a function, given a mapping from every argument name to its value."""


def inspect_parameters(function: Callable[..., object]) -> Mapping[str, inspect.Parameter]:
    """Return the parameters of `function` by name, without resolving their annotations.

    An annotation may refer to a name that is imported only for type checking.
    """
    return inspect.signature(function, annotation_format=Format.FORWARDREF).parameters


def make_caller(function: Callable[..., object], argument_names: Sequence[str]) -> Caller:
    """Return a wrapper that passes `function` the arguments listed in `argument_names`.

    `function` may omit any of those parameters or declare them in any order. If `function` uses
    other parameter names, the arguments are passed positionally, in the order of `argument_names`.
    """
    parameters = inspect_parameters(function)
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return lambda arguments: function(**{name: arguments[name] for name in argument_names})
    if list(parameters) != list(argument_names) and set(parameters) <= set(argument_names):
        return lambda arguments: function(**{name: arguments[name] for name in parameters})
    return lambda arguments: function(*[arguments[name] for name in argument_names])
