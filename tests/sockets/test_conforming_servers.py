"""Test that conforming servers give no finding, however they time and repeat their messages."""

from tests.support import run_cli

JAVASCRIPT_LISTENER = (
    'new WebSocketServer({ host: "127.0.0.1", port: process.env.PORT })'
    '.on("connection", handleConnection);'
)
JAVASCRIPT_SOCKET_IO_LISTENER = """
const httpServer = require("node:http").createServer().listen(process.env.PORT, "127.0.0.1");
// The heartbeat is shorter than an animation, so a fake timer would drop the clients.
const io = new (require("socket.io").Server)(httpServer, { pingInterval: 500 });
io.of("/game").on("connection", (socket) => handleConnection({
  send: (text) => socket.emit("event", JSON.parse(text)),
  on: (name, handle) => socket.on(
    name === "close" ? "disconnect" : name, (message) => handle(JSON.stringify(message)),
  ),
}));
"""
PYTHON_SOCKET_IO_LISTENER = """
import socketio
from aiohttp import web

server, app = socketio.AsyncServer(ping_interval=0.5), web.Application()
queues = {}
server.attach(app)

class Connection(asyncio.Queue):
    recv = asyncio.Queue.get
    async def __aiter__(self):
        while data := await self.get():
            yield data

@server.on("connect", namespace="/game")
def on_connect(sid, environment):
    queues[sid] = Connection()
    queues[sid].sid = sid
    queues[sid].task = asyncio.create_task(handle_connection(queues[sid]))

def broadcast(connections, text):
    for connection in connections:
        emission = server.emit("event", json.loads(text), connection.sid, namespace="/game")
        asyncio.create_task(emission)

server.on("message", lambda sid, data: queues[sid].put_nowait(json.dumps(data)), "/game")
server.on("disconnect", lambda sid, reason: queues.pop(sid).put_nowait(None), "/game")
web.run_app(app, host="127.0.0.1", port=int(os.environ["PORT"]))
"""


def assert_no_finding(project):
    output, report = project.run_check("--players", "3", "--max-rounds", "3")
    assert not report["findings"], output
    cases = report["outcomes"][0]["cases"]
    assert all(cases[name] for name in ("answers in play", "strays", "interludes")), output


def test_a_socket_io_server(project):
    project.edit_server(
        javascript=(JAVASCRIPT_LISTENER, JAVASCRIPT_SOCKET_IO_LISTENER),
        python=('if __name__ == "__main__":\n    asyncio.run(main())', PYTHON_SOCKET_IO_LISTENER),
    )
    project.edit_adapter(
        javascript=(
            *('"websocket"', '"socket.io"', "client.send(", 'client.send("message", '),
            *("seat }, message)", "seat }, [, message])"),
            *("{ cards, join", '{ cards, connect: () => ({ path: "/game" }), join'),
        ),
        python=(
            *('"websocket"', '"socket.io"', "client.send(", 'client.send("message", '),
            *("game = client.game", "game, message = client.game, message[1]"),
            *("cards=CARDS", 'cards=CARDS, connect=lambda client: {"path": "/game"}'),
        ),
    )
    assert_no_finding(project)


def test_a_server_that_handles_a_move_after_a_thread_a_backend_and_a_timer(project):
    project.edit_server(
        javascript=(
            "return room?.move(seat, message.type, message.value);",
            """return (async () => {
              await new Promise((done) => require("crypto").pbkdf2("", "", 1, 1, "sha1", done));
              await new Promise((resolve) => backend.once("data", resolve).write("?"));
              await require("node:timers/promises").setTimeout(400);
              room.move(seat, message.type, message.value);
            })();""",
            "const rooms =",
            """const net = require("node:net");
            let backend;
            const echo = net.createServer((socket) => socket.pipe(socket));
            echo.listen(0, "127.0.0.1", () => {
              backend = net.connect(echo.address().port, "127.0.0.1");
            });
            const rooms =""",
        ),
        python=(
            "        room.move(",
            "        await asyncio.to_thread(int)\n"
            "        writer.write(b'?')\n"
            "        await reader.read(1)\n"
            "        await asyncio.sleep(0.4)\n"
            "        room.move(",
            "    room.join(",
            "    reader, writer = await asyncio.open_connection(*backend.getsockname())\n"
            "    room.join(",
            "rooms: dict",
            "import socket, threading\n"
            "backend = socket.create_server(('127.0.0.1', 0))\n"
            "def echo(connection):\n"
            "    while data := connection.recv(1): connection.send(data)\n"
            "def accept():\n"
            "    while True: threading.Thread(target=echo, args=backend.accept()[:1]).start()\n"
            "threading.Thread(target=accept).start()\n"
            "rooms: dict",
        ),
    )
    assert_no_finding(project)


def test_a_server_that_repeats_its_state_and_its_events_and_limits_each_turn(project):
    """Neither a repeated message nor the 30-second timer may pass for a move or an event."""
    project.edit_server(
        javascript=(
            "    const { game } = this;\n    if (this.isAnimating ||",
            """const { game } = this;
            setImmediate(() => game.seats.forEach((other) => this.sendState(other)));
            clearTimeout(this.turnTimer);
            this.turnTimer = setTimeout(() => this.sockets.some(Boolean) && process.exit(9), 30000);
            if (this.isAnimating ||""",
            *(
                "  broadcast(message) {",
                "  log = [];\n broadcast(message) { this.log.push(message);",
            ),
            "this.game.hands) this",
            "this.game.hands) this.log.forEach((message) => this.send(seat, message)), this",
        ),
        python=(
            "        if self.is_animating or kind",
            "        if self.timer: self.timer.cancel()\n"
            "        loop = asyncio.get_running_loop()\n"
            "        for other in self.sockets: loop.call_soon(self.send_state, other)\n"
            "        self.timer = loop.call_later(30, lambda: self.sockets and os._exit(9))\n"
            "        if self.is_animating or kind",
            *("__init__(players)", "__init__(players)\n        self.timer, self.log = None, []"),
            *(
                "        broadcast(self.s",
                "        self.log.append(message)\n        broadcast(self.s",
            ),
            "come back\n",
            "come back\n            for old in self.log: broadcast([socket], json.dumps(old))\n",
        ),
    )
    assert_no_finding(project)


def test_a_server_without_control_has_real_timers_and_a_ping_barrier(project):
    project.edit_server(javascript=("= 1500", "= 1"), python=("= 1.5", "= 0.001"))
    project.add_server_options(
        javascript='control: false, barrier: "ping"', python='control=False, barrier="ping"'
    )
    assert_no_finding(project)


def assert_adapter_works(project):
    output = run_cli("doctor", cwd=project.directory).stdout
    assert "The adapter works" in output, output


def test_a_barrier_function_covers_a_handler_that_a_ping_overtakes(project):
    """The server queues its messages for a worker. It answers `sync` in their order."""
    project.edit_server(
        javascript=(
            *("= 1500", "= 1", "  let room,", "  let queue = Promise.resolve(), room,"),
            'if (message.type !== "join") return room?.move(seat, message.type, message.value);',
            """if (message.type !== "join") return queue = queue.then(async () => {
              await require("node:timers/promises").setTimeout(1);
              if (message.type === "sync") socket.send('{"type": "sync"}');
              else room.move(seat, message.type, message.value);
            });""",
        ),
        python=(
            *("= 1.5", "= 0.001", "        room.move("),
            "        await asyncio.sleep(0.001)\n"
            "        if message['type'] == 'sync': await socket.send(data)\n"
            "        else: room.move(",
            "    request = json.loads(await socket.recv())",
            "    while 'type' in (request := json.loads(data := await socket.recv())):\n"
            "        await socket.send(data)",
        ),
    )
    project.add_server_options(
        javascript="""control: false, barrier: (client) => new Promise((resolve) => {
          client.socket.on("message", function onMessage(data) {
            if (JSON.parse(data).type === "sync") resolve(client.socket.off("message", onMessage));
          });
          client.send({ type: "sync" });
        })""",
        python="""control=False, barrier=lambda client: (
            client.send({"type": "sync"}), client.wait_for(lambda reply: reply["type"] == "sync")
        )""",
    )
    assert_adapter_works(project)


def test_a_server_for_one_game_is_restarted_through_its_launcher(project):
    project.edit_server(
        javascript=("  constructor(players) {", "constructor(players) { if (Room.count++) throw 1;")
        + ("  sockets = [];", "  static count = 0; sockets = [];"),
        python=("(players)\n", "(players)\n        assert not Room.count\n        Room.count = 1\n")
        + ("class Room(Game):\n", "class Room(Game):\n    count = 0\n"),
    )
    project.edit_adapter(
        javascript=(
            '["node", "stand-in-server.cjs"]',
            '["sh", "-c", "node stand-in-server.cjs; :"]',
        ),
        python=(
            '[sys.executable, "stand_in_server.py"]',
            '["sh", "-c", "python stand_in_server.py; :"]',
        ),
    )
    project.add_server_options(javascript="restart: true", python="restart=True")
    assert_adapter_works(project)
