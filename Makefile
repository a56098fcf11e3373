PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# PyTorch Geometric and Ray do not run on Python 3.15 yet, so only 3.14 gets the extras.
EXTRAS = $$($(BIN)/python -c 'import sys; print("[pyg,ray]" if sys.version_info < (3, 15) else "")')

.PHONY: demo docs screenshot test

demo: $(VENV)/installed
	$(BIN)/evengraph demo --out demo --force

docs: $(VENV)/installed
	$(BIN)/mkdocs build

screenshot: $(VENV)/installed
	$(BIN)/python benchmarks/screenshot.py

test: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadscope

$(VENV)/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "evengraph needs Python 3.14 or later: make PYTHON=python3.15")'
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable ".$(EXTRAS)" --group dev
	touch $@
