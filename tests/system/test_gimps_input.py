"""worktodo.txt and mfaktc.ini, as people type and save them."""

import re

import pytest

from gimps import AID, Folder, claims

JOB = "M66362159, bits 64:68: 0.844541 GHz-days"
KNOWN = "M100393, bits 42:43: 5.83606e-06 GHz-days, known factors 1606289 3011791 23038185641"
SAVED = {
    "utf-8": lambda text: text.encode(),
    "no last ending": lambda text: text.encode().rstrip(),
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "code page": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16, big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}


def listing(machine, *words):
    """The settings, the assignments and the log."""
    done = machine.divvy("gimps", "tf", "--list", *words)
    assert done.returncode == 0, done.stderr
    lines = done.stdout.splitlines()
    return [line.split("=", 1)[1] for line in lines[:4]], lines[4:-1], done.stderr


@pytest.mark.parametrize(
    "line, read, remark",
    [
        ("Factor=66362159,64,68", JOB, None),
        (f"Factor={AID},66362159,64,68", f"{JOB}, id {AID}", None),
        (f"Factor={AID.lower()},66362159,64,68", f"{JOB}, id {AID.lower()}", None),
        ("Factor=N/A,66362159,64,68", JOB, None),
        ("Factor=n/a,66362159,64,68", JOB, None),
        ("Factor=0,66362159,64,68", JOB, None),
        ("Factor=my job #1,66362159,64,68", JOB, "'my job #1' is not an assignment id"),
        (f"Factor={AID[1:]},66362159,64,68", JOB, "is not an assignment id"),
        ("Factor=,66362159,64,68", JOB, "is not an assignment id"),
        (f"Factor={AID} ,66362159,64,68", f"{JOB}, id {AID}", "the blank after"),
        ("factor=66362159,64,68", JOB, None),
        ("FACTOR=66362159,64,68", JOB, None),
        ("Factor = 66362159,64,68", JOB, None),
        (" \tFactor= 66362159 , 64 ,\u00a068 ", JOB, None),
        ("Factor=M66362159,64,68", JOB, None),
        ("Factor=+066362159,064,+68", JOB, None),
        ("\ufeffFactor=66362159,64,68", JOB, None),
        ("Factor=66362159,64,68,,", JOB, None),
        ("Factor=66362159,64,68 // a, b", JOB, None),
        ("Factor=66362159,64,68\\\\ a, b", JOB, None),
        ('Factor=66362159,64,68 # note, "quoted"', JOB, None),
        pytest.param("Factor=66362159,64,68 // " + "x" * 100000, JOB, None, id="long"),
        ('Factor=100393,42,43,"23038185641,1606289, 03011791,1606289"', KNOWN, None),
        ("Factor=N/A,100393,42,43,\u201c1606289,3011791,23038185641\u201d // x", KNOWN, None),
        ("", None, None),
        ("// Factor=66362159,64,68", None, None),
        ("\\\\ Factor=66362159,64,68", None, None),
        ("#Factor=66362159,64,68", None, None),
        ("; note", None, None),
        ("[Worker #1]", None, None),
        ("PRP=N/A,1,2,66362159,-1,68,0", None, "left alone"),
        ("Pfactor=1,2,66362159,-1,68,2", None, "left alone"),
        ("Factor=66362159x,64.5,68abc", None, "exponent '66362159x' is not a whole number"),
        ("Factor=66362159,64.5,68", None, "first bit level '64.5' is not"),
        ("Factor=66362159,64,68abc", None, "last bit level '68abc' is not"),
        ("Factor=66362159,64,6 8", None, "last bit level '6 8' is not"),
        ("Factor=66362159,-64,68", None, "first bit level '-64' is not"),
        ("Factor=66362159,64", None, "it gives one bit level"),
        (f"Factor={AID},66362159,64", None, "it gives one bit level"),
        ("Factor=", None, "too few commas"),
        ("Factor=66,362,159,64,68", None, "too many commas"),
        ("Factor=66362163,64,68", None, "66362163 is not prime"),
        (f"Factor={2**64 + 66362159},64,68", None, "is too large"),
        (f"Factor=66362159,64,{2**32 + 68}", None, "128 at most"),
        ("Factor=66362159,0,68", None, "start at 1"),
        ("Factor=66362159,68,68", None, "is not above the first"),
        ('Factor=100393,42,43,"1606289,3011793"', None, "3011793 is not a factor of M100393"),
        ('Factor=100393,42,43,"1"', None, "1 is not a factor"),
        ('Factor=100393,42,43,"1606289', None, "between two quotation marks"),
        ("Factor=66362159,64,6\x008", None, "NUL bytes"),
        ("Factor=\x1b[2J,64,68", None, "exponent '?[2J' is not"),
    ],
)
def test_a_line_is_read_or_refused_by_number_and_the_rest_go_on(machine, line, read, remark):
    folder = Folder(machine, f"\n{line}\nFactor=66362159,64,68\n")
    _, assignments, log = listing(machine)
    assert assignments == [read, JOB] if read else assignments == [JOB]
    assert re.fullmatch(
        rf".* tf/worktodo.txt, line 2\b.*{re.escape(remark)}.*\n" if remark else "", log
    )
    assert list(folder.path.iterdir()) == [folder.work]


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_other_lines_and_the_encoding_outlast_a_rewrite(machine, save):
    kept = "// café\n\n[Worker #1]\nFactor=15,1,20\n", "PRP=1,2,100393,-1\n"
    folder = Folder(machine, save(f"Factor=100003,1,9\n{kept[0]}factor = 100043,1,20\n{kept[1]}"))
    folder.work.chmod(0o640)
    log = folder.run().stderr
    assert sorted(claims(folder.results())) == [(100003, 1, 9, []), (100043, 1, 20, [200087])]
    assert folder.work.read_bytes() == save("".join(kept))
    assert folder.work.stat().st_mode & 0o777 == 0o640
    assert log.count("line 5 is skipped: the exponent 15 is not prime") == log.count("skipped") == 1


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_settings_are_read_however_they_are_saved(machine, save):
    folder = Folder(machine)
    text = 'V5UserID = ann#1 # né\n#ComputerID=<hostname>\n computerid="rig 2"\nStages=0\n'
    (folder.path / "mfaktc.ini").write_bytes(save(text + "Stages=1\nStopAfterFactor=2\n"))
    assert listing(machine)[0] == ["ann#1", "rig 2", "0", "2"]


def test_flags_outweigh_the_settings_file_and_it_the_defaults(machine):
    ini = Folder(machine, "Factor=66362159,64,68").path / "mfaktc.ini"
    assert listing(machine)[:2] == (["", "", "0", "1"], [JOB])
    ini.write_text("V5UserID=ann\nComputerID=rig\nStopAfterFactor=0\n")
    assert listing(machine)[:2] == (["ann", "rig", "1", "0"], [f"{JOB}, a first stage to 67"])
    flags = "--user bo --computer b2 --stages 0 --stop-after-factor 2".split()
    assert listing(machine, *flags)[0] == ["bo", "b2", "0", "2"]


@pytest.mark.parametrize(
    "words, name, content, cause",
    [
        ("nowhere", None, None, "cannot open the folder nowhere"),
        ("tf/worktodo.txt", None, None, "is not a folder"),
        ("tf --device cpu --server 127.0.0.1:1", None, None, "either --server or --device"),
        ("tf --device tpu", None, None, "tpu"),
        ("tf --stages 2", None, None, "--stages must be 0 or 1, not '2'"),
        ("tf --user a\x1bb", None, None, "--user must be printable"),
        ("tf", "mfaktc.ini", b"\nStopAfterFactor=yes", "line 2: StopAfterFactor must be 0, 1 or 2"),
        ("tf", "mfaktc.ini", b"V5UserID=caf\xe9", "line 1: V5UserID must be printable UTF-8"),
        ("tf", "mfaktc.ini", "Stages=0".encode("utf-16-le"), "save it as UTF-8"),
        ("tf --list", "worktodo.txt", b"\xff\xfeF\x00a", "as UTF-16"),
    ],
)
def test_bad_input_is_refused_and_nothing_changes(machine, words, name, content, cause):
    folder = Folder(machine, "Factor=100003,1,9\n")
    if name:
        (folder.path / name).write_bytes(content)
    before = {path: path.read_bytes() for path in folder.path.iterdir()}
    done = machine.divvy("gimps", *words.split(), "--exit-when-idle")
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
    assert {path: path.read_bytes() for path in folder.path.iterdir()} == before


def test_an_assignment_for_another_base_is_left_alone(machine):
    other = "Factor=base=10,100003,1,40\n"
    folder = Folder(machine, other + "Factor=base=2,100043,1,20\n")
    log = folder.run().stderr
    assert re.search("warning .*line 1 is skipped: 'base=10' is for another program", log)
    assert claims(folder.results()) == [(100043, 1, 20, [200087])]
    assert folder.work.read_text() == other


def test_an_empty_setting_does_not_hide_a_later_one(machine):
    folder = Folder(machine, "Factor=250013,44,45\n")
    (folder.path / "mfaktc.ini").write_text("V5UserID=\nStages=0\nV5UserID=someone\nV5UserID=x\n")
    folder.run()
    assert [result["user"] for result in folder.results()] == ["someone"]


def test_a_missing_worktodo_is_named_with_the_file_that_resembles_it(machine):
    folder = Folder(machine, "Factor=250013,44,45\n")
    assert listing(machine)[2] == ""
    misnamed = folder.work.rename(folder.path / "WorkToDo.txt")
    for log in folder.run().stderr, listing(machine)[2]:
        assert "there is no worktodo.txt in tf, but there is WorkToDo.txt" in log
    misnamed.unlink()
    assert "there is no worktodo.txt in tf: it takes lines" in folder.run().stderr


def test_beside_autoprimenet_the_user_is_told_that_nothing_is_forwarded(machine):
    folder = Folder(machine, "Factor=100043,1,20\n")
    (folder.path / "prime.ini").write_text("[PrimeNet]\nusername = ann\n")
    for log in listing(machine)[2], folder.run().stderr:
        assert log.count("AutoPrimeNet will not forward divvy's results") == 1
        assert "kept in tf/results.json.txt and in tf/divvy.db" in log
    assert folder.count() == 1
