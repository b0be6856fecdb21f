"""Test that non-JSON views are encoded so that leaks are detected without false positives."""

import enum
import json
import subprocess
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest

from tests import forked
from tests.adapters.helpers import edit_file, run_doctor, run_shell
from tests.commands.small_budget import run_main_with_small_budget
from tests.support import list_finding_clauses, require_program
from wizard_rules.kit.adapter.view_encoding import ViewEncodingError, encode_view
from wizard_rules.kit.transport.engine import decode

PYTHON_VIEW = '"trick": self.trick}'
THREE_PLAYERS_EDIT = ("CAN =", "PLAYERS = [3]\nCAN =")
JAVASCRIPT_VIEW = "trick: this.trick }"
# Confirming a leak takes about 25 replays, which is slow if each is a complete game.
PYTHON_SINGLE_ROUNDS = (
    *("def play_game", "def play_round"),
    *("    game.start_round()", "    game.size = table.size\n    game.start_round()"),
    *('None if game.phase == "over" else Turn("pause")', "None"),
    *("table.over(game.winners())", ""),
)
JAVASCRIPT_SINGLE_ROUNDS = (
    *("playGame", "playRound"),
    *("  game.startRound();", "  game.size = table.size;\n  game.startRound();"),
    *('return { kind: "pause" };', "return;"),
    *("table.over(game.winners());", ""),
)


def collect_failed_clauses(directory, *args):
    arguments = ("check", "--effort", "quick", *args)
    return set(
        list_finding_clauses(
            forked.run_with_report(directory, *arguments, entry_point=run_main_with_small_budget)[1]
        )
    )


def test_python_leak_beside_a_non_string_key_is_found(working_directory, template_factory):
    template_factory("python-server")
    edit_file("adapter.py", *THREE_PLAYERS_EDIT, *PYTHON_SINGLE_ROUNDS)
    edit_file(
        "stand_in.py", PYTHON_VIEW, '"trick": self.trick, "all": self.hands, "led": {None: 0}}'
    )
    assert collect_failed_clauses(working_directory) == {"view.private-hands"}


def test_python_view_with_addresses_and_a_cycle_has_no_finding(working_directory, template_factory):
    template_factory("python-server")
    extra_fields = (
        '"own": {Node(card) for card in self.hands[seat]}, (1, 2): [float("nan"), "\\ud83d"]'
    )
    node_source = "class Node:\n    def __init__(self, card): self.card, self.parent = card, self\n"
    edit_file("stand_in.py", PYTHON_VIEW, f'"trick": self.trick, {extra_fields}}}')
    edit_file("stand_in.py", "class Server", f"{node_source}class Server")
    assert collect_failed_clauses(working_directory) == set()


def test_python_error_names_the_path_though_the_engine_catches_it(template_factory):
    template_factory("python-server")
    view = '{"players": [0, 1, {"socket": socket.socket()}]}'
    send_source = (
        f"import socket\n        try: self.send(seat, {view})\n        except Exception: pass"
    )
    edit_file("stand_in.py", 'self.send(seat, {"hand"', f'{send_source}\n        (seat, {{"hand"')
    status, output = run_doctor()
    assert status != 0
    assert "cannot encode value.players[2].socket" in output


@pytest.mark.parametrize(("seat", "expected"), [(0, set()), (-1, {"view.private-hands"})])
def test_object_in_pettingzoo_info_is_compared(working_directory, template_factory, seat, expected):
    pytest.importorskip("pettingzoo")
    template_factory("python", "python/wizard_env.py", "python/environment.py")
    edit_file("environment.py", *THREE_PLAYERS_EDIT)
    with Path("wizard_env.py").open("a") as file:
        file.write(f"""
class Info:
    def __init__(self, hand): self.hand = hand
def get_last(env, last=WizardEnv.last):
    seat = env.possible_agents.index(env.agent_selection) + {seat}
    return *last(env)[:4], {{"debug": Info(env.game.hands[seat])}}
WizardEnv.last = get_last
""")
    assert collect_failed_clauses(working_directory, "--engine", "environment.py") == expected


@require_program("node")
@pytest.mark.parametrize(
    ("hands", "expected"), [("this.hands[seat]", set()), ("this.hands", {"view.private-hands"})]
)
def test_javascript_view_with_a_lone_surrogate_is_compared(
    working_directory, template_factory, hands, expected
):
    template_factory("javascript-server")
    edit_file("adapter.mjs", "  rules:", "  players: [3],\n  rules:", *JAVASCRIPT_SINGLE_ROUNDS)
    extra_fields = f'initial: "😀"[0], all: new Map([[1n, new Set({hands})]])'
    edit_file("stand-in.cjs", JAVASCRIPT_VIEW, f"trick: this.trick, {extra_fields} }}")
    assert collect_failed_clauses(working_directory) == expected


def run_request(command):
    """Run `command` with a request for views, and return its stderr and decoded messages."""
    request = b'{"type":"play_round","rules":"classic","players":3,"show":true}\n'
    result = subprocess.run(command, input=request, capture_output=True, timeout=60)
    return result.stderr, [decode(line) for line in result.stdout.splitlines()]


def assert_distinct_views_then_error(messages, view_count):
    """Assert that `messages` has `view_count` distinct views twice, then an encoding error.

    The two copies of each view are encoded from separate objects.
    """
    *views, error = messages
    encoded = [json.dumps(view.value) for view in views]
    assert encoded[:view_count] == encoded[view_count:]
    assert len(set(encoded)) == view_count
    assert "cannot encode value.players[2].socket" in error.message


@require_program("node")
def test_javascript_values_stay_distinct_and_an_error_names_its_path(template_factory):
    template_factory("javascript")
    Path("views.mjs").write_text(r"""
import { Socket } from "node:net";
import { serve } from "./wizard-kit.mjs";
class Card { #rank; constructor(rank) { this.#rank = rank; } get rank() { return this.#rank; } }
function createViews() {
  const cycle = {};
  cycle.parent = cycle;
  return [
    null, NaN, Infinity, "NaN", { "<float>": "NaN" }, 1n, 1, "1", "\ud83d", "\ud83e", "\\ud83d",
    new Map([[1, 0]]), new Map([["1", 0]]), new Map([[{}, 0], [{}, 1]]), new Map([[{}, 1]]),
    new Set([1]), new Set([2]), new Card(1), new Card(2), cycle, {}, JSON.parse('{"__proto__":1}'),
    Uint8Array.of(1).buffer, Uint8Array.of(2).buffer, Error("a"), Error("b"), new Date(0),
  ];
}
serve({ playRound(table) {
  for (const view of [...createViews(), ...createViews()]) table.shown(0, view);
  try { table.shown(0, { players: [0, 1, { socket: new Socket() }] }); } catch {}
} });""")
    assert_distinct_views_then_error(run_request(["node", "views.mjs"])[1], 27)


@require_program("javac")
def test_java_values_stay_distinct_and_the_log_is_utf_8(template_factory):
    template_factory("java-server")
    Path("Views.java").write_text(r"""
import java.util.*;
public class Views {
    enum Suit { RED, BLUE }
    record Card(Suit suit, int rank) {}
    static class Node { Node parent = this; int rank; Node(int rank) { this.rank = rank; } }
    static List<Object> createViews() {
        Set<Node> nodes = new HashSet<>();
        for (int rank = 0; rank < 20; rank++) nodes.add(new Node(rank));
        return Arrays.asList(
            null, Double.NaN, "NaN", "\ud83d", "\ud83e", "?", "\"\\", Suit.RED, Suit.BLUE, "RED",
            Map.of(1, 0), Map.of("1", 0), Map.of(new Node(1), 0, new Node(1), 1), nodes,
            Map.of(new Node(1), 1), new Card(Suit.RED, 1), new Card(Suit.RED, 2), new byte[] {1},
            Optional.of(1), WizardKit.json("9007199254740992"), WizardKit.json("9007199254740993"));
    }
    public static void main(String[] args) {
        new WizardKit("views").playRound(table -> {
            System.out.print("gr\u00fcn ");
            System.err.print("\u2660");
            for (Object view : createViews()) table.shown(0, view);
            for (Object view : createViews()) table.shown(0, view);
            Object player = Map.of("socket", new java.net.Socket());
            try { table.shown(0, Map.of("players", List.of(0, 1, player))); } catch (Exception e) {}
        }).serve();
    }
}""")
    run_shell("javac -J-XX:TieredStopAtLevel=1 -d classes Views.java")
    options = [f"-D{name}.encoding=ISO-8859-1" for name in ("file", "stderr", "sun.stderr")]
    log, messages = run_request(["java", *options, "-cp", "classes", "Views"])
    assert "grün ♠".encode() in log
    assert_distinct_views_then_error(messages, 21)


def test_decoder_keeps_lone_surrogates_and_the_rest_of_the_view():
    view = {chr(0xD83D): 1, chr(0xDE00): 2, "\\ud83d": 3, "hands": ["red 7 😀"]}
    line = json.dumps({"type": "shown", "seat": 0, "value": view}).encode()
    expected = {"\ufffdd83d": 1, "\ufffdde00": 2, "\\ud83d": 3, "hands": ["red 7 😀"]}
    assert decode(line).value == encode_view(view) == expected


Suit = enum.Enum("Suit", "RED BLUE")


@dataclass(frozen=True, slots=True)
class Card:
    rank: int


class Node:
    __slots__ = ("_rank", "parent")

    def __init__(self, rank):
        self._rank, self.parent = rank, self


def create_views():
    numpy = pytest.importorskip("numpy")
    nan = float("nan")
    return [
        *(None, nan, float("inf"), "nan", {"<float>": "nan"}, 1, "1", 2**70, 2**70 + 1, 1j),
        *({1: 0}, {"1": 0}, {"<1>": 0}, {None: 0}, {(1, 2): 0}, {1: 0, "1": 1}, b"a", "YQ=="),
        *("\ud83d", "\ud83e", "\ufffdd83d", Suit.RED, Suit.BLUE, Card(1), Card(2), {"rank": 1}),
        *(Node(1), Node(2), {Node(rank) for rank in range(20)}, {Node(1): 0, Node(1): 1}),
        *({Node(1): 1}, SimpleNamespace(rank=1), ValueError("a"), ValueError("b"), Decimal(1)),
        *(date(2000, 1, 1), numpy.array([nan]), [None], numpy.array([[0.5]]), numpy.int8(3)),
        *(numpy.array([Node(1)]), {numpy.int64(2): 0}, numpy.longdouble(1), iter([4]), Node),
    ]


def test_python_values_stay_distinct_and_are_independent_of_addresses():
    views = create_views()
    encoded = [msgspec.json.encode(encode_view(view)) for view in views]
    assert encoded == [msgspec.json.encode(encode_view(view)) for view in create_views()]
    assert len(set(encoded)) == len(views)


@pytest.mark.parametrize(
    ("part", "reason"),
    [
        (object(), "no data"),
        (len, "no data"),
        (count(), "more than 500,000 items"),
        (json.loads("[" * 200 + "]" * 200), "more than 100 levels"),
    ],
)
def test_python_part_that_cannot_be_encoded_is_named(part, reason):
    with pytest.raises(ViewEncodingError, match=rf"value\.seats\[1\]\.part.*{reason}"):
        encode_view({"seats": [0, SimpleNamespace(part=part)]})
