"""The sensor that runs the job once new files have stopped changing, or a held one has gone."""

import dagster as dg
import msgspec

from stdm.common.wording import count
from stdm.defs.triggers import Target, Trigger
from stdm.home import Home
from stdm.ingest import inbox
from stdm.lake.store import Lake

TICK_SECONDS = 30

Stamps = dict[str, str]
_OPEN, _REMOVED = "open", "removed"


class _Cursor(msgspec.Struct):
    seen: Stamps = {}
    """The waiting files at the last tick."""
    asked: Stamps = {}
    """Those that have had their run. If it failed, trying again is the retry sensor's job."""


def sensor(target: Target) -> dg.SensorDefinition:
    @dg.sensor(
        name=target.keys.name("stdm_inbox"),
        description="Runs the job when the inbox has new files and none of them is still growing.",
        job_name=target.job_name,
        minimum_interval_seconds=TICK_SECONDS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def watch(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        before = msgspec.json.decode(context.cursor or "{}", type=_Cursor)
        try:
            waiting = _waiting(target.home())
        except FileNotFoundError:
            return dg.SensorResult(skip_reason="Files are being moved.")
        asked = dict(waiting.items() & before.asked.items())
        requests, reason = [], None
        if waiting == asked:
            reason = "Nothing new in the inbox."
        elif waiting != before.seen or _OPEN in waiting.values():
            reason = f"Waiting for {count(len(waiting) - len(asked), 'file')} to stop changing."
        else:
            requests, asked = [target.request(Trigger.INBOX)], waiting
        cursor = msgspec.json.encode(_Cursor(waiting, asked)).decode()
        return dg.SensorResult(requests, skip_reason=reason, cursor=cursor)

    return watch


def _waiting(home: Home) -> Stamps:
    """A held file stays new to the lake, but is worth a run only once it changes or is removed."""
    lake = Lake.open(home)
    held = {
        (source.origin, source.stamp.rpartition(":")[0])
        for delivery in lake.manifest.held
        for source in delivery.sources
        if source.is_current
    }
    files = inbox.new_files(lake)
    new = {(file.name, inbox.stamp(file.path)) for file in files}
    return (
        dict(new - held)
        | {file.name: _OPEN for file in inbox.being_written(files)}
        | {source.origin: _REMOVED for source in inbox.taken_out(lake)}
    )
