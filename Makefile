# PG=18 picks a major version of PostgreSQL, PG_CONFIG an installation; ARGS goes to pytest.
# docs/development.md and docs/install.md describe the targets.

# The system's Python comes first, because the server's user has to be able to run it.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
export PG PG_CONFIG

BIN := .venv/bin
# -B: `sudo make install` must not leave root's files in the checkout.
SCRIPTS := $(PYTHON) -B -m scripts

.PHONY: up psql demo install down dsn clean uninstall test test-all test-upgrade lint format packages

up psql demo: .venv
	@$(SCRIPTS) $@

install: packages
	@$(SCRIPTS) $@

down dsn clean uninstall:
	@$(SCRIPTS) $@

test: up
	$(BIN)/pytest $(ARGS)

test-all:
	for major in 15 16 17 18; do $(MAKE) test PG=$$major || exit; done
	$(MAKE) test-upgrade

test-upgrade: .venv
	$(BIN)/pytest -m upgrade $(ARGS)

lint: .venv
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

format: .venv
	$(BIN)/ruff check --fix-only --quiet
	$(BIN)/ruff format

packages:
	@sh scripts/packages.sh

.venv: .venv/installed ;

.venv/installed: pyproject.toml | packages
	@echo "Installing the Python packages into .venv" >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --quiet --editable '.[dev]'
	@touch $@
