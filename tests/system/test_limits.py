"""HTTPS, private reads, and what the coordinator does when callers or its disk are too much."""

import contextlib
import json
import resource
import socket
import time

import pytest

from harness import PATIENCE, TOKEN, certify, finish, wait_for
from mocks import ASK, JOB, ask, scan

pytestmark = pytest.mark.coordinator


def send(server, path, body=None):
    """Sends a request on a socket of its own, and does not wait."""
    link = socket.create_connection(("127.0.0.1", server.port), PATIENCE)
    text = json.dumps(body) if body else ""
    link.sendall(
        f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n"
        f"Authorization: Bearer {TOKEN}\r\nContent-Length: {len(text)}\r\n\r\n{text}".encode()
    )
    return link


def reply(link):
    received = b""
    with link, contextlib.suppress(ConnectionResetError):
        while piece := link.recv(65536):
            received += piece
    return received.decode()


@pytest.mark.parametrize(
    "fault, cause",
    [({"days": "-1"}, "expired"), ({"host": "127.0.0.9"}, "127.0.0.1"), ({}, "self.signed")],
)
def test_a_bad_certificate_is_named_and_results_wait_for_a_good_one(machine, fault, cause):
    good, bad = certify(machine, "good"), certify(machine, "bad", **fault)
    trusted = [machine.folder / f"{name}.pem" for name in ("good", "bad")[: 1 + bool(fault)]]
    (machine.folder / "ca.pem").write_text("".join(path.read_text() for path in trusted))
    server = machine.serve(*good, "--unit-seconds", "0.3")
    secure = {"DIVVY_SERVER": f"https://127.0.0.1:{server.port}", "DIVVY_CA_FILE": "ca.pem"}
    machine.env.update(secure)
    machine.add("66362159", "--k", "1:1e9")
    worker = machine.start("work", "--device", "cpu:1", "--state", "state", "--exit-when-idle")
    wait_for(lambda: machine.count("leases") > 2)
    server.process.kill()

    server = machine.serve(*bad, port=server.port)
    done = machine.count("leases WHERE outcome NOT NULL")
    wait_for(lambda: "cannot trust the certificate" in worker.log.read_text())
    wait_for(lambda: list((machine.folder / "state/spool").iterdir()))
    assert cause.replace(".", "") in worker.log.read_text().replace("-", "").replace(".", "")
    assert machine.count("leases WHERE outcome NOT NULL") == done
    server.process.kill()

    machine.serve(*good, port=server.port)
    finish(worker)
    assert machine.count("leases WHERE outcome IS NOT 'accepted'") == 0
    machine.check_ledger()


def test_a_key_of_another_certificate_is_refused(machine):
    words = certify(machine, "one")[:2] + certify(machine, "two")[2:]
    done = machine.divvy("serve", "--listen", "127.0.0.1:0", *words)
    assert done.returncode == 2 and "belong together" in done.stderr


def test_reads_are_public_unless_the_coordinator_is_private(machine):
    assert machine.serve("--ledger", "public.db").call("GET", "/v1/jobs", token=None)[0] == 200
    server = machine.serve("--private")
    token = machine.volunteer("ann")
    for path in ("status", "jobs", "jobs/1", "factors", "workers", "volunteers", "nothing"):
        assert server.call("GET", f"/v1/{path}", token=None)[0] == 401
    assert server.call("GET", "/healthz", token=None)[0] == 200
    assert machine.divvy("status", DIVVY_TOKEN=token).returncode == 0
    refused = machine.divvy("status", DIVVY_TOKEN=None)
    assert refused.returncode == 2 and "a token is needed" in refused.stderr


def test_a_hasty_caller_is_slowed_down_and_no_one_else_is(machine):
    server = machine.serve("--request-rate", "1")
    token = machine.volunteer("ann")
    wait_for(lambda: server.call("POST", "/v1/leases", ASK, "a guess")[0] == 429)
    assert server.call("POST", "/v1/leases", ASK, token)[0] == 200
    wait_for(lambda: server.call("POST", "/v1/leases", ASK, token)[0] == 429)
    assert all(server.get("/v1/status") for _ in range(20))
    assert machine.divvy("status", DIVVY_TOKEN=token).returncode == 0  # it waits as it is told


@pytest.mark.parametrize(
    "start",
    [
        b"GET /v1/status HTTP/1.1\r\nX: ",
        b"POST /v1/jobs HTTP/1.1\r\nHost: x\r\nContent-Length: 99999\r\n\r\n",
    ],
)
def test_a_slow_client_is_told_so_and_dropped(machine, start):
    server = machine.serve("--patience", "0.5")
    link = socket.create_connection(("127.0.0.1", server.port), PATIENCE)
    link.sendall(start)
    with contextlib.suppress(ConnectionError):
        for _ in range(100):
            link.sendall(b"x")
            time.sleep(0.05)
    assert "took too long" in reply(link)


def test_a_connection_too_many_is_refused_in_words(machine):
    server = machine.serve("--connections", "5")
    with contextlib.ExitStack() as stack:
        for _ in range(5):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        wait_for(lambda: "too many connections" in reply(send(server, "/v1/status")))
    wait_for(lambda: " 200 OK" in reply(send(server, "/v1/status")))


@pytest.mark.parametrize("name, piece", [("X", 10**6), ("Cookie", 10**6), ("Cookie", 200)])
def test_headers_may_have_16_kib_even_as_cookies(server, name, piece):
    for size, status in ((9000, "200"), (16200, "200"), (16400, "431"), (30000, "431")):
        value = ("; ".join(["a=" + "x" * piece] * (size // piece + 1)))[:size]
        assert reply(send(server, f"/v1/status HTTP/1.1\r\n{name}: {value}"))[9:12] == status


@pytest.mark.parametrize("is_volunteer", [False, True])
def test_large_bodies_share_an_allowance_and_small_ones_are_free(machine, server, is_volunteer):
    token = machine.volunteer("ann") if is_volunteer else TOKEN
    head = f"POST /v1/results HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n"
    large = b" " * 2**20
    with contextlib.ExitStack() as stack:
        for _ in range(8 if is_volunteer else 65):
            link = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            link.sendall(f"{head}Content-Length: {2**20}\r\n\r\n".encode() + large[1:])
        time.sleep(0.5)  # or the next one could take the place of the last of these
        wait_for(lambda: server.call("POST", "/v1/results", large, token)[0] == 503)
        assert server.call("POST", "/v1/leases", ASK, token)[0] == 200
        assert not is_volunteer or server.call("POST", "/v1/results", large)[0] == 400
    wait_for(lambda: server.call("POST", "/v1/results", large, token)[0] == 400)


def test_a_herd_at_a_stuck_disk_is_turned_away_and_results_go_first(machine):
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    switches, env = machine.faults()
    server = machine.serve("--patience", "3", **env)
    server.post("/v1/jobs", JOB)
    machine.add("140000041", "--bits", "90:91")
    result = scan(server.post("/v1/leases", ASK)["lease"])

    (switches / "stuck").touch()
    herd = [send(server, "/v1/leases", ask(n, job=2)) for n in range(1, 2001)]
    assert "Retry-After: 1" in reply(herd.pop())
    late = send(server, "/v1/results", result)
    wait_for(lambda: server.call("GET", "/healthz")[0] == 503)
    wait_for(lambda: "the ledger has been stuck" in server.process.log.read_text())
    (switches / "stuck").unlink()

    assert '"accepted"' in reply(late)
    statuses = [reply(link)[9:12] for link in herd]
    assert set(statuses) == {"200", "503"} and 256 <= statuses.count("200") <= 266
    log = server.process.log.read_text()
    assert log[: log.index("new in factors")].count("joined") < 100
    assert server.get("/healthz") == {"ok": True}
    machine.check_ledger()


def test_a_slow_disk_is_shared_and_a_full_one_loses_nothing_that_was_acknowledged(machine):
    switches, env = machine.faults()
    server = machine.serve(**env)
    server.post("/v1/jobs", JOB)
    asks = [ask(n, rates={"mersenne": 20}) for n in range(1, 41)]
    results = [scan(server.post("/v1/leases", each)["lease"]) for each in asks]
    (switches / "slow").touch()
    links = [send(server, "/v1/results", result) for result in results]
    replies = [reply(links.pop(0))]
    (switches / "full").touch()
    replies += [reply(link) for link in links]
    accepted = sum('"accepted"' in each for each in replies)
    assert 0 < accepted == machine.count("leases WHERE outcome NOT NULL") < 40
    assert all('"accepted"' in each or "disk is full" in each for each in replies)
    (switches / "full").unlink()
    links = [send(server, "/v1/results", result) for result in results]
    assert all('"accepted"' in reply(link) for link in links)
    assert server.get("/v1/jobs/1")["units_done"] == 40
    machine.check_ledger()


def test_the_coordinator_stops_in_good_order_with_requests_queued(machine):
    switches, env = machine.faults()
    server = machine.serve(**env)
    server.post("/v1/jobs", JOB)
    (switches / "slow").touch()
    links = [send(server, "/v1/leases", ask(n)) for n in range(1, 200)]
    server.process.terminate()
    finish(server.process)
    assert {reply(link)[9:12] for link in links} <= {"200", "503", ""}
    machine.check_ledger()
