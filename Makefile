PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test check installed

demo: $(VENV)/.xlal
	$(BIN)/xlal demo

test: $(VENV)/.dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

check: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

installed: $(VENV)/.dev
	$(BIN)/python .ci/installed.py

$(VENV)/.xlal: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install torch==2.13.0
	$(BIN)/pip install -e .
	touch $@

$(VENV)/.dev: $(VENV)/.xlal
	$(BIN)/pip install -e ".[dev]"
	touch $@
