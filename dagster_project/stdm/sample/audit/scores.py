"""Plans what Salesforce's judges make of a session, hours after it has gone quiet."""

from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby
from random import Random

from stdm.sample.plan import Session, Turn
from stdm.sample.values import DAY_MS, HOUR_MS, uuid4

_UNSCORED_RATE, _SKIPPED_RATE, _RESCORED_RATE = 0.08, 0.06, 0.15


class Scorer(StrEnum):
    DEFLECTION = "std_Deflection_Score"
    ABANDONMENT = "std_Abandonment_Score"
    QUALITY = "Quality_Score"
    CATEGORY = "AIE_Request_Category"
    EFFORT = "Customer_Effort"  # The org's own.


VALUES = {
    Scorer.DEFLECTION: ("0", "1", "2", "3", "4", "5"),
    Scorer.ABANDONMENT: ("TRUE", "FALSE", "Unsure"),
    Scorer.QUALITY: ("1", "2", "3", "4", "5"),
    Scorer.EFFORT: ("Low", "Medium", "High"),
}
# The weights of those values, when things went well and when they did not.
_WEIGHTS = {
    Scorer.DEFLECTION: ((1, 12, 6, 5, 10, 66), (6, 55, 16, 9, 6, 8)),
    Scorer.ABANDONMENT: ((35, 55, 10), (70, 22, 8)),
    Scorer.QUALITY: ((1, 3, 12, 34, 50), (30, 35, 22, 10, 3)),
    Scorer.EFFORT: ((70, 25, 5), (10, 30, 60)),
}


@dataclass(frozen=True, slots=True)
class Moment:
    id: str
    turns: tuple[Turn, ...]


@dataclass(frozen=True, slots=True)
class Score:
    id: str
    at: int
    scorer: Scorer
    value: str
    moment: Moment | None = None

    @property
    def is_passed(self) -> bool | None:
        """Only the org's own scorer has a pass mark."""
        return self.value != "High" if self.scorer is Scorer.EFFORT else None


@dataclass(frozen=True, slots=True)
class Scores:
    moments: list[Moment] = field(default_factory=list)
    given: list[Score] = field(default_factory=list)
    """Each scorer's, oldest first."""

    @property
    def standing(self) -> dict[tuple[Scorer, str | None], Score]:
        """The scores that no later one has replaced, by scorer and moment id."""
        return {(each.scorer, each.moment.id if each.moment else None): each for each in self.given}

    def latest(self, scorer: Scorer, moment_id: str | None = None) -> str | None:
        score = self.standing.get((scorer, moment_id))
        return score.value if score else None


def plan_scores(session: Session, now: int) -> Scores:
    """The scores that have been given by `now`."""
    rng, scores = Random(f"scores/{session.id}"), Scores()
    if not session.turns or rng.random() < _UNSCORED_RATE:
        return scores
    at = session.turns[-1].end + rng.randrange(4 * HOUR_MS, 5 * HOUR_MS)
    if at > now:
        return scores

    def judge(scorer: Scorer, at: int, last: Turn, moment: Moment | None = None) -> None:
        went_badly = last.has_failed or last.is_missed or last.reply_step is None
        [value] = rng.choices(VALUES[scorer], _WEIGHTS[scorer][went_badly])
        score = Score(uuid4(rng), at, scorer, value, moment)
        if at <= now:
            scores.given.append(score)

    for intent, turns in groupby(session.turns, lambda turn: turn.intent):
        if intent:
            moment = Moment(uuid4(rng), tuple(turns))
            scores.moments.append(moment)
            scores.given.append(Score(uuid4(rng), at, Scorer.CATEGORY, intent.name, moment))
            judge(Scorer.QUALITY, at, moment.turns[-1], moment)
    for scorer in (Scorer.DEFLECTION, Scorer.ABANDONMENT, Scorer.EFFORT):
        if rng.random() >= _SKIPPED_RATE:
            judge(scorer, at, session.turns[-1])
        if rng.random() < _RESCORED_RATE:
            judge(scorer, at + rng.randrange(HOUR_MS, 2 * DAY_MS), session.turns[-1])
    return scores
