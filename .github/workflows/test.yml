# The rules, the kit and the action on three systems. .ci/run has every test, for Linux.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.14", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: python -m pip install --editable '.[test]'
      - run: python -m pytest -q conformance/
      - run: python -m pytest -q tests/integration/test_cross_platform.py
      - if: runner.os != 'Windows' # the other tests use signals and a POSIX shell
        run: python -m pytest -q -n auto tests/
      - uses: ./
        with:
          working-directory: docs/examples/ci
          python-version: ${{ matrix.python }}
