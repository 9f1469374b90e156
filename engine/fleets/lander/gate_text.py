"""How the lander's gate shows its queue."""

from collections.abc import Sequence

from engine.fleets.lander.queue import Offer, Queue
from engine.fleets.project_check import check_name
from engine.hosts.git.command import Git
from engine.hosts.git.diffs import Diffstat, diffstats
from engine.lane.documents import Assignment
from engine.text import count, one_line, some_of


def gate_text(assignment: Assignment, queue: Queue) -> str:
    base, pulls = assignment.base_branch, sum(bool(offer.work.pr) for offer in queue.offers)
    check = check_name(assignment.repo)
    lines = [f"Tick what to land on {base}. Each lands at the commit shown, in this order."]
    lines.append(
        f"Each merge is first tested with `{check}`; one that conflicts or turns it red is left out."
        if check
        else "No tests ran, and none will: there is no `check` under [repo]. A merge that conflicts is left out."
    )
    if pulls < len(queue.offers):
        lines.append(f"Branches land on your local {base}. Nothing is pushed.")
    if pulls:
        lines.append(f"Pull requests are merged on GitHub, into its {base}.")
    if left_out := queue.withheld + queue.unreachable:
        lines += ["", "Not on offer:", *(f"- {work.pr or work.ref}: {why}" for work, why in left_out)]
    return "\n".join(lines)


def labels(offers: Sequence[Offer], assignment: Assignment, git: Git) -> dict[str, str]:
    """By item id: all that the operator needs to decide on it, in one line."""
    bases = {offer.base for offer in offers}
    stats = {base: diffstats(git, base, [offer.commit for offer in offers if offer.base == base]) for base in bases}
    return {offer.id: _label(offer, assignment, stats[offer.base].get(offer.commit)) for offer in offers}


def _label(offer: Offer, assignment: Assignment, stat: Diffstat | None) -> str:
    work = offer.work
    moved = bool(work.commit) and work.commit != offer.commit
    generated = [step.path for step in work.regenerate]
    facts = [
        f"{work.verdict} at {work.commit[:8]}, CHANGED SINCE" if moved else work.verdict,
        "degraded" if work.degraded else "",
        "" if assignment.repo.check else "no tests ran",
        f"{count(stat.files, 'file')} +{stat.added} -{stat.removed}" if stat else "no commit in common with the base",
        offer.obstacle,
        _listed("stands on", work.stands_on),
        _listed("conflicts with", work.conflicts),
        _listed("leaves you to regenerate" if work.pr else "regenerates", generated),
        f"from run {work.run}" if work.run and work.run != assignment.run else "",
    ]
    what = f"{work.fleet}: {work.summary[:200]}" if work.summary else work.fleet
    return one_line(" · ".join([f"{offer.name} @ {offer.commit[:8]}", *filter(None, facts), what]))


def _listed(words: str, names: Sequence[str]) -> str:
    return f"{words} {some_of(names)}" if names else ""
