PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint docs bench

setup: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

# The examples are our own, so the demo may run where there is no confinement.
demo: setup
	$(BIN)/rlgrade grade submissions_example --out grades $$($(BIN)/rlgrade doctor >/dev/null || echo --unconfined)

test: setup
	$(BIN)/pytest -n 2 --dist worksteal

# Every assignment has a checks.py and a solution.py, so mypy takes one folder at a time.
# It follows their imports into the shared folders, assignments/_NAME. Solutions of notebooks have no annotations.
lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	for folder in assignments/[!_]*/ grader/authoring/scaffold/plain/; do \
		MYPYPATH=assignments $(BIN)/mypy $${folder}checks.py $$([ -f $${folder}template.ipynb ] || echo $${folder}solution.py) || exit 1; \
	done

docs: setup
	$(BIN)/python docs/make_api.py

bench: setup
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/figure.py
	$(BIN)/python benchmarks/replay.py
	$(BIN)/python benchmarks/notebooks.py
	$(BIN)/python benchmarks/td_speed.py
	$(BIN)/python benchmarks/pages.py
	$(BIN)/python benchmarks/threshold_share.py
	$(BIN)/python benchmarks/accuracy.py
	$(BIN)/python benchmarks/distributions.py
