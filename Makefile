# Each target installs what it needs into .venv, at the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt --editable

.PHONY: help demo test test-triton test-deploy test-package soak lint lint-proto stubs pins
.NOTPARALLEL:

help:
	@awk -F ':.*## ' '/^[a-z]/ && NF == 2 { printf "make %-13s %s\n", $$1, $$2 }' Makefile

demo: .venv/.installed ## Start a server and call it on a Korean and an English sample (no PyTorch)
	$(BIN)/textseam demo

test: .venv/.installed-dev ## Run the tests; on Linux x86-64, those against Triton too
	$(BIN)/pytest --ignore=tests/deploy --ignore=tests/package

test-triton: .venv/.installed-test ## Run only the tests against a real Triton server
	$(BIN)/pytest tests/triton

test-deploy: .venv/.installed-test .tools/.installed ## Check deploy/ with helm, kube-apiserver and Prometheus (needs micromamba)
	$(BIN)/pytest tests/deploy

test-package: .venv/.installed-test ## Install from a wheel and from a git URL, and run the demo outside the checkout
	$(BIN)/pytest tests/package

lint: .venv/.installed-dev ## Run ruff and mypy, and fail if the stubs are stale
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/python scripts/generate_stubs.py --check

lint-proto: .tools/.installed ## Run buf lint on the contract (needs micromamba)
	.tools/bin/buf lint protos

soak: .venv/.installed-test ## Run 10,000 mixed calls through a Triton kill and a rolling restart
	$(BIN)/python -m tests.soak

stubs: ## Generate the Python stubs again after a change to protos/
	@test -x $(BIN)/protoc-gen-mypy || $(MAKE) .venv/.installed-stubs
	$(BIN)/python scripts/generate_stubs.py

pins: ## Write the versions now in .venv to constraints.txt
	@test -x $(BIN)/mypy || $(MAKE) .venv/.installed-dev
	$(BIN)/python scripts/pin_versions.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("textseam needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/.installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[$*]'
	@touch $@ .venv/.installed

.tools/.installed: scripts/install-tools
	scripts/install-tools
	@touch $@
