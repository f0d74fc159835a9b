"""The dashboard, in Chromium."""

import contextlib
import http.client
import http.server
import importlib.util
import re
import shutil
import threading

import pytest

from harness import TOKEN, finish, skip_for_lack_of, wait_for
from mocks import FACTORS, JOB, ask, park, scan

if not (shutil.which("chromedriver") and importlib.util.find_spec("selenium")):
    skip_for_lack_of("Chromium and Selenium", "browser")

from browser import emulate, start_browser  # noqa: E402

pytestmark = pytest.mark.xdist_group("browser")  # so that one Chromium serves them all

MARKUP = "<img src=x onerror=alert(1)></td><b>&amp;"


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, url, width=1280, dark=False):
        self.browser.get("about:blank")
        self.complaints()
        emulate(self.browser, width, 900, dark)
        self.browser.get(url)
        wait_for(lambda: self.text("#connection") != "Connecting")

    def script(self, code, *values):
        return self.browser.execute_script(code, *values)

    def texts(self, selector):
        """Of the elements that are shown."""
        return self.script(
            """return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())
            .map(e => (e.innerText ?? e.textContent).replace(/\\s+/g, " ").trim())""",
            selector,
        )

    def text(self, selector):
        return " | ".join(self.texts(selector))

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def await_text(self, selector, part):
        wait_for(lambda: part in self.text(selector))

    def complaints(self):
        """Errors in the console, such as a breach of the Content-Security-Policy."""
        return [entry["message"] for entry in self.browser.get_log("browser")]


@pytest.fixture(scope="module")
def page():
    with start_browser() as browser:
        yield Page(browser)


def test_an_empty_page_comes_to_life_by_itself_and_says_when_it_is_stale(server, page):
    page.open(server.url)
    assert page.texts("h2") == ["No jobs yet", "Workers", "Join the search"]
    assert f"divvy work --server {server.url} --token-file" in page.text("#join pre")

    server.post("/v1/jobs", JOB)
    server.post("/v1/results", scan(server.post("/v1/leases", ask(1))["lease"]))
    server.post("/v1/leases", ask(1))
    page.await_text("#jobs tbody tr", "M100393, k 1:120000 Job 1 · mersenne 27.7% 500 k/s 3 min 2")
    page.await_text("#findings tbody tr", f"M100393 {FACTORS[1]} just now | M100393 {FACTORS[0]}")
    page.await_text("#workers tbody tr", "rig cpu:1 operator Python 500 k/s 1 just now working")
    page.await_text("#volunteers tbody tr", "operator 1 34,600 100%")
    page.await_text("#throughput .facts", "Total (k) 34,600")
    assert "No jobs yet" not in page.texts("h2") and page.complaints() == []

    page.script("getSelection().selectAllChildren(document.querySelector('#findings code'))")
    server.post("/v1/jobs/1", {"state": "paused"})
    page.await_text("#jobs tbody tr", "paused")
    assert page.script("return getSelection().toString()") == str(FACTORS[1])
    server.process.kill()
    server.process.wait()
    page.find("#throughput label:last-child").click()  # which asks at once
    page.await_text("#trouble", "does not answer. These figures are from")
    assert page.text("#connection") == "Retrying" and "M100393" in page.text("#findings")


def test_names_stay_text_and_the_page_fits_a_phone_in_the_dark(machine, server, page):
    machine.add("31", "--bits", "1:17")
    machine.add("--primes", "0:20", search="trimod")
    machine.add("131:132", search="fibonacci-primes")
    (machine.folder / "matrix.txt").write_text(f"{10**300} 0\n0 -3\n")
    machine.add("matrix.txt", search="determinant")
    finish(machine.worker())
    job = server.post("/v1/jobs", JOB)["id"]
    park(server, failure=MARKUP)
    token = machine.volunteer(MARKUP)
    for number in range(10, 22):
        name = MARKUP if number == 21 else f"{number}{'W' * 120}"
        rates = {"mersenne": number}
        server.post("/v1/leases", ask(number, name=name, model=MARKUP, rates=rates), token)

    page.open(server.url)
    assert page.texts("#workers tbody tr:first-child bdi") == [MARKUP, "cpu:1", MARKUP, MARKUP]
    assert MARKUP in page.text("#volunteers") and page.texts("main b, td img") == []
    assert "M31 prime" in page.text("#findings") and "10^^10+23 13" in page.text("#findings")
    assert "F131 probable prime" in page.text("#findings") and "1 determinant" in page.text("#jobs")
    assert re.search(
        r"index 1 -30+\.\.\.0+ \(302 characters\) ?determinant", page.text("#findings")
    )
    for state in ("parked", "leased", "open"):
        assert page.find(f"#coverage path.{state}").get_attribute("d")
    assert page.find("#coverage path.done").get_attribute("d") == ""

    page.find("#workers button:last-child").click()
    page.await_text("#workers .pager", "11–16")
    page.find("#workers input").send_keys("quarantined")
    wait_for(lambda: page.texts("#workers .status") == ["quarantined"])
    page.find("#jobs tr[data-key='4']").click()
    page.await_text("#coverage svg text", "share of the work")
    assert page.complaints() == []

    colours = (
        "const style = getComputedStyle(document.body); return [style.backgroundColor, style.color]"
    )
    light = page.script(colours)
    page.open(f"{server.url}/#job-{job}", 360, dark=True)
    brightness = [int(each[4:].split(",")[0]) for each in light + page.script(colours)]
    assert [each > 128 for each in brightness] == [True, False, False, True]
    overflowing = """return [document.documentElement, ...document.querySelectorAll('.card')]
        .filter(e => e.scrollWidth > Math.min(e.clientWidth, 360)).map(e => e.id || e.tagName)"""
    assert page.script(overflowing) == [] and "M100393" in page.text("#coverage h2")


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


def test_a_private_page_asks_for_a_token_under_any_prefix(machine, page):
    server = machine.serve("--private", "--prefix", "/kept")
    server.post("/v1/jobs", JOB)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Stripper) as proxy:
        proxy.port = server.port
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        stripped = f"http://127.0.0.1:{proxy.server_port}/a/b"
        for address, slash in ((f"{server.url}/kept", ""), (stripped, "/")):
            page.open(address + slash)
            assert page.texts("h2") == ["This search is private"]
            page.find("#sign-in input").send_keys("wröng\n")
            page.await_text("#sign-in", "That token is wrong")
            page.find("#sign-in input").send_keys(f" {TOKEN}\n")
            page.await_text("#jobs", "M100393")
            page.open(address + slash)
            assert page.text("#connection") == "Live" and page.complaints() == []
            assert f"--server {address} " in page.text("#join pre")
            assert TOKEN not in page.browser.current_url
        proxy.shutdown()
