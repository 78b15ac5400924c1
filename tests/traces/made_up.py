"""Small traces, and places to put them. Times are given in milliseconds after `START`."""

import json
from datetime import UTC, datetime, timedelta

START = datetime(2026, 10, 7, 9, 0, tzinfo=UTC)


def at(ms):
    return (START + timedelta(milliseconds=ms)).replace(tzinfo=None)


def step(kind, start=None, end=None, **fields):
    if start is not None:
        base = int(START.timestamp()) * 1000
        fields |= {"startExecutionTime": base + start, "endExecutionTime": base + (end or start)}
    return {"type": f"{kind}Step", **fields}


def action(name, start=None, end=None, **function):
    return step("Function", start, end, function={"name": name, **function})


def trace(*steps, plan="plan-1", session="session-1", topic="DefaultTopic"):
    ids = {"planId": plan, "sessionId": session}
    return {"type": "PlanSuccessResponse", **ids, "topic": topic, "plan": list(steps)}


def exchange(*middle, start=0, **ids):
    """A question, and a reply a second later."""
    question = step("UserInput", start, message="Is my bike ready?")
    return trace(question, *middle, step("PlannerResponse", start + 1000, message="Yes."), **ids)


def save(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding)
    return path


def project(root, *traces):
    """A Salesforce DX project, with everything that lies around its traces."""
    agent = root / ".sfdx" / "agents" / "Bike_Shop"
    save(root / "sfdx-project.json", {"packageDirectories": []})
    save(root / "force-app" / "empty.json", "")
    save(root / ".sfdx" / "sfdx-config.json", {"defaultusername": "dev"})
    save(agent / "index.md", "# Sessions")
    for each in traces:
        session = agent / "sessions" / each["sessionId"]
        save(session / "traces" / f"{each['planId']}.json", each)
        save(session / "traces" / "nothing.json", {})
        save(session / "metadata.json", {"planIds": []})
        save(session / "transcript.jsonl", "")
    return root
