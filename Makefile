# Every target does its own set-up. It needs only Python 3.11 or later, and the network once.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint sweep fuzz bench clean

demo: $(VENV)/anywarp.stamp
	@$(BIN)/anywarp setup >/dev/null
	@echo "A reduction that assumes 32 lanes is right where warps have 32,"
	$(BIN)/anywarp run examples/reduce.cu --device cpu32
	@echo; echo "wrong where they have 64,"
	$(BIN)/anywarp run examples/reduce.cu --device cpu64; test $$? -eq 1
	@echo; echo "and right again when 32 lanes are emulated on those 64."
	$(BIN)/anywarp run examples/reduce.cu --device cpu64 --warp-size 32

test: lint
	$(BIN)/anywarp setup
	$(BIN)/pytest -n auto

lint: $(VENV)/dev.stamp
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# The tests, with every program on every device, mode and executor.
sweep: $(VENV)/dev.stamp
	$(BIN)/anywarp setup
	$(BIN)/pytest -n auto -m ""

# Random kernels on both executors. `make fuzz FIRST=500 BATCHES=50` picks other seeds, and
# `OPTIONS=` writes longer kernels, which take four times as long.
FIRST ?= 0
BATCHES ?= 500
OPTIONS ?= --short
fuzz: $(VENV)/dev.stamp
	$(BIN)/python fuzz/differential.py --first $(FIRST) --batches $(BATCHES) --jobs $$(nproc) \
		--trace 10 $(OPTIONS)

# `make bench ONLY="triad matmul"` runs some of the twelve kernels, and none of the cliffs.
bench: $(VENV)/anywarp.stamp
	$(BIN)/python benchmarks/bench.py $(ONLY)
	$(if $(ONLY),,$(BIN)/python benchmarks/cliffs.py)

clean:
	rm -rf .venv build dist .mypy_cache .ruff_cache .pytest_cache .hypothesis

$(VENV)/anywarp.stamp: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q src
	@touch $@

$(VENV)/dev.stamp: $(VENV)/anywarp.stamp
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@
