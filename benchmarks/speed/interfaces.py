"""Benchmarks of the other ways in and out. They borrow the tests' stand-ins."""

import os
from unittest import mock

import httpx
import psycopg

from benchmarks.speed.measuring import median, python, row, stdm, timed
from benchmarks.speed.orgs import FIRST_END, morning_after
from stdm.alerts.ledger import Ledger
from stdm.catalog import TABLES
from stdm.common import duck
from stdm.dashboards.boards import BOARDS
from stdm.home import Home
from stdm.home.settings import Org
from stdm.lake.store import Lake
from stdm.publishing import postgres
from stdm.sample import Recipe, generate
from stdm.sources.data360.client import connect
from stdm.warehouse import reader
from tests.dashboards.pages_support import serving
from tests.servers import postgres_cluster
from tests.standin import StandIn
from tests.support import rows_by_table
from tests.traces import made_up


def traces(bench):
    folder, count = bench.new_folder(), round(10_000 * bench.scale)
    for n in range(count):
        action = made_up.action("Look_Up", 10, 90, input={"order": n}, output={"note": "x" * 2000})
        trace = made_up.exchange(action, start=n * 1000, plan=f"plan-{n}", session=f"s-{n // 4}")
        made_up.save(folder / "traces" / f"{n}.json", trace)
    read = "import json, pathlib, sys\n"
    read += "for path in pathlib.Path(sys.argv[1]).iterdir(): json.loads(path.read_bytes())"
    ours = bench.beyond_fixed(lambda: stdm(bench.new_folder(), "run", folder / "traces"))
    floor = python("-c", read, folder / "traces")
    row(f"{count:,} trace files, beyond the fixed cost", ours, "parsing them", floor, 3)


def pull(bench):
    rows = rows_by_table(generate(Recipe(round(4_000 * bench.scale), 1, FIRST_END)))
    folder = bench.new_folder()
    with StandIn() as org, mock.patch.dict(os.environ, org.environment):
        org.load(rows)
        with connect(Org()) as client:
            queries = [f'SELECT * FROM "{TABLES[name].dmo}"' for name in rows]
            floor = timed(lambda: [client.download(sql, folder / "pages") for sql in queries])
        # The small run is given files, and so does not pull.
        ours = bench.beyond_fixed(
            lambda: stdm(bench.new_folder(), "run", "--as-of", morning_after(0))
        )
    work = f"A pull of {sum(map(len, rows.values())):,} rows, beyond the fixed cost"
    row(work, ours, "saving the pages", floor, 3)


def pages(home, session_id, unit):
    """Each page of `stdm open`, as a browser asks for it."""
    incidents = [each.id for each in Ledger.load(home).incidents if each.episodes]
    paths = [
        *(board.slug for board in BOARDS),
        *("overview?period=all", "sessions", "sessions?period=all&sort=wait"),
        *("sessions?metric=error_rate", f"sessions/{session_id}"),
        *("incidents", *(f"incidents/{each}" for each in incidents[:1])),
        *("findings", "compare", "deliveries"),
    ]
    with serving(home) as (_, address), httpx.Client(trust_env=False, timeout=60) as browser:
        browser.get(address).raise_for_status()
        for path in paths:
            url = address.partition("?")[0] + path
            costs = (timed(lambda u=url: browser.get(u).raise_for_status()) for _ in range(5))
            row(f"The page `/{path}`", median(costs), "importing DuckDB", unit, 8)


def publishing(bench):
    home = Home(bench.load(bench.org(8_000, 12_000), [0])[0])

    def bare_copy(url):
        with reader.marts(home) as con, psycopg.connect(url) as pg:
            for name in duck.values(con, "show tables"):
                marts, file = con.table(name), bench.work / "table.csv"
                marts.write_csv(str(file), header=False)
                pg.execute(f"create table {name} ({', '.join(f'{c} text' for c in marts.columns)})")
                with pg.cursor().copy(f"copy {name} from stdin (format csv)") as copy:
                    copy.write(file.read_bytes())

    with postgres_cluster.running() as cluster:
        url = cluster.new_database()
        floor = timed(lambda: bare_copy(url))
        with home.lock(), mock.patch.dict(os.environ, STDM_POSTGRES_URL=cluster.new_database()):
            ours = timed(lambda: postgres.publish(Lake.open(home)))
    row("Publishing a wide day to PostgreSQL", ours, "a bare COPY", floor, 3)
