# Each target does the set-up that it needs, into .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: app test lint browser

app: .venv/installed
	$(BIN)/mei app

test: .venv/installed browser
	$(BIN)/pytest

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

browser: .venv/installed
	command -v chromium >/dev/null || $(BIN)/playwright install chromium

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@
