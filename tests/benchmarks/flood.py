"""`flood.py TERMINAL RATE SECONDS BYTES`: write a build's coloured lines until either limit. Rate 0 is flat out.

It writes to a lane's terminal from outside the lane, so that its own CPU time is no part of what is measured.
"""

import itertools
import os
import sys
import time

LINE = b"\x1b[32m%08d\x1b[0m \x1b[1;34mcompile\x1b[0m src/pkg/module_%04d.py \x1b[33mwarning\x1b[0m unused name\n"
WRITES_PER_S = 200


def main(terminal, rate, seconds, limit):
    size = rate // WRITES_PER_S or 100
    numbers = range(os.getpid(), os.getpid() + (rate * seconds or 100_000), size)
    batches = [b"".join(LINE % (n, n % 9973) for n in range(first, first + size)) for first in numbers]
    started, written = time.monotonic(), 0
    out = os.open(terminal, os.O_WRONLY | os.O_NOCTTY)
    for sent, batch in enumerate(itertools.cycle(batches), 1):
        written += os.write(out, batch)
        elapsed = time.monotonic() - started
        if written >= limit or elapsed >= seconds:
            return
        if rate:
            time.sleep(max(0, sent / WRITES_PER_S - elapsed))


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
