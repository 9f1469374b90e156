BIN := .venv/bin
UV := $(or $(shell command -v uv),.tools/uv/bin/uv)
INSTALL := $(if $(shell command -v brew),brew install,$(if $(shell command -v dnf),sudo dnf install,$(if $(shell command -v pacman),sudo pacman -S,sudo apt-get install)))

.PHONY: demo test test-agents lint bench screenshots lock install programs

demo: install
	@$(BIN)/fleet-command demo

test: install
	$(BIN)/pytest -q -n auto

test-agents: install
	tests/agents/run

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m tests.benchmarks $(ONLY)

screenshots: install
	$(BIN)/python -m tests.screenshots

lock: | $(UV)
	$(UV) pip compile -q pyproject.toml --group dev --universal --python-version 3.11 --generate-hashes \
		--no-header --no-annotate -o requirements.lock

install: programs .venv/installed

programs:
	@for program in git tmux; do command -v $$program >/dev/null || \
		{ echo "$$program is not installed. Install it with: $(INSTALL) $$program" >&2; exit 1; }; done

.venv/installed: pyproject.toml requirements.lock app/launcher.py | $(UV)
	$(UV) venv -q --allow-existing --python '>=3.11' .venv
	$(UV) pip sync -q --python .venv requirements.lock
	$(UV) pip install -q --python .venv --no-deps --reinstall -e .
	@touch $@

.tools/uv/bin/uv:
	@python3 -m venv .tools/uv || \
		{ echo "Python's venv module is missing. Install it with: $(INSTALL) python3-venv" >&2; exit 1; }
	.tools/uv/bin/pip install -q uv
