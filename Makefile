PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
HELPDESK := datasets/helpdesk
DEMO := out/demo

.PHONY: demo lint test test-all

demo: $(VENV)/.train
	$(BIN)/qa-train adapt --train $(HELPDESK)/train.csv --test $(HELPDESK)/test.csv \
		--model deepset/tinyroberta-squad2 --minutes 3 --out $(DEMO) --overwrite

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

test: lint
	$(BIN)/pytest -m "not cluster" --numprocesses auto --maxprocesses 4

# Adds the tests that start Ray, an S3 server and a process group on loopback.
test-all: test $(VENV)/.cluster
	$(BIN)/pytest -m cluster

$(VENV)/.train: EXTRAS := train
$(VENV)/.dev: EXTRAS := train,dev
$(VENV)/.cluster: EXTRAS := train,dev,cluster-tests
$(VENV)/.train $(VENV)/.dev $(VENV)/.cluster: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt torch
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$(EXTRAS)]"
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)
