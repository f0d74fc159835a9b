"""Times divvy's determinants beside FLINT's fmpz_mat_det on one core, and compares the answers."""

import argparse
import array
import ctypes
import ctypes.util
import json
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

CASES = [(10_000, 32), (1, 1_000)]


def write_npy(path: Path, entries: "array.array[int]", count: int, order: int) -> None:
    header = f"{{'descr': '<i4', 'fortran_order': False, 'shape': ({count}, {order}, {order})}}"
    path.write_bytes(b"\x93NUMPY\1\0\x76\0" + f"{header:117}\n".encode() + entries.tobytes())


def time_flint(library: str, entries: "array.array[int]", order: int) -> tuple[float, list[str]]:
    """Only the calls of fmpz_mat_det are timed."""
    flint = ctypes.CDLL(library)
    flint.fmpz_get_str.restype = ctypes.c_char_p
    matrix, determinant = (ctypes.c_void_p * 8)(), ctypes.c_long(0)
    flint.fmpz_mat_init(matrix, ctypes.c_long(order), ctypes.c_long(order))
    seconds, answers = 0.0, []
    for first in range(0, len(entries), order**2):
        # A matrix begins with the address of its entries, and a small fmpz is a plain long.
        end = first + order**2
        longs = array.array("l", entries[first:end]).tobytes()
        ctypes.memmove(ctypes.c_void_p(matrix[0]), longs, len(longs))
        began = time.perf_counter()
        flint.fmpz_mat_det(ctypes.byref(determinant), matrix)
        seconds += time.perf_counter() - began
        answers.append(flint.fmpz_get_str(None, 10, ctypes.byref(determinant)).decode())
    return seconds, answers


def time_command(divvy: list[str], matrices: Path, expected: list[str]) -> float:
    """Returns the seconds from the start of `divvy run` to its exit, on a new ledger."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        output = subprocess.run(
            [divvy[0], "run", "determinant", matrices, "--ledger", f"{folder}/l.db", *divvy[1:]],
            capture_output=True,
            check=True,
        ).stdout
        seconds = time.perf_counter() - began
    if json.loads(output)["determinants"] != expected:
        raise SystemExit("divvy and FLINT disagree")
    return seconds


def time_job(divvy: list[str], matrices: Path) -> float:
    """Returns the seconds from the first lease to the commit of the last checked determinant."""
    output = subprocess.run(
        [divvy[0], "bench", "determinant", matrices, "--seconds", "86400", *divvy[1:]],
        capture_output=True,
        check=True,
    ).stdout
    return float(json.loads(output)["benchmarks"][0]["seconds"])


def report(name: str, measure: Callable[[], float], runs: int, flint_seconds: float) -> None:
    times = sorted(measure() for _ in range(runs))
    median = statistics.median(times)
    print(
        f"  {name}: {median:.3f} s ({times[0]:.3f} to {times[-1]:.3f}), "
        f"{flint_seconds / median:.1f} times FLINT's speed",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--divvy", default="build/divvy")
    parser.add_argument("--device", default="gpu:0")
    parser.add_argument("--flint", default=ctypes.util.find_library("flint"), help="its library")
    parser.add_argument("--runs", type=int, default=3, help="runs of divvy")
    options = parser.parse_args()
    divvy = [options.divvy, "--device", options.device, "--json"]
    for count, order in CASES:
        entries = array.array("i", random.Random(order).randbytes(4 * count * order**2))
        seconds, answers = time_flint(options.flint, entries, order)
        print(f"{count} of order {order}: FLINT {seconds:.3f} s", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            matrices = Path(folder, "matrices.npy")
            write_npy(matrices, entries, count, order)
            report("job", lambda: time_job(divvy, matrices), options.runs, seconds)
            report("command", lambda: time_command(divvy, matrices, answers), options.runs, seconds)


if __name__ == "__main__":
    main()
