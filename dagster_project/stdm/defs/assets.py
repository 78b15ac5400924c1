"""A home's assets. Each calls one of `stdm.pipeline.stages`, and reports what that did."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, build_dbt_asset_specs

from stdm.alerts import mart
from stdm.catalog import TABLES
from stdm.common import duck
from stdm.dashboards.boards import BOARDS
from stdm.defs import checks
from stdm.defs.resources import Keys
from stdm.home import Home
from stdm.lake.pull_state import FIRST_DAY
from stdm.pipeline import stages
from stdm.pipeline.messages import BuildError
from stdm.quality.rules import ORG_RULES, RULES
from stdm.warehouse import reader
from stdm.warehouse.project import NodeResult, Project

_WATCHED = ("fct_sessions", "fct_turns", "fct_steps", "fct_errors", "fct_llm_calls")

Context = dg.AssetExecutionContext
Events = Iterator[dg.MaterializeResult[None] | dg.AssetMaterialization | dg.AssetCheckEvaluation]


def _made(context: Context, key: dg.AssetKey, metadata: dict[str, Any] | None = None) -> Events:
    """A stage does all its work whichever of its assets are selected, so it reports them all."""
    if key in context.selected_asset_keys:
        yield dg.MaterializeResult(asset_key=key, metadata=metadata)
    else:
        yield dg.AssetMaterialization(key, metadata=metadata)


def _step(
    keys: Keys, name: str, *specs: dg.AssetSpec, check_specs: Iterable[dg.AssetCheckSpec] = ()
) -> Callable[[Callable[..., Events]], dg.AssetsDefinition]:
    """Any subset can be selected, also one from a UI that has yet to see a new model."""
    return dg.multi_asset(
        name=keys.name(name),
        specs=specs,
        check_specs=list(check_specs),
        can_subset=True,
        required_resource_keys={keys.resource},
    )


def delivery(keys: Keys, home: Home) -> list[dg.AssetsDefinition]:
    """From the org and files to the lake."""

    @dg.asset(
        key=keys.asset("delivery", "pulled"),
        group_name="delivery",
        kinds={"salesforce"},
        description="The org's rows, a UTC day at a time, as pending Parquet.",
        partitions_def=dg.DailyPartitionsDefinition(FIRST_DAY.isoformat(), end_offset=1),
        backfill_policy=dg.BackfillPolicy.single_run(),
        required_resource_keys={keys.resource},
    )
    def pull(context: Context) -> dg.MaterializeResult[None]:
        # A run of files passes through here too: skipping the step would skip all that follow.
        found = stages.pull(keys.run(context))
        rows = sum(source.rows for each in found for source in each.sources)
        processed = sum(each.rows_processed for each in found)
        return dg.MaterializeResult(
            metadata={"asked the org": bool(found), "rows": rows, "rows processed": processed}
        )

    pulled = [pull] if home.settings.org.is_set_up else []
    landed = dg.AssetSpec(
        keys.asset("delivery", "landed"),
        deps=pulled,
        group_name="delivery",
        kinds={"duckdb", "parquet"},
        description="New rows as pending Parquet, which only the guard reads.",
    )
    checked = dg.AssetSpec(
        keys.asset("delivery", "checked"),
        deps=[landed],
        group_name="delivery",
        kinds={"greatexpectations"},
        description="Each delivery, passed or held. A blocking check holds only its own delivery.",
    )
    rules = [
        dg.AssetCheckSpec(
            r.name, asset=checked.key, description=r.description, blocking=r.block_above is not None
        )
        for r in (*RULES, *(ORG_RULES if pulled else ()))
    ]
    tables = {
        table.name: dg.AssetSpec(
            keys.asset("lake", table.name),
            deps=[checked],
            group_name="lake",
            kinds={"parquet"},
            description=f"{table.description} From {table.dmo}.",
        )
        for table in TABLES.values()
    }

    @_step(keys, "land", landed)
    def land(context: Context) -> Events:
        sources = [source for each in stages.land(keys.run(context)) for source in each.sources]
        rows = sum(source.rows for source in sources)
        yield from _made(context, landed.key, {"files": len(sources), "rows": rows})

    @_step(keys, "guard", checked, check_specs=rules)
    def guard(context: Context) -> Events:
        judged = stages.guard(keys.run(context))
        verdicts = {f"delivery {each.number}": each.status.value for each in judged}
        yield from _made(context, checked.key, verdicts)
        for rule in rules:
            yield from checks.of_rule(rule, judged)

    @_step(keys, "admit", *tables.values())
    def admit(context: Context) -> Events:
        sources = [source for each in stages.admit(keys.run(context)) for source in each.sources]
        for name, spec in tables.items():
            new_rows = sum(source.new_rows for source in sources if source.table == name)
            yield from _made(context, spec.key, {"new rows": new_rows})

    return [*pulled, land, guard, admit]


class _Translator(DagsterDbtTranslator):
    def __init__(self, keys: Keys) -> None:
        super().__init__()
        self._keys = keys

    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        return self._keys.asset(*super().get_asset_key(dbt_resource_props).path)

    def get_group_name(self, dbt_resource_props: Mapping[str, Any]) -> str:
        folders: list[str] = dbt_resource_props["fqn"][1:-1]
        return folders[0] if folders else "marts"


@dataclass(frozen=True)
class _DbtGraph:
    """dbt's nodes as Dagster's specs, by dbt's unique id."""

    models: dict[str, dg.AssetSpec]
    tests: dict[str, dg.AssetCheckSpec]

    @classmethod
    def of(cls, keys: Keys, project: Project, published: dg.AssetKey) -> "_DbtGraph":
        manifest = project.manifest.writable_manifest().to_dict()
        translator = _Translator(keys)
        # The run's scope is worked out inside the step, so it is no asset.
        scope = keys.asset("run").path
        specs = {
            spec.key: spec.replace_attributes(
                deps=[dep for dep in spec.deps if not dep.asset_key.has_prefix(scope)],
            )
            for spec in build_dbt_asset_specs(manifest=manifest, dagster_dbt_translator=translator)
        }
        nodes = manifest["nodes"]
        models = {
            unique_id: specs[translator.get_asset_key(node)]
            for unique_id, node in nodes.items()
            if node["resource_type"] in ("model", "seed")
            and node["config"]["materialized"] != "ephemeral"
        }
        owners = {unique_id: spec.key for unique_id, spec in models.items()}
        tests = {
            unique_id: dg.AssetCheckSpec(
                node["name"],
                # A test that compares several models belongs to the warehouse as a whole.
                asset=owners.get(node.get("attached_node"), published),
                description=node["description"] or None,
                blocking=node["config"]["severity"].lower() == "error",
            )
            for unique_id, node in nodes.items()
            if node["resource_type"] == "test"
        }
        return cls(models, tests)

    def evaluations(self, results: Iterable[NodeResult]) -> Events:
        for result in results:
            if result.unique_id in self.tests and result.status != "skipped":
                yield checks.of_test(self.tests[result.unique_id], result)


def warehouse(keys: Keys, project: Project) -> dg.AssetsDefinition:
    """dbt's models and tests, the incidents, and the file that they are published in."""
    graph = _DbtGraph.of(keys, project, keys.asset("warehouse"))
    incidents = dg.AssetSpec(
        keys.asset(mart.TABLE),
        deps=[keys.asset(name) for name in _WATCHED],
        group_name="marts",
        kinds={"duckdb", "python"},
        description="One row per incident: what the alert rules found, and its likely cause.",
    )
    built = [*graph.models.values(), incidents]
    published = dg.AssetSpec(
        keys.asset("warehouse"),
        deps=[spec.key for spec in built if spec.group_name not in ("staging", "intermediate")],
        group_name="published",
        kinds={"duckdb"},
        description="The file that everyone reads. It is replaced once every test has passed.",
    )
    fresh = dg.AssetCheckSpec(
        checks.FRESH_ROWS,
        asset=published.key,
        description="Each core table has rows newer than stale_after_hours.",
    )

    @_step(keys, "build_and_publish", *built, published, check_specs=[*graph.tests.values(), fresh])
    def build_and_publish(context: Context) -> Events:
        run = keys.run(context)
        try:
            draft = stages.build(run)
        except BuildError as error:
            yield from graph.evaluations(error.results)
            raise
        with run.stage("describing the marts"):
            tables = _describe_tables(run.home)
            freshness = checks.freshness(keys, run.home, run.now)
        for result in draft.results:
            if spec := graph.models.get(result.unique_id):
                table = tables.get(run.project.manifest.nodes[result.unique_id].alias, {})
                yield from _made(context, spec.key, {"seconds": result.seconds, **table})
        yield from _made(context, incidents.key, tables.get(mart.TABLE))
        yield from _made(context, published.key, {"recomputed": draft.session_count})
        yield from graph.evaluations(draft.results)
        if freshness:
            yield freshness

    return build_and_publish


def _describe_tables(home: Home) -> dict[str, dict[str, Any]]:
    """The row count and columns of each published table, under the names that the UI knows."""
    with reader.marts(home) as con:
        listed = con.execute(
            "select table_name, list((column_name, data_type, comment) order by column_index) "
            f"from duckdb_columns() where {duck.IN_DEFAULT_SCHEMA} and not internal group by all"
        ).fetchall()
        return {
            name: {
                "dagster/row_count": duck.scalar(
                    con, f"select count(*) from {duck.identifier(name)}"
                ),
                "dagster/column_schema": dg.TableSchema([dg.TableColumn(*c) for c in columns]),
            }
            for name, columns in listed
        }


def after_publishing(keys: Keys) -> list[dg.AssetsDefinition]:
    """In this order, so that an outage of PostgreSQL holds up neither the upkeep nor the report."""

    def spec(name: str, description: str, *after: str) -> dg.AssetSpec:
        deps = [keys.asset(each) for each in ("warehouse", *after)]
        return dg.AssetSpec(
            keys.asset(name), deps=deps, description=description, group_name="published"
        )

    upkeep = spec("upkeep", "Drops old text and joins small files.")
    report = spec("report", "The home's report.html: the dashboards in one file.", "upkeep")
    postgres = spec("postgres", "The marts in PostgreSQL, if STDM_POSTGRES_URL is set.", "report")
    notify = spec("notify", "Sends the alerts that are due. Fails if data was refused.", "postgres")

    @_step(keys, "upkeep", upkeep)
    def tidy(context: Context) -> Events:
        stages.tidy(keys.run(context))
        yield from _made(context, upkeep.key)

    @_step(keys, "report", report)
    def write_report(context: Context) -> Events:
        yield from _made(context, report.key, {"path": str(stages.write_report(keys.run(context)))})

    # One step, because Dagster skips a step that follows an asset which was not materialized.
    @_step(keys, "finish", postgres, notify)
    def finish(context: Context) -> Events:
        run, selected = keys.run(context), context.selected_asset_keys
        if postgres.key in selected and (rows := stages.publish_to_postgres(run)) is not None:
            yield from _made(context, postgres.key, {"rows_sent": rows})
        if notify.key in selected:
            yield from _made(context, notify.key, {"delivered": stages.finish(run)})

    return [tidy, write_report, finish]


def dashboards(keys: Keys, built: dg.AssetsDefinition) -> Iterator[dg.AssetSpec]:
    """For lineage alone. A table that is no asset, such as a log, stands for the warehouse."""
    for board in BOARDS:
        read = {keys.asset(table) for chart in board.charts for table in chart.dataset.tables}
        yield dg.AssetSpec(
            keys.asset("dashboards", board.slug),
            deps={key if key in built.keys else keys.asset("warehouse") for key in read},
            group_name="dashboards",
            description=f"{board.title}. {board.description}",
        )
