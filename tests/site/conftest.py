"""Fixtures that build the site once per builder, serve it under a sub-path and open Chromium."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from filelock import FileLock

from tests.support import ROOT
from wizard_rules.clauses.sources import find_source_texts_directory

SUB_PATH = "some/sub-path"
BUILDERS = ("mkdocs", "zensical")
REPOSITORY_URL = "https://example.invalid/someone/wizard-rules"
# The theme may write its palette to localStorage until a tab closes, so the next tab clears it.
CLEAR_STORAGE_SCRIPT = """if (location.protocol === "http:" && !sessionStorage.isInitialized) {
  localStorage.clear();
  sessionStorage.isInitialized = true;
}"""
# In CSS pixels: the visible area of a typical phone's browser.
PHONE_VIEWPORT_WIDTH = 390
VIEWPORT_HEIGHT = 720
IGNORED_FILE_FILTER = shutil.ignore_patterns(".*", "__pycache__", "generated", "node_modules")


def run_build(builder, project_directory, **environment_overrides):
    pytest.importorskip(builder)
    default_environment = {
        "WIZARD_SITE_URL": f"http://localhost/{SUB_PATH}/{builder}/",
        "WIZARD_SOURCES": "",
        "WIZARD_PYODIDE_URL": "/pyodide",
        "WIZARD_REPOSITORY_URL": REPOSITORY_URL,
        "WIZARD_REVISION": "0123abc",
    }
    return subprocess.run(
        [sys.executable, "-m", builder, "build", "--strict"],
        cwd=project_directory,
        env=os.environ | default_environment | environment_overrides,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


@pytest.fixture(scope="session")
def build_runner():
    return run_build


@pytest.fixture(scope="session", params=BUILDERS)
def builder(request):
    return request.param


@pytest.fixture(scope="session")
def site_factory(tmp_path_factory):
    """Return a function that builds a builder's site and returns the output directory.

    All pytest workers share one build per builder.
    """
    shared_directory = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared_directory = shared_directory.parent

    def build_site(builder):
        site_directory = shared_directory / "served" / SUB_PATH / builder
        with FileLock(shared_directory / f"{builder}.lock"):
            if not site_directory.exists():
                project_directory = tmp_path_factory.mktemp(builder)  # a build writes into `docs/`
                shutil.copy(ROOT / "mkdocs.yml", project_directory)
                for name in ("docs", "spec", "wizard_rules", "conformance"):
                    shutil.copytree(
                        ROOT / name, project_directory / name, ignore=IGNORED_FILE_FILTER
                    )
                process = run_build(builder, project_directory)
                assert process.returncode == 0, process.stdout
                shutil.move(project_directory / "site", site_directory)
        return site_directory

    return build_site


@pytest.fixture(scope="session")
def site_directory(site_factory, builder):
    return site_factory(builder)


@pytest.fixture(scope="session")
def sub_path(builder):
    return f"{SUB_PATH}/{builder}"


@pytest.fixture(scope="session")
def texts_directory():
    if not find_source_texts_directory():
        pytest.skip("WIZARD_SOURCES does not name the folder of the source texts")
    return find_source_texts_directory().resolve()


@pytest.fixture(scope="session")
def pyodide_directory():
    directory = os.environ.get("WIZARD_PYODIDE")
    if not directory:
        pytest.skip("WIZARD_PYODIDE does not name a local copy of the npm package pyodide")
    return Path(directory).resolve()


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        """Suppress the request log, which would obscure the output of a failing test."""


@pytest.fixture(scope="session")
def axe():
    script_path = os.environ.get("WIZARD_AXE")
    if not script_path:
        pytest.skip("WIZARD_AXE does not name axe.min.js, of the npm package axe-core")
    return Path(script_path).read_text("utf-8")


@pytest.fixture(scope="session")
def server_origin(site_factory, tmp_path_factory):
    """Serve every builder's site under a sub-path, and a local Pyodide, if any, at `/pyodide/`."""
    document_root = tmp_path_factory.mktemp("served")
    for builder in BUILDERS:
        shutil.copytree(site_factory(builder), document_root / SUB_PATH / builder)
    if pyodide_directory := os.environ.get("WIZARD_PYODIDE"):
        shutil.copytree(pyodide_directory, document_root / "pyodide")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(QuietHandler, directory=document_root)
    ) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium_path = shutil.which("chromium")
    if not chromium_path:
        pytest.skip("chromium is not on PATH")
    localhost_only_flag = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    no_optimization_flag = (
        "--js-flags=--liftoff --no-wasm-tier-up --no-wasm-dynamic-tiering"  # of Pyodide
    )
    no_toolbar_flag = "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI"
    flags = [
        localhost_only_flag,
        no_optimization_flag,
        no_toolbar_flag,
        "--disable-gpu",
        "--disable-quic",
    ]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium_path, args=flags)


@pytest.fixture(scope="module")
def tab_factory(browser, server_origin):
    """Return a context manager that opens a tab in `browser`, by default with a phone's viewport.

    The context manager fails if a script throws or a request goes outside `server_origin`.
    """

    requested_urls, script_errors = [], []

    @cache  # creating a browser context takes a second
    def get_context(builder):
        context = browser.new_context(
            base_url=f"{server_origin}{SUB_PATH}/{builder}/",
            has_touch=True,
            reduced_motion="reduce",
        )
        context.on("request", lambda request: requested_urls.append(request.url))
        context.on("weberror", lambda error: script_errors.append(error.error))
        return context

    @contextmanager
    def open_tab(builder="mkdocs", width=PHONE_VIEWPORT_WIDTH, theme="light"):
        with get_context(builder).new_page() as page:
            page.set_viewport_size({"width": width, "height": VIEWPORT_HEIGHT})
            page.emulate_media(color_scheme=theme)
            page.add_init_script(CLEAR_STORAGE_SCRIPT)
            yield page
        failures = [
            url
            for url in requested_urls
            if url.startswith("http") and not url.startswith(server_origin)
        ]
        failures += script_errors
        del requested_urls[:], script_errors[:]
        assert failures == []

    return open_tab
