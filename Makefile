PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READER := distilbert/distilbert-base-uncased-distilled-squad
SAMPLE := datasets/sample
DEMO := out/demo

.PHONY: demo lint test test-all

demo: $(VENV)/.train
	$(BIN)/qa-aug generate $(SAMPLE)/train --out $(DEMO)/corpus --overwrite
	$(BIN)/qa-train finetune --train $(DEMO)/corpus --val $(SAMPLE)/val --model $(READER) --out $(DEMO)/model --overwrite
	$(BIN)/qa-train evaluate $(SAMPLE)/test --model $(DEMO)/model
	$(BIN)/qa-train predict $(SAMPLE)/test --model $(READER) --out $(DEMO)/before.json --overwrite
	$(BIN)/qa-train predict $(SAMPLE)/test --model $(DEMO)/model --out $(DEMO)/after.json --overwrite
	$(BIN)/qa-train compare $(SAMPLE)/test --predictions $(DEMO)/before.json --predictions $(DEMO)/after.json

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
