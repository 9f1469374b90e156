"""The facts of a finished run, for tests of the report."""

from engine.config.model import Config, Fleet
from engine.hosts.git.repository import Repository
from engine.lane.documents import Filing
from engine.plan.derive import authorized_plan
from engine.plan.model import Choices, Probe
from engine.report.model import LaneFacts, RunFacts
from engine.verify.model import LaneResult
from tests.support.repos import git


def lane(fleet, verdict="verified", filings=(), result=None, **facts):
    """`filings` are (title, path, line, rule), as far as given."""
    raised = [
        Filing(**dict(zip(("title", "path", "line", "rule", "body"), filing, strict=False))) for filing in filings
    ]
    outcome = LaneResult(**{"fleet": fleet, "verdict": verdict, "reason": "as its checks say", **(result or {})})
    return LaneFacts(result=outcome, wave=2, filings=raised, **facts)


def run_facts(repo, *lanes, run=1, probes=None, **more):
    """Each lane's fleet is a sweep with work; `probes` adds other sweeps."""
    probes = {each.result.fleet: Probe(depth=3) for each in lanes} | (probes or {})
    roster = [Fleet(name=name, command="true") for name in probes]
    return RunFacts(
        run=run,
        root=str(repo),
        repo=Repository.containing(str(repo)).common_dir,
        base_branch="main",
        base=git(repo, "rev-parse", "main"),
        config=Config(fleets=roster),
        plan=authorized_plan(roster, probes, Choices()),
        authorized_at=1000,
        ended_at=1100,
        lanes=list(lanes),
        **more,
    )
