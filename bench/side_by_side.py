#!/usr/bin/env python3
"""Runs divvy and a peer on the same jobs in turn, and prints the speed ratios.

    bench/side_by_side.py build/divvy --mfaktc PATH    on a GPU; mfaktc.ini must be beside it
    bench/side_by_side.py build/divvy --mfakto PATH    through OpenCL; so must its .ini and kernels
    bench/side_by_side.py build/divvy --mfactor PATH   on one core, and divvy on two

Each side is timed by its own clock, so neither one's start-up counts. divvy runs through its
coordinator, with ringers and the canary on. Bring your own build of the peer.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

LONG_JOBS = [(140000041, 75), (140000041, 76), (332192831, 79), (3321928097, 82)]

FP32_MOST_BITS = 80

# A multiprocessor of these cards has this many KiB of shared memory, which sets a segment's length.
SMALLER_CARDS = {"RTX 30/40": 100, "RTX 20": 64}

# These settings make mfaktc and mfakto print each class's rate.
PRINT_RATES = {
    "PrintMode": "0",
    "ProgressFormat": "rate %g",
    "StopAfterFactor": "0",
    "Checkpoints": "0",
}

# These are the fastest settings found on an H100.
SETTINGS = {
    "mfaktc": {"GPUSieveSize": "2047", "GPUSieveProcessSize": "32", "GPUSievePrimes": "82486"},
    "mfakto": {"GPUSieveSize": "126", "VectorSize": "2"},
}


def primes_from(start: int, count: int) -> list[int]:
    found: list[int] = []
    while len(found) < count:
        if all(start % divisor for divisor in range(2, int(start**0.5) + 1)):
            found.append(start)
        start += 1
    return found


def bench(
    divvy: Path, exponents: list[int], level: int, *options: str, **env: str
) -> dict[str, float]:
    job = ["mersenne", *map(str, exponents), "--bits", f"{level}:{level + 1}"]
    output = subprocess.check_output(
        [str(divvy), "bench", *job, *options, "--json"],
        stderr=subprocess.DEVNULL,
        env={**os.environ, **env},
    )
    figures: dict[str, float] = json.loads(output)["benchmarks"][0]
    if figures["units_rejected"]:
        sys.exit(f"a unit of {' '.join(job)} was rejected")
    return figures


class GpuPeer:
    """Runs mfaktc or mfakto in a scratch folder. The two have the same files and output."""

    def __init__(self, name: str, program: Path, folder: Path, *options: str) -> None:
        self.name, self.command, self.folder = name, [str(program), *options], folder
        settings = {**PRINT_RATES, **SETTINGS[name]}
        lines = (program.parent / f"{name}.ini").read_text().splitlines()
        kept = [line for line in lines if line.partition("=")[0] not in settings]
        ours = [f"{key}={value}" for key, value in settings.items()]
        (folder / f"{name}.ini").write_text("\n".join(kept + ours) + "\n")
        for source in [*program.parent.glob("*.cl"), *program.parent.glob("*.h")]:
            (folder / source.name).symlink_to(source)

    def start(self, exponents: list[int], level: int) -> "subprocess.Popen[str]":
        work = "".join(f"Factor={p},{level},{level + 1}\n" for p in exponents)
        (self.folder / "worktodo.txt").write_text(work)
        return subprocess.Popen(self.command, cwd=self.folder, stdout=subprocess.PIPE, text=True)

    def rate(self, exponent: int, level: int, seconds: float) -> float:
        """Returns the peer's GHz-days a day, over the classes that it finishes after the first."""
        rates: list[float] = []
        until = float("inf")
        with self.start([exponent], level) as process:
            for line in process.stdout or []:
                if rate := re.match(r"rate +([\d.]+)", line):
                    rates.append(float(rate[1]))
                    until = min(until, time.monotonic() + seconds)
                if time.monotonic() > until:
                    break
            process.kill()
        if len(rates) < 2:
            sys.exit(f"{self.name} printed no rates")
        return len(rates[1:]) / sum(1 / rate for rate in rates[1:])

    def seconds(self, exponents: list[int], level: int) -> float:
        output = self.start(exponents, level).communicate()[0]
        times = re.findall(r"tf\(\): total time spent: +(?:(\d+)m +)?([\d.]+)s", output)
        if len(times) != len(exponents):
            sys.exit(f"{self.name} did not finish every job:\n{output[-1000:]}")
        return sum(60 * int(minutes or 0) + float(seconds) for minutes, seconds in times)


def show(job: str, unit: str, peer: float, ours: float, ratio: float) -> None:
    print(f"{job:<44}{peer:>12.5g}{ours:>12.5g}  {unit:<13}{ratio:>6.2f}", flush=True)


def variants(exponent: int, level: int) -> Iterator[tuple[str, list[str], dict[str, str]]]:
    """Yields the ways to run a long job: a label, divvy's options and its environment."""
    yield "fastest", [], {}
    for kernel in ["fp32"] * (level < FP32_MOST_BITS) + ["int"]:
        yield kernel, ["--kernel", kernel], {}
    if (exponent, level) == LONG_JOBS[0]:
        for card, kibibytes in SMALLER_CARDS.items():
            yield f"fp32 as {card}", ["--kernel", "fp32"], {"DIVVY_SHARED_KIB": str(kibibytes)}


def beside_mfaktc(divvy: Path, mfaktc: GpuPeer, device: str, seconds: float) -> None:
    options = ["--device", device, "--seconds"]
    for exponent, level in LONG_JOBS:
        peer = mfaktc.rate(exponent, level, seconds)
        for label, kernel, env in variants(exponent, level):
            ours = bench(divvy, [exponent], level, *kernel, *options, str(seconds), **env)
            job = f"M{exponent} {level}:{level + 1}, {label}"
            credit = ours["ghz_days_per_day"]
            show(f"{job} ({ours['seconds']:.0f} s)", "GHz-days/day", peer, credit, credit / peer)
    for exponents, level in (primes_from(3321928097, 20), 71), ([10000019], 63):
        peer = mfaktc.seconds(exponents, level)
        whole = bench(divvy, exponents, level, *options, "1000")["seconds"]
        job = f"{len(exponents)} from M{exponents[0]} {level}:{level + 1}"
        show(job, "seconds", peer, whole, peer / whole)


def beside_mfakto(divvy: Path, mfakto: GpuPeer, device: str, seconds: float) -> None:
    for exponent, level in LONG_JOBS:
        peer = mfakto.rate(exponent, level, seconds)
        ours = bench(divvy, [exponent], level, "--device", device, "--seconds", str(seconds))
        job = f"M{exponent} {level}:{level + 1}, {device} ({ours['seconds']:.0f} s)"
        credit = ours["ghz_days_per_day"]
        show(job, "GHz-days/day", peer, credit, credit / peer)


def mfactor_run(program: Path, folder: Path, count: float) -> tuple[int, float]:
    """Asks Mfactor for `count` values of k at 76 bits. Returns those covered, and the seconds."""
    first = 2 * 10**14
    bounds = ["-kmin", str(first), "-kmax", str(first + int(count))]
    with tempfile.TemporaryDirectory(dir=folder) as fresh:  # or Mfactor would resume an old run
        output = subprocess.check_output(
            [str(program), "-m", "140000041", *bounds],
            cwd=fresh,
            stderr=subprocess.STDOUT,
            text=True,
        )
    covered = re.search(r"in range k = \[(\d+), (\d+)\]", output)
    clock = re.search(r"Clocks = (\d+):(\d+):([\d.]+)", output)
    if not covered or not clock:
        sys.exit(f"Mfactor did not finish:\n{output[-1000:]}")
    taken = 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3])
    return int(covered[2]) - int(covered[1]), taken


def mfactor_rate(program: Path, folder: Path, seconds: float) -> float:
    """Returns values of k a second. A tiny run is subtracted, to remove Mfactor's fixed cost."""
    few, fixed = mfactor_run(program, folder, 1e7)
    many, taken = mfactor_run(program, folder, 3e8 * seconds)
    return (many - few) / (taken - fixed)


def beside_mfactor(divvy: Path, program: Path, folder: Path, seconds: float, rounds: int) -> None:
    """A CPU's speed drifts with its neighbours' load, so the programs take several turns."""
    peers: list[float] = []
    rates: dict[str, list[float]] = {"cpu:1": [], "cpu:2": []}
    for _ in range(rounds):
        peers.append(mfactor_rate(program, folder, seconds))
        for device, ours in rates.items():
            options = ["--device", device, "--seconds", str(seconds)]
            ours.append(bench(divvy, [140000041], 75, *options)["rate"])
            show(f"M140000041 75:76, {device}", "k/s", peers[-1], ours[-1], ours[-1] / peers[-1])
    for device, ours in rates.items():
        ratio = statistics.median(rate / peer for rate, peer in zip(ours, peers))
        medians = statistics.median(peers), statistics.median(ours)
        show(f"medians of {rounds}, {device}", "k/s", *medians, ratio)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("divvy", type=Path)
    peers = parser.add_mutually_exclusive_group(required=True)
    peers.add_argument("--mfaktc", type=Path)
    peers.add_argument("--mfakto", type=Path)
    peers.add_argument("--mfactor", type=Path)
    parser.add_argument("--device", help="divvy's GPU (default: gpu:0, or opencl:0 beside mfakto)")
    parser.add_argument("--mfakto-device", default="11", help="mfakto's option -d (default: 11)")
    parser.add_argument("--seconds", type=float, default=12, help="for each long job (default: 12)")
    parser.add_argument("--rounds", type=int, default=5, help="beside Mfactor (default: 5)")
    given = parser.parse_args()
    if given.rounds < 1 or given.seconds < 1:
        parser.error("--rounds and --seconds must be at least 1")
    for program in given.divvy, given.mfaktc or given.mfakto or given.mfactor:
        if not program.is_file():
            parser.error(f"there is no program {program}")
    print(f"{'Job':<44}{'Peer':>12}{'divvy':>12}  {'':<13}{'Ratio':>6}")
    with tempfile.TemporaryDirectory() as scratch:
        divvy, folder = given.divvy.resolve(), Path(scratch)
        if given.mfaktc:
            peer = GpuPeer("mfaktc", given.mfaktc.resolve(), folder)
            beside_mfaktc(divvy, peer, given.device or "gpu:0", given.seconds)
        elif given.mfakto:
            peer = GpuPeer("mfakto", given.mfakto.resolve(), folder, "-d", given.mfakto_device)
            beside_mfakto(divvy, peer, given.device or "opencl:0", given.seconds)
        else:
            beside_mfactor(divvy, given.mfactor.resolve(), folder, given.seconds, given.rounds)


if __name__ == "__main__":
    main()
