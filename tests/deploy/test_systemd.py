"""The installed systemd units: checked by systemd, and their commands run without it."""

import configparser
import contextlib
import re
import socket
import sqlite3
import subprocess
import textwrap

import pytest

from deploying import call, make_from_tested, need
from harness import PATIENCE, ROOT, TOKEN, factors_of, finish, wait_for


@pytest.fixture
def units(tmp_path):
    make_from_tested(tmp_path, "install", f"PREFIX={tmp_path}/usr")
    return tmp_path / "usr/lib/systemd/system"


def command_of(unit, machine, options="", backups="14"):
    """Makes the unit's folders, and fills in its command as systemd would."""
    settings = configparser.ConfigParser(strict=False, interpolation=None)
    settings.read(unit)
    for name in settings["Service"]["StateDirectory"].split():
        (machine.folder / name).mkdir(exist_ok=True)
    line = settings["Service"]["ExecStart"].replace("$DIVVY_OPTIONS", options)
    line = line.replace("${DIVVY_BACKUPS}", backups)
    line = line.replace("${CREDENTIALS_DIRECTORY}", str(machine.folder))
    return line.replace("%S", str(machine.folder)).split()


def test_systemd_finds_no_fault_and_little_exposure(units):
    analyze = need("systemd-analyze")
    names = sorted(units.iterdir())
    assert len(names) == 4
    done = subprocess.run([analyze, "verify", "--man=no", *names], capture_output=True, text=True)
    assert done.returncode == 0 and "divvy" not in done.stdout + done.stderr
    for name in units.glob("*.service"):
        call(analyze, "security", "--offline=true", "--threshold=25", name)


def test_the_units_commands_do_a_job_and_back_it_up(machine, units):
    machine.program = []
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0{machine.folder}"[:100])
        manager.settimeout(PATIENCE)
        serve = machine.start(
            *command_of(units / "divvy.service", machine, "--listen 127.0.0.1:0"),
            NOTIFY_SOCKET=f"@{machine.folder}"[:100],
        )
        assert b"READY=1" in manager.recv(999)
    server = machine.await_listening(serve)
    server.post("/v1/jobs", {"search": "mersenne", "exponents": ["67"], "bits": "1:30"})
    (machine.folder / "token").write_text(TOKEN)
    worker = machine.start(
        *command_of(units / "divvy-worker.service", machine, f"--device {machine.device}"),
        DIVVY_TOKEN=None,
    )
    wait_for(lambda: server.get("/v1/jobs/1")["complete"])

    backup = command_of(units / "divvy-backup.service", machine, backups="2")
    folder = machine.folder / "divvy-backups"
    older = [folder / f"divvy-{year}0101T000000Z.db" for year in (2001, 2002, 2003)]
    for path in (*older, folder / "mine.db"):
        path.touch()
    call(*backup)
    kept, newest, mine = sorted(folder.iterdir())
    assert (kept, mine.name) == (older[-1], "mine.db")
    for process in (worker, serve):
        process.terminate()
        finish(process)
    machine.program = [units.parents[2] / "bin/divvy"]
    assert factors_of(machine.json("status", "1", "--ledger", newest)) == [("M67", 193707721)]


def test_a_backup_that_fails_its_audit_pushes_no_older_one_out(machine, units):
    backup = command_of(units / "divvy-backup.service", machine, backups="1")
    machine.run("67", "--bits", "1:30", "--ledger", "divvy/divvy.db")
    with contextlib.closing(sqlite3.connect(machine.folder / "divvy/divvy.db")) as ledger:
        ledger.executescript("UPDATE jobs SET canary = '1'")
    (older := machine.folder / "divvy-backups/divvy-20010101T000000Z.db").touch()
    assert subprocess.run(backup, capture_output=True).returncode == 1
    assert list(older.parent.glob("divvy-*")) == [older]


def test_the_units_use_no_specifier_that_systemd_247_lacks(units):
    text = "".join(unit.read_text() for unit in units.iterdir())
    assert "%S" in text and not re.findall("%[dyYqAMD]", text)


def receive_mail(listener):
    """Plays a mail server for one message, and returns all that the client sent."""
    with listener.accept()[0] as client, client.makefile("rwb", 0) as stream:
        stream.write(b"220 ready\r\n")
        heard, in_body = b"", False
        while (line := stream.readline()) not in (b"", b"QUIT\r\n"):
            heard += line
            in_body = line == b"DATA\r\n" or (in_body and line != b".\r\n")
            if line == b"DATA\r\n" or not in_body:
                stream.write(b"354 go on\r\n" if in_body else b"250 ok\r\n")
        return heard.decode()


def test_the_manuals_mail_example_works_without_gaining_privileges(machine):
    """DynamicUser forbids set-user-ID programs, as setpriv does here."""
    need("curl")
    example = re.search(r"    #!/bin/sh\n(    .*\n)+", (ROOT / "docs/monitoring.md").read_text())[0]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE)
        assert "smtp://localhost:25" in example
        script = example.replace("localhost:25", "%s:%d" % listener.getsockname())
        (program := machine.folder / "tell-me").write_text(textwrap.dedent(script))
        program.chmod(0o755)
        machine.program[:0] = [need("setpriv"), "--no-new-privs"]
        words = ("mersenne", "67", "--bits", "1:30", "--device", "cpu:1", "--on-factor", program)
        run = machine.start("run", *words, no_proxy="*")
        mail = receive_mail(listener)
    finish(run)
    assert "\r\nSubject: M67 has the factor 193707721\r\n\r\n{" in mail
