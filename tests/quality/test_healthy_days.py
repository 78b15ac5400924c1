import random
from datetime import timedelta

from stdm.catalog import TABLES
from stdm.sample import Incident, Recipe, Release, generate
from tests.dealing import END
from tests.quality.orgs import findings
from tests.support import deliver, export, rows_by_table

# Sessions and participants arrive in minutes, and the rest in up to two days.
MOST_LAG_HOURS = {"sessions": 0.2, "participants": 0.2}


def test_thirty_days_with_lag_and_quirks_raise_nothing(home, tmp_path):
    outage = Incident("Service_Agent", "Look_Up_Order", END - timedelta(days=2), END, 0.8)
    release = Release("Service_Agent", END - timedelta(days=15))
    recipe = Recipe(20, 30, END, prompt_bytes=100, incidents=(outage,), releases=(release,))
    runs = [END + timedelta(days=days) for days in (-20, -10, -2, -1, 0, 2)]
    dice, deliveries = random.Random(0), {run: {} for run in runs}
    for name, rows in rows_by_table(generate(recipe)).items():
        for row in rows:
            lag = timedelta(hours=MOST_LAG_HOURS.get(name, 48) * dice.random() ** 3)
            arrival = (row[TABLES[name].time] or END) + lag
            run = next(run for run in runs if arrival <= run)
            deliveries[run].setdefault(name, []).append(row)

    for number, (run, tables) in enumerate(deliveries.items()):
        assert findings(deliver(home, export(tmp_path / str(number), tables), as_of=run)) == []
