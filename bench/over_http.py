#!/usr/bin/env python3
"""Times one job through `divvy serve` and `divvy work` on loopback, and shows what the worker used.

    bench/over_http.py build/divvy mersenne 140000041 --k 135e12:155e12

The time is the worker's whole life, with its start-up and self-test.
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
from pathlib import Path

K_PER_GHZ_DAY = 2.4685e12


def gpu_memory_mib() -> int:
    """What the fullest GPU has in use, by any process."""
    if not shutil.which("nvidia-smi"):
        return 0
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return max(map(int, subprocess.check_output(query).split()))


def time_worker(divvy: str) -> tuple[float, resource.struct_rusage, int]:
    began, gpu_memory = time.monotonic(), 0
    worker = subprocess.Popen([divvy, "work", "--state", "state", "--exit-when-idle"])
    sample_at = began + 2
    while not (ended := os.wait4(worker.pid, os.WNOHANG))[0]:
        if time.monotonic() > sample_at:
            gpu_memory, sample_at = max(gpu_memory, gpu_memory_mib()), sample_at + 5
        time.sleep(0.01)
    if ended[1]:
        sys.exit("the worker failed")
    return time.monotonic() - began, ended[2], gpu_memory


def measure(divvy: str, search: list[str]) -> None:
    job = subprocess.check_output([divvy, "add", *search], text=True).strip()
    seconds, usage, gpu_memory = time_worker(divvy)
    status = json.loads(subprocess.check_output([divvy, "status", job, "--json"]))
    rate = status["work_done"] / seconds
    print(
        f"{status['title']}: {seconds:.1f} s, {status['units_done']} units, "
        f"{status['ringers_found']} ringers, {status['factor_count']} factors"
    )
    if status["search"] == "trimod":
        print(f"{int(status['canary']) / seconds:.4g} primes/s")
    else:
        credit = rate * 86400 / K_PER_GHZ_DAY
        print(f"{rate:.4g} k/s, which above 2^64 is {credit:.0f} GHz-days/day")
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
        [divvy, "serve", "--listen", "127.0.0.1:0"], cwd=scratch, stderr=subprocess.PIPE, text=True
    ) as server:
        os.chdir(scratch)
        try:
            assert server.stderr
            first_line = server.stderr.readline()
            url = re.search(r"http://\S+", first_line)
            if not url:
                sys.exit(first_line)
            # The rest of its log is dropped, or a full pipe would stall it.
            subprocess.Popen(["cat"], stdin=server.stderr, stdout=subprocess.DEVNULL)
            os.environ["DIVVY_SERVER"] = url[0]
            measure(divvy, sys.argv[2:])
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
