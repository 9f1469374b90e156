"""The rules of Select and Confirm, a test a sentence."""

import subprocess
import sys

import pytest

from engine.config.model import Budget, Fleet
from engine.errors import UserError
from engine.plan.derive import authorized_plan, derive, with_defaults
from engine.plan.model import Choices, Probe, QueueItem

UNKNOWN = Probe(status="unprobed")
BRANCHES = {"emits": ["branches"]}


def fleet(name, stage="sweep", depth=5, paths=(), **fields):
    """A fleet with its probe; `depth` may be the probe itself."""
    items = [QueueItem(id=path, paths=[path]) for path in paths]
    probe = depth if isinstance(depth, Probe) else Probe(depth=depth, items=items)
    return Fleet(name=name, stage=stage, **(BRANCHES if paths else {}) | fields), probe


def inputs(*fleets, trims=(), forks=None, selected=None, **budget):
    choices = Choices(budget=Budget(**budget), trims=list(trims), forks=forks or {}, selected=selected)
    return [each for each, _ in fleets], {each.name: probe for each, probe in fleets}, choices


def plan(*fleets, **choices):
    return derive(*inputs(*fleets, **choices))


def waves(plan):
    return {lane.fleet: lane.wave for lane in plan.lanes}


def reasons(plan):
    return {left.fleet: left.reason for left in plan.excluded}


def forks(plan):
    return {fork.id: fork.options for fork in plan.forks}


def slots(*fleets, **choices):
    return [lane.concurrency for lane in plan(*fleets, **choices).lanes]


STAGES = ("trust", "ideate", "intake", "sweep", "decide", "build", "measure", "land")
EVERY_STAGE = [fleet(stage, stage) for stage in STAGES]


def test_a_fleet_that_is_not_installed_is_missing_and_the_dag_degrades_around_it():
    made = plan(fleet("ci", "trust"), fleet("ideas", "ideate", Probe(status="missing")), fleet("issues", "intake"))
    assert reasons(made) == {"ideas": "missing"}
    assert made.lanes[1].after == ["ci"]


def test_with_none_at_all_say_so_and_stop():
    given = inputs(fleet("a", depth=Probe(status="missing")))
    assert "No fleet is installed" in derive(*given).warnings[0]
    with pytest.raises(UserError, match="No fleet is installed"):
        authorized_plan(*given)


def test_a_failed_probe_is_probe_failed_with_its_last_lines():
    [left] = plan(fleet("a", depth=Probe(status="failed", detail="exited with 3\nboom"))).excluded
    assert (left.reason, left.detail) == ("probe-failed", "exited with 3\nboom")


def test_absent_is_not_empty():
    made = plan(fleet("empty", depth=0), fleet("absent", depth=Probe(depth=0, unavailable=["gh is logged out"])))
    assert reasons(made) == {"empty": "empty", "absent": "unknown-depth"}
    assert "gh is logged out" in made.forks[0].question


def test_waves_come_from_the_stage():
    made = plan(*reversed(EVERY_STAGE))
    assert {lane.fleet: (lane.wave, set(lane.after)) for lane in made.lanes} == {
        "trust": (0, set()),
        "ideate": (1, {"trust"}),
        "intake": (2, {"ideate"}),
        "sweep": (2, {"trust"}),
        "decide": (3, {"intake"}),
        "build": (4, {"decide"}),
        "measure": (5, {"trust"}),
        "land": (6, set(STAGES) - {"land"}),
    }


def test_empty_waves_are_skipped_and_dependents_follow_what_an_absent_stage_followed():
    made = plan(*EVERY_STAGE, selected=["ideate", "build", "sweep"])
    assert [(lane.fleet, lane.wave, lane.after) for lane in made.lanes] == [
        ("ideate", 1, []),
        ("sweep", 2, []),
        ("build", 4, ["ideate"]),
    ]
    assert set(reasons(made).values()) == {"not-selected"}


def test_shed_the_lowest_known_depth_first_ties_to_the_later_in_the_roster():
    fleets = fleet("a", depth=2), fleet("b", depth=2), fleet("c", depth=9), fleet("perf", "measure", 1)
    assert reasons(plan(*fleets, max_fleets=2)) == {"b": "cap", "perf": "cap"}


def test_never_shed_trust_land_the_spine_or_by_an_unknown_depth():
    given = inputs(*EVERY_STAGE, fleet("vague", depth=UNKNOWN), max_fleets=2, forks={"depth:vague": "schedule"})
    made = derive(*given)
    assert reasons(made) == {"sweep": "cap", "measure": "cap"}
    assert made.over_cap == (
        "1 trust (trust) + 4 on the spine (ideate, intake, decide, build) + 1 land (land) + 1 of unknown depth (vague)"
        " = 7 fleets that the cap never sheds, 5 over the cap of 2."
    )


def test_over_the_cap_authorization_needs_a_trim_or_a_higher_cap():
    fleets = fleet("issues", "intake"), fleet("land", "land")
    with pytest.raises(UserError, match="1 over the cap of 1"):
        authorized_plan(*inputs(*fleets, max_fleets=1))
    assert len(authorized_plan(*inputs(*fleets, max_fleets=2)).lanes) == 2
    assert len(authorized_plan(*inputs(*fleets, max_fleets=1, trims=["issues"])).lanes) == 1


def test_an_empty_map_is_a_success():
    made = plan(fleet("a", paths=["a"]), fleet("b", paths=["b"]))
    assert (made.contention, waves(made)) == ([], {"a": 2, "b": 2})


def test_the_same_generated_path_is_resolved_by_the_merge_order():
    made = plan(
        fleet("late", "build", generates={"index": "make", "own": "make own"}, **BRANCHES),
        fleet("a", generates={"index": "gen"}, **BRANCHES),
        fleet("b", **BRANCHES),
        fleet("files", emits=["files"]),
    )
    assert [(found.collision, found.fleets, found.surface) for found in made.contention] == [
        ("generated", ["a", "late"], "index")
    ]
    steps = [(merge.fleet, [(step.path, step.command) for step in merge.regenerate]) for merge in made.merge_order]
    assert steps == [("a", [("index", "gen")]), ("b", []), ("late", [("index", "make")])]


def test_the_same_sequence_needs_different_waves():
    made = plan(fleet("a", sequences=["adr"]), fleet("b", sequences=["adr"]), fleet("adr", "decide", sequences=["adr"]))
    assert waves(made) == {"a": 2, "adr": 3, "b": 4}
    assert [(found.collision, found.surface) for found in made.contention] == [("sequence", "adr")]
    assert made.lanes[0].serialized_with == ["adr", "b"]


@pytest.mark.parametrize(
    ("edits", "path", "overlap"),
    [
        ("src/a", "src/a/x.py", True),
        ("./src//a/", "src/a", True),
        ("src/a/x.py", "src", True),
        (".", "x.py", True),
        ("src/**/*.py", "src/a/x.py", True),
        ("src/a", "src/ab.py", False),
        ("src/*.py", "docs/x.py", False),
        ("pages/[id].tsx", "pages/i.tsx", False),
        ("src", "", False),
    ],
)
def test_paths_overlap_by_whole_components(edits, path, overlap):
    made = plan(fleet("a", edits=[edits], **BRANCHES), fleet("b", paths=[path]))
    assert waves(made) == {"a": 2, "b": 3 if overlap else 2}
    assert [found.collision for found in made.contention] == ["region"] * overlap


def test_regions_collide_only_between_fleets_that_emit_branches_and_filers_only_in_the_report():
    made = plan(fleet("a", paths=["x"], emits=["branches", "filings"]), fleet("b", paths=["x"], emits=["filings"]))
    assert waves(made) == {"a": 2, "b": 2}
    assert [(found.collision, found.fleets) for found in made.contention] == [("filing", ["a", "b"])]


def test_only_sweeps_move():
    assert waves(plan(fleet("a", paths=["x"]), fleet("issues", "intake", paths=["x"]))) == {"issues": 2, "a": 3}


def test_a_deferral_that_would_reach_the_landers_wave_sheds_the_lane():
    sweeps = [fleet(name, paths=["x"]) for name in "abcde"]
    assert waves(plan(*sweeps)) == {"a": 2, "b": 3, "c": 4, "d": 5}
    beside_a_measure_lane = plan(*sweeps, fleet("perf", "measure"))
    assert reasons(beside_a_measure_lane) == {"d": "deferral", "e": "deferral"}
    assert "c in wave 4, the measure lane in wave 5" in beside_a_measure_lane.excluded[0].detail


def test_the_cap_is_applied_again_without_it():
    made = plan(*(fleet(name, paths=["x"]) for name in "abcde"), fleet("shallow", depth=1), max_fleets=5)
    assert (reasons(made), waves(made)["shallow"]) == ({"e": "deferral"}, 2)


def test_a_trim_can_lift_a_deferral_or_bring_back_a_fleet_that_the_cap_shed():
    fleets = fleet("a", paths=["x"]), fleet("b", paths=["x"]), fleet("c", depth=1)
    assert waves(plan(*fleets, max_fleets=2)) == {"a": 2, "b": 3}
    assert waves(plan(*fleets, max_fleets=2, trims=["a"])) == {"b": 2, "c": 2}


@pytest.mark.parametrize(
    ("pool", "depths", "allocation"),
    [
        (1, [9, 9], [1, 1]),
        (2, [9, 9], [2, 2]),
        (4, [9, 1, 9], [2, 1, 2]),
        (3, [9], [2]),
        (3, [4, 9], [1, 2]),
        (3, [9, 1], [2, 1]),
        (3, [6, 6, 6], [2, 2, 1]),
        (3, [6] * 6, [2, 2, 2, 2, 1, 1]),
    ],
)
def test_allocation_is_chosen_so_that_a_wave_can_fill_the_pool(pool, depths, allocation):
    assert slots(*(fleet(f"f{n}", depth=depth) for n, depth in enumerate(depths)), slots=pool) == allocation


def test_recipes_take_one_slot_per_item_so_they_keep_their_two():
    assert slots(fleet("a", queue="q"), fleet("b", queue="q"), slots=3) == [2, 2]


RED = Probe(depth=2, items=[QueueItem(id="1", title="test_login"), QueueItem(id="test_sync")])
UNDER_RED_CI = fleet("ci", "trust", RED, **BRANCHES), fleet("leans", leans_on_ci=True), fleet("free")


def test_ci_trust_names_the_red_checks_and_changes_nothing_unanswered():
    made = plan(*UNDER_RED_CI)
    [fork] = made.forks
    assert (fork.id, fork.options, fork.answer) == ("ci-trust", ["ci-only", "degraded", "trim"], None)
    assert "(test_login, test_sync)" in fork.question
    assert (made.ci_signal, made.excluded) == ("red", [])


@pytest.mark.parametrize(("answer", "dropped"), [("ci-only", ["leans", "free"]), ("degraded", []), ("trim", ["leans"])])
def test_what_each_answer_to_ci_trust_drops(answer, dropped):
    assert reasons(plan(*UNDER_RED_CI, forks={"ci-trust": answer})) == dict.fromkeys(dropped, "ci-trust")


def test_recommend_degraded_when_the_trust_fleet_emits_no_fixes_or_will_not_run():
    assert plan(fleet("ci", "trust", RED, emits=["filings"])).forks[0].recommended == "degraded"
    trimmed = plan(*UNDER_RED_CI, trims=["ci"])
    assert (trimmed.forks[0].recommended, trimmed.ci_signal) == ("degraded", "red")


def test_the_printed_plan_applies_the_depth_recommendations():
    made = plan(fleet("ideas", "ideate", UNKNOWN), fleet("craft", depth=None), fleet("perf", "measure", UNKNOWN))
    assert forks(made) == {
        "depth:ideas": ["schedule", "skip"],
        "depth:craft": ["skip", "schedule"],
        "depth:perf": ["skip", "schedule"],
    }
    assert [(lane.fleet, lane.depth) for lane in made.lanes] == [("ideas", None)]


def test_reprobe_when_the_landers_queue_is_empty_but_lanes_will_emit_branches():
    lander = fleet("land", "land", 0)
    made = plan(fleet("a", **BRANCHES), lander)
    assert (forks(made), made.lanes[-1].reprobe) == ({"reprobe:land": ["reprobe", "skip"]}, True)
    assert reasons(plan(fleet("a", **BRANCHES), lander, forks={"reprobe:land": "skip"})) == {"land": "empty"}
    assert forks(plan(fleet("a", emits=["filings"]), lander)) == {}
    assert forks(plan(fleet("a", **BRANCHES), lander, trims=["land"])) == {}


def test_a_lander_with_nothing_to_land_does_not_displace_the_only_work():
    assert waves(plan(fleet("a", **BRANCHES), fleet("land", "land", 0), max_fleets=1)) == {"a": 2}


@pytest.mark.parametrize("probe", [Probe(status="missing"), Probe(status="failed"), UNKNOWN])
def test_with_the_trust_fleet_missing_failed_or_unknown_the_ci_signal_is_unread(probe):
    made = plan(fleet("ci", "trust", probe), fleet("a"))
    assert made.ci_signal == "unread"
    assert "CI signal is unread" in made.warnings[0]


def test_flag_a_queue_far_deeper_than_one_pass_and_a_spine_fleet_whose_feeder_is_empty():
    green = fleet("ci", "trust", 0)
    made = plan(green, fleet("deep", depth=500), fleet("a"), fleet("issues", "intake", 0), fleet("adr", "decide"))
    deep, unfed = made.warnings
    assert "deep (500) is far deeper" in deep
    assert "adr is fed by issues" in unfed


def test_a_fork_left_out_takes_its_recommendation_recorded_as_a_default_taken():
    fleets = fleet("ci", "trust", RED), fleet("vague", depth=UNKNOWN, **BRANCHES), fleet("land", "land", 0)
    given = inputs(*fleets, forks={"DEPTH:Vague": "Schedule"})
    made = authorized_plan(*given)
    assert {fork.id: fork.answer for fork in made.forks} == {
        "ci-trust": "degraded",
        "depth:vague": "schedule",
        "reprobe:land": "reprobe",
    }
    assert [said.split()[2] for said in made.assumptions if "Default" in said] == ["ci-trust", "reprobe:land"]


def test_an_answer_that_another_choice_made_moot_is_no_error():
    given = inputs(*UNDER_RED_CI, fleet("vague", depth=UNKNOWN), forks={"depth:vague": "schedule"})
    assert with_defaults(*given).forks["ci-trust"] == "ci-only"
    assert waves(authorized_plan(*given)) == {"ci": 0}


@pytest.mark.parametrize(
    ("choices", "remedy"),
    [
        ({"trims": ["lean"]}, "'leans'"),
        ({"selected": ["fre"]}, "'free'"),
        ({"forks": {"citrust": "trim"}}, "'ci-trust'"),
        ({"forks": {"ci-trust": "degrade"}}, "'degraded'"),
    ],
)
def test_a_choice_that_names_nothing_is_refused_with_the_nearest_name(choices, remedy):
    with pytest.raises(UserError) as refused:
        authorized_plan(*inputs(*UNDER_RED_CI, **choices))
    assert (refused.value.remedy, refused.value.exit_code) == (f"Did you mean {remedy}?", 2)


def test_the_plans_documents_load_without_networkx():
    look = "import sys, engine.plan.model, app.cli.plan_text; print('networkx' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", look], text=True) == "False\n"
