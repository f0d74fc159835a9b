"""The coordinator under systemd and behind a proxy, and its logs."""

import contextlib
import http.client
import json
import os
import re
import socket
import threading

import pytest

from harness import PATIENCE, finish, wait_for
from mocks import ASK, JOB

pytestmark = pytest.mark.coordinator


@contextlib.contextmanager
def supervisor(name):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as ear:
        ear.bind(name.replace("@", "\0"))
        ear.settimeout(PATIENCE)
        yield ear


def drain(ear):
    news = []
    ear.setblocking(False)
    with contextlib.suppress(BlockingIOError):
        while True:
            news.append(ear.recv(100))
    ear.settimeout(PATIENCE)
    return news


def test_the_watchdog_is_fed_only_while_the_ledger_works(machine):
    switches, env = machine.faults()
    name = f"@divvy-test-{os.getpid()}"
    with supervisor(name) as ear:
        server = machine.serve("--patience", "1", NOTIFY_SOCKET=name, WATCHDOG_USEC="1000", **env)
        assert [ear.recv(100), ear.recv(100)] == [b"READY=1", b"WATCHDOG=1"]
        (switches / "stuck").touch()
        adding = threading.Thread(target=server.post, args=("/v1/jobs", JOB))
        adding.start()
        wait_for(lambda: "error the ledger has been stuck" in server.process.log.read_text())
        drain(ear)
        ear.settimeout(0.8)
        with pytest.raises(TimeoutError):
            ear.recv(100)
        ear.settimeout(PATIENCE)
        (switches / "stuck").unlink()
        adding.join()
        assert ear.recv(100) == b"WATCHDOG=1"
        server.process.terminate()
        wait_for(lambda: ear.recv(100) == b"STOPPING=1")
        finish(server.process)


def test_ready_means_serving_and_the_watchdog_of_another_process_is_left_alone(machine, tmp_path):
    name = str(tmp_path / "n")
    with supervisor(name) as ear:
        env = {"NOTIFY_SOCKET": name, "WATCHDOG_USEC": "1000", "WATCHDOG_PID": "1"}
        process = machine.start("serve", "--listen", "127.0.0.1:0", **env)
        assert ear.recv(100) == b"READY=1" and "serving" in process.log.read_text()
        failed = machine.divvy("serve", "--listen", "127.0.0.1:0", "--ledger", ".", **env)
        assert failed.returncode == 2
        process.terminate()
        finish(process)
        assert drain(ear) == [b"STOPPING=1"]


def status_for(server, *forwarded):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port)) as link:
        link.putrequest("GET", "/healthz")
        for line in forwarded:
            link.putheader("X-Forwarded-For", line)
        link.endheaders()
        return link.getresponse().status


def is_counted_with(server, first, second):
    """Whether two callers have one allowance: the first uses its own up, and the second tries."""
    wait_for(lambda: status_for(server, *first) == 429)
    return 429 in [status_for(server, *second) for _ in range(4)]


def test_callers_behind_a_trusted_proxy_are_counted_apart(machine):
    server = machine.serve("--request-rate", "1", "--trusted-proxy", "::1, 127.0.0.0/9")
    # Addresses are hashed into 2,048 buckets, so any one pair may share.
    assert not all(
        is_counted_with(server, [f"192.0.2.{n}"], [f"198.51.100.{n}"]) for n in (1, 2, 3)
    )
    assert is_counted_with(server, ["192.0.2.7"], ["198.51.100.7, 192.0.2.7"])
    assert is_counted_with(server, ["192.0.2.8"], ["198.51.100.8", "192.0.2.8"])
    assert is_counted_with(server, ["192.0.2.9"], ["192.0.2.9 ,127.127.0.1"])
    assert is_counted_with(server, ["127.128.0.1"], ["192.0.2.10, 127.128.0.1"])
    assert is_counted_with(server, ["2001:db8::1"], ["2001:db8::2"])
    assert is_counted_with(server, [], ["unknown"])


def test_without_a_trusted_proxy_the_header_counts_for_nothing(machine):
    server = machine.serve("--request-rate", "1", "--trusted-proxy", "127.0.0.2")
    assert is_counted_with(server, ["192.0.2.1"], ["198.51.100.1"])


def test_a_prefix_is_taken_off_paths_that_have_it(machine):
    server = machine.serve("--prefix", "/hunt/divvy/")
    machine.env["DIVVY_SERVER"] = f"{server.url}/hunt/divvy"
    machine.add("67", "--bits", "1:20")
    assert server.get("/hunt/divvy/v1/jobs?limit=1") == server.get("/v1/jobs")
    assert server.call("GET", "/hunt/divvyv1/jobs")[0] == 404


@pytest.mark.parametrize(
    "option, value",
    [("--trusted-proxy", bad) for bad in ("proxy", "::1,", "10.0.0.0/33", "::/", "::/8x")]
    + [("--prefix", bad) for bad in ("divvy", "/a b", "//host", "/a?")]
    + [("--log-level", "loud"), ("--log-format", "xml")],
)
def test_a_bad_setting_is_named_before_anything_is_made(machine, option, value):
    done = machine.divvy("serve", "--listen", "127.0.0.1:0", option, value)
    assert done.returncode == 2 and option in done.stderr and f"'{value}'" in done.stderr
    assert not list(machine.folder.iterdir())


def test_json_logs_are_one_object_a_line_whatever_the_names(machine):
    process = machine.start("serve", "--listen", "127.0.0.1:0", "--log-format", "json")
    port = wait_for(lambda: re.search(r':(\d+)"}\n', process.log.read_text()))[1]
    machine.env["DIVVY_SERVER"] = f"127.0.0.1:{port}"
    machine.add("67", "--bits", "1:30")
    worker = machine.worker("--log-format", "json", "--name", 'a"\\\n\x1b[2J\u2028é')
    finish(worker)
    refused = machine.divvy("work", "--log-format=json", "--log-level=error", "--device", "tpu")
    served, worked, (last_words,) = (
        [json.loads(line) for line in text.splitlines()]
        for text in (process.log.read_text(), worker.log.read_text(), refused.stderr)
    )
    assert {tuple(line) for line in served + worked} == {("time", "level", "message")}
    assert any('worker a"\\??[2J???é joined' in line["message"] for line in served)
    assert any("passed its self-test" in line["message"] for line in worked)
    assert last_words["level"] == "error" and "tpu" in last_words["message"]


def test_a_level_drops_what_is_quieter(machine, server):
    server.post("/v1/jobs", JOB)
    server.post("/v1/leases", {**ASK, "name": "x\r\n2030-01-01T00:00:00Z error \u202eforged"})
    wait_for(lambda: "joined" in server.process.log.read_text())
    lines = server.process.log.read_text().splitlines()
    assert {line.split()[1] for line in lines} == {"info"} and "???forged" in lines[-1]
    worker = machine.start("work", "--device", "cpu:1", "--log-level", "warning")
    wait_for(lambda: machine.count("workers") == 2)
    server.process.kill()
    wait_for(lambda: " warning " in worker.log.read_text())
    assert " info " not in worker.log.read_text()
