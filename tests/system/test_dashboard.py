"""The dashboard in Chromium, while the search changes under it."""

import contextlib
import http.client
import http.server
import re
import shlex
import threading

import pytest

from harness import TOKEN, wait_for
from mocks import FACTORS, JOB, ask, park, scan

pytestmark = pytest.mark.xdist_group("browser")

MARKUP = "<img src=x onerror=alert(1)></td><b>&amp;'"
DATE = r"\w{3} \d+, 20\d\d, \d\d:\d\d"


def paste(machine, command, **env):
    done = machine.divvy(*shlex.split(command)[1:], **env)
    assert done.returncode == 0, done.stderr


def test_an_empty_page_comes_to_life_by_itself_and_says_when_it_is_stale(machine, page):
    machine.env["DIVVY_TOKEN"] = None
    server = machine.serve()
    page.open(server.url)
    assert page.texts("h2")[-2:] == ["No jobs yet", "Join the search"]
    paste(machine, page.text("#welcome pre"), DIVVY_SERVER=None)
    page.await_text_unprompted("#jobs", "M100000007 to M100000969, bits 1:52")
    assert "No one is working" in page.text("#trouble") and page.complaints() == []

    token = (machine.folder / "divvy.db.token").read_text().strip()
    server.post("/v1/jobs/1", {"state": "cancelled"}, token)
    server.post("/v1/jobs", JOB, token)
    server.post("/v1/results", scan(server.post("/v1/leases", ask(1), token)["lease"]), token)
    server.post("/v1/leases", ask(1), token)
    page.await_text("#jobs tbody tr", "Job 2 · mersenne 27.7% 500 candidates/s 3 min 2 factors")
    page.await_text("#findings tbody tr", f"M100393 {FACTORS[1]} operator on rig just now")
    page.await_text("#workers tbody tr", "rig cpu:1 · Python operator 500 candidates/s 1 just now")
    page.await_text("#volunteers tbody tr", "operator 34,600 2")

    page.script("getSelection().selectAllChildren(document.querySelector('#findings code'))")
    server.post("/v1/jobs/2", {"state": "paused"}, token)
    page.await_text("#jobs tbody tr", "500 candidates/s Paused")
    assert server.call("GET", "/v1/jobs/2", token=None)[1]["eta_seconds"] is None
    assert page.script("return getSelection().toString()") == str(FACTORS[1])

    page.script("window.kept = Math.log10; Math.log10 = null")
    page.await_text("#warning", "This page failed to draw itself (TypeError")
    page.script("Math.log10 = window.kept; scrollTo(0, 2000)")
    server.process.kill()
    server.process.wait()
    page.await_text("#warning", "does not answer")
    assert re.search(f"What you see is from {DATE}", page.text("#warning"))
    assert page.script("return [scrollY > 500, warning.getBoundingClientRect().top]") == [True, 0]
    assert page.find("#summary").value_of_css_property("opacity") == "0.6"


def test_trouble_comes_first_with_its_cause_time_and_cure_and_names_stay_text(machine, page):
    server = machine.serve("--unit-seconds", "1")
    server.post("/v1/jobs", JOB)
    token, gone = machine.volunteer(MARKUP), machine.volunteer("gone")
    server.post("/v1/leases", ask(30, name="killed", rates={"mersenne": 20}))
    park(server, failure=MARKUP, tokens=(token, TOKEN, TOKEN))
    server.post("/v1/leases", ask(31, name="revoked", job=9), gone)
    server.post("/v1/revocations", {"name": "gone"})
    for number in range(10, 22):
        name = MARKUP if number == 10 else f"{number}{'W' * 120}"
        server.post("/v1/leases", ask(number, name=name, model=MARKUP, job=9), token)

    page.open(server.url)
    page.await_text("#trouble", "is silent")
    page.await_text("#workers tbody", "silent")
    page.await_text("#summary", "0 candidates/s")
    assert page.script("return document.querySelector('main > :not([hidden])').id") == "trouble"
    assert page.texts("#trouble h3")[-3:] == [
        "Job 1 (M100393, k 1:120000) cannot finish",
        f"{MARKUP}'s rig (cpu:1) is quarantined",
        "operator's killed (cpu:1) is silent",
    ]
    assert page.texts("#workers .status")[:4] == ["quarantined", "silent", "revoked", "idle"]
    causes = [f"the last failure: {MARKUP}", "in the middle of a unit", "revoked its token"]
    for cause, shown in zip(causes, page.texts("#workers .cause"), strict=True):
        assert re.search(rf"{re.escape(cause)}\. Since {DATE}", shown)
    assert "2 volunteers · 1 device quarantined" in page.text("#summary")
    assert page.text("#workers .pager small") == "1–10 of 17"
    for state in ("parked", "leased", "open"):
        assert page.find(f"#coverage path.{state}").get_attribute("d")
    assert page.find("#coverage path.done").get_attribute("d") == ""
    cures = page.texts("#trouble code")[-3:-1]

    page.click("#workers a", MARKUP)
    assert page.text("#heading h2") == MARKUP and page.texts("main b, td img") == []
    for address in ("", page.address()):
        page.open(server.url + "/" + address, 360)
        assert page.cut_off() == [] and MARKUP in page.texts("#workers td:nth-child(2)")
        assert re.search(DATE, page.text("#workers .time"))
    assert page.complaints() == []
    for cure in cures:
        paste(machine, cure)
    wait_for(lambda: server.get("/v1/views/trouble")["troubles"][-1:][0]["kind"] == "silent")
    assert machine.count("workers WHERE quarantine NOT NULL") == 0
    assert machine.count("units WHERE state = 'parked'") == 0


def test_a_worker_whose_lease_expired_is_silent_until_it_calls(machine):
    server = machine.serve("--lease-seconds", "0.2")
    server.post("/v1/jobs", JOB)
    server.post("/v1/leases", ask(1))
    wait_for(lambda: not machine.count("leases WHERE held"))
    assert server.get("/v1/views/workers")["workers"][0]["standing"] == "silent"
    server.post("/v1/leases", ask(1, job=9))
    assert server.get("/v1/views/workers?match=rig")["workers"][0]["standing"] == "idle"


class Stripper(http.server.BaseHTTPRequestHandler):
    """A proxy that serves the coordinator under /a/b/, and nothing else."""

    def do_GET(self):
        if not self.path.startswith("/a/b/"):
            return self.send_error(404)
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.server.port)) as link:
            link.request("GET", self.path[4:], headers=self.headers)
            reply = link.getresponse()
            self.send_response_only(reply.status)
            for header in reply.getheaders():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.read())


def test_a_private_page_asks_for_a_token_under_any_prefix_and_outlasts_an_outage(machine, page):
    words = ("--private", "--prefix", "/kept", "--title", MARKUP, "--contact", "me@example.org")
    (machine.folder / "divvy_1_amd64.deb").write_text("package")
    server = machine.serve(*words, "--about", MARKUP, "--downloads", ".")
    server.post("/v1/jobs", JOB)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Stripper) as proxy:
        proxy.port = server.port
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        stripped = f"http://127.0.0.1:{proxy.server_port}/a/b"
        for address, slash in ((stripped, "/"), (f"{server.url}/kept", "")):
            page.open(address + slash)
            assert page.texts("h1, h2") == [MARKUP, "This search is private", "Join the search"]
            assert page.text("#about") == f"{MARKUP} Contact: me@example.org"
            assert "Ask the operator for one. Contact: me@example.org" in page.text("#joining")
            assert "also sees your machine's host name" in page.text("#joining")
            assert f"{address}/downloads/divvy_1_amd64.deb" in page.text("#joining pre")
            assert "sudo apt install ./divvy_1_amd64.deb && divvy join" in page.text("#joining pre")
            page.find("#sign-in input").send_keys("wröng\n")
            page.await_text("#sign-in", "That token is wrong")
            page.find("#sign-in input").send_keys(f" {TOKEN}\n")
            page.await_text("#jobs", "M100393")
            page.open(address + slash)
            assert page.text("#connection") == "Live" and page.complaints() == []
            assert TOKEN not in page.browser.current_url
        proxy.shutdown()

    page.find("footer a[href=metrics]").click()
    page.await_text_unprompted("pre", "divvy_jobs")
    page.open(address)
    page.click("#sign-out")
    page.open(address)
    assert page.text("#connection") == "Private" and page.texts("#jobs, footer a") == []
    server.process.terminate()
    server.process.wait()
    page.find("#sign-in input").send_keys(f"{TOKEN}\n")
    page.await_text_unprompted("#warning", "does not answer")
    machine.serve(*words, port=server.port)
    page.await_text_unprompted("#jobs", "M100393")
