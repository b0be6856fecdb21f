"""An engine that performs the handshake and then fails in the mode that `sys.argv[1]` names."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

failure_mode = sys.argv[1]
UNSAFE_TEXT = "<script>alert(1)</script>\x1b[31m\x1b]0;title\x07\x9b2J\u202e\x00"


def send_message(**message):
    print(json.dumps(message), flush=True)


def write_forever(stream, text):
    while True:
        stream.write(text * 1000)


with Path("pids").open("a") as pid_file:
    print(os.getpid(), file=pid_file)
    if failure_mode == "has-children":
        for is_new_session in (False, True):
            print(
                subprocess.Popen(["sleep", "300"], start_new_session=is_new_session).pid,
                file=pid_file,
            )
print("last words" + UNSAFE_TEXT, file=sys.stderr, flush=True)
if failure_mode == "silent":
    time.sleep(300)
if failure_mode == "exits-at-once":
    sys.exit(3)
input()
capabilities = ["score"] if failure_mode.startswith("score") else ["play_round", "own_deals"]
send_message(
    type="hello",
    protocol=2 if failure_mode == "newer" else 1,
    name=UNSAFE_TEXT,
    players=[3],
    can=[] if failure_mode == "idle" else capabilities,
)
if failure_mode == "score-unread":
    write_forever(sys.stderr, "busy\n")

for line in sys.stdin:
    match failure_mode:
        case "hangs" | "has-children":
            Path("hanging").touch()
            time.sleep(300)
        case "exits":
            sys.exit(3)
        case "errors":
            send_message(type="error", message="it broke" + UNSAFE_TEXT)
        case "floods-output":
            write_forever(sys.stdout, "chatter\n")
        case "floods-errors":
            write_forever(sys.stderr, "chatter\n")
        case "floods-statements":
            write_forever(sys.stdout, '{"type":"thinking"}\n')
        case "endless-log-line":
            write_forever(sys.stdout, "x" * 60)
        case "endless-message":
            print('{"type":"', end="")
            write_forever(sys.stdout, "x" * 60)
        case "endless-rounds":
            while True:
                send_message(type="dealt", dealer=0, hands=[["2C"], ["3C"], ["4C"]], turned="5C")
        case "endless-bids":
            send_message(type="dealt", dealer=0, hands=[["2C"], ["3C"], ["4C"]], turned="5C")
            write_forever(sys.stdout, '{"type":"bid","seat":1}\n')
        case "endless-lists":
            send_message(type="dealt", dealer=0, hands=[["2C"], ["3C"], ["4C"]], turned="5C")
            send_message(type="bid", seat=1, offered=list(range(50_000)))
        case "broken-json":
            print('{"type":"dealt",', flush=True)
        case "deep-json":
            print('{"type":"dealt","x":' + "[" * 100_000, flush=True)
        case "wrong-types":
            send_message(type="dealt", dealer="0", hands=[], turned=None)
        case "score-text":
            send_message(type="answer", value="20")
        case "score-exits":
            request = json.loads(line)
            if (request["bid"], request["credits"]) == (3, 4):
                os._exit(1)
            is_exact = request["bid"] == request["credits"]
            send_message(
                type="answer",
                value=0 if is_exact else -10 * abs(request["bid"] - request["credits"]),
            )
