#!/usr/bin/env python3
"""Times `divvy gimps` on short and long worktodo.txt files, and prints the cost of each line.

    bench/assignments.py build/divvy [COUNT...] [-- OPTION...]

Each assignment is a few hundred values of k, so nearly all of its cost is divvy's own. A folder
with one assignment measures the start-up and the self-test, and its time is subtracted from the
others. The scratch folders are made in the current folder.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FIRST_EXPONENT, RUNS = 10**9, 3


def exponents(count: int) -> list[int]:
    size = 40 * count + 100
    is_prime = bytearray([1]) * size
    for divisor in range(2, math.isqrt(FIRST_EXPONENT + size) + 1):
        for at in range(-FIRST_EXPONENT % divisor, size, divisor):
            is_prime[at] = 0
    return [FIRST_EXPONENT + at for at in range(size) if is_prime[at]][:count]


def run_once(command: list[str], work: list[int]) -> tuple[float, float]:
    """Returns the elapsed seconds and the processor seconds."""
    with tempfile.TemporaryDirectory(dir=".") as scratch:
        folder = Path(scratch)
        (folder / "worktodo.txt").write_text("".join(f"Factor=N/A,{p},39,40\n" for p in work))
        began = time.monotonic()
        process = subprocess.Popen([*command, scratch], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - began
        if status:
            sys.exit("divvy failed")
        lines = (folder / "results.json.txt").read_text().splitlines()
        if sorted(json.loads(line)["exponent"] for line in lines) != work:
            sys.exit("the results are not those of the assignments")
    return seconds, usage.ru_utime + usage.ru_stime


def main() -> None:
    words = sys.argv[1:] + ["--"] * ("--" not in sys.argv)
    if words[0] == "--":
        sys.exit(__doc__)
    split = words.index("--")
    counts = [int(word) for word in words[1:split]] or [1000, 10000]
    options = words[split:][1:] or ["--device", "cpu:1"]
    command = [words[0], "gimps", "--exit-when-idle", "--log-level", "error", *options]
    work = {count: exponents(count) for count in [1, *counts]}
    # The sizes take turns, so that a change in the machine's load affects them all equally.
    runs = [{count: run_once(command, work[count]) for count in work} for _ in range(RUNS)]
    for count in counts:
        clock, processor = (
            statistics.median(run[count][i] - run[1][i] for run in runs) / (count - 1)
            for i in (0, 1)
        )
        print(f"{count} assignments: {1000 * clock:.2f} ms each, {1000 * processor:.2f} ms of CPU")


if __name__ == "__main__":
    main()
