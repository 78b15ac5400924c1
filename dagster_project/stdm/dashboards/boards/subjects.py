"""The boards of one subject each. A measure is named as in `dbt/metrics.yml`."""

from stdm.dashboards.boards import datasets
from stdm.dashboards.boards.combined import added_wait, weeks
from stdm.dashboards.boards.model import (
    GRID_WIDTH,
    Board,
    Chart,
    Field,
    Kind,
    Unit,
    dimension,
    measure,
)
from stdm.dashboards.boards.parts import (
    AGENT,
    CREDITS,
    DATE,
    INCIDENTS,
    TOP,
    chart,
    distribution,
    latest,
    ranking,
    tiles,
    trend,
)
from stdm.metrics import METRICS
from stdm.troubleshoot.intents import FAILING

_TOPIC = dimension("Topic", "topic_label", of="topic")
_ACTION = dimension("Action", "action_name", of="step_name")
_FINDING = dimension("Finding", "finding")
_SESSION = dimension("Session", "session_id", Unit.ID)
# One of the latest day. PostgreSQL has no max_by.
_EXAMPLE = Field(
    "Example session", "substr(max(cast(metric_date as varchar) || session_id), 11)", Unit.ID
)


def _percentiles(stem: str) -> list[Field]:
    return [measure(f"{stem}_p{rank}_ms", f"p{rank}") for rank in (50, 90, 95, 99)]


def _verdicts(title: str, column: str) -> Chart:
    """Turns that nothing rated are a bar too, so an org without ratings sees why."""
    by, turns = [dimension(title, f"{column}_label", of=column)], measure("user_turn_count")
    return chart(title, Kind.BARS, by, turns, where="is_user_turn", order=turns, width=4)


_NO_ACTION = "No action ran in this period."
_ANSWERED = measure("answered_turn_count", "Turns")
LATENCY = Board(
    "latency",
    "Latency",
    "How long users wait for a reply, and for what.",
    (
        *TOP,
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
            added_wait(
                "Actions by added wait",
                datasets.ACTIONS,
                _ACTION,
                "action_duration_mean_ms",
                "action_duration_p99_ms",
                if_empty=_NO_ACTION,
            ),
            added_wait(
                "Topics by added wait",
                datasets.TURNS,
                _TOPIC,
                "ttfr_mean_ms",
                "ttfr_p99_ms",
                where="ttfr_ms is not null",
            ),
        ),
        (
            chart(
                "p95 duration by action",
                Kind.LINES,
                [DATE, _ACTION],
                "action_duration_p95_ms",
                if_empty=_NO_ACTION,
            ),
            chart(
                "p95 TTFR by topic",
                Kind.LINES,
                [DATE, _TOPIC],
                "ttfr_p95_ms",
                where="ttfr_ms is not null",
            ),
        ),
        (INCIDENTS,),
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
                *(measure(f"action_duration_p{rank}_ms", f"p{rank}") for rank in (99, 95, 50)),
                "action_run_count",
                description="By p99, because one bad day in a month hardly moves the p95.",
                where="duration_ms is not null",
                if_empty=_NO_ACTION,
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
        *TOP,
        (
            trend("Turns with a failed step", "error_rate", is_summary=True),
            ranking(
                "Failing actions",
                [_ACTION],
                "action_failure_count",
                "action_run_count",
                measure("action_error_rate", "Failure rate"),
                if_empty=_NO_ACTION,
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
        *TOP,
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
            ranking(
                "Intents that fail most",
                [dimension("Intent", "intent")],
                "moment_failure_rate",
                "moment_count",
                "moment_escalation_rate",
                "moment_abandonment_rate",
                "moment_quality_score",
                description="A request failed if it was the last of an escalated or abandoned "
                "session. Rare intents rank lower. Salesforce's Agent Optimization names them.",
                where="intent is not null",
                order=Field("Failing", FAILING, Unit.RATE),
                if_empty="No intents have arrived for this period.",
                width=7,
            ),
            ranking(
                "Searches of knowledge",
                [dimension("Retriever", "retriever_label", of="retriever")],
                "retrieval_count",
                "unanswered_retrieval_rate",
                "faithfulness",
                description="As rated by Salesforce's Knowledge/RAG Quality Data and Metrics.",
                if_empty="No ratings have arrived for this period.",
                width=5,
            ),
        ),
        (
            ranking(
                "Escalations by topic",
                [_TOPIC],
                measure("escalated_session_count", "Escalated"),
                measure("session_count"),
                "escalation_rate",
                dataset=datasets.SESSION_TOPICS,
                description="A session counts under each topic that its user raised.",
                is_summary=True,
            ),
            distribution(
                "Escalated sessions by number of turns",
                "Turns",
                "turn_band",
                measure("escalated_session_count", "Sessions"),
                description="How far in they were handed over. The welcome turn counts.",
                where="is_escalated",
                if_empty="No session was escalated in this period.",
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
_USE = ("cost_per_session", "cost_usd", "credits", "total_tokens")
COST = Board(
    "cost",
    "Cost and trust",
    "What the agents use, and how their answers are rated.",
    (
        *TOP,
        tiles(_USE),
        tiles(_TRUST),
        (CREDITS,),
        (
            trend("Cost per session by day", "cost_per_session", is_summary=True),
            trend("Tokens per session by day", "tokens_per_session"),
        ),
        (
            chart(
                "Flex Credits, metered and estimated",
                Kind.STACK,
                [DATE],
                measure("metered_credits", "Metered"),
                measure("estimated_credits", "Estimated"),
                description="Estimated from action steps, where no usage data has arrived.",
            ),
            chart(
                "Tokens, prompt and completion",
                Kind.STACK,
                [DATE],
                measure("prompt_tokens", "Prompt"),
                measure("completion_tokens", "Completion"),
                description="Sent to the model, and written by it.",
            ),
        ),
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
        (weeks("Cost and trust in the latest 7 days", "cost_weeks", _USE + _TRUST, GRID_WIDTH),),
    ),
)
