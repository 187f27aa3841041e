PYTHON ?= python3
# DADApy, which tests and benchmarks compare with, runs on no later Python. The variable is pyenv's.
REFERENCE_PYTHON ?= PYENV_VERSION=3.12 python3.12
# The folder of corpora and prompts that docs/atlas.md describes.
DATA ?= data
BIN := .venv/bin
INSTALL := -m pip install --quiet --no-compile
ATLAS_STUDIES := $(sort $(wildcard pipeline/studies/atlas-*.toml))

.PHONY: app demo refresh test lint bench setup reference

app: .venv/.base
	$(BIN)/layeratlas serve $(ARGS)

demo: .venv/.pipeline
	$(BIN)/layeratlas run demo --db demo.duckdb

refresh: .venv/.pipeline
	set -e; for study in $(ATLAS_STUDIES); do \
		$(BIN)/layeratlas run $$study --db db/atlas.duckdb --data-dir "$(DATA)"; \
	done
	$(BIN)/layeratlas verify --db db/atlas.duckdb

test: setup
	@$(MAKE) -s reference || echo "Skipping the DADApy tests: DADApy needs Python 3.12 and a C compiler."
	$(BIN)/pytest $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

bench: setup reference
	$(BIN)/python -m benchmarks --data-dir "$(DATA)" $(ARGS)

setup: .venv/.dev
reference: .venv-reference/.ready

.venv/.base: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) -r requirements.txt
	touch $@

.venv/.pipeline: .venv/.base
	$(BIN)/python $(INSTALL) -e ".[pipeline]"
	touch $@

.venv/.dev: .venv/.pipeline
	$(BIN)/python $(INSTALL) -e ".[cluster,dev]"
	touch $@

.venv-reference/.ready:
	$(REFERENCE_PYTHON) -m venv --clear .venv-reference
	.venv-reference/bin/python $(INSTALL) dadapy==0.3.4 scikit-dimension
	touch $@
