# Each target does its own set-up. Python 3.11 to 3.13 and make are all that it needs,
# but for test-trino, which also needs micromamba.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.tools/uv/bin/uv)
RUN := $(UV) run --locked
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
install = { $(SUDO) apt-get update \
	&& $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install --yes $(1); }

.PHONY: demo test test-slow lint test-up test-postgres test-report test-superset test-trino test-wheel
.PHONY: dbt bench bench-trino generate chromium firefox-esr pdftotext postgresql

demo: | $(UV)
	$(RUN) stdm demo

# Points dbt/ at the sample, so that plain `dbt build` works there. `.demo` keeps the home from
# reaching a PostgreSQL or an alert channel that the environment names.
DBT_HOME := data/dbt-sample
dbt: | $(UV)
	mkdir -p $(DBT_HOME) && touch $(DBT_HOME)/.demo
	$(RUN) stdm run data/sample --as-of 2026-10-08T06:00:00Z --home $(DBT_HOME)
	$(RUN) stdm dbt compile --quiet --home $(DBT_HOME)
	cp $(DBT_HOME)/.cache/sandbox/profiles.yml dbt/

PYTEST := $(RUN) pytest -n auto --maxprocesses 4 --dist worksteal
test: | $(UV)
	$(PYTEST) -m "not slow"

# The scenarios that build many times over: kills, shuffled deliveries, upgrades, Dagster's buttons.
test-slow: | $(UV)
	$(PYTEST) -m slow

lint: | $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) --extra trino mypy
	$(RUN) sqlfluff lint dbt/models dbt/tests
	$(RUN) lint-imports

test-up: | $(UV)
	$(RUN) pytest tests/servers/test_up.py

test-postgres: postgresql | $(UV)
	$(RUN) --extra trino pytest tests/servers/test_postgres*.py

test-report: chromium firefox-esr pdftotext | $(UV)
	$(RUN) pytest tests/servers/test_report.py tests/servers/test_open.py

# The test installs Superset in .tools/superset, once.
test-superset: chromium postgresql | $(UV)
	$(RUN) pytest tests/servers/test_superset.py

test-trino: chromium postgresql .tools/trino/bin/weed | $(UV)
	$(RUN) --extra trino pytest -rP --show-capture=stdout tests/servers/test_trino.py

# Trino brings its own Java. SeaweedFS serves S3.
.tools/trino/bin/weed:
	micromamba create --yes --quiet --prefix $(CURDIR)/.tools/trino --override-channels \
		--channel conda-forge trino-server=434 seaweedfs

postgresql:
	ls /usr/lib/postgresql/*/bin/initdb 2>/dev/null || command -v initdb || $(call install,$@)

chromium firefox-esr:
	command -v $@ || $(call install,$@)

pdftotext:
	command -v $@ || $(call install,poppler-utils)

# Installs the built wheel with pip, away from the checkout, and runs the demo there.
test-wheel: | $(UV)
	rm -rf dist && $(UV) build
	away=$$(mktemp -d) && trap 'rm -rf "$$away"' EXIT && cd "$$away" \
		&& $(PYTHON) -m venv env && env/bin/pip install --quiet $(CURDIR)/dist/*.whl \
		&& env/bin/stdm demo

# Takes about half an hour and 40 GB of disk. `make bench CASES="small wide"` runs some.
bench: | $(UV)
	$(RUN) --group bench python -m benchmarks.speed $(CASES)

bench-trino: postgresql .tools/trino/bin/weed | $(UV)
	$(RUN) --group bench --extra trino python -m benchmarks.trino_size

# The files that are derived from the catalog, the generator and dbt's descriptions.
generate: | $(UV)
	$(RUN) python scripts/dbt_sources.py
	$(RUN) python scripts/dbt_metrics.py
	$(RUN) python scripts/dbt_exposures.py
	$(RUN) python scripts/table_reference.py
	$(RUN) python -m stdm.sample data/sample

.tools/uv/bin/uv:
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install --quiet uv
