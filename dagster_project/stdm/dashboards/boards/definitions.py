"""The six boards. A measure is named as in `dbt/metrics.yml`, which has its formula."""

from collections.abc import Sequence
from typing import Any

from stdm.dashboards.boards import datasets
from stdm.dashboards.boards.combined import combined, over_inputs, weeks
from stdm.dashboards.boards.model import (
    GRID_WIDTH,
    Board,
    Chart,
    Dataset,
    Field,
    Kind,
    Unit,
    dimension,
    measure,
)
from stdm.metrics import BANDS, METRICS

_BY_FACT = {
    each.fact: each for each in vars(datasets).values() if isinstance(each, Dataset) and each.fact
}
_SERIES = {
    "teal": ["deflected", "Deflection rate", "admitted", "p90"],
    "orange": ["escalated", "Escalation rate"],
    "red": ["abandoned", "held", "Error rate", "p99"],
    "grey": ["not scored", "(other)", "Other", "p95 of answered turns"],
    "blue": ["ambiguous", "Sessions", "Turns", "User turns", "Findings", "Hours", "p50"],
    "slate": ["unengaged"],
    "purple": ["p95", "p95 TTFR"],
}
COLOURS = {name: colour for colour, names in _SERIES.items() for name in names}
"""Of the series whose colour means something. The others take theirs from the tool's scheme."""


def chart(
    title: str, kind: Kind, by: Sequence[Field], *measures: str | Field, **options: Any
) -> Chart:
    """Over the dataset of the first measure's fact. `options` are those of Chart."""
    fields = tuple(measure(each) if isinstance(each, str) else each for each in measures)
    metric = next(field.metric for field in fields if field.metric)
    if len(fields) == 1:
        options.setdefault("description", metric.description)
    dataset = options.pop("dataset", _BY_FACT[metric.fact])
    return Chart(title, kind, dataset, tuple(by), fields, **options)


def tiles(names: Sequence[str]) -> tuple[Chart, ...]:
    width = GRID_WIDTH // len(names)
    fields = map(measure, names)
    return tuple(chart(f.label, Kind.NUMBER, (), f, width=width, is_summary=True) for f in fields)


def trend(title: str, *measures: str | Field, **options: Any) -> Chart:
    return chart(title, Kind.LINES, [DATE], *measures, **options)


def ranking(title: str, by: Sequence[Field], *measures: str | Field, **options: Any) -> Chart:
    """A table, with the highest of its first measure on top."""
    first = measure(measures[0]) if isinstance(measures[0], str) else measures[0]
    return chart(title, Kind.TABLE, by, *measures, **{"order": first, "limit": 50} | options)


def distribution(title: str, label: str, band: str, counted: Field, **options: Any) -> Chart:
    value = BANDS[band].value
    by, order = [dimension(label, band, of=value)], Field("Least", f"min({value})", Unit.COUNT)
    return chart(title, Kind.BARS, by, counted, order=order, is_descending=False, **options)


def latest(title: str, dataset: Dataset, when: Field, *columns: Field, **options: Any) -> Chart:
    """Rows as they are, the newest first."""
    options.setdefault("width", GRID_WIDTH)
    return Chart(title, Kind.TABLE, dataset, (when, *columns), order=when, limit=50, **options)


def _percentiles(stem: str) -> list[Field]:
    return [measure(f"{stem}_p{rank}_ms", f"p{rank}") for rank in (50, 90, 95, 99)]


def _verdicts(title: str, column: str) -> Chart:
    """Turns that nothing rated are a bar too, so an org without ratings sees why."""
    by, turns = [dimension(title, f"{column}_label", of=column)], measure("user_turn_count")
    return chart(title, Kind.BARS, by, turns, where="is_user_turn", order=turns, width=4)


DATE = dimension("Date", "metric_date", Unit.DATE)
AGENT = dimension("Agent", "agent_name")
_TOPIC = dimension("Topic", "topic_label", of="topic")
_ACTION = dimension("Action", "action_name", of="step_name")
_FINDING = dimension("Finding", "finding")
_SESSION = dimension("Session", "session_id", Unit.ID)
# One of the latest day. PostgreSQL has no max_by.
_EXAMPLE = Field(
    "Example session", "substr(max(cast(metric_date as varchar) || session_id), 11)", Unit.ID
)
_SINCE = dimension("Since (UTC)", "first_at", Unit.TIME)
_INCIDENT = dimension("Incident", "summary")
_STATUS = dimension("Status", "status")

ABOUT = Chart(
    "About this data",
    Kind.TABLE,
    datasets.NOTES,
    (Field("Coverage, before any filter", "note"),),
    width=GRID_WIDTH,
)
INCIDENTS = latest(
    "Recent incidents",
    datasets.INCIDENTS,
    _SINCE,
    dimension("Last seen (UTC)", "last_at", Unit.TIME),
    _STATUS,
    AGENT,
    _INCIDENT,
    dimension("Likely cause", "cause"),
    description="Of live traffic, on any version and channel.",
    width=7,
    is_summary=True,
)

_HEADLINE = (
    *("session_count", "engagement_rate", "escalation_rate", "deflection_rate"),
    *("error_rate", "ttfr_p95_ms"),
)
_OF_AGENTS = ("session_count", "escalation_rate", "error_rate", "ttfr_p95_ms")
OVERVIEW = Board(
    "overview",
    "Overview",
    "How the agents are doing, what has changed, and what needs attention.",
    (
        (ABOUT,),
        tiles(_HEADLINE),
        (
            weeks("The latest 7 days against the 7 before", "weeks", _HEADLINE, width=6),
            latest(
                "Open incidents",
                datasets.INCIDENTS,
                _SINCE,
                AGENT,
                _INCIDENT,
                description="Only the Agent filter applies.",
                where="resolved_at is null",
                width=6,
                is_bi_only=True,
            ),
        ),
        (
            chart(
                "Sessions by outcome",
                Kind.STACK,
                [DATE, dimension("Outcome", "outcome_label", of="outcome")],
                "session_count",
                is_summary=True,
            ),
            trend(
                "Deflection and escalation",
                "deflection_rate",
                "escalation_rate",
                description="Of engaged sessions; for deflection, of those that are scored.",
                is_summary=True,
            ),
        ),
        (
            ranking(
                "Agents",
                [AGENT],
                *(measure(over_inputs(name)) for name in _OF_AGENTS),
                dataset=combined("agents", _OF_AGENTS),
                width=5,
                is_summary=True,
            ),
            INCIDENTS,
        ),
        (trend("Error rate by day", "error_rate"), trend("p95 TTFR by day", "ttfr_p95_ms")),
    ),
)

_ANSWERED = measure("answered_turn_count", "Turns")
LATENCY = Board(
    "latency",
    "Latency",
    "How long users wait for a reply, and for what.",
    (
        (ABOUT,),
        (
            trend(
                "Time to first response",
                *_percentiles("ttfr"),
                description=METRICS["ttfr_p95_ms"].description,
                is_summary=True,
            ),
            trend(
                "Turn duration",
                *_percentiles("turn_duration"),
                measure("answered_turn_duration_p95_ms", "p95 of answered turns"),
                description=f"{METRICS['turn_duration_p95_ms'].description} "
                "Only the p95 of answered turns is of the same turns as TTFR.",
            ),
        ),
        (
            distribution(
                "Turns by time to first response",
                "Time to first response",
                "ttfr_band",
                _ANSWERED,
                where="ttfr_ms is not null",
            ),
            chart(
                "Where the mean wait goes",
                Kind.STACK,
                [DATE],
                *(f"wait_{part}_mean_ms" for part in ("llm", "action", "routing", "other")),
                description="In answered turns whose steps have arrived.",
                is_summary=True,
            ),
        ),
        (
            ranking(
                "Slowest actions",
                [_ACTION],
                measure("action_duration_p95_ms", "p95"),
                measure("action_duration_p50_ms", "p50"),
                "action_run_count",
                where="duration_ms is not null",
                if_empty="No action ran in this period.",
            ),
            ranking(
                "Slowest topics",
                [_TOPIC],
                "ttfr_p95_ms",
                "ttfr_p50_ms",
                _ANSWERED,
                where="ttfr_ms is not null",
            ),
        ),
    ),
)

_NO_ERROR = "No step failed in this period."
ERRORS = Board(
    "errors",
    "Errors",
    "What fails, how often, and in which sessions.",
    (
        (ABOUT,),
        (
            trend("Turns with a failed step", "error_rate", is_summary=True),
            ranking(
                "Failing actions",
                [_ACTION],
                "action_failure_count",
                "action_run_count",
                measure("action_error_rate", "Failure rate"),
                if_empty="No action ran in this period.",
                is_summary=True,
            ),
        ),
        (
            ranking(
                "Error patterns",
                [dimension("Pattern", "error_pattern")],
                "error_count",
                "failed_session_count",
                Field("Last (UTC)", "max(started_at)", Unit.TIME),
                _EXAMPLE,
                description="<*> stands for an id, a number or a quoted value.",
                if_empty=_NO_ERROR,
                width=GRID_WIDTH,
            ),
        ),
        (
            latest(
                "Latest errors: open one with stdm session ID",
                datasets.ERRORS,
                dimension("When (UTC)", "started_at", Unit.TIME),
                AGENT,
                dimension("Step", "step_name"),
                dimension("Error", "error_message"),
                _SESSION,
                if_empty=_NO_ERROR,
            ),
        ),
    ),
)

_NO_FINDING = "No fault was found in this period."
TOPICS = Board(
    "topics",
    "Topics and conversations",
    "What users ask about, how conversations move, and where they go wrong.",
    (
        (ABOUT,),
        (
            chart(
                "User turns by topic",
                Kind.STACK,
                [DATE, dimension("Topic", "leading_topic", of="topic")],
                "user_turn_count",
                description="The seven busiest topics of all time, and the rest as (other).",
                where="is_user_turn",
                is_summary=True,
            ),
            ranking(
                "Busiest topics",
                [_TOPIC],
                "user_turn_count",
                "error_rate",
                description="By turns with a user message. The error rate is of those turns.",
                where="is_user_turn",
                is_summary=True,
            ),
        ),
        (
            distribution(
                "Ended sessions by number of turns",
                "Turns",
                "turn_band",
                measure("ended_session_count", "Sessions"),
                description="The welcome turn counts.",
                where="is_ended",
            ),
            ranking(
                "Moves between topics",
                [dimension("From", "from_topic"), dimension("To", "to_topic")],
                "transition_count",
                if_empty="No session changed topic in this period.",
            ),
        ),
        (
            chart(
                "Loops and other findings",
                Kind.STACK,
                [DATE],
                "finding_count",
                if_empty=_NO_FINDING,
            ),
            ranking(
                "Commonest findings",
                [_FINDING],
                "finding_session_count",
                _EXAMPLE,
                description="For what to try, run stdm findings.",
                if_empty=_NO_FINDING,
            ),
        ),
        (
            latest(
                "Latest findings: open one with stdm session ID",
                datasets.FINDINGS,
                dimension("When (UTC)", "found_at", Unit.TIME),
                _FINDING,
                dimension("Detail", "detail"),
                _SESSION,
                if_empty=_NO_FINDING,
            ),
        ),
    ),
)

_TRUST = ("adherence_rate", "groundedness_rate", "positive_feedback_rate")
_COST_AND_TRUST = ("total_tokens", "credits", "cost_usd", *_TRUST)
COST = Board(
    "cost",
    "Cost and trust",
    "What the agents use, and how their answers are rated.",
    (
        (ABOUT,),
        tiles(_COST_AND_TRUST),
        (
            chart(
                "Tokens by model",
                Kind.STACK,
                [DATE, dimension("Model", "model_label", of="model")],
                "call_tokens",
                where="session_id is not null",
            ),
            chart("Flex Credits by agent", Kind.STACK, [DATE, AGENT], "credits", is_summary=True),
        ),
        (
            trend(
                "Trust over time",
                *_TRUST,
                description="Each is a share of what was rated.",
                ceiling=1,
                is_summary=True,
            ),
            ranking(
                "Use per session",
                [AGENT],
                measure("tokens_per_session", "Mean tokens"),
                measure("token_counted_session_count", "Sessions with tokens"),
                measure("credits_per_session", "Mean credits"),
                measure("costed_session_count", "Sessions with credits"),
                "audit_coverage_rate",
                description="Each mean is of the sessions counted beside it. "
                "Audit coverage is the share of LLM steps whose tokens are known.",
                order=measure("session_count"),
            ),
        ),
        (
            _verdicts("Instruction adherence", "adherence"),
            _verdicts("Groundedness", "groundedness"),
            _verdicts("Feedback", "feedback"),
        ),
        (weeks("Cost and trust in the latest 7 days", "cost_weeks", _COST_AND_TRUST, GRID_WIDTH),),
    ),
)

PIPELINE = Board(
    "pipeline",
    "Pipeline health",
    "What has landed, how late, and what the checks found, as of the last published run.",
    (
        (ABOUT,),
        tiles(("delivery_count", "held_delivery_count", "new_row_count", "set_aside_row_count")),
        (
            chart("Rows landed", Kind.STACK, [DATE, _STATUS], "landed_row_count"),
            Chart(
                "Lag from the newest row to its landing",
                Kind.STACK,
                datasets.DELIVERIES,
                (DATE,),
                (Field("Hours", "min(lag_hours)", Unit.NUMBER),),
                "The shortest lag of each day, in hours.",
            ),
        ),
        (
            ranking(
                "Source tables",
                [dimension("Table", "source_table")],
                "new_row_count",
                "held_row_count",
                "set_aside_row_count",
                Field(
                    "Newest row (UTC)",
                    "max(case when status = 'admitted' then newest_row_at end)",
                    Unit.TIME,
                ),
                where="source_table is not null",
                limit=None,
            ),
            ranking(
                "Checks, the worst first",
                [
                    dimension("Verdict", "verdict"),
                    dimension("Rule", "rule_name", of="rule"),
                    dimension("Found", "message_label", of="message"),
                ],
                "check_count",
                description="For the present state, run stdm status.",
                order=Field("Place", "min(place)", Unit.COUNT),
                is_descending=False,
                limit=100,
            ),
        ),
    ),
)

BOARDS = (OVERVIEW, LATENCY, ERRORS, TOPICS, COST, PIPELINE)
