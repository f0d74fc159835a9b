"""Joining by a link: the packages, the invites, `divvy join` and the account that it saves."""

import hashlib
import json
import re
import socket
import stat

import pytest

from harness import TOKEN, finish, wait_for
from mocks import ASK, JOB

STRANGER = {"DIVVY_TOKEN": None, "DIVVY_SERVER": None}


def invite(machine, *words):
    done = machine.divvy("token", "invite", *words)
    assert done.returncode == 0 and re.fullmatch(r"\S+/#join=\w{32}\n", done.stdout), done.stderr
    return done.stdout.strip()


def join(machine, link, name, home="home"):
    return machine.divvy("join", link, "--name", name, HOME=str(machine.folder / home), **STRANGER)


def account_file(machine, home="home"):
    return machine.folder / home / ".config/divvy/account.json"


def token_of(machine, home):
    return json.loads(account_file(machine, home).read_text())["token"]


def refusal(done):
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    return done.stderr


def test_a_stranger_joins_a_private_search_behind_a_prefix_and_leaves_no_secret_behind(machine):
    server = machine.serve("--private", "--prefix", "/divvy", "--title", "Ours")
    server.post("/v1/jobs", JOB)
    link = invite(machine, "--url", f"{server.url}/divvy/")
    assert server.call("GET", "/v1/about", token=None)[1]["title"] == "Ours"
    assert server.call("GET", "/v1/invites", token=None)[0] == 401
    assert " as Émile Z." in join(machine, f" <{link}>.", " E\u0301mile \t Z ").stdout
    assert "already joined" in join(machine, link, "Émile Z").stdout
    assert stat.S_IMODE(account_file(machine).stat().st_mode) == 0o600

    away = {"HOME": str(machine.folder / "home"), **STRANGER}
    finish(machine.worker(**away))
    ranking = machine.divvy("token", "list", **away).stdout.splitlines()
    assert re.fullmatch(r" +1 +125 k +3 +125 k +3 .* Émile Z", ranking[1])
    assert "Émile Z" in machine.divvy("export", "--format", "csv").stdout
    assert [each["used"] for each in machine.json("token", "invites")["invites"]] == [1]
    assert server.call("GET", "/v1/invites", token=token_of(machine, "home"))[0] == 403
    secrets = f"{link[-32:]}|{token_of(machine, 'home')}".encode()
    for path in machine.folder.rglob("*"):
        if path.is_file() and path != account_file(machine):
            assert not re.search(secrets, path.read_bytes()), path
    machine.check_ledger()


def test_each_bad_link_and_name_is_refused_with_its_cause(machine, server):
    link, brief, revoked = (
        invite(machine, *words) for words in (["--uses=2"], ["--days=1e-8"], [])
    )
    assert join(machine, link, "Ann", "ann").returncode == 0
    for name in ("Ann", "ann ", "ＡＮＮ", "a\u200bnn", "Operator"):
        assert "is taken" in refusal(join(machine, link, name))
    for name in (" ", "\u00a0\u200b"):
        assert "needs a name" in refusal(join(machine, link, name))
    assert "under 128 bytes" in refusal(join(machine, link, "é" * 64))
    assert "not a whole link" in refusal(join(machine, link[:-1], "bo"))
    assert "not one of this search's" in refusal(join(machine, link[:-32] + "0" * 32, "bo"))
    assert join(machine, link, "bo", "bo").returncode == 0
    assert "used up" in refusal(join(machine, link, "cy"))
    assert machine.divvy("token", "uninvite", "3").returncode == 0
    assert "has been revoked" in refusal(join(machine, revoked, "cy"))
    wait_for(lambda: "expired" in machine.divvy("token", "invites").stdout)
    assert "expired on 20" in refusal(join(machine, brief, "cy"))
    assert list(account_file(machine).parent.iterdir()) == []
    states = [each["state"] for each in server.get("/v1/invites")["invites"]]
    assert states == ["used up", "expired", "revoked"]

    def asks():
        return [
            server.call("POST", "/v1/leases", ASK, token_of(machine, n))[0] for n in ("ann", "bo")
        ]

    assert "still work" in machine.divvy("token", "uninvite", "1").stdout and asks() == [200, 200]
    assert machine.json("token", "uninvite", "1", "--accounts")["revoked"] == ["Ann", "bo"]
    assert asks() == [401, 401]
    assert "there is no link 9" in refusal(machine.divvy("token", "uninvite", "9"))


def test_the_operator_gives_one_account_to_a_name_however_it_is_spaced(machine, server):
    machine.volunteer("ann")
    assert "'ann' is taken" in refusal(machine.divvy("token", "add", "ann "))
    assert "needs a name" in refusal(machine.divvy("token", "add", " "))
    assert machine.divvy("token", "revoke", " ann").returncode == 0
    assert [each["revoked"] for each in server.get("/v1/volunteers")["volunteers"]] == [False, True]


def test_joining_is_limited_for_each_address_behind_a_proxy(machine):
    server = machine.serve("--trusted-proxy", "127.0.0.1")
    secret = invite(machine)[-32:]

    def status(number, address):
        body = json.dumps({"invite": secret, "name": f"v{number}", "token_hash": f"{number:032x}"})
        return server.fetch("/v1/joins", None, "POST", body, {"X-Forwarded-For": address})[0].status

    assert [status(n, "192.0.2.1") for n in range(22)] == [200] * 20 + [429] * 2
    assert 200 in (status(30, "192.0.2.2"), status(31, "192.0.2.3"))  # Two may share a bucket.
    assert server.call("POST", "/v1/invite-checks", {"invite": "x" * 5000}, None)[0] == 413


def test_a_join_that_gets_no_answer_keeps_its_token_and_a_second_join_loses_nothing(
    machine, server
):
    link = invite(machine)
    server.process.terminate()
    assert server.process.wait() == 0 and join(machine, link, "ann").returncode == 1
    draft = json.loads(account_file(machine).with_name("joining.json").read_text())
    machine.serve(port=server.port)
    assert (
        join(machine, link, "ann").returncode == 0 and token_of(machine, "home") == draft["token"]
    )
    assert "account-1.json" in join(machine, link, "bo").stderr
    assert json.loads(account_file(machine).with_name("account-1.json").read_text()) == draft


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_copied_account_is_used_only_for_its_own_coordinator(machine, encoding):
    other, server = machine.serve("--private", "--ledger", "other.db"), machine.serve("--private")
    join(machine, invite(machine), "ann")
    saved = account_file(machine)
    saved.write_text(saved.read_text().replace("\n", "\r\n"), encoding)

    def status(*words, **env):
        return machine.divvy("status", *words, **{"HOME": str(saved.parents[2]), **STRANGER, **env})

    assert status().returncode == status("--server", server.url + "/").returncode == 0
    assert "a token is needed" in refusal(status("--server", other.url))
    assert "came from $DIVVY_TOKEN" in refusal(status(DIVVY_TOKEN="wrong"))
    assert status(DIVVY_SERVER=other.url, DIVVY_TOKEN=TOKEN).returncode == 0
    saved.write_text('{"token": "secret" oops')
    assert "account.json: it is not a JSON object\n" in refusal(status())


def test_only_packages_are_served_and_their_checksums_follow_them(machine):
    package = machine.folder / "divvy-1+x.tar.gz"
    package.write_text("first")
    (machine.folder / "a b.deb").write_text("a name that would need quoting")
    (machine.folder / "folder.deb").mkdir()
    server = machine.serve("--private", "--downloads", ".")

    def fetch(name):
        reply, text = server.fetch(f"/downloads/{name}", None)
        return text if reply.status == 200 else reply.status

    for text in ("first", "second" * 2000000):
        package.write_text(text)
        line = f"{hashlib.sha256(text.encode()).hexdigest()}  {package.name}\n"
        wait_for(lambda: fetch("SHA256SUMS") == line and fetch("divvy-1%2Bx.tar.gz") == text)
    for name in ("divvy.db", "../divvy.db", "%2e%2e%2fdivvy.db", "a%20b.deb", "folder.deb", ""):
        assert wait_for(lambda: (status := fetch(name)) != 503 and status) == 404

    stalled = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(4)]
    for link in stalled:
        link.sendall(f"GET /downloads/{package.name} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
        assert link.recv(12) == b"HTTP/1.1 200"
    assert fetch(package.name) == 503
    for link in stalled:
        link.close()
    wait_for(lambda: fetch(package.name) == text)
    assert "cannot read" in refusal(machine.divvy("serve", "--downloads", "none"))
