"""A run's dealings with alerts. The caller holds the home's lock.

What is found in a draft counts once the draft is published, and is saved only together with its
messages. So a run that is killed before then announces nothing, and the next finds it again.
"""

import copy
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from stdm.alerts import mart, messages, names, outbox, receivers, tracking, upgrading
from stdm.alerts.detection.rules import check_rules
from stdm.alerts.incident import Incident, Notified, Trouble
from stdm.alerts.ledger import Ledger
from stdm.alerts.outbox import announce
from stdm.alerts.review import review
from stdm.common import duck
from stdm.common.errors import StdmError, UsageError
from stdm.common.wording import count
from stdm.home import Home
from stdm.home.settings import Alerts
from stdm.metrics import budget

log = logging.getLogger(__name__)

_MOST_PAST_SHOWN = 5


@dataclass
class Watch:
    home: Home
    now: datetime
    ledger: Ledger
    examples: dict[str, list[str]] = field(default_factory=dict)
    found: list[Incident] = field(default_factory=list)
    first_announced: set[str] = field(default_factory=set)

    @classmethod
    def load(cls, home: Home, now: datetime) -> "Watch":
        ledger = Ledger.load(home)
        upgrading.upgrade(home, ledger)
        return cls(home, now, ledger)

    def review(self, con: duck.Connection, *, is_backfill: bool, is_stale: bool = False) -> None:
        """Run the alert rules over a draft."""
        known = {incident.id for incident in self.ledger.incidents}
        settings = self.home.settings
        self.examples = review(
            con, self.ledger, settings, self.now, is_backfill=is_backfill, is_stale=is_stale
        )
        self.found = [each for each in self.ledger.incidents if each.id not in known]
        self._review_budget(con)
        for _, problem in names.unmatched(con, settings.alerts):
            log.warning("Warning: %s", problem)

    def _review_budget(self, con: duck.Connection) -> None:
        settings = self.home.settings
        limit, today = (
            settings.cost.monthly_credit_budget,
            self.now.astimezone(ZoneInfo(settings.time_zone)).date(),
        )
        if limit is None:
            self.note(Trouble.CREDIT_BUDGET, None)
            return
        newest = f"select max(metric_date) from agg_agent_daily where metric_date <= date '{today}'"
        month = budget.outlook(con, duck.scalar(con, newest) or today, limit)
        is_open = any(
            e.is_open and e.trouble is Trouble.CREDIT_BUDGET for e in self.ledger.incidents
        )
        # While the projection's range straddles the budget, it neither opens nor ends.
        if month.verdict == "within" or (
            month.verdict == "unknown" and month.used.total is not None
        ):
            self.note(Trouble.CREDIT_BUDGET, None)
        elif is_open or month.verdict in ("over", "likely over"):
            total = month.used.total
            used = "an unknown number of" if total is None else f"{total:,.0f}"
            detail = f"{month.month[0]:%B %Y} has used {used} credits so far. {month.summary}"
            self.note(Trouble.CREDIT_BUDGET, detail)

    def write_mart(self, con: duck.Connection, *, ending: Trouble | None) -> None:
        """`ending` is written as over: a run can end it only after the marts are published."""
        ledger = copy.deepcopy(self.ledger)
        if ending:
            tracking.end_trouble(ledger.incidents, ending, self.now)
        mart.write(con, ledger, self.now)

    def note(self, trouble: Trouble, detail: str | None) -> None:
        """Open a trouble, or with no detail end it."""
        if detail is None:
            tracking.end_trouble(self.ledger.incidents, trouble, self.now)
        elif trouble not in self._settings().off:
            tracking.open_trouble(self.ledger.incidents, trouble, detail, self.now)

    def notify(self) -> int:
        """Save the incidents, and deliver what is due. Gives the number of deliveries."""
        self.save()
        return outbox.deliver(self.home, self.ledger, receivers.configured(self.home))

    def save(self) -> None:
        """Save the incidents, with the messages that are due in the outbox."""
        listening = receivers.configured(self.home)
        due = announce(self.ledger, self.now, self._settings().remind_after_hours, self.examples)
        self.first_announced |= {m.incident_id for m in due if m.follows is Notified.NOTHING}
        outbox.post(self.ledger, due, listening, datetime.now(UTC))
        try:
            self.ledger.save(self.home)
        except OSError:
            # On a full disk, telling people twice beats not telling them.
            for receiver in listening:
                for message in due:
                    receiver.send(message)
            raise

    def log_incidents(self) -> None:
        if past := [
            each for each in self.found if each.told is Notified.HISTORY and not each.is_open
        ]:
            log.info("Recorded %s, which `stdm alerts` lists:", count(len(past), "past incident"))
            for incident in past[-_MOST_PAST_SHOWN:]:
                log.info("  %s", messages.line(incident))
        for incident in self.ledger.incidents:
            # The run itself tells of the pipeline's troubles.
            is_told = incident.trouble not in (None, Trouble.CREDIT_BUDGET)
            if is_told or self.ledger.silenced_until(incident, self.now):
                continue
            if incident.is_open:
                log.warning("Warning: open alert: %s", messages.line(incident))
            elif incident.id in self.first_announced:
                log.warning("Warning: alert, now over: %s", messages.line(incident))

    def _settings(self) -> Alerts:
        try:
            return self.home.settings.alerts
        except UsageError:  # The failure to tell of may be a wrong setting.
            return Alerts()


def report(home: Home, now: datetime, trouble: Trouble, detail: str) -> None:
    """Announce that a run went wrong, without hiding its error behind another."""
    with suppress(OSError, StdmError):
        watch = Watch.load(home, now)
        watch.note(trouble, detail)
        watch.notify()


def report_failure_to_start(home: Home) -> None:
    detail = "A run could not start. `stdm run` says why."
    report(home, datetime.now(UTC), Trouble.FAILED_RUN, detail)


@contextmanager
def starting(home: Home) -> Iterator[None]:
    """Reports a failure from before a run has the lock: in its settings, or its own models."""
    try:
        check_rules(home)
        yield
    except Exception:
        if home.state.is_dir():
            with suppress(OSError, StdmError), home.lock():
                report_failure_to_start(home)
        raise
