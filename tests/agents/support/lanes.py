"""Skill fleets in a real run."""

import json

from engine.crew.registry import get_member
from tests.agents.support.crew import Agent, ours
from tests.support.repos import write

SKILL = """# A fleet

Hunt for heffalumps.

## Flags

| Flag | Effect |
|---|---|
| `--concurrency` | Cap concurrent hunts |
| `--report-only` | List the heffalumps and stop |
"""


def skill_fleet(folder, host, **settings):
    """A fleet's table, for a skill installed outside the repository."""
    write(folder, {"hunt/SKILL.md": SKILL})
    skill = str(folder / "hunt/SKILL.md")
    return {"skill": skill, "backend": host, "emits": ["branches"], "report_only": False, **settings}


def playing(model, fleet):
    return model.mind(f"You are the fleet {fleet},")


class Lane(Agent):
    """A lane's agent, once it has begun and taken its assignment."""

    def __init__(self, store, run, fleet, mind):
        member = run.until(lambda _: run.lane(fleet)["member"], f"{fleet}'s member")
        super().__init__(store, get_member(store, member), mind)
        self.opening = self.begin()
        self.assignment = json.loads(self.take_message())

    def call(self, call, document):
        """A call that reads a document, in the form that the briefing shows."""
        return self.mind.run(f"{ours(call)} <<'END'\n{document}\nEND")

    def hand_off(self, item, **record):
        record = {"fleet": self.member.name, "item": item, "summary": "It's done; no git merge.", **record}
        return self.call("lane handoff --file -", json.dumps(record))

    def finish(self, *flags):
        """The conductor closes the pane, so no reply is awaited."""
        self.mind.start(ours(" ".join(["lane done", *flags])))
