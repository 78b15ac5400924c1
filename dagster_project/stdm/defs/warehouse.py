"""The assets from the lake on: dbt's models and tests, incidents, publishing, upkeep, alerts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, build_dbt_asset_specs

from stdm.alerts import mart
from stdm.defs.resources import Keys
from stdm.warehouse.project import NodeResult, Project

_WATCHED = ("fct_sessions", "fct_turns", "fct_steps", "fct_errors", "fct_llm_calls")

Event = dg.MaterializeResult[None] | dg.AssetCheckResult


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
class _Graph:
    """dbt's nodes as Dagster's specs, by dbt's unique id."""

    models: dict[str, dg.AssetSpec]
    tests: dict[str, dg.AssetCheckSpec]

    @classmethod
    def of(cls, keys: Keys, project: Project, published: dg.AssetKey) -> "_Graph":
        manifest = project.manifest.writable_manifest().to_dict()
        translator = _Translator(keys)
        # The run's scope is worked out inside the step, so it is no asset.
        scope = keys.asset("run").path
        specs = {
            spec.key: spec.replace_attributes(
                deps=[dep for dep in spec.deps if not dep.asset_key.has_prefix(scope)],
                skippable=False,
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
            )
            for unique_id, node in nodes.items()
            if node["resource_type"] == "test"
        }
        return cls(models, tests)

    def check_result(self, result: NodeResult) -> dg.AssetCheckResult:
        spec = self.tests[result.unique_id]
        return dg.AssetCheckResult(
            asset_key=spec.asset_key,
            check_name=spec.name,
            passed=result.status == "pass",
            severity=dg.AssetCheckSeverity.ERROR
            if result.has_failed
            else dg.AssetCheckSeverity.WARN,
            metadata={"message": result.message},
        )


def assets(keys: Keys, project: Project) -> list[dg.AssetsDefinition]:
    published = keys.asset("warehouse")
    graph = _Graph.of(keys, project, published)
    incidents = dg.AssetSpec(
        keys.asset(mart.TABLE),
        deps=[keys.asset(name) for name in _WATCHED],
        group_name="marts",
        kinds={"duckdb", "python"},
        description="One row per incident: what the alert rules found, and its likely cause.",
    )
    marts = [spec.key for spec in (*graph.models.values(), incidents) if spec.group_name == "marts"]
    warehouse = dg.AssetSpec(
        published,
        deps=marts,
        group_name="published",
        kinds={"duckdb"},
        description="The file that everyone reads. It is replaced once every test has passed.",
    )

    @dg.multi_asset(
        name=keys.name("build_and_publish"),
        specs=[*graph.models.values(), incidents, warehouse],
        check_specs=list(graph.tests.values()),
        required_resource_keys={keys.resource},
    )
    def build_and_publish(context: dg.AssetExecutionContext) -> Iterator[Event]:
        run = keys.run(context)
        draft = run.build()
        tested = [r for r in draft.results if r.unique_id in graph.tests and r.status != "skipped"]
        if draft.record is None:
            yield from map(graph.check_result, tested)
        run.publish(draft)
        for result in draft.results:
            if spec := graph.models.get(result.unique_id):
                yield dg.MaterializeResult(asset_key=spec.key, metadata={"seconds": result.seconds})
        yield dg.MaterializeResult(asset_key=incidents.key)
        yield dg.MaterializeResult(
            asset_key=published, metadata={"recomputed": draft.session_count}
        )
        yield from map(graph.check_result, tested)

    @dg.asset(
        key=keys.asset("upkeep"),
        deps=[published],
        group_name="published",
        description="Drops old text and joins small files.",
        required_resource_keys={keys.resource},
    )
    def upkeep(context: dg.AssetExecutionContext) -> None:
        keys.run(context).tidy()

    @dg.asset(
        key=keys.asset("report"),
        deps=[published, incidents.key, upkeep],
        group_name="published",
        description="The home's report.html: the dashboards as one offline file.",
        required_resource_keys={keys.resource},
    )
    def report(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        return dg.MaterializeResult(metadata={"path": str(keys.run(context).refresh_report())})

    @dg.asset(
        key=keys.asset("postgres"),
        # After the upkeep and the report, which an outage must not hold up.
        deps=[published, upkeep, report],
        group_name="published",
        kinds={"postgres"},
        description="The marts in PostgreSQL, if STDM_POSTGRES_URL is set.",
        required_resource_keys={keys.resource},
    )
    def postgres(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        return dg.MaterializeResult(metadata={"rows_sent": keys.run(context).publish_to_postgres()})

    @dg.asset(
        key=keys.asset("notify"),
        # Last, so that a recovery is announced only by a run that got this far.
        deps=[incidents.key, postgres, upkeep],
        group_name="published",
        description="Sends the alerts that are due. Fails the run if data was refused.",
        required_resource_keys={keys.resource},
    )
    def notify(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        return dg.MaterializeResult(metadata={"delivered": keys.run(context).finish()})

    return [build_and_publish, upkeep, report, postgres, notify]
