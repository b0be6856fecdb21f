"""Test that faults in the socket handlers of the stand-in servers are found."""

from tests.support import list_finding_clauses


def list_first_findings(project):
    return list_finding_clauses(project.run_check("-x", "--players", "3", "--max-rounds", "3")[1])


def test_a_broadcast_of_private_hands_is_found(project):
    project.edit_server(
        javascript=("hand: game.hands[seat],", "hand: game.hands[seat], all: game.hands,"),
        python=('"bids": self.bids,', '"bids": self.bids, "all": self.hands,'),
    )
    assert list_first_findings(project) == ["view.private-hands"]


def test_a_move_accepted_from_the_wrong_connection_is_found(project):
    project.edit_server(
        javascript=(" || seat !== game.seat", ""), python=(" or seat != self.seat", "")
    )
    assert list_first_findings(project) == ["game.in-turn"]


def test_a_rejoin_that_changes_the_game_is_found(project):
    project.edit_server(
        javascript=("this.game.hands) this", "this.game.hands) this.game.tricks[seat] = 0, this"),
        python=("come back\n", "come back\n            self.tricks[seat] = 0\n"),
    )
    assert list_first_findings(project) == ["protocol.interlude"]
