"""The assets from files to the lake: land, guard, admit."""

from collections.abc import Iterator

import dagster as dg

from stdm.catalog import TABLES
from stdm.defs import pull
from stdm.defs.resources import Keys
from stdm.home import Home
from stdm.lake.manifest import Check, Verdict
from stdm.quality.rules import ORG_RULES, RULES, Rule


def assets(keys: Keys, home: Home) -> list[dg.AssetsDefinition]:
    landed, checked = keys.asset("delivery", "landed"), keys.asset("delivery", "checked")
    pulled = [pull.asset(keys)] if home.settings.org.is_set_up else []
    rules = (*RULES, *ORG_RULES) if pulled else RULES

    @dg.asset(
        key=landed,
        deps=pulled,
        group_name="delivery",
        kinds={"duckdb", "parquet"},
        description="New rows as pending Parquet, which only the guard reads.",
        required_resource_keys={keys.resource},
    )
    def land(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        sources = [source for each in keys.run(context).land() for source in each.sources]
        return dg.MaterializeResult(
            metadata={"files": len(sources), "rows": sum(source.rows for source in sources)}
        )

    @dg.asset(
        key=checked,
        deps=[landed],
        group_name="delivery",
        kinds={"greatexpectations"},
        description="Each delivery, passed or held. A held one does not hold up the others.",
        check_specs=[
            dg.AssetCheckSpec(r.name, asset=checked, description=r.description) for r in rules
        ],
        required_resource_keys={keys.resource},
    )
    def guard(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[None]]:
        judged = keys.run(context).guard()
        checks = [check for delivery in judged for check in delivery.checks]
        yield dg.MaterializeResult(
            metadata={f"delivery {each.number}": each.status.value for each in judged},
            check_results=[_result(rule, checks) for rule in rules],
        )

    @dg.multi_asset(
        name=keys.name("admit"),
        specs=[
            dg.AssetSpec(
                keys.asset("lake", table.name),
                deps=[checked],
                group_name="lake",
                kinds={"parquet"},
                description=f"{table.description} From {table.dmo}.",
            )
            for table in TABLES.values()
        ],
        required_resource_keys={keys.resource},
    )
    def admit(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[None]]:
        sources = [source for each in keys.run(context).admit() for source in each.sources]
        for name in TABLES:
            new_rows = sum(source.new_rows for source in sources if source.table == name)
            yield dg.MaterializeResult(
                asset_key=keys.asset("lake", name), metadata={"new rows": new_rows}
            )

    return [*pulled, land, guard, admit]


def _result(rule: Rule, all_checks: list[Check]) -> dg.AssetCheckResult:
    checks = [check for check in all_checks if check.rule == rule.name]
    verdicts = {check.verdict for check in checks}
    is_blocked = Verdict.BLOCKED in verdicts
    was_checked = bool(verdicts - {Verdict.NOT_CHECKED})
    return dg.AssetCheckResult(
        check_name=rule.name,
        passed=not is_blocked and Verdict.WARNED not in verdicts,
        severity=dg.AssetCheckSeverity.ERROR if is_blocked else dg.AssetCheckSeverity.WARN,
        metadata={
            "checked": was_checked,
            "findings": "\n".join(check.message for check in checks if check.message),
        },
    )
