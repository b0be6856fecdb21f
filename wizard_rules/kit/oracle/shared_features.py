"""Extracts the features that show that violations of different clauses have the same cause.

Shared features are used only to merge clusters. The features that users read, and that conditions
match, are extracted by `features.py`.
"""

from wizard_rules.kit.model.violations import Violation

SharedFeatures = frozenset[tuple[str, object]]
"""Pairs of a feature name and its value."""

REQUEST_LEVEL_FEATURE_NAMES = ("players", "size", "turned", "trump")
"""The names of the features that violations in one request share, regardless of their cause."""


def extract_shared_features(violation: Violation) -> SharedFeatures:
    """Return the features of `violation` that are compared when clusters are merged."""
    table_state = violation.table_state
    if table_state and violation.topic == "trump":
        return frozenset({("trump", table_state.trump)})
    if table_state is None or violation.topic not in ("cards", "trick"):
        return frozenset()
    features: set[tuple[str, object]] = {("players", table_state.player_count)}
    if not (table_state.turned and table_state.turned.suit):
        features.add(("turned", table_state.turned))
    if table_state.trump:
        features.add(("trump", table_state.trump))
    # Some engines reveal the result of a trick only if the round has no other trick.
    if table_state.seat is not None and table_state.hand_size > 1:
        features.add(("size", table_state.hand_size))
        if table_state.trick_index == table_state.hand_size - 1:
            features.add(("trick", "last"))
        if table_state.trick_index == 0:
            features.add(("trick", "first"))
    for _, card in violation.mismatched_values:
        if card.suit:
            features.add(("card", card))
        if table_state.hand or card in table_state.trick:
            position = len(table_state.trick) if table_state.hand else table_state.trick.index(card)
            if position:  # Position 0 occurs in too many faults to distinguish them.
                features.add(("position", position))
            if table_state.seat is not None:
                features.add(
                    (
                        "seat",
                        (table_state.seat + position * (not table_state.hand))
                        % table_state.player_count,
                    )
                )
    return frozenset(features)
