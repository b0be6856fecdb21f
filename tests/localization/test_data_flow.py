"""Test the data-flow analysis that finds the source lines on which a message depends."""

import sys
from textwrap import dedent
from unittest.mock import Mock

import pytest

from wizard_rules.kit.adapter.tracer import MONITORING_TOOL_ID, LineTracer
from wizard_rules.kit.localization.data_flow import (
    CONTROL_FLOW_FIELD,
    DataFlowTracker,
    compute_line_proximities,
)
from wizard_rules.kit.localization.statements import parse_statements
from wizard_rules.kit.protocol import messages as m

ENGINE_SOURCE = """
    class Round:
        def __init__(self, leader):
            self.leader = leader  # first leader
            self.bids = []
            self.won = 0  # none won

        def bid(self, number):
            self.bids.append(number)  # a bid

        def take(self, seat, wizard):
            if wizard:  # a decision
                self.won += 1
            self.leader = seat  # next leader

        def points(self):
            return 20 + self.bids[0]  # points

    def play(table):
        game = Round(1)
        game.bid(3)
        table.card(game.leader)
        game.take(2, wizard=False)
        table.card(game.leader)
        won, points = game.won, game.points()
        table.scored(won, points=points)
"""


@pytest.fixture
def dependencies(tmp_path):
    """The comments of the lines that each field of each message depends on, nearest line first."""
    path, traces, namespace = tmp_path / "engine.py", [], {}
    path.write_text(dedent(ENGINE_SOURCE))
    exec(compile(path.read_text(), str(path), "exec"), namespace)
    tracer = LineTracer()
    send_message = Mock(side_effect=lambda *_, **__: traces.append(tracer.drain_trace()))
    try:
        namespace["play"](Mock(card=send_message, scored=send_message))
    finally:
        sys.monitoring.free_tool_id(MONITORING_TOOL_ID)
    flow, lines = DataFlowTracker(), ["", *path.read_text().splitlines()]

    def list_comments(execution):
        line_comments = (
            lines[line].partition("# ")[2] for _, line in compute_line_proximities([execution])
        )
        return list(filter(None, line_comments))

    message_sources = (
        flow.follow_path(list(map(parse_statements, trace["files"])), trace["path"], message)
        for trace, message in zip(traces, [m.AskCard(1), m.AskCard(2), m.Scored()], strict=True)
    )
    return [
        {field: list_comments(execution) for field, execution in source.fields.items()}
        for source in message_sources
    ]


def test_a_value_depends_only_on_its_last_assignment(dependencies):
    assert [fields["seat"] for fields in dependencies[:2]] == [["first leader"], ["next leader"]]


def test_each_field_has_its_own_lines(dependencies):
    assert dependencies[2]["points"] == ["points", "a bid"]


def test_a_branch_that_is_not_taken_is_a_dependency_of_the_variables_it_would_assign(dependencies):
    assert dependencies[2]["credits"] == ["none won", "a decision"]


def test_a_message_has_a_control_dependency_on_the_last_branch(dependencies):
    assert [fields[CONTROL_FLOW_FIELD] for fields in dependencies] == [[], ["a decision"], []]


def test_a_file_that_is_not_python_has_no_statements(tmp_path):
    (tmp_path / "table.html").write_text("<p>{{ trump }}</p>")
    assert parse_statements(str(tmp_path / "table.html")) == {}
