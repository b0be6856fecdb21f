"""Drives an environment that implements PettingZoo's turn-based (AEC) API."""

from collections.abc import Callable, Mapping
from typing import Any

from wizard_rules.kit.adapter.driving import Turn, drive
from wizard_rules.kit.adapter.table import Table


def drive_environment(
    table: Table,
    env: Any,
    meaning: Callable[[int], tuple[str, Any] | None],
    stepped: Callable[[str], object] | None = None,
    **hooks: Any,
) -> None:
    """Play `env`, which must have been reset, with seats in the order of `possible_agents`.

    `meaning(action)` returns the kind and value of `action` in the current state, such as `("bid",
    2)`, or None if it is not a move. `stepped(kind)` is called after each accepted move. `hooks`
    are passed to `drive`.

    If `env` has a `TerminateIllegalWrapper`, a move outside the action mask is refused without a
    call to `env.step`, which would end the game.
    """
    allowed_actions: list[tuple[int, Any]] = []
    accepted_kinds: list[str] = []
    has_terminate_wrapper = _has_wrapper(env, "TerminateIllegalWrapper")

    def get_next_turn() -> Turn | None:
        while env.agents:
            seat = env.possible_agents.index(env.agent_selection)
            observation, reward, terminated, truncated, info = env.last()
            table.shown(seat, {"observation": observation, "reward": reward, "info": info})
            if not (terminated or truncated):
                mask = enumerate(_get_action_mask(observation, info))
                allowed_actions[:] = [
                    (action, meaning(action)) for action, is_set in mask if is_set
                ]
                return Turn(
                    _get_common_kind(allowed_actions),
                    seat,
                    [value for _, (_, value) in allowed_actions],
                )
            env.step(None)
        return None

    def apply_move(seat: int, kind: str, value: object) -> bool:
        if env.possible_agents[seat] != env.agent_selection:
            raise ValueError("An environment takes no move out of turn: do not declare `strays`")
        action = next(
            (action for action, action_move in allowed_actions if action_move == (kind, value)),
            None,
        )
        if action is None and has_terminate_wrapper:
            table._send_statement({"type": "refused", "delivered": False})
            return False
        if action is None:
            actions = range(env.action_space(env.agent_selection).n)
            action = next(
                (candidate for candidate in actions if meaning(candidate) == (kind, value)), None
            )
        if action is None:
            return False  # the action space cannot express this move
        env.step(action)
        accepted_kinds.append(kind)
        return True

    def notify_stepped() -> None:
        """Call `stepped` outside `apply_move`, so that its errors never count as refusals."""
        if stepped and accepted_kinds:
            stepped(accepted_kinds.pop())

    drive(table, get_next_turn, apply_move, settle=notify_stepped, **hooks)


def _has_wrapper(env: object, class_name: str) -> bool:
    """Return whether `env` or an environment that it wraps has the class `class_name`.

    Classes are compared by name, so that PettingZoo is not imported.
    """
    while env is not None:
        if any(base.__name__ == class_name for base in type(env).__mro__):
            return True
        env = getattr(env, "__dict__", {}).get("env")
    return False


def _get_action_mask(observation: object, info: object) -> Any:
    """Return the `action_mask` entry of `observation` or `info`, or raise `LookupError`."""
    for container in (observation, info):
        if isinstance(container, Mapping) and "action_mask" in container:
            return container["action_mask"]
    raise LookupError("There is no `action_mask` in the observation or the info: use `drive`")


def _get_common_kind(allowed_actions: list[tuple[int, Any]]) -> str:
    """Return the move kind that all `allowed_actions` share, or raise `ValueError`."""
    kinds = {action_move and action_move[0] for _, action_move in allowed_actions}
    if len(kinds) != 1 or None in kinds:
        raise ValueError(
            f"The action mask must allow moves of one kind. It allows {dict(allowed_actions)}"
        )
    return str(kinds.pop())
