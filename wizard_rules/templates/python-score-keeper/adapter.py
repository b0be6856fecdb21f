"""Connects a score keeper to wizard-rules. Report only what it keeps or computes itself."""

from stand_in_pad import ScorePad  # import your score keeper in its place

from wizard_rules.kit import drive_sheet

NAME = "stand-in (not your engine)"
CAN = ["refuse", "edit", "undo"]  # remove what it does not do


def score_sheet(players, entries):
    pad = ScorePad(players)  # a new game; seats and rounds count from 0

    def state():  # leave out what it does not have; only `totals` is required
        return {"totals": pad.totals, "size": pad.cards, "over": pad.over, "winners": pad.leaders}

    # `add_round` takes the bids and the tricks, and `edit_round` a round's index before them.
    callbacks = pad.add_round, pad.edit_round, pad.undo_round
    return drive_sheet(entries, state, *callbacks, refusals=ValueError)
