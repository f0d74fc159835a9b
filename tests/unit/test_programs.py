"""Runs each test of the C test programs, so that one run counts them all."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, ROOT, opencl_driver, pocl

PROGRAMS = sorted(path.stem for path in Path(__file__).parent.glob("test_*.c"))
ALSO_ON_OPENCL = {"test_scan", "test_sweeper", "test_vectors", "test_wide", "test_wide_scan"}
ON_THE_DEVICE = ALSO_ON_OPENCL | {
    "test_worker",
    "test_tower_scan",
    "test_determinant",
    "test_fibonacci_primes",
    "test_tower_vectors",
}
WITH_A_COORDINATOR = {
    "test_coordinator",
    "test_fairness",
    "test_invites",
    "test_offline",
    "test_repeats",
    "test_standing",
    "test_trust",
    "test_worker",
}


def cases():
    for program in PROGRAMS:
        if program == "test_opencl":
            continue  # test_on_pocl runs these.
        marks = [pytest.mark.scans] if program in ON_THE_DEVICE else []
        marks += [pytest.mark.opencl] if program in ALSO_ON_OPENCL else []
        marks += [pytest.mark.coordinator] if program in WITH_A_COORDINATOR else []
        listing = subprocess.check_output([BUILD / "tests/unit" / program, "--list"], text=True)
        for name in listing.split():
            yield pytest.param(program, name, marks=marks, id=f"{program[5:]}:{name}")


def run_test(program, name, pytestconfig, tmp_path_factory, **settings):
    env = {
        "DIVVY_VECTORS": str(ROOT.parent / "shared/vectors"),
        **os.environ,
        "DIVVY_TEST_DEVICE": pytestconfig.getoption("device"),
        "XDG_CACHE_HOME": str(tmp_path_factory.getbasetemp() / "cache"),
        **settings,
    }
    done = subprocess.run(
        [BUILD / "tests/unit" / program, name],
        cwd=ROOT,
        env=env,
        text=True,
        timeout=900,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert done.returncode == 0, done.stdout
    if "[  SKIPPED ]" in done.stdout:
        pytest.skip(next(line for line in done.stdout.splitlines() if line.startswith("needs")))
    assert "[  PASSED  ] 1 test(s)." in done.stdout
    return done.stdout


@pytest.mark.parametrize("program, name", list(cases()))
def test_in_c(program, name, pytestconfig, tmp_path_factory):
    run_test(program, name, pytestconfig, tmp_path_factory)


@pytest.mark.xdist_group("opencl")  # The tests of one process share their compiled kernels.
@pytest.mark.parametrize(
    "program, name",
    [
        ("test_opencl", "flushed_subnormal*"),
        ("test_opencl", "a_device_whose_results*"),
        ("test_scan", "the_tally_is_that_of_the_cpu"),
        ("test_scan", "every_residue_is_right_on_both*"),
        ("test_scan", "every_wagstaff_residue*"),
        ("test_scan", "every_fibonacci_residue*"),
        ("test_scan", "a_sieving_prime*"),
        ("test_scan", "a_factor_is_found_once*"),
        ("test_scan", "any_split_of_a_span*"),
        ("test_scan", "a_full_hit_buffer*"),
        ("test_scan", "a_cancelled_scan*"),
        ("test_sweeper", "a_sweep_that_is_cancelled*"),
        ("test_vectors", "the_sample_of_known*"),
        ("test_vectors", "the_sample_of_small*"),
        ("test_wide_scan", "a_product_of_factors*"),
    ],
)
def test_on_pocl(program, name, pytestconfig, tmp_path_factory):
    """PoCL runs the GPU's OpenCL kernels on the CPU."""
    run_test(program, name, pytestconfig, tmp_path_factory, DIVVY_TEST_DEVICE="opencl:0", **pocl())


def test_oclgrind_finds_no_race_or_bad_access(pytestconfig, tmp_path_factory):
    settings = {
        **opencl_driver("/usr/lib*/oclgrind/liboclgrind-rt-icd.so", "Oclgrind"),
        "DIVVY_TEST_DEVICE": "opencl:0",
        "OCLGRIND_DATA_RACES": "1",
        "OCLGRIND_MAX_ERRORS": "5",
        # Oclgrind lacks some of the instructions that optimising and inlining bring in.
        "OCLGRIND_BUILD_OPTIONS": "-cl-opt-disable -Dalways_inline= -Dinline=",
    }
    said = run_test("test_sweeper", "a_tiny_sweep*", pytestconfig, tmp_path_factory, **settings)
    assert [line for line in said.splitlines() if not line.startswith("[")] == []


@pytest.mark.gpu
@pytest.mark.scans
@pytest.mark.parametrize("kibibytes", ["100", "64"])
@pytest.mark.parametrize(
    "program, name",
    [
        ("test_scan", "every_residue_is_right_on_both_sides*"),
        ("test_scan", "a_factor_is_found_far*"),
        ("test_scan", "a_short_scan*"),
        ("test_scan", "any_split_of_a_span*"),
        ("test_scan", "any_split_of_a_long_span*"),
        ("test_sweeper", "no_candidate_is_lost*"),
        ("test_sweeper", "a_sweep_that_is_cancelled*"),
    ],
)
def test_in_shorter_segments(program, name, kibibytes, pytestconfig, tmp_path_factory):
    """An RTX 30 or 40 has 100 KiB of shared memory in a multiprocessor, and an RTX 20 has 64."""
    run_test(program, name, pytestconfig, tmp_path_factory, DIVVY_SHARED_KIB=kibibytes)


@pytest.mark.gpu
@pytest.mark.scans
@pytest.mark.parametrize("tool", ["memcheck", "initcheck", "synccheck", "racecheck"])
def test_compute_sanitizer_is_clean(tool, tmp_path):
    """The self-test reaches every kernel at every width, and the large primes."""
    sanitizer = shutil.which("compute-sanitizer", path=os.environ["PATH"] + ":/usr/local/cuda/bin")
    if not sanitizer:
        pytest.skip("needs compute-sanitizer")
    env = {**os.environ, "DIVVY_TEST_DEVICE": "gpu:0", "XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run([BUILD / "divvy", "devices"], env=env, check=True)  # takes the long timings
    commands = [[BUILD / "divvy", "selftest", "--device", "gpu:0"]]
    if tool == "racecheck":
        # It is far too slow for long scans.
        commands = [
            [BUILD / "tests/unit/test_scan", "a_short_scan_*"],
            [BUILD / "tests/unit/test_tower_scan", "a_short_scan_*"],
        ]
    for command in commands:
        done = subprocess.run(
            [sanitizer, "--tool", tool, "--error-exitcode", "9", *command],
            text=True,
            env=env,
            timeout=900,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert done.returncode == 0, done.stdout
        assert "SUMMARY: 0 " in done.stdout
