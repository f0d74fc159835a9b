"""Finds and runs programs for the tests of packages and services."""

import os
import shutil
import socket
import subprocess

import pytest

from harness import DIVVY, ROOT, factors_of, finish, skip_for_lack_of


def need(program):
    """Returns the program's path. If it is missing the test is skipped."""
    path = shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin:/sbin")
    if not path:
        skip_for_lack_of(program, "package deploy")
    return path


def need_root():
    if os.geteuid() != 0:
        pytest.skip("needs root")


def call(*words, **options):
    """Runs a program that must succeed, and returns its output."""
    done = subprocess.run(words, capture_output=True, text=True, timeout=1800, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make(*words, cwd=ROOT):
    """Runs make as a user would, with no settings from the make that runs these tests."""
    env = {k: v for k, v in os.environ.items() if k in ("PATH", "HOME", "CC") or "CCACHE" in k}
    return call("make", *words, cwd=cwd, env=env)


def make_from_tested(folder, *words):
    """Makes a target from a copy of the program under test, which is not built again."""
    if "san.so" in call("ldd", DIVVY):
        pytest.skip("a build with a sanitizer is not for packaging")
    build = folder / "build"
    build.mkdir(exist_ok=True)
    shutil.copy2(DIVVY, build)
    return make(f"BUILD={build}", f"--assume-old={build}/divvy", *words)


def free_ports(count):
    """Finds ports for programs that cannot take port 0, below the range that the system assigns."""
    ports = []
    for port in range(20000 + os.getpid() % 500 * 20, 32000):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        if len(ports := ports + [port]) == count:
            return ports


def do_the_main_job(machine):
    """Adds a job to the running coordinator, works on it, and checks its answer."""
    job = machine.add("61", "67", "--bits", "1:32")
    finish(machine.worker())
    status = machine.json("status", str(job))
    assert (factors_of(status), status["primes"]) == ([("M67", 193707721)], ["M61"])
    assert status["complete"]
