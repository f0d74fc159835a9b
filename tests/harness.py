"""Runs the real divvy program in a scratch folder, and talks to its coordinator on loopback."""

import contextlib
import glob
import http.client
import json
import math
import os
import re
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("DIVVY_BUILD", ROOT / "build"))
DIVVY = BUILD / "divvy"
TOKEN = "a-token-for-tests"
PATIENCE = 180  # seconds before a test gives up on something that should have happened


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return value


def skip_for_lack_of(what, purpose):
    """Skips a test or a whole file. .ci/run has installed everything, so there it fails instead."""
    reason = f"needs {what}: run scripts/install-packages {purpose}"
    if os.environ.get("DIVVY_TEST_EVERYTHING"):
        pytest.fail(reason)
    pytest.skip(reason, allow_module_level=True)


def opencl_driver(pattern, name):
    """Returns the environment in which one driver's device is the only one, and so opencl:0."""
    found = glob.glob(pattern)
    if not found:
        skip_for_lack_of(name, "opencl")
    # The drivers are not ours, and do not free all that they allocate.
    return {"OCL_ICD_VENDORS": found[0], "ASAN_OPTIONS": "detect_leaks=0"}


def pocl():
    # Otherwise PoCL would compile each kernel twice.
    once = {"POCL_WORK_GROUP_SPECIALIZATION": "0"}
    return {**opencl_driver("/etc/OpenCL/vendors/pocl.icd", "PoCL"), **once}


def open_candidates(p, k_begin, k_end):
    """Computes the canary of a range of k for one exponent, independently of divvy."""
    total = 0
    for k in range(k_begin, min(k_begin + 4620, k_end)):
        q = 2 * k * p + 1
        if q % 8 in (1, 7) and math.gcd(q, 1155) == 1:
            total += (k_end - 1 - k) // 4620 + 1
    return total


def k_range(p, low_bits, high_bits):
    return tuple((2 ** (bits - 1) - 1) // p + 1 for bits in (low_bits, high_bits))


def factors_of(status):
    return [(entry["number"], int(entry["factor"])) for entry in status["factors"]]


class Machine:
    """A scratch folder with an environment of its own, and the processes started in it."""

    def __init__(self, folder, device):
        self.folder, self.device = folder, device
        self.on_gpu = device.startswith("gpu")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("DIVVY_", "XDG_"))}
        self.env.update(HOME=str(folder), DIVVY_TOKEN=TOKEN, TERM="xterm")
        self.env["XDG_CACHE_HOME"] = str(folder.parent / "cache")  # tests share their timings
        self.program = [DIVVY]
        self.started = []

    def _options(self, env):
        merged = {k: v for k, v in {**self.env, **env}.items() if v is not None}
        return {"cwd": self.folder, "env": merged, "stdin": subprocess.DEVNULL}

    def divvy(self, *words, **env):
        """Runs a command to its end. Keywords change the environment; None removes a variable."""
        return subprocess.run(
            [*self.program, *words],
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
            **self._options(env),
        )

    def json(self, *words):
        done = self.divvy(*words, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def run(self, *words, search="mersenne"):
        return self.json("run", search, *words, "--device", self.device)

    def start(self, *words, **options):
        return self.launch(*self.program, *words, **options)

    def launch(self, *words, stderr=None, **env):
        """Starts any program. Its output goes to the file `process.log`."""
        log = self.folder / f"process-{len(self.started)}.log"
        with log.open("wb") as file:
            process = subprocess.Popen(
                words, stdout=file, stderr=stderr or file, **self._options(env)
            )
        process.log = log
        self.started.append(process)
        return process

    def serve(self, *words, port=0, **env):
        for process in self.started:
            if port and getattr(process, "port", None) == port:
                process.wait(PATIENCE)  # One that was just killed may still hold the port.
        words = ("serve", "--listen", f"127.0.0.1:{port}", *words)
        return self.await_listening(self.start(*words, **env))

    def await_listening(self, process):
        def listening():
            assert process.poll() is None, process.log.read_text()
            return re.search(r"https?://127\.0\.0\.1:(\d+)\n", process.log.read_text())

        server = Server(process, int(wait_for(listening)[1]))
        process.port = server.port
        self.env["DIVVY_SERVER"] = server.url
        return server

    def add(self, *words, search="mersenne"):
        done = self.divvy("add", search, *words)
        assert done.returncode == 0, done.stderr
        return int(done.stdout)

    def volunteer(self, name, *words):
        """Returns the new token."""
        done = self.divvy("token", "add", name, *words)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def faults(self, name="faults"):
        """Returns a folder, and the environment that loads tests/faults/faults.c into a process.

        Creating a file in the folder switches on the fault of that name.
        """
        folder = self.folder / name
        folder.mkdir(exist_ok=True)
        return folder, {
            "LD_PRELOAD": str(BUILD / "tests/faults.so"),
            "FAULTS": str(folder),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }

    def worker(self, *words, **env):
        return self.start("work", "--device", self.device, "--exit-when-idle", *words, **env)

    def query(self, sql):
        uri = f"file:{self.folder / 'divvy.db'}?mode=ro"
        with contextlib.closing(sqlite3.connect(uri, uri=True, timeout=PATIENCE)) as ledger:
            return ledger.execute(sql).fetchall()

    def count(self, table):
        """Counts a table's rows, with any WHERE clause. Gives 0 while the ledger is being made."""
        try:
            return self.query(f"SELECT count(*) FROM {table}")[0][0]
        except sqlite3.OperationalError:
            return 0

    def check_ledger(self, name="divvy.db"):
        done = self.divvy("audit", name)
        assert (done.returncode, done.stdout[-10:]) == (0, "no fault.\n"), done.stdout + done.stderr

    def kill_all(self):
        for process in self.started:
            process.kill()
            process.wait()
        for process in self.started:
            log = process.log.read_text(errors="replace")
            assert "Sanitizer" not in log and "runtime error" not in log, log


def finish(process, patience=0):
    assert process.wait(PATIENCE + patience) == 0, process.log.read_text()


def certify(machine, name, host="127.0.0.1", days="2"):
    """Makes a self-signed certificate, and returns the options with which `serve` uses it."""
    for command in (
        f"req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} "
        f"-addext subjectAltName=IP:{host} -keyout {name}.key -out {name}.csr",
        f"x509 -req -in {name}.csr -key {name}.key -copy_extensions copy "
        f"-days {days} -out {name}.pem",
    ):
        subprocess.run(
            ["openssl", *command.split()], cwd=machine.folder, check=True, capture_output=True
        )
    return "--tls-cert", f"{name}.pem", "--tls-key", f"{name}.key"


class Server:
    """A running coordinator, and a client for its routes."""

    def __init__(self, process, port):
        self.process, self.port = process, port
        self.url = f"http://127.0.0.1:{port}"

    def fetch(self, path, token=TOKEN, method="GET", body=None, headers=()):
        """Returns the reply and its text."""
        headers = dict(headers, **{"Authorization": f"Bearer {token}"} if token else {})
        with contextlib.closing(
            http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        ) as link:
            link.request(method, path, body, headers)
            reply = link.getresponse()
            return reply, reply.read().decode()

    def call(self, method, path, body=None, token=TOKEN):
        """Returns the status and the parsed reply. A dict is sent as JSON, all else as it is."""
        body = json.dumps(body) if isinstance(body, dict) else body
        reply, text = self.fetch(path, token, method, body)
        return reply.status, json.loads(text)

    def get(self, path):
        status, reply = self.call("GET", path)
        assert status == 200, reply
        return reply

    def post(self, path, body, token=TOKEN):
        status, reply = self.call("POST", path, body, token)
        assert status == 200, reply
        return reply
