# PG=18 picks a major version of PostgreSQL, PG_CONFIG an installation; ARGS goes to pytest.
# docs/development.md describes the targets.

# The system's Python comes first, because the server's user has to be able to run it.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
export PG PG_CONFIG

BIN := .venv/bin
SCRIPTS := $(PYTHON) -m scripts

.PHONY: up down dsn psql test lint format

up psql: .venv
	@$(SCRIPTS) $@

down dsn:
	@$(SCRIPTS) $@

test: up
	$(BIN)/pytest $(ARGS)

lint: .venv
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

format: .venv
	$(BIN)/ruff check --fix-only --quiet
	$(BIN)/ruff format

.venv: .venv/installed ;

.venv/installed: pyproject.toml
	@echo "Installing the Python packages into .venv" >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --quiet --editable '.[dev]'
	@touch $@
