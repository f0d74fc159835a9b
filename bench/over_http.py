#!/usr/bin/env python3
"""Times one job through `divvy serve` and `divvy work` on loopback, and shows what the worker used.

    bench/over_http.py build/divvy [--delay SECONDS] mersenne 140000041 --k 135e12:155e12

--delay slows down each of the worker's calls. Units take 6 s, as under `divvy bench`. The whole
rate counts the worker's start-up and self-test. The steady rate begins at the first result after 5%
of the job.
"""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from delay import start_relay

K_PER_GHZ_DAY = 2.4685e12


def gpu_memory_mib() -> int:
    """Returns the memory that all processes together use on the fullest GPU."""
    if not shutil.which("nvidia-smi"):
        return 0
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return max(map(int, subprocess.check_output(query).split()))


def share_done(job: str) -> float:
    with urllib.request.urlopen(f"{os.environ['DIVVY_SERVER']}/v1/jobs/{job}") as reply:
        status = json.load(reply)
    return float(status["work_done"] / status["work"])


def time_worker(divvy: str, url: str, job: str) -> tuple[float, float, resource.struct_rusage, int]:
    """Returns the worker's seconds, the job's seconds at the steady rate, and what it used."""
    began, gpu_memory = time.monotonic(), 0
    worker = subprocess.Popen(
        [divvy, "work", "--server", url, "--state", "state", "--exit-when-idle"]
    )
    sample_at = began + 2
    first_seen: dict[float, float] = {}
    while not (ended := os.wait4(worker.pid, os.WNOHANG))[0]:
        if time.monotonic() > sample_at:
            gpu_memory, sample_at = max(gpu_memory, gpu_memory_mib()), sample_at + 5
        first_seen.setdefault(share_done(job), time.monotonic())
        time.sleep(0.01)
    if ended[1]:
        sys.exit("the worker failed")
    first_seen.setdefault(share_done(job), time.monotonic())
    start, end = min(share for share in first_seen if share > 0.05), max(first_seen)
    steady = (first_seen[end] - first_seen[start]) / (end - start) if end > start else float("nan")
    return time.monotonic() - began, steady, ended[2], gpu_memory


def measure(divvy: str, url: str, search: list[str]) -> None:
    job = subprocess.check_output([divvy, "add", *search], text=True).strip()
    seconds, steady, usage, gpu_memory = time_worker(divvy, url, job)
    status = json.loads(subprocess.check_output([divvy, "status", job, "--json"]))
    print(
        f"{status['title']}: {seconds:.1f} s, {status['units_done']} units, "
        f"{status['ringers_found']} ringers, {status['factor_count']} factors"
    )
    for label, taken in ("whole", seconds), ("steady", steady):
        rate = status["work_done"] / taken
        if status["search"] == "trimod":
            print(f"{label}: {int(status['canary']) / taken:.4g} primes/s")
        else:
            credit = rate * 86400 / K_PER_GHZ_DAY
            print(f"{label}: {rate:.4g} k/s, which above 2^64 is {credit:.0f} GHz-days/day")
    print(
        f"worker: {(usage.ru_utime + usage.ru_stime) / seconds:.1%} of a core, "
        f"{usage.ru_maxrss // 1024} MiB of RAM, {gpu_memory} MiB of GPU memory"
    )


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    divvy = str(Path(sys.argv[1]).resolve())
    os.environ["DIVVY_TOKEN"] = os.urandom(16).hex()
    with tempfile.TemporaryDirectory() as scratch, subprocess.Popen(
        [divvy, "serve", "--listen", "127.0.0.1:0", "--unit-seconds", "6"],
        cwd=scratch,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        os.chdir(scratch)
        try:
            assert server.stderr
            first_line = server.stderr.readline()
            url = re.search(r"http://\S+:(\d+)", first_line)
            if not url:
                sys.exit(first_line)
            # The rest of the log is discarded, because a full pipe would stall the coordinator.
            subprocess.Popen(["cat"], stdin=server.stderr, stdout=subprocess.DEVNULL)
            os.environ["DIVVY_SERVER"] = url[0]
            if sys.argv[2] == "--delay":
                port = start_relay(int(url[1]), float(sys.argv[3]))
                measure(divvy, f"http://127.0.0.1:{port}", sys.argv[4:])
            else:
                measure(divvy, url[0], sys.argv[2:])
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
