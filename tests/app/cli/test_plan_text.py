from app.cli.plan_text import render_plan
from engine.config.model import Fleet
from engine.plan.derive import derive
from engine.plan.model import Choices, Probe


def test_the_printed_plan():
    docs = {"emits": ["branches"], "edits": ["docs"], "generates": {"index": "make"}}
    roster = [Fleet(name="a", **docs), Fleet(name="b\x1b", **docs), Fleet(name="c"), Fleet(name="land", stage="land")]
    probes = {
        "a": Probe(depth=4),
        "b\x1b": Probe(depth=1),
        "c": Probe(status="failed", detail="exited with 1\nboom"),
        "land": Probe(depth=0),
    }
    assert render_plan(derive(roster, probes, Choices())).splitlines() == [
        "Budget: 3 slots, at most 2 a fleet, one pass, 8 fleets, 8h. CI signal: unread.",
        "",
        "Lanes",
        "  WAVE  FLEET  STAGE  DEPTH     SLOTS  AFTER",
        "  2     a      sweep  4         2      -",
        "  3     b␛     sweep  1         1      -",
        "  6     land   land   re-probe  2      a, b␛",
        "",
        "Excluded",
        "  FLEET  REASON        DETAIL",
        "  c      probe-failed  exited with 1",
        "                       boom",
        "",
        "Contention",
        "  generated: a × b␛ on index → merge in order, regenerating after each",
        "  region: a × b␛ on docs → different waves: a in wave 2, b␛ in wave 3",
        "",
        "Merge order",
        "  1. a, then regenerate index",
        "  2. b␛, then regenerate index",
        "",
        "Forks",
        "  reprobe:land: land has nothing to land yet, but lanes will emit branches. Look again at its wave?",
        "    reprobe   probe it again at its wave, and run it if there is work (recommended)",
        "    skip      leave it out",
        "",
        "Warnings",
        "  The CI signal is unread: the roster has no trust fleet.",
    ]
