# Needs only Python 3.11+ and make: uv is installed into .tools, and the locked packages into .venv.
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
SYNC := $(UV) sync --locked --quiet --inexact --python $(PYTHON)
# An editable install has no bytecode, and where Python may not write any, every start would compile it again.
COMPILE := $(BIN)/python -m compileall -q ops_rca connectors scenarios

.PHONY: demo test lint lab install install-all

demo: install
	@$(BIN)/ops-rca demo

test: install-all
	$(BIN)/pytest -n 2 --dist loadgroup -ra

lint: install-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lab: install-all
	$(BIN)/ops-rca lab web

install: $(UV)
	@$(SYNC) --no-dev
	@$(COMPILE)

install-all: $(UV)
	@$(SYNC) --all-extras
	@mkdir -p .tools/names && for name in connectors scenarios; do ln -sfn ../../$$name .tools/names/ops_rca_$$name; done
	@$(COMPILE)

$(UV):
	@echo "Setting up; this takes a minute the first time." >&2
	@$(PYTHON) -m venv .tools
	@.tools/bin/pip install --quiet --disable-pip-version-check uv
