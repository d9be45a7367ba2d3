# `make demo` and `make test` set up all that they need, in .venv.
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
CLUSTER_TESTS ?= tests/cluster
GAME ?= missile-combat
STEPS ?= 122880
export AWS_EC2_METADATA_DISABLED := true

.PHONY: demo test lint docs test-slow test-servers test-long test-deploy test-cluster test-node test-queue test-tournament compiled bench soak bench-memory bench-arena chaos long-chaos league format generate game-tables constraints

# On a terminal it plays on until Ctrl-C, so that its website can be visited.
demo: .venv/.product
	@if [ -t 0 ] && [ -t 1 ]; then $(BIN)/arenactl demo; else $(BIN)/arenactl demo --exit; fi

test: lint compiled
	$(BIN)/pytest --numprocesses auto --dist loadfile --quiet -m 'not slow'

test-slow: compiled
	$(BIN)/arenactl prepare --game kaggle
	$(BIN)/pytest --numprocesses 3 --dist worksteal --quiet --durations=10 -m 'slow and not long'

test-servers: compiled
	$(BIN)/pytest --numprocesses 2 --dist loadfile --quiet --durations=5 -m 'not long' tests/servers

test-long: compiled
	$(BIN)/pytest --numprocesses 2 --quiet -m long
	$(BIN)/pytest --quiet -m long tests/servers

test-deploy: .venv/.tools
	$(BIN)/pytest --numprocesses 2 --quiet tests/deploy

bench: compiled
	tests/cluster/run $(BIN)/python -m benchmarks $(ROWS)

soak: compiled
	@$(BIN)/python -m benchmarks.soak

bench-memory: .venv/.tools
	@$(BIN)/python -m benchmarks.memory

bench-arena: .venv/.tools
	@$(BIN)/python -m benchmarks.arena $(OPTIONS)

# As an installer would. Where PYTHONDONTWRITEBYTECODE is set, each command would compile all that it imports.
compiled: .venv/.tools
	@$(BIN)/python -m compileall -q -x '^arena_games/.*/(bots|starters|runner)/|/template/' \
		arena*/ bot_controller caching_server model_gateway operator

lint: docs
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.tools
	$(BIN)/mkdocs build --strict

test-cluster: .venv/.tools
	tests/cluster/run $(BIN)/pytest $(CLUSTER_TESTS) --verbose --durations=15

test-node: .venv/.tools
	tests/cluster/run $(BIN)/pytest tests/node --verbose --durations=5

test-queue: .venv/.tools
	QUEUE_MATCHES=200 tests/cluster/run $(BIN)/pytest tests/cluster/test_queue.py -k in_order --verbose

test-tournament: .venv/.tools
	TOURNAMENT=full tests/cluster/run $(BIN)/pytest tests/cluster/test_tournaments.py -k killed --verbose

chaos: .venv/.tools
	tests/cluster/run $(BIN)/pytest tests/chaos --capture=no --tb=short

long-chaos: compiled
	tests/cluster/run $(BIN)/python -m benchmarks.long_chaos $(OPTIONS)

league: compiled
	$(BIN)/pip install --quiet --constraint constraints.txt --requirement examples/training/requirements.txt
	$(BIN)/python examples/training/train.py --game $(GAME) --steps $(STEPS) --out league/Alone-$(GAME).zip
	$(BIN)/python examples/training/league.py --game $(GAME) --steps $(STEPS) --reward lead --out league/$(GAME)
	$(BIN)/arenactl compare league/$(GAME)/Best.zip league/Alone-$(GAME).zip --game $(GAME)

format: .venv/.tools
	$(BIN)/ruff check --fix
	$(BIN)/ruff format

generate: .venv/.product
	$(BIN)/python -m arena_operator.cluster.reference
	$(BIN)/python -m charts.generate
	$(BIN)/python -m arena_client.bot_zip.images.own

game-tables: .venv/.tools
	$(BIN)/python -m arena_games.openspiel.survey
	$(BIN)/python -m arena_games.pettingzoo.survey
	$$($(BIN)/arenactl prepare --game kaggle)/bin/python -m arena_games.kaggle.survey
	$(BIN)/python -m arena_games.textarena.survey

constraints: | $(BIN)/pip
	$(BIN)/pip install --upgrade --upgrade-strategy eager --editable '.[dev]'
	{ head -n 1 constraints.txt; $(BIN)/pip freeze --exclude-editable; } > .venv/constraints.txt
	mv .venv/constraints.txt constraints.txt
	$(BIN)/python -m arena_client.bot_zip.images.own

$(BIN)/pip:
	$(if $(PYTHON),,$(error Python 3.11 or later is not on the PATH. Install it, or name it with PYTHON=))
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/.tools: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/.product
