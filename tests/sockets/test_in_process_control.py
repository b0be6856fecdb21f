"""Test the seeded random numbers and fake timers that an in-process JavaScript adapter can use."""

import json
import shutil
import subprocess

import pytest

from tests.support import ROOT


@pytest.fixture
def evaluate(tmp_path, node_modules):
    """A function that runs the body of an async function in Node, and returns its result."""
    shutil.copy(ROOT / "wizard_rules/templates/javascript/wizard-control.mjs", tmp_path)
    (tmp_path / "node_modules").symlink_to(node_modules)

    def run_body(body):
        source = f"""
            import {{ randomInt, randomUUID }} from "node:crypto";
            import {{ setTimeout as sleep }} from "node:timers/promises";
            import {{ controlTimers, seedRandom }} from "./wizard-control.mjs";
            console.log(JSON.stringify(await (async () => {{ {body} }})()));
        """
        command = ["node", "--input-type=module", "--eval", source]
        return json.loads(subprocess.check_output(command, cwd=tmp_path, timeout=60))

    return run_body


def test_the_seed_fixes_the_numbers_but_not_the_ids(evaluate):
    first, repeated, other = evaluate("""
        return [1, 1, 2].map((seed) => (seedRandom(seed), [
          Math.random(), randomInt(1e9), crypto.getRandomValues(new Uint32Array(1))[0],
          randomUUID(),
        ]));
    """)
    assert first[:3] == repeated[:3]
    assert first[3] != repeated[3]
    assert all(a != b for a, b in zip(first, other, strict=True))


def test_timers_fire_in_order_and_advance_the_date(evaluate):
    assert evaluate("""
        const clock = controlTimers();
        setTimeout(() => process.exit(1), 1);
        clock.reset(7);
        const [start, log] = [Date.now(), []];
        async function play() {
          const turnLimit = setTimeout(() => log.push("limit"), 9e6);
          setTimeout(() => log.push(Date.now() - start), 1000);
          await sleep(3.6e6);
          clearTimeout(turnLimit);
          return Date.now() - start;
        }
        return [await clock.fireUntil(play()), clock.fireNext(), log];
    """) == [3_600_000, None, [1000]]
