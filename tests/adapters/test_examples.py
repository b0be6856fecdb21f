"""Run the examples in the guides with the documented commands."""

import json
import subprocess

import pytest

from tests.adapters.helpers import (
    edit_file,
    has_no_findings,
    is_pass,
    run_documented_script,
    run_quick_check,
    run_shell,
)
from tests.support import ROOT, require_program


@pytest.mark.parametrize(
    ("kind", "example"),
    [
        ("python", "questions.py"),
        ("python", "keyboard.py"),
        ("python", "stacked.py"),
        ("python-stepped", "refusing.py"),
    ],
)
def test_a_python_example_has_no_finding(template_factory, kind, example):
    template_factory(kind, f"python/{example}")
    assert has_no_findings(run_quick_check("--engine", example).stdout)


def test_the_bare_protocol_has_no_finding(template_factory):
    template_factory("python-stepped", "protocol/bare.py")
    assert has_no_findings(run_documented_script("protocol/check.sh", expected_status=3))


def test_the_record_passes():
    assert is_pass(run_documented_script("protocol/replay.sh", ROOT / "docs/examples/protocol"))


@require_program("node")
def test_the_javascript_engine_passes_under_both_bases():
    output = run_documented_script("javascript/check.sh", ROOT)
    assert is_pass(output)
    assert "under 2 rule sets" in output
    unexercised = [line for line in output.splitlines() if line.startswith("Unexercised")]
    assert [line.partition(": ")[2] for line in unexercised] == [
        "game.in-turn",
        "protocol.interlude",
    ]


@require_program("node")
def test_the_javascript_engine_passes_with_options():
    rule_sets = (
        "classic,bid-limit=canadian,schedule=tournament,first-round=clairvoyant "
        "jarvis,follow=nobody,wizard=takes,empty-trick=highest,last-round=as-jester"
    )
    result = run_quick_check(
        "--command", f"node docs/examples/javascript/adapter.mjs {rule_sets}", cwd=ROOT
    )
    assert is_pass(result.stdout)


@require_program("node")
def test_a_promise_that_never_settles_fails_that_request_alone(template_factory):
    template_factory("javascript")
    pending_callback = "score: (q) => (q.bid ? new Promise(() => {}) : Promise.resolve(20))"
    edit_file("adapter.mjs", "playGame })", f"{pending_callback} }})")
    result = subprocess.run(
        ["node", "adapter.mjs"],
        input="\n".join(json.dumps({"type": "score", "bid": bid}) for bid in (1, 1, 0, 1, 0)),
        capture_output=True,
        text=True,
        timeout=60,
        check=True,
    )
    message_types = [json.loads(line)["type"] for line in result.stdout.splitlines()]
    assert message_types == ["error", "error", "answer", "error", "answer"]
    assert "still pending" in result.stdout


@require_program("javac")
def test_the_java_example_has_no_finding_and_refuses_what_its_types_cannot_represent(
    template_factory,
):
    template_factory("java", "java/Questions.java")
    edit_file("StandIn.java", "onTrick(seat);", 'System.out.print("noise"); onTrick(seat);')
    run_shell("javac --release 8 -d classes WizardKit.java; javac -d classes Questions.java")
    assert has_no_findings(run_quick_check("--command", "java -cp classes Questions").stdout)

    request = {"type": "play_round", "rules": "classic", "players": 3, "deals": "kit", "size": 1}
    deal = {"hands": [["2C"], ["3C"], ["4C"]], "turned": "Wizard"}
    answers = [{"type": "answer", "value": value} for value in (deal, "X", "S", 0.5, 1e12, 1.0)]
    result = subprocess.run(
        ["java", "-cp", "classes", "Questions"],
        input="\n".join(map(json.dumps, [{"type": 'né"w\n'}, request, *answers])),
        capture_output=True,
        text=True,
        timeout=60,
        check=True,
    )
    error, *messages = map(json.loads, result.stdout.splitlines())
    assert 'unknown request né"w\n' in error["message"]
    assert " ".join(message["type"] for message in messages) == (
        "deal trump refused trump dealt bid refused bid refused bid bid"
    )
