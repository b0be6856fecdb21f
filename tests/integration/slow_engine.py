"""An engine with a correct `score` that buffers replies until it has read all pending input.

Earlier versions of wizard-kit.mjs and WizardKit.java buffer in the same way. `sys.argv[1]` selects
a delay or logging mode.
"""

import json
import os
import sys
import time

mode, answer_count, partial_line = sys.argv[1], 0, b""


def build_reply(request):
    global answer_count
    if request["type"] == "hello":
        return {"type": "hello", "protocol": 1, "players": [3], "can": ["score"]}
    answer_count += 1
    if mode == "slow":
        time.sleep(0.005)
    elif mode == "slows-down" and 100 < answer_count < 200:
        time.sleep(0.02)
    elif mode == "warms-up" and answer_count == 1:
        time.sleep(1.1)
    elif mode == "logs-nan":
        print('{"loss":NaN}\n{"loss":NaN,"optimiser":{"type":"adam"}}')
    miss = abs(request["bid"] - request["credits"])
    return {"type": "answer", "value": -10 * miss if miss else 20 + 10 * request["bid"]}


while data := os.read(0, 1 << 16):
    *lines, partial_line = (partial_line + data).split(b"\n")
    print(*[json.dumps(build_reply(json.loads(line))) for line in lines], sep="\n", flush=True)
