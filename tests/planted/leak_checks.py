"""Checks a server with an effort's whole search for leaks, but with little ordinary play."""

from attrs import evolve

from wizard_rules.kit.config.effort import EFFORTS

_CARD_COUNT = 900


def build_leak_efforts(name):
    """Return `Settings.efforts` whose default has the leak searches of the effort `name`."""
    effort = EFFORTS[name]
    factor = effort.card_count / _CARD_COUNT
    reduced_effort = evolve(
        effort,
        card_count=_CARD_COUNT,
        extra_card_count=0,
        paired_run_ratio=effort.paired_run_ratio * factor,
        own_deal_view_ratio=effort.own_deal_view_ratio * factor,
    )
    return {"default": reduced_effort}
