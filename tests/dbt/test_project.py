from scripts import table_reference
from tests.dbt.conftest import Bench


def test_reference_lists_exactly_the_built_columns(bench: Bench) -> None:
    described = {
        mart.name: list(mart.columns)
        for section in table_reference.SECTIONS
        for mart in table_reference.read_marts(section)
    }

    with bench.connect() as connection:
        built = connection.sql("""
            select table_name, list(column_name order by column_index)
            from duckdb_columns() where database_name = 'warehouse' and not internal group by all
        """).fetchall()

    assert dict(built) == described


def test_every_column_carries_its_description_into_the_warehouse(bench: Bench) -> None:
    with bench.connect() as connection:
        bare = connection.sql("""
            select table_name, column_name from duckdb_columns()
            where database_name = 'warehouse' and not internal and coalesce(comment, '') = ''
        """).fetchall()

    assert bare == []


def test_table_reference_is_current() -> None:
    written = table_reference.PATH.read_text(encoding="utf-8")

    assert written == table_reference.render(), "Run scripts/table_reference.py."


def test_run_replaces_what_it_touches_and_nothing_else(bench: Bench) -> None:
    def build(turns: list[tuple[str, str | None]], units: list[str], dates: list[str]) -> None:
        with bench.connect() as connection:
            connection.execute("delete from work.lake.interactions")
            connection.executemany(
                """
                insert into work.lake.interactions
                    (interaction_id, session_id, unit_id, interaction_type, started_at)
                values ($1, $1, $1, 'TURN', $2)
                """,
                turns,
            )
            for table, values in (("units", units), ("dates", dates)):
                connection.execute(f"delete from work.run.{table}")
                connection.execute(f"insert into work.run.{table} select unnest(?)", [values])
        bench.dbt("build", "--exclude-resource-type", "unit_test")

    first, second, third = "2026-10-01", "2026-10-02", "2026-10-03"
    build(
        [("far", first), ("erased", second), ("near", third), ("undated", None), ("moved", None)],
        units=["far", "erased", "near", "undated", "moved"],
        dates=[first, second, third],
    )
    build([("moved", third)], units=["erased", "moved"], dates=[second, third])

    with bench.connect() as connection:
        turns = connection.sql("select turn_id, turn_date::text from fct_turns order by 1")
        days = connection.sql(
            "select metric_date::text, turn_count from agg_agent_daily order by 1"
        )
        assert turns.fetchall() == [
            ("far", first),
            ("moved", third),
            ("near", third),
            ("undated", None),
        ]
        assert days.fetchall() == [(first, 1), (third, 2)]


def test_promoted_variable_is_the_starting_value_else_the_last_that_a_step_held(
    bench: Bench,
) -> None:
    with bench.connect() as connection:
        connection.execute("""
            insert into work.lake.sessions (session_id, unit_id, promoted_variables)
            values ('known', 'known', map {'tier': 'gold'}), ('found', 'found', map {'tier': ''});

            insert into work.lake.steps (step_id, session_id, started_at, promoted_variables)
            values
                ('a', 'known', '2026-10-01 09:00', map {'tier': 'lead'}),
                ('b', 'found', '2026-10-01 09:01', map {'tier': 'silver'}),
                ('c', 'found', '2026-10-01 09:00', map {'tier': 'lead'}),
                ('d', 'found', '2026-10-01 09:02', map {'region': 'north'});

            drop table fct_sessions;
        """)

    bench.dbt("run", "--select", "+fct_sessions", "--vars", "{session_variables: [region, tier]}")

    with bench.connect() as connection:
        sessions = connection.sql("""
            select session_id, var_tier, var_region from fct_sessions
            where session_id in ('found', 'known') order by 1
        """)
        assert sessions.fetchall() == [("found", "silver", "north"), ("known", "gold", None)]
