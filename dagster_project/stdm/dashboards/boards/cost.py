"""The Cost and trust board."""

from stdm.dashboards.boards.datasets import LLM_CALLS, SESSIONS, TURNS
from stdm.dashboards.boards.model import Board, Chart, Field, Kind, Unit
from stdm.dashboards.boards.parts import ABOUT, AGENT, DATE, count, ratio, share, tile, total


def _verdicts(title: str, column: str) -> Chart:
    """Turns that nothing rated are a bar too, so an org without ratings sees why."""
    turns = count("User turns")
    verdict = Field("Verdict", column)
    return Chart(title, Kind.BARS, TURNS, (verdict,), (turns,), "is_user_turn", turns, width=4)


_TOKENS = total("Tokens", "total_tokens")
_CREDITS = total("Flex Credits", "credits")
_ADHERENCE = ratio("High adherence", "sum(high_adherence_count)", "sum(adherence_rated_count)")
_GROUNDED = share(
    "Grounded", "groundedness = 'grounded'", among="groundedness not in ('not rated', 'small talk')"
)
_LIKED = share("Good feedback", "feedback = 'good'", among="feedback <> 'not rated'")

BOARD = Board(
    "cost",
    "Cost and trust",
    "What the agents use, and how their answers are rated.",
    (
        (ABOUT,),
        (
            tile(SESSIONS, _TOKENS, 2, "From the audit data."),
            tile(SESSIONS, _CREDITS, 2, "For actions, metered or estimated."),
            tile(SESSIONS, total("Action cost", "cost_usd", Unit.USD), 2, "Not an invoice."),
            tile(TURNS, _ADHERENCE, 2, "Of rated steps."),
            tile(TURNS, _GROUNDED, 2, "Of rated turns, without small talk."),
            tile(TURNS, _LIKED, 2, "Of turns with feedback."),
        ),
        (
            Chart(
                "Tokens by model",
                Kind.STACK,
                LLM_CALLS,
                (DATE, Field("Model", "model")),
                (Field("Tokens", "coalesce(sum(total_tokens), 0)", Unit.COUNT),),
            ),
            Chart("Flex Credits by agent", Kind.STACK, SESSIONS, (DATE, AGENT), (_CREDITS,)),
        ),
        (
            Chart(
                "Trust over time",
                Kind.LINES,
                TURNS,
                (DATE,),
                (_ADHERENCE, _GROUNDED, _LIKED),
                ceiling=1,
            ),
            Chart(
                "Use per session",
                Kind.TABLE,
                SESSIONS,
                (AGENT,),
                (
                    Field("Mean tokens", "avg(total_tokens)", Unit.COUNT),
                    Field("Mean credits", "avg(credits)", Unit.NUMBER),
                    ratio("Audit coverage", "sum(audited_llm_step_count)", "sum(llm_step_count)"),
                ),
                order=count("Sessions"),
                limit=50,
                description="Audit coverage is the share of LLM steps whose tokens are known.",
            ),
        ),
        (
            _verdicts("Instruction adherence", "adherence"),
            _verdicts("Groundedness", "groundedness"),
            _verdicts("Feedback", "feedback"),
        ),
    ),
)
