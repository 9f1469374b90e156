"""A skill's own questions become gates, word for word, without the skill knowing of us."""

import json
import time

from engine.errors import UserError
from engine.hosts.agents.dialects import Asked, Event, Json
from engine.lane import assignment, gates
from engine.lane.identity import Lane
from engine.store.database import Store


def ask_as_gates(store: Store, lane: Lane, event: Event, wait: float) -> Json:
    """One gate a question, all in one round. They take no slots: each subagent's launch takes its own."""
    questions = event.questions()
    refs = _unticked_refs(store, lane)
    standing = [
        gates.present(store, lane, _gate(lane, asked, refs if number == 0 else {}), admit=False)
        for number, asked in enumerate(questions)
    ]
    deadline = time.monotonic() + wait
    answers = [gates.await_answer(store, lane, gate, max(0, deadline - time.monotonic())) for gate in standing]
    given = [(asked, answer) for asked, answer in zip(questions, answers, strict=True) if answer]
    if len(given) < len(questions):
        so_far = [f"Answered already, {asked.text!r}: {_words(lane, answer)}" for asked, answer in given]
        raise UserError(
            "\n".join(["The human has not answered everything yet.", *so_far]),
            "Your questions stand as gates, and the answers will come as messages. Do not ask again: end your turn.",
        )
    words = [(asked, _words(lane, answer)) for asked, answer in given]
    return event.answer(words, _note(lane, [answer for _, answer in given]))


def _gate(lane: Lane, asked: Asked, refs: dict[str, str]) -> gates.Question:
    described = [f"{label}: {description}" for label, description in asked.options.items() if description]
    text = "\n\n".join(filter(None, [asked.text, "\n".join(described)]))
    if asked.several and lane.stage != "land":  # the lander's items can only be refs
        return gates.Question(text, items={label: label for label in asked.options})
    return gates.Question(text, list(asked.options), refs)


def _unticked_refs(store: Store, lane: Lane) -> dict[str, str]:
    """The lander may merge only what the human ticks in its gate, so its question carries the merge order."""
    if lane.stage != "land":
        return {}
    query = "SELECT delivered FROM gates WHERE run = ? AND fleet = ? AND delivered IS NOT NULL"
    ticked = {ref for row in store.db.execute(query, (lane.run, lane.fleet)) for ref in json.loads(row[0])["items"]}
    return {
        it["ref"]: " ".join(filter(None, [it["ref"], it.get("pr"), f"({it['fleet']}, {it['verdict']})", it["summary"]]))
        for it in json.loads(assignment.latest(store, lane) or "{}").get("merge_order", [])
        if it["ref"] not in ticked
    }


def _words(lane: Lane, answer: gates.Answer) -> str:
    chosen = [] if lane.stage == "land" else answer.items
    return ", ".join(filter(None, [answer.option, *chosen, answer.text])) or "None of these"


def _note(lane: Lane, answers: list[gates.Answer]) -> str:
    lines = [f"Concurrency stays at {lane.concurrency}, whatever was answered."]
    if lane.stage == "land":
        pins = {ref: commit for answer in answers for ref, commit in answer.pins.items()}
        lines.append(f"The refs ticked here, each to land only at this commit: {json.dumps(pins)}.")
    if ticked := [item for answer in answers for item in answer.items]:
        lines.append(f"Each of these needs a handoff record with it as `item`: {json.dumps(ticked)}.")
    lines += [f"Your assignment is now: {json.dumps(it.assignment)}" for it in answers if it.assignment][-1:]
    return "\n".join(lines)
