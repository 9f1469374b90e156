from engine.hosts.git.command import Git
from engine.hosts.git.diffs import Diffstat, diffstats
from tests.support.repos import git
from tests.support.verification import shell

BRANCHES = """
git checkout -qb odd main; work "$(printf 'a\\tb\\nc')"; printf '\\0' > binary; git add .; git commit -qm Binary
git checkout -qb renamed main; git mv README.md README.txt; git commit -qm Rename
git checkout -qb caught-up main; work mine; git branch landed main
git checkout -q main; work later; git checkout -q caught-up; git merge -q --no-edit main
git checkout -q --orphan unrelated; work other
"""


def test_a_diffstat_counts_only_what_the_branch_brings(repo):
    shell(BRANCHES, repo)
    tips = {git(repo, "rev-parse", name): name for name in ("odd", "renamed", "caught-up", "landed", "unrelated")}
    stats = diffstats(Git(str(repo)), git(repo, "rev-parse", "main"), tips)
    assert {tips[tip]: stat for tip, stat in stats.items()} == {
        "odd": Diffstat(2, 2, 0),
        "renamed": Diffstat(1, 0, 0),
        "caught-up": Diffstat(1, 1, 0),
        "landed": Diffstat(0, 0, 0),
    }
