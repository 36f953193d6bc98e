PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check

.PHONY: run run-learn test lint

run: .venv/installed
	$(BIN)/python manage.py serve --demo

# The same site, which can also learn from photos. PyTorch makes this a large download.
run-learn: .venv/installed-learn
	$(MAKE) --no-print-directory run

# Everything that needs only Python. `.ci/run` adds the rest.
test: .venv/installed-dev
	$(BIN)/python -m pytest -n auto -m "not services and not browser and not pretrained" $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings
	$(BIN)/mypy

.venv/installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Python 3.11 or newer is needed. Name one, as in: make run PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv .venv
	$(INSTALL) --quiet -r requirements.txt
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(INSTALL) --quiet -r requirements-dev.txt
	@touch $@

.venv/installed-learn: .venv/installed requirements-learn.txt
	$(INSTALL) --constraint requirements.txt \
		$$(grep -E '^(sentence-transformers|torch|transformers)==' requirements-learn.txt)
	@touch $@
