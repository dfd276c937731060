# PG=18 picks a major version of PostgreSQL, PG_CONFIG an installation; ARGS goes to pytest.
# docs/development.md and docs/install.md describe the targets.

# The system's Python comes first, because the server's user has to be able to run it.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
export PG PG_CONFIG COMPILE

BIN := .venv/bin
# The extra that holds the CUDA libraries, where there is a card and a driver that can use them.
export GPU_EXTRA := $(shell nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null | \
	awk '$$1 + 0 >= 580 { print "cuda"; exit }')
# -B: `sudo make install` must not leave root's files in the checkout.
SCRIPTS := $(PYTHON) -B -m scripts

.PHONY: up psql demo install down dsn clean uninstall test test-all test-upgrade lint format packages trainer
.PHONY: bench model browser test-pgadmin

up psql demo: .venv
	@$(SCRIPTS) $@

model: trainer
	@$(SCRIPTS) $@

install: packages
	@$(SCRIPTS) $@

down dsn clean uninstall:
	@$(SCRIPTS) $@

test: trainer browser
	@sh scripts/packages.sh git pgbouncer postgresql-NN-hypopg postgresql-NN-postgis-3
	$(BIN)/pytest $(ARGS)

test-all:
	for major in 15 16 17 18; do $(MAKE) test PG=$$major || exit; done
	$(MAKE) test-upgrade

test-upgrade: trainer
	$(BIN)/pytest -m upgrade $(ARGS)

test-pgadmin: up browser build/pgadmin/installed
	$(BIN)/pytest -m pgadmin $(ARGS)

bench: .venv
	$(BIN)/python -m benchmarks $(ARGS)

browser: .venv
	@sh scripts/browser.sh

build/pgadmin/installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --quiet pgadmin4
	@touch $@

lint: trainer
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy training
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
	@$(BIN)/pip install --quiet --quiet --editable '.[dev,models$(GPU_EXTRA:%=,%)]'
	@touch $@

trainer: .venv/trainer ;

.venv/trainer: .venv/installed
	@echo "Installing torch and the other packages for training into .venv" >&2
	@$(BIN)/pip install --quiet --quiet --no-compile --editable '.[train]' 'torch==2.13.0'
	@touch $@
