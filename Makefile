PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
NODE_TOOLS := prettier@3.10.3 @commitlint/cli@20.5.3 @commitlint/config-conventional@20.5.3 husky@9.1.7
# These also run with the newest tmux that conda-forge has.
WITH_TMUX := tests/features/mux tests/features/delivery/test_waking.py tests/terminals/test_other_platforms.py

.PHONY: demo test test-console test-agents test-tools test-install lint bench docs surface stored-repository screenshot lock install tmux shells chromium

demo: install tmux
	@$(BIN)/foxroom demo

test: install tmux shells
	$(BIN)/python -m pytest -n auto $(ARGS)
	@echo "Tests that need more have targets of their own: make test-console test-agents test-tools test-install"

test-console: install tmux chromium
	$(BIN)/python -m pytest -n auto --maxprocesses 2 tests/console $(ARGS)

# Needs Node.js 20 or later, npm and micromamba.
test-agents: install tmux
	@sh scripts/find-agents --install >/dev/null
	$(BIN)/python -m pytest -n auto --maxprocesses 4 tests/agents $(ARGS)

# Needs Node.js 20 or later, npm, micromamba and the package index.
test-tools: install tmux
	@sh scripts/ensure-program git-lfs
	@[ -x .venv/gitea/bin/gitea ] || micromamba create --quiet --yes --prefix .venv/gitea --override-channels --channel conda-forge gitea=1.25.5
	npm install --prefix .venv/tools --no-save --no-audit --no-fund --loglevel error $(NODE_TOOLS)
	$(BIN)/python -m pytest -n auto --maxprocesses 2 tests/tools $(ARGS)
	@[ -x .venv/tmux/bin/tmux ] || micromamba create --quiet --yes --prefix .venv/tmux --override-channels --channel conda-forge tmux
	PATH="$(CURDIR)/.venv/tmux/bin:$$PATH" $(BIN)/python -m pytest -n auto $(WITH_TMUX)

# Needs the package index, and Python 3.11 and 3.13 or else micromamba.
test-install: install tmux
	@sh scripts/find-python 3.11 --install >/dev/null && sh scripts/find-python 3.13 --install >/dev/null
	$(BIN)/python -m pytest -n auto --maxprocesses 4 tests/install $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The group `peers` installs hcom and Backlog.md into .venv/peers, and needs npm for that.
bench: install tmux chromium
	$(BIN)/python benchmarks/run.py $(ARGS)

docs: install
	$(BIN)/python -m foxroom.cli.reference > docs/reference/commands.md

# These two only ever add. See docs/guide/install.md.
surface: install
	PYTHONPATH=tests/helpers $(BIN)/python tests/compatibility/snapshot.py

stored-repository: install
	PYTHONPATH=tests/helpers $(BIN)/python tests/compatibility/make_stored.py $(or $(NAME),$(error Give it a name: NAME=format-1-polls))

screenshot: install tmux chromium
	PYTHONPATH=tests/helpers:tests/console $(BIN)/python scripts/screenshot.py docs/console.png
	PYTHONPATH=tests/helpers:tests/console $(BIN)/python scripts/screenshot_top.py docs/top.png

lock: install
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header pyproject.toml -o requirements-dev.lock

install: .venv/installed

.venv/installed: pyproject.toml requirements-dev.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Foxroom needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	@echo "Installing into .venv"
	@$(PYTHON) -m venv .venv || { echo "Python's venv module is missing. On Debian or Ubuntu: apt-get install python3-venv"; exit 1; }
	@$(PIP) install -r requirements-dev.lock
	@$(PIP) install --no-deps --no-build-isolation --editable .
	@$(BIN)/python -m compileall -q foxroom
	@touch $@

tmux:
	@sh scripts/ensure-program tmux

shells:
	@sh scripts/ensure-program zsh && sh scripts/ensure-program fish

chromium:
	@sh scripts/ensure-program chromium chromium-browser google-chrome
