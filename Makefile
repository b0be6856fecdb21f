# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: check test lint docs site serve bench prove

check: .venv/with-test ## the conformance suite, on the reference rules
	$(BIN)/pytest conformance/ -q

# One more than the cores, since the tests of hangs only wait.
WORKERS ?= $(shell $(PYTHON) -c "import os; print(os.cpu_count() + 1)")

test: .venv/with-test ## all tests
	$(BIN)/pytest -q -n $(WORKERS) --dist worksteal -rs

lint: .venv/with-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: .venv/with-site ## the schemas, and the code and generated text in the pages
	$(BIN)/python -m docs.builder.schemas
	$(BIN)/python -m docs.builder.refresh

site: .venv/with-site
	$(BIN)/python -m mkdocs build --strict

serve: .venv/with-site
	$(BIN)/python -m mkdocs serve

bench: .venv/with-dev ## times every interface beside its baseline
	$(BIN)/python -m tests.bench

prove: .venv/with-dev ## the seed sweeps and mutation testing, which take too long for CI
	$(BIN)/python -m tests.sweeps.faults
	$(BIN)/python -m tests.sweeps.held_out first
	$(BIN)/python -m tests.sweeps.held_out second
	$(BIN)/python -m tests.sweeps.leaks_and_state
	$(BIN)/python -m tests.sweeps.leak_alarms
	$(BIN)/python -m tests.sweeps.properties
	$(BIN)/python -m tests.sweeps.pairs
	$(BIN)/python -m tests.sweeps.alarms
	$(BIN)/python -m tests.sweeps.shuffles
	$(BIN)/python -m tests.sweeps.mutants

.venv/with-%: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
