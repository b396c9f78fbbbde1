# Every target runs in VENV, which is made on first use. To use an environment that already has
# the project installed, name its programs' folder: make test BIN=$CONDA_PREFIX/bin
PYTHON ?= python3
VENV ?= .venv
BIN ?= $(VENV)/bin
VECTUTOR_SEED ?= $(shell date +%s)
# How many processes run tests. With 0, pytest runs them itself, as a debugger needs.
WORKERS ?= auto
OLDEST ?= build/oldest
LITE_TOOLS ?= build/lite-tools

BENCHMARKS = $(basename $(notdir $(shell grep -l __main__ tests/benchmarks/*.py)))
NBVAL = --nbval --nbval-current-env --nbval-cell-timeout 180
# A file stays with one worker, so that a notebook's cells run in order in one kernel.
PYTEST = pytest --numprocesses $(WORKERS) --dist loadfile

# Jupyter looks for its subcommands and kernels on PATH.
export PATH := $(abspath $(BIN)):$(PATH)
# Every worker and every notebook's kernel would compile the whole package again.
unexport PYTHONDONTWRITEBYTECODE

ifeq ($(origin BIN),file)
with = $(VENV)/.with-$(1)
endif

.PHONY: lab test test-slow test-all test-oldest test-lite lint differential bench lessons site lite

lab: $(call with,c)
	$(BIN)/vectutor lab $(ARGS)

test: $(call with,c+teach+dev)
	$(BIN)/$(PYTEST) $(NBVAL) -m "not (slow or differential or lite)" tests notebooks/solutions $(ARGS)

test-slow: $(call with,c+teach+dev)
	$(BIN)/$(PYTEST) -m "slow and not differential" $(ARGS)

# `make test test-all` runs the quick tests once.
test-all: test test-slow

# The quick tests, in a new environment with the oldest declared version of each dependency.
test-oldest:
	$(PYTHON) -m venv --clear $(OLDEST)
	$(OLDEST)/bin/python -m tests.oldest > $(OLDEST)/constraints.txt
	$(OLDEST)/bin/python -m pip install --constraint $(OLDEST)/constraints.txt --editable ".[c,teach,dev]"
	$(MAKE) test BIN=$(OLDEST)/bin

# The site's own wheels under Pyodide, in node and in Chromium.
test-lite: lite $(call with,c+teach+dev)
	$(BIN)/pytest -m lite tests/lite $(ARGS)

lint: $(call with,c+teach+dev)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

differential: $(call with,c+teach+dev)
	VECTUTOR_SEED=$(VECTUTOR_SEED) $(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal \
		-m differential $(ARGS)

bench: $(call with,c+teach+dev)
	@set -e; for name in $(or $(ONLY),$(BENCHMARKS)); do \
		printf '\n== %s\n' $$name; $(BIN)/python -m tests.benchmarks.$$name; done

lessons: $(call with,c+teach+dev)
	$(BIN)/python -m tools.lessons $(ONLY)

site: $(call with,c+teach+dev)
	$(BIN)/python -m tools.site.build build/site

lite: $(LITE_TOOLS)/.installed build/recorded.zip
	$(LITE_TOOLS)/bin/python -m tools.lite.build build/lite --recorded build/recorded.zip

# What clang makes of the lessons' C, since a browser has no clang.
build/recorded.zip: $(call with,c+teach+dev) $(wildcard notebooks/solutions/*.ipynb) \
		$(shell find vectutor/read/c vectutor/isa -type f -not -name '*.pyc')
	$(BIN)/python -m tools.record_clang $@

$(LITE_TOOLS)/.installed: tools/lite/requirements.txt
	$(PYTHON) -m venv --clear $(LITE_TOOLS)
	$(LITE_TOOLS)/bin/python -m pip install --requirement $<
	touch $@

$(VENV)/bin/pip:
	$(PYTHON) -m venv $(VENV)

# A stamp for each set of extras, so that pip runs again only when what it installs changes.
$(VENV)/.with-%: pyproject.toml $(wildcard labextension/*.js*) | $(VENV)/bin/pip
	$(VENV)/bin/python -m pip install --prefer-binary --editable ".[$$(echo $* | tr + ,)]"
	touch $@
