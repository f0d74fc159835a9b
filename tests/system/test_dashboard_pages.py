"""The dashboard's pages and its search box in Chromium, on one ledger with a job of every kind."""

import re

import pytest

from harness import Machine, finish
from mocks import JOB, ask, scan

pytestmark = pytest.mark.xdist_group("browser")

DONE = [
    ("mersenne", "67", "103", "1000:1100", "--bits", "1:32"),
    ("mersenne", "103", "--bits", "20:33"),
    ("trimod", "--offset", "0:60", "--primes", "0:1000"),
    ("fibonacci-primes", "0:140"),
    ("determinant", "matrix.txt"),
    ("mersenne", "1000003", "--bits", "1:10"),
    ("mersenne", "1000033", "--bits", "1:22"),
    ("mersenne", "55068203", "--k", "3e12:3e12+1000"),
    ("fermat", "7", "--k", "1:10"),
]
WINDOW, FIBONACCI, MATRIX, EMPTY, HIGH_K, CHECKED, SLIVER, LIST = 3, 4, 5, 6, 8, 10, 11, 12
JOBS = 31


def fill(machine, server):
    """Émile does the jobs in DONE. Ann does one unit of a huge job, and starts a second run."""
    (machine.folder / "matrix.txt").write_text(f"{10**300} 0\n0 -3\n")
    (machine.folder / "list.txt").write_text("Factor=N/A,3000017,30,60\nFactor=N/A,3000029,31,60\n")
    emile, ann = machine.volunteer("Émile"), machine.volunteer("ann")
    for search, *words in DONE:
        machine.add(*words, search=search)
    server.post("/v1/jobs", JOB)
    finish(machine.worker("--name", "attic", DIVVY_TOKEN=emile))
    server.post("/v1/jobs", {**JOB, "k": "1:1e18", "again": True})
    server.post(
        "/v1/results", scan(server.post("/v1/leases", ask(1, job=SLIVER), ann)["lease"]), ann
    )
    assert server.post("/v1/leases", ask(2, job=CHECKED), ann)["lease"]
    machine.add("--list", "list.txt", "--bits", "30:60", "--by-level")
    server.post(f"/v1/jobs/{LIST}", {"state": "paused"})
    for number in range(LIST + 1, JOBS + 1):
        server.post(
            "/v1/jobs", {"search": "wagstaff", "exponents": ["127"], "bits": f"1:{number + 20}"}
        )


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("pages"), "cpu:1")
    try:
        fill(machine, server := machine.serve("--lease-seconds", "3000", "--double-check", "100"))
        yield server
    finally:
        machine.kill_all()


@pytest.fixture(autouse=True)
def front_page(server, page):
    page.open(server.url)
    yield
    assert [each for each in page.complaints() if "status of 40" not in each] == []


def test_the_search_box_puts_the_exact_match_first(page):
    page.find("#search input").send_keys("m103")
    page.await_text_unprompted("#exact", "1 factor Factor 2550183799 found by Émile on attic")
    assert len(page.texts("#jobs tbody tr")) == 2
    page.search("2550183799")  # Two jobs have this factor.
    assert page.texts("#findings td:first-child") == ["M103 2550183799"]
    for text, panel, first in [
        ("103", "#exact h2", "M103 1 factor"),
        ("M1,000,033", "#exact h2", "M1000033 searched, no factor"),
        ("2^1000033-1", "#exact h2", "M1000033 searched, no factor"),
        ("M1000037", "#exact h2", "M1000037 never searched"),
        ("10^^10 + 23", "#exact h2", "10^^10+23 4 factors"),
        ("f131", "#findings tbody tr", "F131 probable prime"),
        ("prime", "#findings tbody tr", "F137 probable prime"),
        ("1,009", "#jobs tbody a", "M67"),
        ("3000029", "#jobs small", f"Job {LIST} "),
        ("paused", "#jobs small", f"Job {LIST} "),
        ("job 25", "#exact h2", "Job 25: W127"),
        ("émile", "#exact h2", "Émile volunteer"),
    ]:
        page.search(text)
        assert page.texts(panel)[0].replace(" ", "").startswith(first.replace(" ", "")), text
    page.search("3000019")
    assert page.text("#heading h2") == "Nothing matches “3000019”"
    page.browser.back()
    page.await_text_unprompted("h2", "Throughput")
    assert page.address() == "" and page.find("#search input").get_property("value") == ""


def test_each_job_has_an_address_that_survives_reload_and_back(server, page):
    assert page.text("#jobs .pager small") == f"1–10 of {JOBS}"
    assert re.search(r"1 second run out.*Complete", page.texts("#jobs tbody tr")[0])
    assert page.find("#coverage path.leased").get_attribute("d")
    page.click("#jobs .pager a", "Last")
    assert page.text("#jobs .pager small") == f"31–31 of {JOBS}"
    last = page.text("#jobs tbody a")
    page.click("#jobs tbody a")
    page.browser.refresh()
    page.await_text_unprompted("#heading h2", last)
    page.browser.back()
    page.await_text_unprompted("#jobs .pager small", "31–31")

    page.open(f"{server.url}/#job-2")
    assert page.text("#heading h2") == "M103, bits 20:33" and page.texts("#jobs") == []
    assert re.search("Progress 100%.*State Complete.*Found 1 factor", page.text("#summary"))
    assert "M103 2550183799 Émile on attic" in page.text("#findings")
    for address, cause in [
        ("job-999", "no job 999"),
        ("volunteer-x", "no volunteer"),
        ("number-x", "not a number"),
    ]:
        page.go(address)
        assert page.texts("h2") == ["Not found"] and cause in page.text("#missing")


def test_a_volunteer_sees_finds_and_credit_and_a_number_shows_its_finder(server, page):
    [emile] = [each for each in server.get("/v1/volunteers")["volunteers"] if each["rank"] == 1]
    assert page.text("#volunteers thead") == "Volunteer GHz-days Finds"
    assert re.fullmatch(r"1 ?Émile <0\.001 \d+", page.texts("#volunteers tbody tr")[0])
    server.post("/v1/leases", ask(3, rates={"wagstaff": 5}))
    server.post("/v1/leases", ask(4, rates={"wagstaff": 5}))
    page.await_text("#summary", "wagstaff")
    assert page.find("#volunteers select").get_property("value") == "mersenne"
    page.click("#volunteers .tabs a", "Last week")
    page.click("#volunteers a", "Émile")
    assert f"Finds {emile['finds']} {emile['finds']} in the last week" in page.text("#summary")
    assert page.texts("#credit td:first-child")[0] == "mersenne" and "attic" in page.text(
        "#workers"
    )
    assert set(page.texts("#findings .finder")) == {"Émile on attic"}
    page.go("number-2%5E67-1")
    assert re.fullmatch(
        r"M67 ?1 factor Factor 193707721 found by Émile on attic, .* "
        r"Searched below 4,294,967,296 \(32 bits\)",
        page.text("#exact"),
    )
    page.go("number-2^2^5+1")
    assert re.search("Factor 641 found by Émile.*Searched for N = 7 k 1:1", page.text("#exact"))
    page.go("number-M3000029")
    assert re.search(
        r"Imported, not checked below 2,147,483,648 .*To come Job 12", page.text("#exact")
    )


def test_each_kind_of_job_shows_its_own_answer_and_axis(page):
    page.go(f"job-{WINDOW}")
    assert page.texts("#offsets li")[1:4] == ["+1 no factor", "+2 2 and 1 more", "+3 7"]
    assert page.texts("#coverage text")[1:3] == ["prime", "0"]
    page.click("#offsets .pager a", "Next")
    assert page.texts("#offsets li a") == [f"+{offset}" for offset in range(50, 60)]
    page.go(f"job-{FIBONACCI}")
    assert page.texts("#findings td:first-child a")[:3] == ["F137", "F131", "F83"]
    assert "index" in page.texts("#coverage text")
    page.click("#findings .tabs a", "composites")
    assert set(page.texts("#findings .tag")) == {"composite"}
    page.go(f"job-{MATRIX}")
    assert "matrix" in page.texts("#coverage text")
    page.click("#findings a", "Show it whole")
    assert page.text("#whole") == str(-3 * 10**300)
    page.go(f"job-{LIST}")
    assert page.texts("#levels tr") == [
        f"Searched to {bits} bits 1 number 50.0%" for bits in (30, 31)
    ]
    page.go(f"job-{EMPTY}")
    assert page.texts("#coverage text") == ["This job has no candidates to test."]
    page.go(f"job-{SLIVER}")
    assert page.text("#coverage .share") == "<0.1% done"
    assert page.script("return document.querySelector('#coverage path.done').getBBox().width") == 1


def test_the_average_is_the_same_on_each_tab(page):
    page.go("?throughput-in=mersenne")
    facts = set()
    for tab in ("Day", "Month", "Year", "Hour"):
        page.click("#throughput .tabs a", tab)
        facts.add(page.text("#throughput .facts"))
    assert len(facts) == 1 and not facts.pop().startswith("Average 0 ")


def test_every_page_fits_a_phone_and_open_cells_show_in_the_dark(server, page):
    def brightness(selector, name):
        return int(re.search(r"\d+", page.find(selector).value_of_css_property(name))[0])

    assert brightness("body", "color") < 128 < brightness("body", "background-color")
    page.open(server.url, 360, dark=True)
    assert brightness("body", "color") > 128 > brightness("body", "background-color")
    assert brightness("path.open", "fill") > brightness("#coverage", "background-color") + 40
    jobs = [f"job-{job}" for job in (1, WINDOW, FIBONACCI, MATRIX, HIGH_K, SLIVER, LIST)]
    for address in [*jobs, "number-M103", "volunteer-%C3%89mile", "search-1", "join", ""]:
        page.go(address)
        assert page.cut_off() == [], address


def test_the_second_page_of_finds_holds_still(server, page):
    page.click("#findings .pager a", "Next")
    before = page.texts("#findings td:first-child")
    server.post("/v1/jobs", {"search": "mersenne", "exponents": ["1223"], "bits": "1:24"})
    request = ask(5, job=JOBS + 1, rates={"mersenne": 1e6})
    lease = server.post("/v1/leases", request)["lease"]
    broken = {"lease": lease["id"], "reached": lease["end"], "canary": "0", "seconds": 0}
    server.post("/v1/results", {**broken, "hits": ["1223:1:0"]})  # A true factor is always kept.
    page.await_text("#summary", "1 rejected")
    assert page.texts("#findings td:first-child") == before
    page.click("#findings .pager a", "First")
    page.await_text("#findings tbody tr:first-child", "M1223 2447")
