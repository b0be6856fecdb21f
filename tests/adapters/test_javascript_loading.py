"""Test JavaScript engines that read stdin on import or import packages that are not installed."""

import os
from pathlib import Path

import pytest

from tests.adapters.helpers import edit_file, run_doctor
from tests.support import require_program

pytestmark = require_program("node")

KIT_IMPORT = 'import { Cards, serve } from "./wizard-kit.mjs";'


@pytest.mark.parametrize("imports", ['{} import "./menu.mjs";', 'import "./menu.mjs"; {}'])
def test_readline_opened_on_import_receives_no_request(template_factory, imports):
    template_factory("javascript")
    Path("menu.mjs").write_text("""
import { stdin, stdout } from "node:process";
import { createInterface } from "node:readline";
const menu = createInterface({ input: stdin, output: stdout });
menu.on("close", () => process.exit(3)).question("Name? ", () => process.exit(4));
""")
    delay_source = "await new Promise((resolve) => setTimeout(resolve, 100));"
    edit_file("adapter.mjs", KIT_IMPORT, imports.format(KIT_IMPORT) + delay_source)
    status, output = run_doctor()
    assert status == 0, output


@pytest.mark.parametrize("package_type", ["commonjs", "module"])
def test_do_without_works_under_tsx(working_directory, template_factory, package_type):
    if not os.environ.get("WIZARD_TSX"):
        pytest.skip("WIZARD_TSX does not name a local copy of the npm package tsx")
    template_factory("javascript")
    (working_directory / "node_modules").mkdir()
    (working_directory / "node_modules/tsx").symlink_to(os.environ["WIZARD_TSX"])
    Path("package.json").write_text(f'{{"type": "{package_type}"}}')
    Path("server.ts").write_text("""
import heavy, { listen, Server } from "heavy";
import * as net from "heavy/net";
listen(heavy.port).on("error", net.createHandler());
class Game extends Server { rule: number = 7; }
if (new Game().rule !== 7) throw new Error("the subclass lost its field");
""")
    load_source = 'doWithout("heavy"); await import("./server.ts");'
    edit_file(
        "adapter.mjs", KIT_IMPORT, KIT_IMPORT.replace("Cards", "Cards, doWithout") + load_source
    )
    status, output = run_doctor("--command", "node --import tsx adapter.mjs")
    assert status == 0, output
