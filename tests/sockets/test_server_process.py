"""Test how a server's process starts, and that neither it nor its port outlasts a run."""

import json
import signal
import socket
import subprocess
from contextlib import suppress
from time import monotonic, sleep

import psutil
import pytest

from tests.support import ENVIRONMENT, PROGRAM, list_finding_clauses, run_cli

WAIT_TIMEOUT_SECONDS = 60


def wait_until(predicate):
    deadline = monotonic() + WAIT_TIMEOUT_SECONDS
    while not predicate():
        assert monotonic() < deadline
        sleep(0.05)


def list_processes(directory):
    """Return the live processes whose working directory is `directory`."""
    processes = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd() == str(directory):
                processes.append(process)
    return processes


def plant_in_first_move(project, *, javascript, python):
    """Make the server append its port to the file `ports`, and then run a statement."""
    project.edit_server(
        javascript=(
            "    game.step(",
            f'require("fs").appendFileSync("ports", `${{process.env.PORT}} `);'
            f"{javascript}; game.step(",
        ),
        python=(
            "        self.step(",
            "        with open('ports', 'a') as file: print(os.environ['PORT'], file=file)\n"
            f"        {python}\n        self.step(",
        ),
    )


def plant_hang(project):
    plant_in_first_move(project, javascript="for (;;);", python="while True: pass")


def assert_nothing_is_left(project):
    wait_until(lambda: not list_processes(project.directory))
    ports = (project.directory / "ports").read_text().split()
    assert ports
    for port in ports:
        socket.create_server(("127.0.0.1", int(port))).close()


def test_a_crash_is_a_finding_with_the_servers_log(project):
    plant_in_first_move(
        project,
        javascript='throw new Error("planted error")',
        python="print('planted error'); os._exit(1)",
    )
    output, report = project.run_check("-x")
    assert list_finding_clauses(report) == ["protocol.crash"]
    assert "exit status 1" in output
    assert "planted error" in output
    assert_nothing_is_left(project)


def test_nothing_is_left_after_a_hang(project):
    plant_hang(project)
    command = [*PROGRAM, "doctor", "--timeout", "3"]
    assert "raise --timeout" in run_cli(program=command, cwd=project.directory).stdout
    assert_nothing_is_left(project)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_nothing_is_left_after_the_kit_gets_a_signal(project, signal_number):
    plant_hang(project)  # so that the server cannot end by itself
    with subprocess.Popen(
        [*PROGRAM, "check", "--timeout", "100"],
        cwd=project.directory,
        env=ENVIRONMENT,
        # A background job inherits SIGINT as ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as kit:
        wait_until((project.directory / "ports").exists)
        kit.send_signal(signal_number)
    assert_nothing_is_left(project)


def test_a_fixed_public_address_becomes_a_free_loopback_port_and_the_seed_fixes_the_deal(project):
    project.edit_server(
        javascript=('host: "127.0.0.1", port: process.env.PORT', "port: 3000"),
        python=('"127.0.0.1", int(os.environ["PORT"])', '"0.0.0.0", 3000'),
    )
    project.add_server_options(javascript="port: 3000", python="port=3000")
    command = ["node", "adapter.mjs"]
    if project.language == "python":
        command = ["python", "-m", "wizard_rules.kit.adapter.host", "adapter.py"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, cwd=project.directory, env=ENVIRONMENT, **pipes) as adapter:

        def exchange(**message):
            print(json.dumps(message), file=adapter.stdin)
            return json.loads(adapter.stdout.readline())

        def read_first_hands(seed):
            message = exchange(type="play_game", rules="classic", players=6, seed=seed)
            if message["type"] == "trump":
                message = exchange(type="answer", value="C")
            adapter.stdout.readline()  # the first bid
            assert exchange(type="abort") == {"type": "done"}
            return message["hands"]

        assert read_first_hands(1) == read_first_hands(1) != read_first_hands(2)
        (server,) = psutil.Process(adapter.pid).children()
        (address,) = [item.laddr for item in server.net_connections() if item.status == "LISTEN"]
        assert address.ip == "127.0.0.1"
        assert address.port != 3000
    wait_until(lambda: not list_processes(project.directory))


@pytest.mark.parametrize(
    ("javascript", "python", "expected_text"),
    [
        (
            ('"node"', '"no-such-program"'),
            ("sys.executable", "'no-such-program'"),
            "could not start",
        ),
        (("-server.cjs", "-absent.cjs"), ("_server.py", "_absent.py"), "ended with exit status"),
        (('"websocket"', '"tcp"'), ('"websocket"', '"tcp"'), 'is "websocket" or "socket.io"'),
        (
            (" transport:", " control: false, transport:"),
            (" transport=", " control=False, transport="),
            "needs one",
        ),
    ],
)
def test_a_server_that_cannot_start_is_an_error_and_not_a_finding(
    project, javascript, python, expected_text
):
    project.edit_adapter(javascript=javascript, python=python)
    output, report = project.run_check()
    assert expected_text in " ".join(output.split())
    assert not report["findings"]


def test_a_server_at_a_named_url_is_used_and_left_running(project):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    url = f"ws://127.0.0.1:{port}"
    project.edit_server(javascript=("= 1500", "= 1"), python=("= 1.5", "= 0.001"))
    project.edit_adapter(
        javascript=('command: ["node", "stand-in-server.cjs"]', f'url: "{url}", barrier: "ping"'),
        python=('[sys.executable, "stand_in_server.py"]', f'url="{url}", barrier="ping"'),
    )
    command = ["node", "stand-in-server.cjs"]
    if project.language == "python":
        command = ["python", "stand_in_server.py"]
    server = psutil.Popen(command, cwd=project.directory, env=ENVIRONMENT | {"PORT": str(port)})
    try:
        wait_until(server.net_connections)
        assert "The adapter works" in run_cli("doctor", cwd=project.directory).stdout
        assert server.poll() is None
    finally:
        server.kill()
        server.wait()
