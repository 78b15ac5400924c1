"""The served pages: where each number leads, what the address holds, and the bad days."""

import shutil
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit
from zoneinfo import ZoneInfo

import pytest

from stdm.alerts import mart
from stdm.alerts.episode import Episode, Key
from stdm.alerts.incident import Cause, Incident, Trouble
from stdm.alerts.ledger import Ledger
from stdm.common import duck
from stdm.common.errors import DataRefusedError
from stdm.dashboards.boards import BOARDS
from stdm.home import Home
from stdm.metrics import METRICS
from tests.dashboards.pages_support import links, listed, total, visitor, words
from tests.dashboards.report_support import MARKUP, changed, everywhere, marked_up
from tests.support import SAMPLE, deliver, query, stdm

LISTS = ["/incidents", "/sessions", "/findings", "/compare", "/deliveries"]
PAGES = [*(f"/{board.slug}" for board in BOARDS), *LISTS]
EVERYTHING = "period=all&traffic=all"


@pytest.fixture(scope="module")
def client(sample_home):
    return visitor(sample_home)


def ids(home, rows):
    return sorted(row["session_id"] for row in query(home, f"select distinct session_id {rows}"))


def parameters(address):
    return {name: values[0] for name, values in parse_qs(urlsplit(address).query).items()}


def change(home, *statements):
    with duck.connect(home.warehouse) as con:
        for statement in statements:
            con.execute(statement)


def test_the_list_filters_by_intent(client, sample_home):
    intent = query(sample_home, "select min(intent) as name from fct_moments")[0]["name"]
    expected = ids(sample_home, f"from fct_moments where intent = '{intent}'")
    page = client.get("/sessions", params={"period": "all", "traffic": "all", "intent": intent})
    assert total(page) == len(expected)


def test_a_comparison_of_test_traffic_counts_test_sessions_alone(client, sample_home):
    page = client.get("/compare?traffic=test&before=2026-10-05&after=2026-10-06..2026-10-07")
    counts = [total(client.get(address)) for address, _ in links(page, "metric=session_count")]
    assert sum(counts) == len(ids(sample_home, "from fct_sessions where is_test")) > 0


@pytest.mark.parametrize("path", ["/overview", "/errors", "/topics", "/cost", "/findings"])
def test_a_count_of_sessions_leads_to_that_many(client, path):
    counts = {}
    for address, text in links(client.get(f"{path}?{EVERYTHING}"), "metric="):
        asked = parameters(address)
        if asked["metric"].endswith("session_count") and text.isdigit():
            counts.setdefault((asked["metric"], asked.get("chart")), []).append((address, text))

    assert counts
    for of_one_chart in counts.values():
        for address, text in dict.fromkeys([of_one_chart[0], of_one_chart[-1]]):
            assert total(client.get(address)) == int(text), address


@pytest.mark.parametrize("path", ["/overview", "/latency", "/errors", "/topics", "/cost"])
def test_each_measure_of_each_chart_leads_to_some_sessions(client, path):
    found = links(client.get(f"{path}?{EVERYTHING}"), "metric=")
    # A metric's other percentiles have the same rows.
    last = {
        (asked.get("chart"), METRICS[asked["metric"]].percentile or asked["metric"]): address
        for address, _ in found
        for asked in [parameters(address)]
    }

    assert len(last) >= 5
    assert [address for address in last.values() if not total(client.get(address))] == []


@pytest.mark.parametrize("board", BOARDS, ids=lambda board: board.slug)
def test_each_board_says_that_old_data_is_stale(client, board):
    assert "Needs attention. The data is stale" in words(client.get(f"/{board.slug}"))


def test_a_rate_on_one_day_leads_to_the_sessions_that_it_counts(client, sample_home):
    [(address, _), *_] = links(client.get("/errors"), "chart=Turns+with+a+failed+step")
    day = parameters(address)["period"]
    failed = f"from fct_turns where turn_date = '{day}' and error_count > 0 and not is_test"

    assert sorted(listed(client.get(address))) == ids(sample_home, failed) != []


def test_the_rest_of_a_stack_leads_to_every_series_that_it_adds_up(built_home):
    change(built_home, "update fct_sessions set outcome = 'kind ' || rowid % 10")
    client = visitor(built_home)

    found = links(client.get(f"/?{EVERYTHING}"), "chart=Sessions+by+outcome")
    rests = [(address, text) for address, text in found if address.count("by.") == 3]

    assert sum(int(text) for _, text in found) == len(ids(built_home, "from fct_sessions"))
    assert [total(client.get(address)) for address, _ in rests] == [int(n) for _, n in rests] != []


def test_every_link_keeps_the_filters_and_the_tiles_obey_them(client, sample_home):
    busiest = "select agent_name, agent_version, channel, count(*) as n from fct_sessions"
    named = "not is_test and agent_version is not null and channel is not null"
    [row] = query(sample_home, f"{busiest} where {named} group by all order by n desc limit 1")
    chosen = {"agent": row["agent_name"], "version": row["agent_version"]}
    chosen |= {"channel": row["channel"], "traffic": "live"}

    page = client.get("/", params=chosen | {"period": "all"})

    assert links(page, "metric=session_count")[0][1] == str(row["n"])
    assert [a for a, _ in links(page, "/") if not chosen.items() <= parameters(a).items()] == []


def test_a_session_with_no_time_is_on_the_list_of_all_dates_but_behind_no_tile(built_home):
    undated = "set started_at = null, session_date = null where rowid < 2"
    change(built_home, f"update fct_sessions {undated}")
    client = visitor(built_home)

    [(address, text), *_] = links(client.get(f"/?{EVERYTHING}"), "metric=session_count")

    assert (
        total(client.get(address)) == int(text) == total(client.get(f"/sessions?{EVERYTHING}")) - 2
    )


def test_a_submitted_form_becomes_an_address_without_its_empty_fields(client):
    page = client.get("/sessions?period=&from=2026-10-05&to=2026-10-06&agent=&failed=true&text=+")

    assert parameters(str(page.url)) == {"period": "2026-10-05..2026-10-06", "failed": "true"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("text", "order"),
        ("error", "a"),
        ("topic", "order_status"),
        ("action", "Look_Up_Order"),
        ("outcome", "deflected"),
        ("finding", "ungrounded_reply"),
        ("since", "2026-10-07T09:00"),
        ("until", "2026-10-07T09:00"),
        ("slower_than", "5.5"),
        ("failed", None),
        ("thumbs_down", None),
    ],
)
def test_the_list_finds_what_the_command_does(client, sample_home, name, value):
    option = filter(None, [f"--{name.replace('_', '-')}", value])
    printed = stdm(sample_home, "sessions", *option, "--limit", 50, "--format", "json").json()

    shown = listed(client.get(f"/sessions?{EVERYTHING}&{name}={value or 'true'}"))

    assert shown == [row["session_id"] for row in printed]
    assert 0 < len(shown) < len(ids(sample_home, "from fct_sessions"))


@pytest.mark.parametrize(("sort", "column"), [("wait", "longest_wait_ms"), ("cost", "cost_usd")])
def test_the_pages_of_a_list_hold_each_session_once_in_order(
    client, sample_home, monkeypatch, sort, column
):
    monkeypatch.setattr("stdm.dashboards.pages.sessions.PAGE_SIZE", 15)
    values = {row["session_id"]: row[column] for row in query(sample_home, "from fct_sessions")}

    address, seen = f"/sessions?{EVERYTHING}&sort={sort}", []
    while address:
        page = client.get(address)
        seen += listed(page)
        address = next((each for each, text in links(page) if text.startswith("Next")), None)

    assert sorted(seen) == sorted(values)
    in_order = [-1 if values[each] is None else values[each] for each in seen]
    assert in_order == sorted(in_order, reverse=True)


def test_times_are_shown_and_read_in_the_homes_zone(built_home):
    built_home.settings_file.write_text('time_zone = "Asia/Kolkata"')
    [newest] = query(built_home, "from fct_sessions order by started_at desc nulls last limit 1")
    local = newest["started_at"].replace(tzinfo=UTC).astimezone(ZoneInfo("Asia/Kolkata"))

    page = visitor(built_home).get(f"/sessions?{EVERYTHING}&since={local:%Y-%m-%dT%H:%M}")

    assert listed(page)[0] == newest["session_id"]
    assert f"{local.day} {local:%b %Y, %H:%M}" in words(page)


def test_a_boards_tables_are_in_the_homes_zone(built_home):
    built_home.settings_file.write_text('time_zone = "Asia/Kolkata"')
    change(built_home, "update fct_errors set started_at = '2026-10-06 20:00'")

    page = words(visitor(built_home).get("/errors"))

    assert "When (Asia/Kolkata)" in page
    assert "7 Oct 2026, 01:30" in page


def test_an_agents_earlier_figure_leads_to_the_earlier_days(client, sample_home):
    page = client.get("/?period=2026-10-07")
    [(address, text), *_] = [
        (address, text)
        for address, text in links(page, "by.agent_name=Service_Agent")
        if "period=2026-10-06" in address and text.isdigit()
    ]
    rows = "where agent_name = 'Service_Agent' and session_date = '2026-10-06' and not is_test"

    assert sorted(listed(client.get(address))) == ids(sample_home, f"from fct_sessions {rows}")
    assert total(client.get(address)) == int(text)


def test_an_incident_leads_from_the_first_page_to_its_own_failing_step(built_home):
    live = "from fct_errors where not is_test and session_id is not null"
    [error] = query(built_home, f"{live} order by started_at desc limit 1")
    first, until = (datetime(2026, 10, day, tzinfo=UTC) for day in (1, 9))
    key = Key("error_rate", error["agent_name"])
    episode = Episode(key, "error_rate", "error rate", "share", first, first, until, 0.2, 0.01)
    cause = Cause("error pattern", error["error_pattern"], 0.9, "error rate")
    incidents = [
        Incident(id="a1", opened_at=until, agent=key.agent, episodes=[episode], causes=[cause]),
        Incident(id="b2", opened_at=until, trouble=Trouble.FAILED_RUN, detail="A run failed."),
    ]
    Ledger(incidents=incidents).save(built_home)
    with duck.connect(built_home.warehouse) as con:
        mart.write(con, Ledger.load(built_home), until)
    client = visitor(built_home)

    found = {urlsplit(each).path: each for each, _ in links(client.get("/"), "/incidents/")}
    page = client.get(found["/incidents/a1"])
    [(worst, _), *_] = links(page, "/sessions/")
    [(affected, _), *_] = links(page, "incident=a1")

    step = urlsplit(worst).fragment
    [opened] = query(built_home, f"{live} and 'step-' || step_id = '{step}'")
    assert opened["error_pattern"] == error["error_pattern"]
    assert f'id="{step}"' in client.get(worst).text
    assert "From 1 Oct 2026, 00:00 to at least 9 Oct 2026, 00:00" in words(page)
    of_agent = ids(built_home, f"{live} and agent_name = '{key.agent}'")
    assert sorted(listed(client.get(affected))) == of_agent
    assert "A run failed." in words(client.get(found["/incidents/b2"]))


def test_a_comparison_has_the_commands_figures_and_each_side_leads_to_its_sessions(
    client, sample_home
):
    sides = "2026-10-01..2026-10-06", "2026-10-07"
    [overall, *_] = stdm(sample_home, "compare", *sides, "--format", "json").json()

    page = client.get("/compare", params={"before": sides[0], "after": sides[1]})

    counts = links(page, "metric=session_count")
    assert [int(text) for _, text in counts] == [overall["before"], overall["after"]]
    assert [total(client.get(each)) for each, _ in counts] == [overall["before"], overall["after"]]
    assert overall["verdict"] in words(page)


def test_names_with_markup_stay_text_and_still_lead_to_their_sessions(built_home):
    change(built_home, *marked_up(built_home))
    client = visitor(built_home)

    shown = [client.get(path, params={"agent": MARKUP, "text": MARKUP}) for path in PAGES]
    shown.append(client.get("/sessions/" + MARKUP.partition("#")[0]))
    address = next(each for each, text in links(shown[0], "by.agent_name") if text == MARKUP)

    assert [page.status_code for page in shown] == [200] * len(PAGES) + [404]
    assert not [page.url for page in shown if "<b>x</b>" in page.text]
    assert total(client.get(address)) > 0


def test_a_run_that_publishes_meanwhile_shows_on_reload(built_home, tmp_path):
    client = visitor(built_home)
    assert "Newer_Agent" not in client.get("/").text
    renamed = everywhere(built_home, "agent_name", "update TABLE set agent_name = 'Newer_Agent'")

    with built_home.lock():
        changed(built_home, tmp_path / "draft", *renamed).warehouse.replace(built_home.warehouse)

        assert "Newer_Agent" in client.get("/").text


@pytest.mark.parametrize(
    ("address", "status", "advice"),
    [
        ("/nowhere", 404, "no page at this address"),
        ("/incidents/none", 404, "No incident has the id none"),
        ("/sessions/none", 404, "No session has the id none"),
        ("/sessions/a%00", 404, "No session has the id"),
        ("/sessions/0", 400, "fits several sessions"),
        ("/deliveries/99", 404, "no delivery 99"),
        ("/?period=May", 400, "Write May as 2026-11"),
        ("/?period=0001-01-01", 400, "between the years"),
        ("/?from=2026-10-07&to=2026-10-01", 400, "ends before it starts"),
        ("/?period=2020-01", 200, "There is no data in this period"),
        ("/?traffic=some", 400, "gives traffic the value some"),
        ("/?agent=a%00", 400, "NUL"),
        ("/sessions?page=0", 400, "gives page the value 0"),
        ("/sessions?page=9", 200, "The list ends before this page"),
        ("/sessions?slower_than=nan", 400, "gives slower_than the value nan"),
        ("/sessions?since=noon", 400, "Write the time noon as"),
        ("/sessions?agent=Nobody", 200, "No session matches"),
        ("/sessions?incident=none", 404, "No incident has the id none"),
        ("/sessions?metric=check_count", 400, "click the number again"),
        ("/sessions?metric=error_rate&chart=Sessions", 400, "click the number again"),
        ("/sessions?metric=session_count&by.user_id=1", 400, "click the number again"),
        ("/compare?before=v1", 200, "Name two versions or two periods"),
        ("/compare?before=2026-10&after=2026-10-06", 200, "The two periods overlap"),
    ],
)
def test_a_wrong_address_gets_a_page_that_says_what_to_do(client, address, status, advice):
    page = client.get(address)

    assert page.status_code == status
    assert advice in words(page)


def test_wrong_settings_get_a_page_that_names_them(built_home):
    built_home.settings_file.write_text("time_zone = ")

    assert "stdm.toml" in words(visitor(built_home).get("/"))


def test_an_empty_home_says_so_on_every_page_and_stays_empty(tmp_path):
    shown = {path: visitor(Home(tmp_path)).get(path) for path in PAGES}

    assert {page.status_code for page in shown.values()} == {200}
    others = [path for path, page in shown.items() if "No run has been made" not in page.text]
    assert others == ["/incidents", "/deliveries"]
    assert list(tmp_path.iterdir()) == []


def test_a_home_with_only_a_held_delivery_leads_to_why(home, tmp_path):
    steps = shutil.copy(SAMPLE / "ssot__AiAgentInteractionStep__dlm.csv", tmp_path)
    steps = tmp_path / steps
    steps.write_bytes(steps.read_bytes().replace(b"ssot__ErrorMessageText__c", b"other", 1))
    with pytest.raises(DataRefusedError):
        deliver(home, steps)
    client = visitor(home)

    page = client.get("/")
    [(why, _)] = links(page, "/deliveries/1")

    assert "Nothing is published yet Delivery 1 is still held" in words(page)
    assert "ssot__ErrorMessageText__c" in words(client.get(why))
