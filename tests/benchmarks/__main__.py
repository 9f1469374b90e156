"""`make bench [ONLY="calls waves"]`: print each measurement beside its comparison, as a Markdown table."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

from tests.benchmarks import peers
from tests.support.isolation import isolated

GROUPS = ("calls", "waves", "algorithms", "screens", "console", "scale")


def main(groups):
    peers.install()
    for group in groups or GROUPS:
        print(f"\n## {group}\n\n| What | Measured | Beside it | Target | Met |\n|---|---|---|---|---|", flush=True)
        for measure in import_module(f"tests.benchmarks.{group}").MEASURES:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, isolated(Path(scratch)):
                for row in measure(Path(scratch)):
                    print(row, flush=True)


main(sys.argv[1:])
