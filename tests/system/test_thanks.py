"""What `divvy work` tells its volunteer: the live line, the finds, and a newer version."""

import csv
import fcntl
import json
import os
import pty
import re
import struct
import termios

from harness import finish
from mocks import FACTORS, JOB, ask, proxy, scan


def test_a_log_names_each_factor_once_and_a_newer_coordinator_once(machine, server):
    server.post("/v1/jobs", JOB)
    machine.add("31", "--bits", "1:17")
    assert "newer_version" not in server.post("/v1/leases", ask(1, build="divvy 10.0", job=9))
    version = server.post("/v1/leases", ask(1, build="divvy 0.1.10 (CPU)", job=9))["newer_version"]
    assert version == server.get("/v1/status")["version"]
    lost = []

    def meddle(path, forward):
        status, body = forward()
        if path == "/v1/results" and not lost:
            return lost.append(body)
        return status, json.dumps({**json.loads(body), "newer_version": "99.0"}).encode()

    with proxy(server, meddle) as url:
        finish(worker := machine.worker("--server", url))
    log = worker.log.read_text()
    finds = [f"M100393 has the factor {factor}" for factor in FACTORS] + ["M31 is a prime"]
    assert re.findall("info found: (.*)", log) == finds and "\033" not in log
    assert re.search(r"\(M100393, k 1:120000\): result accepted; .* 125 k candidates, 3 finds", log)
    assert log.count("the coordinator runs divvy 99.0") == 1

    machine.add("100393", "--k", "1:10", "--again")
    finish(worker := machine.worker())
    assert f"has the factor {FACTORS[0]} (known already)" in worker.log.read_text()
    assert server.get("/v1/volunteers")["volunteers"][0]["finds"] == 4


def test_a_terminal_gets_a_live_line_that_fits_and_no_line_for_each_unit(machine):
    machine.serve("--unit-seconds", "0.1")
    machine.add("55068203", "--k", "3e12:4e12")
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 72, 0, 0))
    worker = machine.start("work", "--device", "cpu:1", stderr=terminal)
    os.close(terminal)
    live = r"\033\[Jcpu:1  M55068203.*\.\.\.  [\d.]+ GHz-d/day  "
    live += r"[\d.e-]+ GHz-days, \d+ finds?\r\n\033\[1A"
    text = ""
    while not re.search(live, text):
        text += os.read(screen, 4096).decode()
    worker.terminate()
    finish(worker)
    os.close(screen)
    assert "result accepted" not in text
    assert max(len(line) for line in re.findall(r"\033\[J(cpu:1  [^\r]*)", text)) < 72


def test_a_factor_keeps_its_finder_when_someone_else_does_the_unit_again(machine, server):
    server.post("/v1/jobs", JOB)
    for number, name in enumerate(("ann", "bo")):
        token = machine.volunteer(name)
        server.post("/v1/reopenings", {"volunteer": "ann"})
        result = scan(server.post("/v1/leases", ask(number), token)["lease"])
        summary = server.post("/v1/results", {**result, "wants_summary": True}, token)["summary"]
        assert summary["finds"] == sum(each["new"] for each in summary["found"]) == 2 - 2 * number
    rows = list(csv.DictReader(machine.divvy("export", "--format", "csv").stdout.splitlines()))
    assert [row["volunteer"] for row in rows] == ["ann", "ann"]
