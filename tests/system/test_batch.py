"""divvy batch: units go out in files, are computed with no coordinator, and come back."""

import contextlib
import fcntl
import hashlib
import json
import shutil
import signal
from pathlib import Path

import pytest

from harness import DIVVY, PATIENCE, ROOT, factors_of, finish, open_candidates, wait_for
from mocks import ASK, FACTORS, JOB, proxy

NO_COORDINATOR = {"DIVVY_SERVER": None, "DIVVY_TOKEN": None}


def lease(machine, *words, size="40000", **env):
    done = machine.divvy("batch", "lease", "batch", "--size", size, *words, **env)
    assert done.returncode == 0, done.stderr
    return [machine.folder / line for line in done.stdout.splitlines()]


def compute(machine, *paths):
    return machine.divvy("batch", "compute", *paths, "--device", machine.device, **NO_COORDINATOR)


def outcomes(done, status=0):
    assert done.returncode == status, done.stderr
    return sorted(line.split(": ")[1] for line in done.stdout.splitlines())


def hand_in(machine, *words, **env):
    return machine.divvy("batch", "return", *words, **env)


def assert_complete(machine):
    status = machine.json("status", "1")
    assert status["complete"] and [factor for _, factor in factors_of(status)] == FACTORS
    assert status["canary"] == str(open_candidates(100393, 1, 120000))
    machine.check_ledger()


def forge(path, change):
    """Changes a file and gives it the right checksum, worked out as the manual says."""
    content = json.loads(path.read_text())
    change(content)
    covered = {key: value for key, value in content.items() if key not in ("checksum", "due")}
    text = json.dumps(covered, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    content["checksum"] = hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
    path.write_text(json.dumps(content))


@pytest.fixture
def unit(machine, server):
    """The whole of a small job, in one unit file."""
    server.post("/v1/jobs", JOB)
    return lease(machine, size="1e6")[0]


@pytest.mark.scans
def test_a_volunteers_batch_outlasts_restarts_and_can_be_returned_twice(machine):
    server = machine.serve("--lease-seconds", "0.01")
    server.post("/v1/jobs", JOB)
    ann = {"DIVVY_TOKEN": machine.volunteer("ann")}
    refused = machine.divvy("batch", "lease", "batch", "--size", "4e4", **ann)
    assert refused.returncode == 2 and "divvy token allow ann --days 7" in refused.stderr
    assert machine.divvy("token", "allow", "ann", "--days", "7", **ann).returncode == 2
    allowed = machine.divvy("token", "allow", "ann", "--days", "7", "--share", "100%")
    assert allowed.stdout == "ann may hold 100% of a job offline, for 7 days.\n"
    assert len(lease(machine, "--units", "5", **ann)) == 3
    server.process.kill()

    shutil.move(machine.folder / "batch", machine.folder / "a stick")
    assert compute(machine, "a stick").stdout == "Finished: 3 of 3 units.\n"
    assert "cannot reach" in hand_in(machine, "a stick", **ann).stderr
    server = machine.serve("--lease-seconds", "0.01")
    machine.add("140000041", "--bits", "90:91")
    lease(machine, "--job", "2", "--days", "1e-6")
    wait_for(lambda: not server.get("/v1/jobs/2")["units_leased"])
    assert server.get("/v1/jobs/1")["units_leased"] == 3

    for _ in range(2):
        assert outcomes(hand_in(machine, "a stick", **ann)) == 3 * ["accepted"]
    assert server.get("/v1/volunteers")["volunteers"][1]["units_done"] == 3
    assert machine.count("setups JOIN leases ON setups.id = setup WHERE model != 'offline'") == 3
    assert_complete(machine)


@pytest.mark.scans
def test_a_unit_file_carries_an_input_of_several_pages(machine, server):
    # Each matrix is triangular, so its determinant is the product of its diagonal.
    rows = [" ".join("0" * i + "1" * (40 - i)) for i in range(1, 40)]
    text = "\n\n".join("\n".join([f"{-3 * n}" + 39 * " 1", *rows]) for n in range(2, 402))
    (machine.folder / "matrices.txt").write_text(text)
    machine.add("matrices.txt", search="determinant")
    size = server.get("/v1/jobs/1")["work"] * 0.55
    units = lease(machine, "--units", "9", size=str(int(size)))
    assert len(units) == 2 and len(json.loads(units[1].read_text())["input"]) > 1
    (machine.folder / "matrices.txt").unlink()

    shutil.copy(units[0], short := machine.folder / "short.unit")
    forge(short, lambda content: content["input"].pop())
    assert "short.unit is damaged" in compute(machine, short).stderr
    assert compute(machine, "batch").returncode == 0
    assert outcomes(hand_in(machine, "batch")) == 2 * ["accepted"]
    assert machine.json("status", "1")["determinants"] == [str(-3 * n) for n in range(2, 402)]
    machine.check_ledger()


@pytest.mark.scans
@pytest.mark.parametrize(
    "search, words", [("trimod", "--primes 0:1e6 --offset=-3:3"), ("fibonacci-primes", "3:600")]
)
def test_other_searches_give_what_a_run_gives(machine, server, search, words):
    machine.add(*words.split(), search=search)
    lease(machine, "--units", "99", size=str(int(server.get("/v1/jobs/1")["work"] / 3)))
    assert compute(machine, "batch").returncode == 0
    assert set(outcomes(hand_in(machine, "batch"))) == {"accepted"}
    offline = machine.json("status", "1")
    whole = machine.run(*words.split(), "--ledger", "run.db", search=search)
    for key in ("complete", "canary", "factors", "primes", "probable_primes"):
        assert offline.get(key) == whole.get(key)


def test_late_results_count_unless_someone_else_was_first(machine, server):
    server.post("/v1/jobs", JOB)
    units = lease(machine, "--units", "3")
    compute(machine, "batch")
    for verb in ("cancel", "resume"):
        assert machine.divvy("job", verb, "1").returncode == 0
    assert outcomes(hand_in(machine, units[0].with_suffix(".result"))) == ["accepted"]
    finish(machine.worker())
    assert outcomes(hand_in(machine, "batch")) == ["accepted", "superseded", "superseded"]
    assert_complete(machine)


def test_a_wrong_result_is_rejected_like_any_other(machine, server, unit):
    assert compute(machine, unit, "--gentle").returncode == 0
    forge(unit.with_suffix(".result"), lambda content: content["result"].update(hits=[]))
    done = hand_in(machine, "batch")
    assert outcomes(done, 1) == ["rejected"] and "a ringer is missing" in done.stdout
    assert server.get("/v1/jobs/1")["units_leased"] == 0


RESAVED = {
    "a BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "a date respelt": lambda text: text.replace('Z",', '+00:00",').encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "one sorted line": lambda text: json.dumps(json.loads(text), sort_keys=True).encode() + b"\n",
}


@pytest.mark.parametrize("how", RESAVED)
def test_files_that_were_saved_again_read_the_same(machine, unit, how):
    unit.write_bytes(RESAVED[how](unit.read_text()))
    unit.with_name(f"._{unit.name}").write_bytes(b"\0\5\26\7")
    assert compute(machine, "batch").returncode == 0
    result = unit.with_suffix(".result")
    result.write_bytes(RESAVED[how](result.read_text()))
    assert outcomes(hand_in(machine, "batch", f"batch/{result.name}")) == ["accepted"]
    assert_complete(machine)


DAMAGE = {
    "is damaged: malformed": lambda path: path.write_text(path.read_text()[:-9]),
    "is damaged: its checksum": lambda path: path.write_text(
        path.read_text().replace('"100393:', '"100394:', 1)
    ),
    "needs a newer divvy": lambda path: forge(path, lambda content: content.update(format=2)),
    "file of divvy's": lambda path: path.write_text("{}"),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_file_is_named_and_costs_no_other_and_no_standing(machine, server, cause):
    server.post("/v1/jobs", JOB)
    first, second, _ = lease(machine, "--units", "3")
    sound = first.read_text()
    DAMAGE[cause](first)
    done = compute(machine, "batch")
    assert (done.returncode, done.stdout) == (1, "Finished: 2 of 3 units.\n")
    assert any(first.name in line and cause in line for line in done.stderr.splitlines())

    result = second.with_suffix(".result")
    DAMAGE[cause](result)
    done = hand_in(machine, "batch")
    assert outcomes(done, 1) == ["accepted"] and result.name in done.stderr and cause in done.stderr
    assert machine.count("leases WHERE held") == 2 and not machine.count("leases WHERE failed")

    first.write_text(sound)
    assert compute(machine, "batch").returncode == 0 and Path(f"{result}.bad").exists()
    assert outcomes(hand_in(machine, "batch")) == 3 * ["accepted"]
    assert_complete(machine)


def progress(unit):
    with contextlib.suppress(FileNotFoundError):
        return json.loads(unit.with_suffix(".result").read_text())["result"]["reached"]


@pytest.mark.scans
def test_an_interrupted_computation_goes_on_from_its_checkpoint(machine, server):
    end = 10**12 if machine.on_gpu else 3 * 10**8
    machine.add("66362159", "--k", f"1:{end}")
    [unit] = lease(machine, size="1e15")
    switches, env = machine.faults()
    (switches / "slow").touch()
    words = ("--device", machine.device, "--checkpoint-seconds", "0.01")
    for number in (signal.SIGKILL, signal.SIGTERM):
        before = progress(unit)
        process = machine.start("batch", "compute", "batch", *words, **env)
        wait_for(lambda: progress(unit) != before)
        process.send_signal(number)
        assert process.wait(PATIENCE) in (-signal.SIGKILL, 128 + signal.SIGTERM)
    assert "again to resume" in process.log.read_text()
    done = hand_in(machine, "batch")
    assert outcomes(done) == [] and "--give-back" in done.stderr

    # Only a computation that builds on the checkpoint can end with this mark in it.
    result = unit.with_suffix(".result")
    forge(result, lambda content: content.update(milliseconds=10**9))
    assert compute(machine, "batch").returncode == 0
    assert outcomes(hand_in(machine, "batch")) == ["accepted"]
    status = server.get("/v1/jobs/1")
    assert status["canary"] == str(open_candidates(66362159, 1, end))
    assert {6901664537, 9157977943} <= {factor for _, factor in factors_of(status)}
    assert machine.count("leases WHERE seconds > 1e6") == 1
    machine.check_ledger()


def test_unfinished_units_can_be_given_back(machine, server):
    machine.add("66362159", "--bits", "1:90")
    begun, _ = lease(machine, "--units", "2", size="1e15")
    process = machine.start("batch", "compute", begun, "--device", "cpu:1")
    wait_for(lambda: progress(begun))
    process.kill()
    assert set(outcomes(hand_in(machine, "batch", "--give-back"))) - {"accepted", "unproven"} == {
        "released"
    }
    status = server.get("/v1/jobs/1")
    assert status["units_leased"] == 0 and factors_of(status)[0] == ("M66362159", 6901664537)
    machine.check_ledger()


def test_a_lease_whose_reply_was_lost_goes_to_the_next_batch(machine, server):
    server.post("/v1/jobs", JOB)
    with proxy(server, lambda path, forward: forward() and None) as url:
        process = machine.start("batch", "lease", "batch", "--size", "4e4", "--server", url)
        wait_for(lambda: machine.count("leases"))
        process.kill()
        process.wait()
    assert len(lease(machine, "--units", "9")) == machine.count("leases") == 3
    compute(machine, "batch")
    assert outcomes(hand_in(machine, "batch")) == 3 * ["accepted"]
    assert_complete(machine)


def test_a_failed_write_loses_no_unit_and_no_checkpoint(machine, server):
    machine.add("66362159", "--k", "1:6e7")
    cramped = ["prlimit", "--fsize=200", "env", "--ignore-signal=XFSZ", DIVVY]
    machine.program = cramped
    done = machine.divvy("batch", "lease", "batch", "--size", "1e9")
    assert done.returncode == 1 and "cannot write batch/" in done.stderr
    machine.program = [DIVVY]
    [unit] = lease(machine)
    assert machine.count("leases") == 1 and list(unit.parent.iterdir()) == [unit]

    folder = shutil.copytree(ROOT / "tests/batches/1", machine.folder / "stored")
    unit = (folder / "whole.unit").rename(folder / "resumed.unit")
    before = progress(unit)
    machine.program = cramped
    done = compute(machine, unit)
    assert done.returncode == 1 and "cannot write" in done.stderr and progress(unit) == before


def test_a_unit_in_use_and_a_result_of_another_unit_are_left_alone(machine, server):
    server.post("/v1/jobs", JOB)
    first, second, third = lease(machine, "--units", "3")
    with first.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        assert "another process: 1" in compute(machine, "batch").stdout
    assert not progress(first)
    second.with_suffix(".result").rename(first.with_suffix(".result"))
    done = compute(machine, "batch")
    assert done.returncode == 1 and "the result of another unit" in done.stderr
    assert progress(first) == progress(second) != progress(third)


@pytest.mark.scans
def test_a_unit_with_more_hits_than_a_result_holds_ends_early_and_whole(machine, server):
    machine.add("66362159", "--k", "1:5e5")
    [unit] = lease(machine, size="1e9")
    every = {"width": 4, "slots": [str(slot) for slot in range(16)]}
    forge(unit, lambda content: content["lease"].update(tags=every))
    assert compute(machine, unit).returncode == 0
    file = json.loads(unit.with_suffix(".result").read_text())
    result = file["result"]
    end = int(result["reached"].split(":")[1])
    assert file["finished"] and 5000 <= len(result["hits"]) <= 10000 and 0 < end < 500000
    assert result["canary"] == str(open_candidates(66362159, 1, end))
    candidates = (2 * k * 66362159 + 1 for k in range(1, end))
    assert len(result["hits"]) == sum(q % 8 in (1, 7) and pow(3, q - 1, q) == 1 for q in candidates)


def test_stored_files_of_each_format_give_the_same_result(machine):
    for stored in (ROOT / "tests/batches").iterdir():
        folder = shutil.copytree(stored, machine.folder / stored.name)
        expected = json.loads((folder / "whole.result").read_text())["result"]
        for name in ("fresh", "resumed"):
            shutil.copy(folder / "whole.unit", folder / f"{name}.unit")
        assert compute(machine, folder).stdout == "Finished: 3 of 3 units.\n"
        for name in ("fresh", "resumed"):
            result = json.loads((folder / f"{name}.result").read_text())["result"]
            for key in ("lease", "reached", "canary", "hits"):
                assert result[key] == expected[key]
        assert not list(folder.glob("*.bad"))
    assert (machine.folder / "1").exists()


@pytest.mark.parametrize(
    "words, cause",
    [
        ("batch lease out", "give --size"),
        ("batch lease out --size 0", "--size"),
        ("batch lease out --size 9 --days 400", "--days must be"),
        ("batch lease out --size 9 --days nan", "--days must be"),
        ("batch lease out more --size 9", "one folder"),
        ("batch compute . --days 3", "--days does not go with: batch compute"),
        ("batch compute .", "there is no .unit or .result file in ."),
        ("batch compute gone.unit", "cannot read gone.unit"),
        ("batch return /dev/null", "neither .unit nor .result"),
        ("batch send .", "usage: divvy batch"),
        ("token allow ann --share 0", "--share must be"),
        ("token list --days 3", "go with: token allow NAME"),
    ],
)
def test_bad_usage_is_named(machine, words, cause):
    done = machine.divvy(*words.split())
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
    assert not (machine.folder / "out").exists()


def test_a_worker_need_not_wait_for_units_that_are_out_for_days(server, unit):
    assert server.post("/v1/leases", ASK) == {"lease": None, "idle": True}
