PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test format benchmark

demo: $(READY)
	$(BIN)/evorisk demo --out evorisk-demo --force

test: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	OPENBLAS_NUM_THREADS=1 OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist loadfile

format: $(READY)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

benchmark: $(READY) .peers/main/.ready .peers/fasterrisk/.ready .peers/xgboost/.ready
	$(BIN)/python benchmarks/fit.py
	$(BIN)/python benchmarks/follow_up.py
	$(BIN)/python benchmarks/interfaces.py
	$(BIN)/python benchmarks/targets.py
	$(BIN)/python benchmarks/app.py
	$(BIN)/python benchmarks/read.py
	$(BIN)/python benchmarks/building.py
	$(BIN)/python benchmarks/report.py
	$(BIN)/python benchmarks/learners.py
	$(BIN)/python benchmarks/stacking_speed.py
	$(BIN)/python benchmarks/uci.py
	$(BIN)/python benchmarks/cost_sensitive.py
	$(BIN)/python benchmarks/tree_speed.py

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

# Each list of requirements in benchmarks/peers gets an environment of its own.
.peers/%/.ready: benchmarks/peers/%.txt
	$(PYTHON) -m venv .peers/$*
	.peers/$*/bin/python -m pip install --quiet --requirement $<
	touch $@

# XBNet pins a PyTorch that was last built for Python 3.9.
PYTHON39 ?= python3.9
.peers/xbnet/.ready: PYTHON = $(PYTHON39)
