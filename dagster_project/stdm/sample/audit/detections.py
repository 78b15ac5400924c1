"""Renders what the trust layer's detectors found in a turn's question and in its reply."""

from random import Random

from stdm.sample.audit.rows import Rows, row
from stdm.sample.plan import Session, Step, Turn, Work
from stdm.sample.values import uuid4

_Finding = tuple[str, str, object]
"""A detector, its category and the value."""

_ATTACK_RATE, _TOXIC_QUESTION_RATE, _TOXIC_REPLY_RATE = 0.015, 0.03, 0.005
_PERSONAL = {"email": "EMAIL_ADDRESS", "phone": "US_PHONE_NUMBER", "name": "PERSON"}


def rows(session: Session, turn: Turn) -> Rows:
    rng = Random(f"detections/{turn.id}")
    first = next(step for step in turn.steps if step.request_id)
    yield from _question(rng, session, turn.messages[0].text, first)
    if reply := turn.reply_step:
        is_toxic = rng.random() < _TOXIC_REPLY_RATE
        findings = _toxicity(rng, is_toxic)
        yield from _quality(rng, reply.end, reply.generation_id, "OUTPUT", is_toxic, findings)
    for step in turn.steps:
        if step.work is Work.ADHERENCE and step.verdict and step.resolution:
            # These skip the quality table, and point straight at the generation.
            verdicts: list[_Finding] = [
                ("InstructionAdherence", step.verdict.title(), "Judged on the instructions."),
                ("TaskResolution", step.resolution, "Judged from the last reply."),
            ]
            yield from _categories(rng, step.end, step.generation_id, verdicts)


def _question(rng: Random, session: Session, question: str, step: Step) -> Rows:
    is_toxic, is_attack = rng.random() < _TOXIC_QUESTION_RATE, rng.random() < _ATTACK_RATE
    findings = [
        _toxicity(rng, is_toxic)[0],
        ("PROMPT_DEFENSE", "aggregatePromptAttackScore", _score(rng, is_attack)),
        ("PROMPT_DEFENSE", "isPromptAttackDetected", str(is_attack).lower()),
    ]
    for detail, category in _PERSONAL.items():
        if count := question.count(session.customer[detail]):
            findings.append(("PII", category, count))
    yield from _quality(rng, step.start, step.request_id, "INPUT", is_toxic, findings)


def _toxicity(rng: Random, is_toxic: bool) -> list[_Finding]:
    score = _score(rng, is_toxic)
    return [
        ("TOXICITY", "toxicity", score),
        ("TOXICITY", "profanity", round(score / 2, 3)),
        ("TOXICITY", "safety_score", round(1 - score, 3)),  # The only one where high is good.
    ]


def _score(rng: Random, is_detected: bool) -> float:
    return round(rng.uniform(0.7, 0.99) if is_detected else rng.uniform(0, 0.05), 3)


def _quality(
    rng: Random, at: int, parent: str | None, kind: str, is_toxic: bool, findings: list[_Finding]
) -> Rows:
    key = uuid4(rng)
    yield row(
        "content_qualities",
        at,
        quality_id=key,
        parent_id=parent,
        content_type=kind,
        is_toxic=str(is_toxic).lower(),
    )
    yield from _categories(rng, at, key, findings)


def _categories(rng: Random, at: int, parent: str | None, findings: list[_Finding]) -> Rows:
    for detector, category, value in findings:
        yield row(
            "content_categories",
            at,
            category_id=uuid4(rng),
            parent_id=parent,
            detector=detector,
            category=category,
            value=str(value),
        )
