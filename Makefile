PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-lowest lint

demo: .venv/installed
	$(BIN)/lis640 grade examples/submission/

test: .venv/tools-installed
	$(BIN)/pytest -n auto

# On the oldest version of each library that pyproject.toml admits, torch aside.
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	sed -n '/^dependencies/,/^]/s/^ *"\([^>]*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml \
		| grep -v '^torch=' > .venv-lowest/lowest.txt
	.venv-lowest/bin/pip install --quiet -c constraints.txt -c .venv-lowest/lowest.txt -e ".[test]"
	.venv-lowest/bin/pytest -n auto tests/product tests/quiz tests/exams tests/stored

lint: .venv/tools-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/tools-installed: .venv/installed
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@
