"""What users see of the OpenCL back end. PoCL stands in for a card's driver."""

import re
import subprocess
from pathlib import Path

import pytest

from harness import DIVVY, factors_of, pocl

pytestmark = pytest.mark.xdist_group("opencl")
JOB = ("mersenne", "49635893", "--k", "2822192.1e6:2822192.3e6", "--device", "opencl:0")
FOUND = [("M49635893", 280164061095680036711)]


@pytest.fixture
def with_pocl(machine):
    machine.env.update(pocl())
    return machine


def test_divvy_starts_without_an_opencl_library_or_driver(machine):
    assert "opencl" not in subprocess.check_output(["ldd", DIVVY], text=True).lower()
    assert re.search(r"^opencl +no OpenCL", machine.divvy("devices").stdout, re.MULTILINE)
    refused = machine.divvy("run", *JOB)
    assert refused.returncode != 0 and "no GPU can be used: no OpenCL" in refused.stderr


def test_a_cpu_device_is_listed_but_never_chosen(with_pocl):
    said = with_pocl.divvy("devices", CUDA_VISIBLE_DEVICES="").stdout
    assert re.search(r"\nopencl:0 .*\n  used only if --device names it: it is not a GPU\n", said)
    assert re.search(r"\n--device auto takes cpu:\d+, as no GPU can be used.\n$", said)
    refused = with_pocl.divvy("selftest", "--device", "opencl:1")
    assert "there is no opencl:1 (this machine has opencl:0)" in refused.stderr


def test_a_driver_that_is_registered_twice_has_its_device_once(with_pocl):
    for name in "a.icd", "b.icd":
        (with_pocl.folder / name).write_text(Path(with_pocl.env["OCL_ICD_VENDORS"]).read_text())
    said = with_pocl.divvy("devices", OCL_ICD_VENDORS=str(with_pocl.folder)).stdout
    assert re.findall(r"^opencl\S*", said, re.MULTILINE) == ["opencl:0"]


def test_a_search_without_kernels_is_refused_before_a_ledger_is_made(with_pocl):
    done = with_pocl.divvy("run", "trimod", "--primes", "0:1e3", "--device", "opencl")
    assert done.returncode == 2 and "opencl:0 has no kernels for the trimod search" in done.stderr
    assert not list(with_pocl.folder.glob("*.db"))


def test_an_audit_scans_such_a_search_on_the_cpu(with_pocl):
    with_pocl.json("run", "trimod", "--primes", "0:1e4", "--device", "cpu:1", "--ledger", "a.db")
    done = with_pocl.divvy("audit", "a.db", "--rescan", "100", "--device", "opencl")
    assert done.returncode == 0 and "Scanning on the CPU, as opencl:0 has no" in done.stderr


def test_compiled_kernels_are_kept_and_a_damaged_one_is_compiled_again(with_pocl):
    def run(ledger, *options):
        assert factors_of(with_pocl.json("run", *JOB, "--ledger", ledger, *options)) == FOUND
        kept = Path(with_pocl.env["XDG_CACHE_HOME"]).glob("divvy/opencl-*")
        return {path: path.stat().st_ino for path in kept}

    first = run("a.db")
    assert len(first) >= 8 and run("b.db", "--gentle") == first
    damaged = {path for path in first if b"try_floats" in path.read_bytes()}
    for path in damaged:
        path.write_bytes(path.read_bytes()[:-100] + b"x" * 100)
    third = run("c.db")
    [written] = [path for path in third if third[path] != first[path]]
    assert written in damaged


def test_a_compiler_error_is_reported_with_the_drivers_log(with_pocl):
    spoilt = {"POCL_EXTRA_BUILD_FLAGS": "-Dfloat_trial=1", "XDG_CACHE_HOME": None}
    done = with_pocl.divvy("run", *JOB, **spoilt)
    said = re.search(r'cannot compile .*, and says "(.+)"; its whole log is in (\S+)', done.stderr)
    assert done.returncode != 0 and said, done.stderr
    assert "error" in said[1] and said[1] in Path(said[2]).read_text()
