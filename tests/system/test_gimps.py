"""divvy gimps on this machine: its results, other programs' locks, crashes and full disks."""

import itertools
import os
import pty
import re
import shutil
import signal

import pytest

from gimps import AID, Folder, claims, parse, primes, said
from harness import PATIENCE, finish, wait_for
from mocks import FACTORS

TWO = f"Factor={AID},100393,1,35\n// kept\nFactor=100003,1,9\n"
TWO_CLAIMS = [(100393, 1, 35, FACTORS), (100003, 1, 9, [])]


def short(exponents):
    return "".join(f"Factor={p},1,18\n" for p in exponents)


@pytest.mark.scans
def test_result_lines_are_strict_json_and_are_exported_unchanged(machine):
    text = f"{TWO}Factor=100043,1,20\nFactor={AID.lower()},100019,1,9\nFactor=31,1,40\n"
    folder, user = Folder(machine, text), 'a"b\\c é'
    folder.run("--user", user, "--computer", "=rig")
    results = sorted(folder.results(), key=lambda result: result["exponent"])
    assert [(r["status"], r.get("aid"), r["rangecomplete"]) for r in results] == [
        ("NF", None, True),
        ("NF", None, True),
        ("NF", AID.lower(), True),
        ("F", None, True),
        ("F", AID, True),
    ]
    assert claims(results)[-1] == TWO_CLAIMS[0]
    version = machine.divvy("--version").stdout.split()[1]
    for result in results:
        assert (result["user"], result["computer"]) == (user, "=rig")
        assert (result["program"]["version"], result["program"]["kernel"]) == (
            version,
            machine.device[:3],
        )
    assert folder.work.read_text() == "// kept\n"
    machine.check_ledger("tf/divvy.db")

    switches, env = machine.faults()
    (switches / "late").touch()
    export = machine.divvy("export", "--format", "gimps", "--ledger", "tf/divvy.db", **env)
    assert sorted(export.stdout.splitlines()) == sorted(folder.out.read_text().splitlines())


def test_a_level_with_only_a_product_is_nf_and_an_unknown_part_is_shown(machine):
    folder = Folder(machine, 'Factor=100393,42,43,"1606289"\n')
    log = folder.run("--stop-after-factor", "2").stderr
    [result] = folder.results()
    assert (result["status"], result["known-factors"]) == ("NF", ["1606289"])
    assert re.search("info .* a product of factors, with the known factor 1606289\n", log)
    assert re.search("warning .* part 3011791 is not known.* Factor=100393,21,22\n", log)

    folder.work.write_text("Factor=100393,20,22\nFactor=100393,41,43\n")
    log = folder.run().stderr
    assert claims(folder.results())[1:] == [(100393, 20, 22, FACTORS[:2]), (100393, 41, 43, [])]
    assert "warning" not in log and log.count("with the known factor") == 2


def test_the_users_program_is_run_for_a_factor(machine):
    done = Folder(machine, "Factor=100043,1,20\n").run("--on-factor", "/bin/echo")
    assert "M100043 200087\n" in done.stderr


def test_stopping_at_a_factor_claims_no_range_and_passes_known_ones(machine):
    folder = Folder(machine, 'Factor=100393,1,42\nFactor=100393,20,23,"1606289"\n')
    folder.run("--stop-after-factor", "2")
    stopped, whole = sorted(folder.results(), key=lambda result: result["bitlo"])
    assert (stopped["factors"][0], stopped["rangecomplete"]) == ("1606289", False)
    assert (whole["factors"], whole["rangecomplete"]) == (["3011791"], True)
    assert folder.work.read_text() == ""


def test_lines_that_overlap_each_get_their_result_and_a_double_gets_one(machine):
    lines = [
        "100003,1,9",
        "100003,1,10",
        "100003,1,9",
        f"{AID},100019,1,9",
        f"{'A' * 32},100019,1,9",
    ]
    folder = Folder(machine, "".join(f"Factor={line}\n" for line in lines))
    folder.run()
    assert sorted(
        (r["exponent"], r["bitlo"], r["bithi"], r.get("aid")) for r in folder.results()
    ) == [
        (100003, 1, 9, None),
        (100003, 1, 10, None),
        (100019, 1, 9, AID),
        (100019, 1, 9, "A" * 32),
    ]


def test_an_empty_queue_waits_and_takes_work_from_either_file(machine):
    folder = Folder(machine)
    folder.work.unlink()
    process = folder.start()
    said(process, "waiting for work")
    assert "another divvy is working in tf" in folder.attempt().stderr

    folder.work.write_text("// no ending")
    (folder.path / "worktodo.add").write_bytes("Factor=100003,1,9\r\nPRP=1".encode("utf-16"))
    wait_for(lambda: folder.count() == 1)
    with folder.lock("worktodo.txt") as work, work.open("a") as file:
        file.write("Factor=100043,1,20\n")
    wait_for(lambda: folder.count() == 2)
    process.terminate()
    finish(process)
    assert folder.work.read_text() == "// no ending\nPRP=1\n"
    assert not (folder.path / "worktodo.add").exists()
    assert process.log.read_text().count("working on") == 1


@pytest.mark.parametrize("name", ["worktodo.txt", "results.json.txt"])
def test_a_stale_lock_is_named_and_kept_while_all_the_work_goes_on(machine, name):
    exponents = primes(250)  # more than are queued at once
    folder = Folder(machine, short(exponents))
    with folder.lock(name):
        process = folder.start("--exit-when-idle", "--ledger", "divvy.db")
        said(process, f"waiting for tf/{name}.lck")
        wait_for(lambda: machine.count("receipts") == len(exponents))
        process.terminate()
        assert process.wait(PATIENCE) == 128 + signal.SIGTERM
        assert folder.work.read_text() == short(exponents)
        assert folder.count() == (len(exponents) if name == "worktodo.txt" else 0)
        # Lines that were written and then moved away must not come back.
        moved = folder.results()
        folder.out.unlink(missing_ok=True)
    folder.run("--ledger", "divvy.db", "--user", "renamed")
    assert sorted(result["exponent"] for result in moved + folder.results()) == exponents
    assert folder.work.read_text() == ""


def test_a_thousand_lines_appended_under_the_locks_are_each_done_once(machine):
    exponents, sent = primes(1000), []
    folder = Folder(machine)
    process = folder.start()
    for at in range(0, 1000, 5):
        name = "worktodo.add" if at % 50 == 25 else "worktodo.txt"
        with folder.lock(name) as path, path.open("a", buffering=1) as file:
            for line in short(exponents[at:][:5]).splitlines(keepends=True):
                file.write(line)
        if at % 200 == 100:  # so that divvy is at work, and rewriting the file, meanwhile
            wait_for(folder.count)
            with folder.lock("results.json.txt") as path:
                sent += folder.results()
                path.unlink()
    wait_for(lambda: len(sent) + folder.count() >= 1000)
    process.terminate()
    finish(process)
    assert sorted(result["exponent"] for result in sent + folder.results()) == exponents
    assert folder.work.read_text() == ""


def test_a_file_gets_the_plain_lines_that_a_terminal_does(machine):
    def lines(text):
        return [re.sub(r"^\S+Z ", "", line) for line in text.split("\n") if "ETA" not in line]

    folder = Folder(machine, "Factor=100393,1,35\nFactor=15,1,2\n")
    shutil.copytree(folder.path, machine.folder / "copy")
    process = folder.start("--exit-when-idle")
    finish(process)
    in_file = process.log.read_bytes().decode()
    assert "\r" not in in_file and "\x1b" not in in_file
    assert "bits 1:35: the factors 1606289, 3011791, 23038185641 (4.559e-08 GHz-days)\n" in in_file

    shutil.rmtree(folder.path)
    (machine.folder / "copy").rename(folder.path)
    screen, terminal = pty.openpty()
    process = folder.start("--exit-when-idle", stderr=terminal)
    finish(process)
    on_screen = os.read(screen, 65536).decode().replace("\r\n", "\n") + process.log.read_text()
    os.close(screen), os.close(terminal)
    assert lines(on_screen) == lines(in_file)


@pytest.mark.parametrize("fault", ["KILL_AT_STEP", "FULL_AT_STEP"])
def test_a_crash_or_a_full_disk_at_any_step_leaves_each_line_once(machine, fault):
    """The scans are done beforehand, so every step here is one of storing, appending or editing."""
    folder, start = Folder(machine, TWO), machine.folder / "start"
    for p, bits in (("100393", "1:35"), ("100003", "1:9")):
        machine.run(p, "--bits", bits, "--ledger", "tf/divvy.db")
    folder.path.rename(start)
    _, env = machine.faults()
    outcomes = set()
    for step in itertools.count(1):
        shutil.rmtree(folder.path, ignore_errors=True)
        shutil.copytree(start, folder.path)
        done = folder.attempt(**env, **{fault: str(step)})
        if done.returncode == 0:
            break
        assert done.returncode == (-signal.SIGKILL if fault == "KILL_AT_STEP" else 1), done.stderr
        written = folder.out.read_text() if folder.out.exists() else ""
        assert folder.work.read_text() == TWO or claims(parse(written)) == TWO_CLAIMS
        assert fault == "KILL_AT_STEP" or not written or parse(written)
        outcomes.add((written.count("\n"), written[-1:], folder.work.read_text() == TWO))

        if written.count("\n") == 2 and step % 2:
            folder.out.rename(folder.path / "results_sent.txt")
        else:
            written = ""
        folder.run()
        assert claims(parse(written) + folder.results()) == TWO_CLAIMS, step
        assert folder.work.read_text() == "// kept\n"
        assert not [*folder.path.glob("*.lck"), *folder.path.glob("*draft")]
    assert outcomes >= {(0, "", True), (2, "\n", True), (2, "\n", False)}
    assert fault == "FULL_AT_STEP" or any(last not in "\n" for _, last, _ in outcomes)


def test_a_crash_while_taking_in_the_add_file_doubles_nothing(machine):
    folder = Folder(machine, "// a\nPRP=1\n")
    (folder.path / "worktodo.add").write_text("PRP=1\nPRP=2\n")
    folder.run()
    assert folder.work.read_text() == "// a\nPRP=1\nPRP=2\n"


@pytest.mark.parametrize("tail", ["torn", "zeros", "whole", "another's"])
def test_a_line_that_comes_back_mends_or_repeats_its_result_exactly(machine, tail):
    folder = Folder(machine, "Factor=100393,1,35\n")
    folder.run()
    line, other = folder.out.read_text(), '{"exponent":7, "work'
    left = {"torn": line[:70], "zeros": line[:9] + "\0" * 99, "whole": line, "another's": other}
    folder.out.write_text("earlier\n" + left[tail])
    folder.work.write_text("Factor=100393,1,35\n")
    folder.run()
    assert (
        folder.out.read_text() == "earlier\n" + (f"{other}\n" if tail == "another's" else "") + line
    )
    assert folder.work.read_text() == ""


@pytest.mark.scans
def test_a_killed_run_resumes_and_works_only_on_what_is_still_asked_for(machine):
    folder = Folder(machine, "Factor=7027303,54,55\nFactor=66362159,80,81\n")
    process = folder.start("--ledger", "divvy.db", "--unit-seconds", "0.1")
    wait_for(lambda: machine.count("jobs WHERE units_done"))
    process.kill()
    process.wait()
    first = machine.query("SELECT min(lease) FROM units WHERE state = 'done'")
    folder.work.write_text("Factor=7027303,54,55\n")
    folder.run("--ledger", "divvy.db")
    assert claims(folder.results()) == [(7027303, 54, 55, [31090234297428433])]
    assert machine.query("SELECT min(lease) FROM units WHERE state = 'done'") == first
    assert machine.query("SELECT state FROM jobs") == [("active",), ("cancelled",)]
    machine.check_ledger()
