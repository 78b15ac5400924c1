"""Types, roles, channels and end reasons that the models have no meaning for."""

from collections.abc import Iterator

from stdm.catalog.tracing import END_REASONS
from stdm.common import duck
from stdm.common.wording import count
from stdm.lake import schema
from stdm.quality import contract, rules
from stdm.quality.lots import Lot
from stdm.quality.rules import Measure
from stdm.quality.values import Seen

# Only what is plainly one of Salesforce's constants is quoted: anything else could be text.
_CONSTANT = "[A-Z_]{1,40}_STEP|(CLOSED|SESSION)_[A-Z_]{1,30}"


def measure(lot: Lot, before: Seen) -> Iterator[Measure]:
    """A value that recent days have had was reported then, and is not reported again."""
    table = lot.table
    for (table_name, name), words in contract.VOCABULARY.items():
        if table_name == table.name and lot.has(name):
            # Orgs add channels freely, but a table of unknown types yields no metric.
            is_type = contract.ROW_TYPE.get(table.name) == name
            yield _unknown(lot, name, [*words, *before[name]], may_block=is_type)
    if table.name == "steps" and lot.has("step_name"):
        reasons = [*END_REASONS, *before["step_name"]]
        yield _unknown(lot, "step_name", reasons, among="step_type = 'SESSION_END'")


def _unknown(
    lot: Lot, name: str, known: list[str], *, among: str = "true", may_block: bool = False
) -> Measure:
    rows, odd_rows, example = lot.con.execute(
        f"""with counted as (
            select
                {schema.clean(lot.table[name])} as value,
                value not in {duck.text_list(known)} as is_odd,
                n
            from (select {name}, count(*) as n from {lot.scan(lot.parts)} where {among} group by 1)
            where value is not null
        )
        select
            coalesce(sum(n), 0),
            coalesce(sum(n) filter (is_odd), 0),
            min(value) filter (is_odd and regexp_full_match(value, '{_CONSTANT}'))
        from counted"""
    ).fetchall()[0]
    finding = (
        f"has an unknown value{f', such as {example},' if example else ''} in {odd_rows:,} of "
        f"{count(rows, 'row')}. No metric gives it a meaning. If it is not new from Salesforce, "
        "check the column's mapping with `stdm doctor`."
    )
    return lot.measure(rules.KNOWN_VOCABULARY, name, odd_rows, rows, finding, may_block=may_block)
