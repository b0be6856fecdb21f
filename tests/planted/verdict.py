"""Compares the outcome of a check with the outcome expected for a planted fault."""

MAX_FINDING_COUNT = 2
"""One fault may be reported under its own clause and at most one other clause."""


def get_hand_size(finding):
    """Return the hand size of the last round in the record of `finding`."""
    for message in reversed(finding.record):
        if message["type"] == "dealt":
            return len(message["hands"][0])
        if message["type"] == "deal":
            return message["size"]
    return len(finding.record[0].get("hand", "."))


def find_discrepancy(fault, outcome):
    """Return how `outcome` differs from the outcome expected for `fault`, or None.

    `outcome` must come from a check with the shape that `fault` requires.
    """
    findings_by_clause = {finding.clause: finding for finding in outcome.findings}
    if not findings_by_clause:
        return "missed"
    matching_finding = findings_by_clause.get(fault.clause) or findings_by_clause.get(
        fault.alternative_clause
    )
    if not matching_finding or len(findings_by_clause) > MAX_FINDING_COUNT:
        return f"reported under {', '.join(findings_by_clause)}"
    if outcome.suggested_rules != (
        fault.suggested_option and f"{fault.rules},{fault.suggested_option}"
    ):
        return f"unexpected suggested_rules: {outcome.suggested_rules}"
    if (
        fault.max_hand_size
        and (actual_hand_size := get_hand_size(matching_finding)) > fault.max_hand_size
    ):
        return f"shrunk only to hand size {actual_hand_size}"
    return None
