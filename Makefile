PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# Many images set this, and each of the tests' processes would then compile the kit anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint benchmark

demo: $(VENV)/.installed
	$(BIN)/eigenlings demo --out build/demo

test: $(VENV)/.installed
	$(BIN)/pytest -n auto --dist loadfile

lint: $(VENV)/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

benchmark: $(VENV)/.installed
	$(BIN)/python tests/benchmark/run.py

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
