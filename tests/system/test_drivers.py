"""What divvy says and does when the NVIDIA driver is old or missing, or cannot be asked."""

import re

import pytest

from harness import BUILD, ROOT, factors_of, finish

JOB = ("67", "--bits", "1:30")


@pytest.fixture
def toolkit(machine):
    if not (found := re.search(r"CUDA \d+\.\d+", machine.divvy("--version").stdout)):
        pytest.skip("needs a build with CUDA")
    return found[0]


def test_an_old_driver_is_a_warning_with_both_versions_in_every_command(machine, server, toolkit):
    machine.env["LD_LIBRARY_PATH"] = str(BUILD / "tests/old-driver")
    both = f"supports only CUDA 11.4, and this divvy was built with {toolkit}: install driver"
    (machine.folder / "worktodo.txt").write_text("Factor=N/A,100393,1,30\n")
    for words in (
        "work --exit-when-idle --log-level warning",
        "run mersenne 67 --bits 1:30 --ledger own.db --quiet",
        "audit own.db --rescan 100",
        "gimps . --exit-when-idle --ledger gimps.db",
        "selftest",
    ):
        done = machine.divvy(*words.split(), DIVVY_SERVER=server.url if "work" in words else None)
        assert done.returncode == 0, done.stderr
        assert re.search(f"warning.* using the CPU, as .*{both}", done.stderr), words
    assert both in machine.divvy("devices").stdout
    refused = machine.divvy("work", "--device", "gpu")
    assert refused.returncode == 2 and both in refused.stderr


def test_systemd_starts_a_worker_again_if_its_gpu_is_not_there_yet(machine, toolkit):
    unit = (ROOT / "deploy/systemd/divvy-worker.service").read_text()
    assert "\nRestart=on-failure\n" in unit and "\nRestartPreventExitStatus=2\n" in unit
    for device in ("gpu", "gpu:0"):
        done = machine.divvy("work", "--device", device, CUDA_VISIBLE_DEVICES="")
        assert done.returncode == 1 and "no GPU can be used" in done.stderr


def test_a_machine_with_no_gpu_gets_no_warning(machine, server):
    done = machine.divvy("work", "--exit-when-idle", CUDA_VISIBLE_DEVICES="")
    assert "using the CPU" in done.stderr and "warning" not in done.stderr


def test_a_limit_that_cannot_be_kept_is_a_warning_and_the_work_is_done(machine, server):
    job = machine.add(*JOB)
    words = "work --exit-when-idle --device cpu:1 --max-temperature 80"
    finish(worker := machine.start(*words.split()))
    assert re.search("warning.* cpu:1 works without --max-temperature", worker.log.read_text())
    assert factors_of(machine.json("status", str(job))) == [("M67", 193707721)]


@pytest.mark.gpu
@pytest.mark.scans
def test_a_real_card_below_its_limit_works_without_a_word(machine):
    done = machine.divvy("run", "mersenne", *JOB, "--device", "gpu", "--max-temperature", "110")
    assert "193707721" in done.stdout and "temperature" not in done.stderr
