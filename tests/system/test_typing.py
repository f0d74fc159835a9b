"""What a newcomer types: requests for help, misspellings, short forms and the names of numbers."""

import json
import re
import shlex
import signal

import pytest

from harness import ROOT, factors_of, wait_for
from mocks import ask

SEARCHES = (
    "mersenne trimod wagstaff fibonacci fermat double-mersenne fibonacci-primes determinant".split()
)


def screen(machine, *words):
    """Returns a help page, which must fit one screen and end with an example."""
    done = machine.divvy(*words, COLUMNS=None)
    lines = done.stdout.splitlines()
    most = 28 if words[0] == "serve" else 24  # Its options alone nearly fill a screen.
    assert done.returncode == 0 and len(lines) <= most and max(map(len, lines)) <= 80, done.stdout
    assert lines[-1].startswith("Example: divvy "), done.stdout
    return done.stdout


def test_every_help_page_fits_a_screen_and_has_an_example(machine):
    overview = screen(machine, "--help")
    alone = machine.divvy(COLUMNS=None)
    assert (alone.returncode, alone.stdout, alone.stderr) == (2, "", overview)
    commands = re.findall(r"\n  (\w+) ", overview)
    assert {"run", "check", "bench"} < set(commands)
    for command in commands:
        assert f"Example: divvy {command} " in screen(machine, command, "--help")


@pytest.mark.parametrize("search", SEARCHES)
def test_a_search_has_its_own_help_and_its_example_runs(machine, search):
    page = screen(machine, "run", search, "--help")
    assert page.startswith(f"Usage: divvy run {search} ") and "--ledger" in page
    assert ("--tower" in page) == (search == "trimod")
    assert screen(machine, "help", search) == screen(machine, search, "-h")
    (machine.folder / "matrices.txt").write_text("2 7\n1 8\n")
    done = machine.divvy(*shlex.split(page.splitlines()[-1])[2:], "--device", "cpu:1")
    assert done.returncode == 0 and "is complete" in done.stdout, done.stderr


def test_the_version_has_a_short_option(machine):
    assert machine.divvy("-V").stdout == machine.divvy("--version").stdout != ""


@pytest.mark.parametrize(
    "words, hint",
    [
        ("rnu", "did you mean 'divvy run'?"),
        ("Status", "did you mean 'divvy status'?"),
        ("self", "did you mean 'divvy selftest'?"),
        ("--verison", "did you mean 'divvy --version'?"),
        ("mersenne 67", "did you mean 'divvy run mersenne 67'?"),
        ("fibonaci 19", "did you mean 'divvy run fibonacci 19'?"),
        ("run determinants m", "did you mean 'determinant'?"),
        ("run mersenne 67 --bit=30", "did you mean '--bits'?"),
        ("run mersenne 67 -bits 30", "did you mean '--bits'?"),
        ("frobnicate", "(try divvy --help)"),
        ("run --frobnicate", "(try --help)"),
        ("run lucas 7", "this version has: mersenne, trimod"),
        ("run mersenne 11,13 --bits 30", "put spaces between numbers"),
        ("run trimod 3^^4+2 --offset 5 --primes 99", "leave out --offset"),
    ],
)
def test_a_slip_gets_a_hint(machine, words, hint):
    done = machine.divvy(*words.split())
    assert (done.returncode, done.stdout) == (2, "") and hint in done.stderr, done.stderr


def test_a_short_form_is_the_same_job_as_the_long_one(machine, server):
    for search, short, long in (
        ("mersenne", "67 --bits 30", "67 --bits 1:30"),
        ("mersenne", "M(67) MM7 --k 2.5k", "67 127 --k 1:2500"),
        ("mersenne", "100M:101M --bits 60", "100000000:101000000 --bits 1:60"),
        ("trimod", "--primes 1e7", "--primes 0:10000000"),
        ("trimod", "3^^4+2 --primes 1G", "--tower 3^^4 --offset 2 --primes 0:1e9"),
        ("trimod", "3^^4 --offset 1:9 --primes 1T", "--tower 3^^4 --offset 1:9 --primes 0:1e12"),
        ("fibonacci-primes", "1000", "0:1000"),
    ):
        job = server.get("/v1/status")["job_count"] + 1
        assert machine.add(*short.split(), search=search) == job
        assert machine.add(*long.split(), search=search) == job


@pytest.mark.parametrize(
    "number, divisor, name",
    [
        ("M(250013)", "30586418411057", "M250013"),
        ("F(19)", "37", "F19"),
        ("(2^29+1)/3", "59", "W29"),
        ("2^67-1", "193707721", "M67"),
        ("MM31", "295257526626031", "MM31"),
        ("2^2^5+1", "641", "2^2^5+1"),
        ("graham-2464195387", "10^10", "graham-2464195387"),  # These are its last ten digits.
        ("2^^^3-65536", "2^521-1", "2^^^3-65536"),
    ],
)
def test_check_reads_a_number_however_it_is_written(machine, number, divisor, name):
    assert machine.divvy("check", number, divisor).stdout.endswith(f" divides {number}\n")
    answer = machine.json("check", number, divisor)
    assert (answer["number"], answer["divides"]) == (name, True)


def test_check_says_which_f5_it_means(machine):
    done = machine.divvy("check", "F5", "641")
    assert (done.returncode, done.stdout) == (1, "641 does not divide F5, the Fibonacci number\n")
    assert "A Fermat number is written 2^2^5+1" in done.stderr
    done = machine.divvy("check", "F5", "641", "--json")
    answer = {"search": "fibonacci", "number": "F5", "divisor": "641", "divides": False}
    assert (done.returncode, json.loads(done.stdout)) == (1, answer)


@pytest.mark.parametrize("tower", ["graham", "3^^^3", "3^^101"])
def test_a_very_tall_tower_is_searched_below_2_to_the_64(machine, tower):
    status = machine.run("--tower", tower, "--offset", "2", "--primes", "1e4", search="trimod")
    assert factors_of(status) == [(f"{tower}+2", 11), (f"{tower}+2", 1801)]
    machine.check_ledger()
    assert machine.divvy("check", f"{tower}+2", "2^64-1").returncode == 1
    done = machine.divvy("check", f"{tower}+2", "2^64")
    assert (done.returncode, done.stdout) == (3, "") and "below 2^64" in done.stderr


def test_a_lease_writes_a_tower_as_every_release_reads_it(machine, server):
    towers = {"graham": "3^^100", "5^7^2^^^3": "5^7^2^^4", "2^3^^1000": "2^3^^99", "3^3": "3^3"}
    for number, (tower, leased) in enumerate(towers.items()):
        job = machine.add("--tower", tower, "--primes", "10", search="trimod")
        lease = server.post("/v1/leases", ask(number + 1, rates={"trimod": 1e9}))["lease"]
        assert (lease["job"], lease["spec"]["tower"]) == (job, leased)


def test_the_default_offset_is_named_only_when_it_is_used(machine):
    for words, is_named in (("--tower 3^^4", True), ("3^^4", True), ("3^^4+23", False)):
        done = machine.divvy("run", "trimod", *words.split(), "--primes", "0:1e5", "--device=cpu")
        assert done.stdout.startswith("3^^4+23 has the factor 2\n3^^4+23 has the factor 5\nJob 1")
        assert ("The offset is 23, which is the default" in done.stderr) == is_named


def test_the_advice_on_a_list_of_offsets_works(machine):
    done = machine.divvy("run", "trimod", "--primes", "99", "--offset", "1,37,61")
    assert done.returncode == 2 and "spaces" not in done.stderr
    advice = re.search(r"--offset \S+", done.stderr)[0].split()
    assert machine.run("--primes", "99", *advice, search="trimod")["spec"]["offset"] == "1:62"


def test_an_interrupted_run_says_where_its_progress_is(machine):
    words = "run mersenne 100043 --bits 90 --ledger mine.db --device cpu:1"
    process = machine.start(*words.split())
    wait_for(lambda: "Found: " in process.log.read_text())
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    assert "Progress is kept in mine.db. Run the same command again" in process.log.read_text()


def test_a_quiet_run_prints_only_its_answer(machine):
    done = machine.divvy("run", "mersenne", "67", "--bits", "30", "--quiet")
    assert done.stdout.startswith("M67 has the factor 193707721\n") and done.stderr == ""


def test_a_refused_token_is_traced_to_its_source(machine, server):
    (machine.folder / "divvy.db.token").write_text("a-token-of-an-earlier-ledger")
    for words, token, source in (
        ([], None, "the file divvy.db.token in this folder"),
        ([], "another-wrong-token", "$DIVVY_TOKEN"),
        (["--token-file", "./divvy.db.token"], None, "./divvy.db.token"),
    ):
        done = machine.divvy("add", "mersenne", "67", "--bits", "30", *words, DIVVY_TOKEN=token)
        assert done.returncode == 2 and f"(the token came from {source})" in done.stderr


def test_a_finished_job_is_not_cancelled(machine):
    machine.run("11", "--bits", "10")
    done = machine.divvy("job", "cancel", "1", "--ledger", "divvy.db")
    assert done.stdout == "Job 1 (M11, bits 1:10) is finished, so there is nothing to cancel.\n"
    assert machine.json("status", "1", "--ledger", "divvy.db")["state"] == "active"


def test_the_manuals_famous_numbers_have_the_factors_that_it_says(machine):
    section = (ROOT / "docs/command-line.md").read_text().split("### Famous")[1].split("\n#")[0]
    rows = re.findall(r"\| `([\w-]+) (.*)` \| (\d.*) \|", section)
    assert len(rows) == 8
    for search, words, factors in rows:
        found = factors_of(machine.run(*words.split(), search=search))
        assert ", ".join(str(factor) for _, factor in found) == factors
