PYTHON ?= python3
PORT ?= 5000
EXTRAS ?= dev
BIN := .venv/bin

.PHONY: demo test lint model background languages zips sign

demo: .venv/installed
	$(BIN)/genresift serve --demo --port $(PORT)

test: .venv/installed-$(EXTRAS)
	$(BIN)/pytest

lint: .venv/installed-$(EXTRAS) node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run lint

model: .venv/installed-train
	$(BIN)/genresift train $(CORPUS) genretagger/training/contrasts/*.jsonl \
		--encoder sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 \
		--out genretagger/shipped.model
	$(MAKE) background

background: .venv/installed
	$(BIN)/python -m genresift.shipped background $(CORPUS)

languages: .venv/installed-train
	$(BIN)/python -m genresift.shipped languages

zips: .venv/installed
	$(BIN)/genresift extension --zip dist

# Needs WEB_EXT_API_KEY and WEB_EXT_API_SECRET, from addons.mozilla.org.
sign: .venv/installed node_modules
	rm -rf dist/signing
	$(BIN)/genresift extension --zip dist/signing
	$(BIN)/python -m zipfile --extract dist/signing/*-firefox.zip dist/signing/source
	npx web-ext sign --channel unlisted --source-dir dist/signing/source --artifacts-dir dist \
		--no-config-discovery

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@

node_modules: package-lock.json
	npm ci
	touch $@
