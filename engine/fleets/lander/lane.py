"""The `land` fleet: its probe, and its lane from gate to records."""

from engine.environment import redact
from engine.errors import UserError
from engine.fleets import client
from engine.fleets.lander.gate_text import gate_text, labels
from engine.fleets.lander.landing import Lander
from engine.fleets.lander.queue import Offer, Queue, survey
from engine.fleets.pane import BOLD, CYAN, GREEN, RED, YELLOW, say
from engine.hosts.git.repository import Repository
from engine.lane.documents import Assignment, Evidence, Handoff, Status
from engine.text import count


def probe(assignment: Assignment) -> dict[str, object]:
    queue = survey(assignment, Repository.containing(assignment.root))
    return {
        "depth": len(queue.offers),
        "items": [{"id": offer.id, "title": offer.work.summary or offer.name} for offer in queue.offers],
        "unavailable": list(dict.fromkeys(why for _, why in queue.unreachable)),
        **({} if queue.offers else {"note": "nothing waits to land"}),
    }


def run_lane() -> None:
    assignment = client.await_assignment()
    repository = Repository.containing(assignment.root)
    queue = survey(assignment, repository)
    if not queue.offers:
        return _end_without_a_gate(assignment, queue)
    items = labels(queue.offers, assignment, repository.git)
    for text in items.values():
        say("○", CYAN, "waiting", text)
    say("?", YELLOW, "gate", f"tick what to land on {assignment.base_branch}")
    answer = client.gate(gate_text(assignment, queue), items=items)
    ticked = {offer.id: offer for offer in queue.offers if offer.id in answer.items}
    lander, landed = Lander(assignment, repository, queue.unlanded()), 0
    for place, offer in enumerate(ticked.values(), 1):
        say("▶", BOLD, f"{place}/{len(ticked)}", f"{offer.name} @ {offer.commit[:8]}")
        record = land_ticked(lander, offer, answer.pins.get(offer.id))
        client.handoff(record)
        landed += record.status is Status.DONE
        _show(record)
    say("■", BOLD, f"Landed {landed} of {count(len(ticked), 'ticked item')}." if ticked else "Nothing was ticked.")
    return client.done(quiet=not ticked)


def land_ticked(lander: Lander, offer: Offer, pin: str | None) -> Handoff:
    """Land one item if the conductor pinned it to the commit that we showed, and return its record."""
    fleet = lander.assignment.fleet
    try:
        if pin != offer.commit:
            raise UserError("It moved as the gate was being presented.", "Tick it again in the next run.")
        landed = lander.land(offer)
    except UserError as error:
        return _blocked(fleet, offer.id, offer.name, error)
    pull = [Evidence(kind="pr", ref=offer.work.pr)] if offer.work.pr else []
    return Handoff(
        status=Status.DONE,
        fleet=fleet,
        item=offer.id,
        summary=landed.summary,
        evidence=[*pull, Evidence(kind="commit", ref=landed.commit, note=f"on {lander.assignment.base_branch}")],
        next_steps=landed.next_steps,
    )


def _end_without_a_gate(assignment: Assignment, queue: Queue) -> None:
    for work, why in queue.withheld + queue.unreachable:
        say("–", YELLOW, work.pr or work.ref, why)
    for work, why in queue.unreachable:
        client.handoff(_blocked(assignment.fleet, work.pr or work.ref, work.pr or work.ref, UserError(why)))
    say("■", BOLD, "Nothing can land now.")
    client.done(quiet=not queue.unreachable)


def _blocked(fleet: str, item: str, name: str, error: UserError) -> Handoff:
    return Handoff(
        status=Status.BLOCKED,
        fleet=fleet,
        item=item,
        summary=f"Did not land {name}.",
        blocker=redact(error.cause).encode(errors="replace").decode(),
        next_steps=[error.remedy] if error.remedy else [],
    )


def _show(record: Handoff) -> None:
    if record.blocker:
        say("✗", RED, "not landed", "\n".join([record.blocker, *record.next_steps]))
    else:
        say("✓", GREEN, "landed", "\n".join([record.summary, *record.next_steps]))
