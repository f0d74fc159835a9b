"""divvy gimps with a coordinator, whose workers share each assignment."""

import re
import zlib

import pytest

from gimps import AID, FakeWorker, Folder, claims, said
from harness import finish, k_range, wait_for
from mocks import FACTORS

PAIR = [298427651917591754167, 379176692620495788247]  # of M55068203, at 69 bits
PARTS = [797262868561, 48684837137044687]  # of M3321928619


@pytest.fixture
def server(machine):
    return machine.serve("--unit-seconds", "1")


def test_workers_share_an_assignment_and_finish_it_in_reverse(machine, server):
    folder = Folder(machine, f"Factor={AID},55068203,68,69\n")
    process = folder.start("--exit-when-idle")
    setups = [
        {"device": "opencl:1", "model": "H100", "build": "divvy 9.8.7 (CUDA 13.0)"},
        {"device": "gpu:0", "model": 'é;"mfaktc"', "build": "divvy 0.0.1 (CUDA 12.4)"},
        {"device": "cpu:4", "model": "Xeon", "build": "divvy 9.8.7 (CUDA 13.0)"},
        {"device": "cpu:1", "model": "Python", "build": "home-made"},
    ]
    workers = [FakeWorker(machine, server, i, 6.7e11, PAIR, **setups[i]) for i in range(4)]
    leases = [worker.lease() for worker in workers]
    for worker, lease in reversed(list(zip(workers, leases))):
        assert not folder.out.exists()
        assert worker.report(lease) == "accepted"
    finish(process)
    [result] = folder.results()
    assert claims([result]) == [(55068203, 68, 69, PAIR)]
    assert (result["aid"], result["os"]["architecture"]) == (AID, "")
    assert result["program"] == {
        "name": "divvy",
        "version": "unknown+9.8.7+0.0.1",
        "kernel": "cpu+gpu+opencl",
        "details": "Python (home-made), Xeon (CPU), ????mfaktc? (CUDA 12.4), H100 (OpenCL)",
    }
    export = machine.divvy("export", "--format", "gimps", "--ledger", "tf/divvy-receipts.db")
    assert export.stdout == folder.out.read_text()


def test_progress_goes_by_credit_and_a_frozen_worker_shows_as_a_stall(machine):
    server = machine.serve("--unit-seconds", "600", "--lease-seconds", "1")
    folder, rate = Folder(machine, "Factor=66362159,64,68\n"), 1e9
    process = folder.start("--exit-when-idle")
    worker = FakeWorker(machine, server, rate=rate)
    worker.work()
    progress, frozen = folder.path / "M66362159_64-68_1000000.ckp", worker.lease()

    def beat():
        nonlocal frozen
        pulse = {"id": frozen["id"], "work": 0, "rate": rate}
        if server.post("/v1/heartbeats", {"leases": [pulse]})["lost"]:
            frozen = worker.lease()
        return progress.exists() and "ETA" in process.log.read_text()

    wait_for(beat)
    text = progress.read_text()
    fields = re.fullmatch(r"(M66362159 64 68 1000000 \S+: (\d+) 0 0 (\d+)) ([0-9A-F]{8})", text)
    assert int(fields[4], 16) == zlib.crc32(fields[1].encode())
    fraction, seconds = (int(fields[2]) + 1) / 10**6, int(fields[3]) / 1000
    first, last = k_range(66362159, 64, 68)
    assert fraction == pytest.approx(6e11 / (last - first), rel=1e-4)
    assert seconds * (1 - fraction) / fraction == pytest.approx(
        (last - first - 6e11) / rate, rel=0.01
    )
    said(process, "bits 64:68: 28.7% of 0.8445 GHz-days, 35.0 GHz-days/day, ETA 24m45s")

    wait_for(lambda: not server.get("/v1/jobs/1")["units_leased"])
    said(process, "28.7% of 0.8445 GHz-days, stalled: no worker is on it")
    assert progress.read_text() == text
    assert [worker.report(frozen) for _ in range(2)] == ["accepted"] * 2
    FakeWorker(machine, server, 2).work()
    finish(process)
    assert claims(folder.results()) == [(66362159, 64, 68, [])] and not progress.exists()
    assert server.get("/v1/jobs/1")["units_done"] == 3
    machine.check_ledger()


def test_a_product_at_95_bits_is_nf_and_its_unknown_part_is_shown(machine, server):
    folder = Folder(machine, f'Factor=3321928619,94,95,"{PARTS[0]}"\n')
    process = folder.start("--exit-when-idle")
    FakeWorker(machine, server, divisors=[PARTS[0] * PARTS[1]]).work()
    finish(process)
    assert claims(folder.results()) == [(3321928619, 94, 95, [])]
    said(process, f"a product of factors, with the known factor {PARTS[0]}\n")
    said(process, f"its part {PARTS[1]} is not known here")
    export = machine.divvy("export", "--format", "gimps")
    assert '"NF"' in export.stdout and all(str(part) in export.stderr for part in PARTS)


@pytest.mark.parametrize("stop", ["0", "1"])
def test_stages_advance_the_line_and_a_factor_may_end_it(machine, server, stop):
    folder = Folder(machine, f"Factor={AID}, 55068203, 65 ,70 // mine\r\n")
    process = folder.start("--exit-when-idle", "--stages", "1", "--stop-after-factor", stop)
    worker = FakeWorker(machine, server, divisors=PAIR)
    worker.work()
    advanced = f"Factor={AID}, 55068203, 67 ,70 // mine\r\n".encode()
    wait_for(lambda: folder.work.read_bytes() == advanced)
    for _ in range(3 if stop == "0" else 2):
        worker.work()
    finish(process)
    stages = [(65, 67, []), (67, 68, []), (68, 69, PAIR)] + [(69, 70, [])] * (stop == "0")
    assert [claim[1:] for claim in claims(folder.results())] == stages
    assert folder.work.read_text() == "" and not worker.try_lease()


def test_edits_while_working_are_followed(machine, server):
    folder = Folder(machine, "Factor=66362159,64,66\nFactor=49635893,60,61\n")
    process = folder.start("--exit-when-idle")
    worker = FakeWorker(machine, server)
    lease = worker.lease()
    wait_for(lambda: machine.count("jobs") == 2)
    folder.edit("66362159,64,66\nFactor=49635893,60,61", f"{AID},66362159,64,67")
    wait_for(lambda: machine.count("jobs WHERE state = 'cancelled'"))
    assert worker.report(lease) == "accepted"
    worker.work()
    finish(process)
    assert claims(folder.results()) == [(66362159, 64, 66, []), (66362159, 66, 67, [])]
    assert [result["aid"] for result in folder.results()] == [AID] * 2


def test_a_coordinator_that_returns_with_another_job_under_our_id_is_not_believed(machine, server):
    machine.run("100003", "--bits", "1:9", "--ledger", "other.db")
    folder = Folder(machine, "Factor=100393,1,35\n")
    process = folder.start("--exit-when-idle")
    wait_for(lambda: machine.count("jobs"))
    server.process.kill()
    said(process, "trying again")
    machine.serve("--ledger", "other.db", port=server.port)
    machine.start("work", "--device", machine.device)
    finish(process)
    assert claims(folder.results()) == [(100393, 1, 35, FACTORS)]


def test_a_volunteers_token_is_refused(machine, server):
    folder = Folder(machine, "Factor=100393,1,35\n")
    done = folder.attempt(DIVVY_TOKEN=machine.volunteer("ann"))
    assert done.returncode == 2 and "operator's token" in done.stderr
    assert folder.work.read_text() == "Factor=100393,1,35\n"
