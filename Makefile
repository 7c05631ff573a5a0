PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
PROTOC = $(BIN)/python -m grpc_tools.protoc -Iprotos $(wildcard protos/corex/v1/*.proto)
CONTRACT := src/corex/v1/contract.binpb
TOOLS := $(VENV)/tools/.installed
DEPLOY_TOOLS := $(VENV)/deploy-tools/.installed
# One more than the cores, since the tests of servers often wait.
WORKERS = $(shell $(BIN)/python -c 'import os; print(min(os.process_cpu_count() + 1, 4))')

.PHONY: demo test test-deploy lint install protos lock

demo: $(INSTALLED)
	$(BIN)/corex demo

# The tests start many processes, and each would compile the source anew where nothing caches it.
test: $(TOOLS)
	$(BIN)/python -m compileall -q src services
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile --no-loadscope-reorder

test-deploy: $(TOOLS) $(DEPLOY_TOOLS)
	$(BIN)/pytest tests/deploy

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint
	$(BIN)/buf breaking --against $(CONTRACT)

install: $(TOOLS)

protos: $(INSTALLED)
	$(BIN)/buf breaking --against $(CONTRACT)
	$(PROTOC) --python_out=src --pyi_out=src
	$(BIN)/buf build --output $(CONTRACT)

lock:
	$(BIN)/uv pip compile pyproject.toml --group dev --universal --python-version 3.15 \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(TOOLS): tests/tools.py | $(INSTALLED)
	$(BIN)/python -m tests.tools
	touch $@

$(DEPLOY_TOOLS): tests/tools.py | $(INSTALLED)
	$(BIN)/python -m tests.tools deploy
	touch $@

$(INSTALLED): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and \
		"CoReX needs Python 3.15 or later. Name one, as in: make demo PYTHON=python3.15")'
	@# venv would keep the links to an older Python.
	@$(BIN)/python -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2> /dev/null \
		|| rm -f $(BIN)/python*
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@
