"""Test each diagnosis of `doctor` on a working adapter with one injected error."""

import shlex
import sys

import psutil
import pytest

from tests.adapters.helpers import edit_file, run_doctor
from tests.support import run_cli

BARE_ADAPTER_ARGS = ("--command", shlex.join([sys.executable, "-S", "bare.py"]))
PRINT_CALL = 'print(json.dumps({"type": kind, **fields}), flush=True)'
SCORED_CALL = 'send_message("scored", credits=game.tricks, totals=game.totals)'
DEALT_CALL = 'send_message("dealt", dealer=game.dealer, hands=hands, turned=NAMES[game.turned])'


def assert_diagnosed(expected, *args):
    status, output = run_doctor(*args)
    assert status == 1
    assert expected in output.partition("PROBLEM")[2]
    assert output.count("PROBLEM") == 1
    assert "RULE FAULT" not in output


@pytest.fixture
def bare_adapter(template_factory, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    template_factory("python-stepped", "protocol/bare.py")


TIMEOUT_CASES = {
    "unflushed hello": ("not flushed", "flush=True", "flush=False"),
    "unflushed later": ("not flushed", "flush=True", 'flush=kind == "hello"'),
    "no line end": ("no line end", "flush=True", 'flush=True, end=""'),
    "prompt": (
        "A prompt is printed",
        "    send_message(kind,",
        '    print("Move? ", end=""); send_message(kind,',
    ),
    "repr": ("not JSON. | {'type': 'hello'", "json.dumps(", "repr("),
    "pretty": ("pretty-printed", "**fields}),", "**fields}, indent=2),"),
    "standard error": ("standard error, or", "flush=True", "file=sys.stderr"),
    "no done": ("`done` was never sent", 'send_message("done")', "pass"),
    "waits after a statement": (
        "does not reply to `dealt`",
        'send_message("dealt"',
        'request_value("dealt"',
    ),
}


@pytest.mark.parametrize("case_name", TIMEOUT_CASES)
def test_a_timeout_is_diagnosed(bare_adapter, case_name):
    expected, *replacements = TIMEOUT_CASES[case_name]
    edit_file("bare.py", *replacements)
    assert_diagnosed(expected, *BARE_ADAPTER_ARGS, "--timeout", "1")


PROTOCOL_ERROR_CASES = {
    "seats from 1": ("Seats are off by one", "seat=game.seat", "seat=game.seat + 1"),
    "dealer from 1": ("`deal` has dealer 3", "dealer=game.dealer", "dealer=3"),
    "card name": ("'Z': write Wizard", "turned=NAMES[game.turned]", 'turned="Z"'),
    "cards as values": ("Translate the engine's cards", "hands=hands", "hands=game.hands"),
    "deal not asked for": ("must ask for the kit", 'request["deals"] == "kit"', "False"),
    "deal not used": ("did not deal the kit's", "size: (hands,", "size: (hands[::-1],"),
    "deal always asked for": ("was to deal its own", 'request["deals"] == "kit"', "True"),
    "no dealt": ("`dealt` was never sent before `bid`", DEALT_CALL, "pass"),
    "misspelt dealt": ("`type` that the kit does not know", '"dealt"', '"delt"'),
    "misspelt dealt, in a long log": (
        "`type` that the kit does not know",
        'send_message("dealt"',
        "import signal, atexit; signal.signal(signal.SIGTERM, signal.SIG_IGN); "
        'atexit.register(print, "bye\\n" * 20, file=sys.stderr); send_message("delt"',
    ),
    "dealt twice": ("`dealt` was sent twice", DEALT_CALL, f"{DEALT_CALL}; {DEALT_CALL}"),
    "no scored": ("`scored` was never sent before `done`", SCORED_CALL, "pass"),
    "prompt before a statement": (
        "A prompt is",
        SCORED_CALL,
        f'print("Scores", end=""); {SCORED_CALL}',
    ),
    "cards removed": ("cards are missing", "hands=hands", "hands=[hand[1:] for hand in hands]"),
    "size ignored": ("the request's `size` is 2", 'request["size"]', "1"),
    "can do nothing": ("can do nothing", "can=can", "can=[]"),
    "misspelt ability": ("Write 'kit_deals'", '"kit_deals"', '"kit-deal"'),
    "unknown ability": ("The abilities are play_game,", '"kit_deals"', '"juggle"'),
    "no way of dealing": ("neither own_deals nor", "can=can", "can=can[:1]"),
    "unknown rule set": ("declares the rule set 'clasic'", '"classic"', '"clasic"'),
    "refuse without refusing": ("gets no `refused`", "can=can", 'can=[*can, "refuse"]'),
    "ability without a function": ("Declare only the abilities", "can=can", 'can=[*can, "score"]'),
    "does not start": ("No module named 'jsn'", "import json", "import jsn"),
}


@pytest.mark.parametrize("case_name", PROTOCOL_ERROR_CASES)
def test_an_error_in_the_protocol_is_diagnosed(bare_adapter, case_name):
    expected, *replacements = PROTOCOL_ERROR_CASES[case_name]
    edit_file("bare.py", *replacements)
    assert_diagnosed(expected, *BARE_ADAPTER_ARGS)


PYTHON_ADAPTER_ERROR_CASES = {
    "constant": ("adapter.py:9: the kit does not look for `can`. Call it `CAN`", "CAN =", "can ="),
    "function": ("Call it `legal_cards`", "def play_game", "def legalCards(): ...\ndef play_game"),
    "async": ("`play_game` is async", "def play_game", "async def play_game"),
    "nothing": ("at the top level of the file", "def play_game", "def main"),
    "raises": ("KeyError", "table.trump(seat)", "{}[seat]"),
    "winner from 1": ("Seats are off by one", "table.trick(winner)", "table.trick(winner + 1)"),
    "dealt before trump": (
        "`dealt` was sent before `trump`",
        "table.trump(seat)",
        "table.dealt(game.dealer, game.hands, game.turned) or table.trump(seat)",
    ),
    "position from 1": (
        "position is off by one",
        "def play_game",
        "def trick_winner(cards): return len(cards)\ndef play_game",
    ),
}


@pytest.mark.parametrize("case_name", PYTHON_ADAPTER_ERROR_CASES)
def test_an_error_in_a_python_adapter_is_diagnosed(template_factory, case_name):
    expected, *replacements = PYTHON_ADAPTER_ERROR_CASES[case_name]
    template_factory("python")
    edit_file("adapter.py", *replacements)
    assert_diagnosed(expected)


SERVER_ADAPTER_ERROR_CASES = {
    "no refusals": ("given its `refusals`", "refusals=ValueError,", ""),
    "stray crashes": (
        "fails when seat",
        "game.move(seat,",
        "{game.phase: 0}[kind] or game.move(seat,",
    ),
    "stray ignored": (
        "out of turn, gets no `refused`",
        "game.move(seat, kind, value)",
        "None if seat != game.seat else game.move(seat, kind, value)",
    ),
    "interlude missing": ("drive was given no interlude 'rejoin'", '{"rejoin":', '{"return":'),
    "interlude repeats": ("send `dealt` again", "game.rejoin(seat)", "game.start_bidding()"),
    "interludes as an ability": ("their names in `INTERLUDES`", '"shows"]', '"interludes"]'),
    "nothing shown": ("`shown` is never sent", "table.shown(seat, view)", "None"),
    "shown no data": (
        "Give `shown` plain data",
        "table.shown(seat, view)",
        "table.shown(seat, game)",
    ),
}


@pytest.mark.parametrize("case_name", SERVER_ADAPTER_ERROR_CASES)
def test_an_error_in_a_servers_adapter_is_diagnosed(template_factory, case_name):
    expected, *replacements = SERVER_ADAPTER_ERROR_CASES[case_name]
    template_factory("python-server")
    edit_file("adapter.py", *replacements)
    assert_diagnosed(expected)


@pytest.mark.parametrize(
    ("expected", "declaration"),
    [
        ("as if it were the answer", 'CAN += ["strays"]'),
        ("taken for an answer", 'INTERLUDES = ["x"]'),
    ],
)
def test_a_loop_that_treats_every_reply_as_an_answer_is_diagnosed(
    template_factory, expected, declaration
):
    template_factory("python-stepped")
    edit_file(
        "adapter.py",
        *("CARDS = ", f"{declaration}\nCARDS = "),
        *(
            "game.step(ask(game.seat, game.legal_actions()))",
            "try: game.step(ask(game.seat))\n"
            "            except ValueError as error: table.refused(error)",
        ),
    )
    assert_diagnosed(expected)


def test_a_silently_rejected_bid_is_an_adapter_error(template_factory):
    template_factory("python-stepped", "python/refusing.py")
    edit_file("refusing.py", "game.step(value)", "value != 99 and game.step(value) or None")
    assert_diagnosed("gets no `refused`", "--engine", "refusing.py")


REFUSAL_FAULT_EDITS = {
    "bid.range": ("if action not in self.legal_actions():", "if False:"),
    "protocol.refusal": (
        "            raise ValueError(f",
        "            self.seat = (self.seat + 1) % self.players\n            raise ValueError(f",
    ),
}


@pytest.mark.parametrize("clause", REFUSAL_FAULT_EDITS)
def test_an_engine_that_refuses_incorrectly_has_a_rule_fault(template_factory, clause):
    template_factory("python-stepped", "python/refusing.py")
    edit_file("stand_in.py", *REFUSAL_FAULT_EDITS[clause])
    status, output = run_doctor("--engine", "refusing.py")
    assert status == 1
    assert f"RULE FAULT {clause}" in output
    assert "PROBLEM" not in output


@pytest.mark.parametrize(
    ("expected", "change"),
    [
        ("in the last round, where no card is left", "assert self.turned"),
        ("after round 2 was scored", "assert self.size < 3"),
    ],
)
def test_a_crash_late_in_a_game_is_reported_with_its_round(template_factory, expected, change):
    template_factory("python")
    edit_file("stand_in.py", "        self.bids: ", f"        {change}\n        self.bids: ")
    assert_diagnosed(expected)


def test_a_helper_with_a_name_similar_to_a_callback_is_not_an_error(template_factory):
    template_factory("python-stepped")
    edit_file("adapter.py", "def play_game", "def scores(): ...\nscores()\ndef play_game")
    assert run_doctor()[0] == 0


def test_a_valid_round_is_printed_in_full_with_suggested_capabilities(bare_adapter):
    edit_file("bare.py", PRINT_CALL, f"{PRINT_CALL}; print('sent', fields, file=sys.stderr)")
    status, output = run_doctor(*BARE_ADAPTER_ARGS)
    transcript, _, suggestions = output.partition("More could be checked")
    assert status == 0
    assert transcript.count('engine {"type":"card"') == 6
    assert 'engine {"type":"trump","seat":0} kit {"type":"answer","value":"S"}' in transcript
    assert all(
        name in suggestions for name in ("`trump` in `dealt`", "`sees`", "`play_game`", "`refuse`")
    )
    assert not any(name in suggestions for name in ("`offered`", "`kit_deals`", "`trick_credits`"))


def test_only_the_start_of_a_game_is_shown(template_factory):
    template_factory("python")
    status, output = run_doctor()
    assert status == 0
    assert output.count('"type":"scored"') == 1


def test_each_single_question_is_asked_once(template_factory):
    template_factory("python", "python/questions.py")
    status, output = run_doctor("--engine", "questions.py")
    assert status == 0
    assert output.count('engine {"type":"answer"') == 3


def test_the_reference_engine_passes_and_has_every_capability(working_directory):
    result = run_cli("doctor", "--command", "wizard-rules serve")
    assert result.returncode == 0
    assert "More could be checked" not in result.stdout


def test_a_rule_fault_is_not_attributed_to_the_adapter_and_may_be_a_known_failure(
    working_directory, template_factory
):
    template_factory("python")
    edit_file("stand_in.py", "20 + 10", "10 + 10")
    status, output = run_doctor()
    assert status == 1
    assert "RULE FAULT score.exact" in output
    assert "PROBLEM" not in output

    with (working_directory / "wizard-rules.toml").open("a") as settings:
        settings.write('[known-failures]\n"score.exact" = "our bonus is 10"\n')
    status, output = run_doctor()
    assert status == 0
    assert "KNOWN FAILURE score.exact" in output

    non_matching_entry = '{ reason = "ours", only = "error: too many points" }'
    edit_file("wizard-rules.toml", '"our bonus is 10"', non_matching_entry)
    status, output = run_doctor()
    assert (status, "RULE FAULT score.exact" in output) == (1, True)


@pytest.mark.parametrize(
    "change", [('"bare"', r'"\x1b[2J"'), ("import json", r"raise OSError('\x1b[2J')")]
)
def test_terminal_control_sequences_are_escaped(bare_adapter, change):
    edit_file("bare.py", *change)
    output = run_doctor(*BARE_ADAPTER_ARGS)[1]
    assert "\x1b" not in output
    assert r"\x1b[2J" in output


def test_no_process_is_leaked(bare_adapter):
    edit_file(
        "bare.py",
        'send_message("error", message="unknown request")',
        "pass\nimport time; time.sleep(99)",
    )
    initial_children = set(psutil.Process().children(recursive=True))
    assert run_doctor(*BARE_ADAPTER_ARGS)[0] == 0
    assert set(psutil.Process().children(recursive=True)) <= initial_children


@pytest.mark.parametrize(
    ("args", "expected_text"),
    [
        ([], "No engine is named"),
        (["--engine", "absent.py"], "absent.py"),
        (["--command", "./absent"], "./absent"),
    ],
)
def test_invalid_arguments_exit_with_status_2(working_directory, args, expected_text):
    result = run_cli("doctor", *args)
    assert result.returncode == 2
    assert expected_text in result.stderr
