"""What there is to copy: every table and view of the warehouse's default schema."""

from dataclasses import dataclass

from stdm.common import duck


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    comment: str | None

    @property
    def sql(self) -> str:
        return duck.identifier(self.name)

    @property
    def is_nested(self) -> bool:
        return self.type.endswith("]") or self.type.startswith(("STRUCT", "MAP", "UNION"))


@dataclass(frozen=True)
class Table:
    name: str
    comment: str | None
    columns: tuple[Column, ...]

    @property
    def sql(self) -> str:
        return duck.identifier(self.name)


def tables(con: duck.Connection) -> list[Table]:
    found = con.execute(f"""
        with relations as (
            select table_name, comment from duckdb_tables() where {duck.IN_DEFAULT_SCHEMA}
            union all
            select view_name, comment from duckdb_views() where {duck.IN_DEFAULT_SCHEMA}
        )
        select
            table_name,
            relations.comment,
            list([column_name, data_type, columns.comment] order by column_index)
        from relations
        inner join (from duckdb_columns() where {duck.IN_DEFAULT_SCHEMA}) as columns
            using (table_name)
        group by all
        order by table_name
    """).fetchall()
    return [
        Table(name, comment, tuple(Column(*column) for column in columns))
        for name, comment, columns in found
    ]
