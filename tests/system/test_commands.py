"""The small commands, and what every command does with bad input."""

import contextlib
import ctypes
import re
import sqlite3
import subprocess

import pytest

from harness import DIVVY, ROOT

COMMANDS = "run serve add work status check order devices selftest bench".split()
COMMANDS += "batch job token audit backup export gimps".split()


def assert_refused(done, cause):
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.count("\n") == 1 and cause in done.stderr


def test_version(machine):
    assert re.fullmatch(
        r"divvy \d+\.\d+\.\d+ \((CUDA \d+\.\d+|CPU only)\)\n", machine.divvy("--version").stdout
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_has_help_and_is_in_the_manual(machine, command):
    assert f"\n  {command} " in machine.divvy("--help").stdout
    done = machine.divvy(command, "--help")
    assert done.returncode == 0 and done.stdout.startswith(f"Usage: divvy {command}")
    manual = (ROOT / "docs/command-line.md").read_text()
    assert [word for word in re.findall(r"--[a-z-]+", done.stdout) if word not in manual] == []


@pytest.mark.parametrize(
    "number, divisor, status",
    [
        ("M67", "193707721", 0),
        ("m67", "761,838,257,287", 0),
        ("M67", "193707723", 1),
        ("M67", "2^67-1", 0),
        ("M67", "1", 0),
        ("M67", "2", 1),
        ("M15", "31", 0),
        ("M1042", "2^521+1", 0),
        ("M1043", "2^521+1", 1),
        (f"M{67 * 10 ** 40}", "193707721", 0),
        ("10^^10+23", "139", 0),
        ("10^^10 + 23", "3", 0),
        ("10^^10+23", "137", 1),
        ("10^^10+23", str(139 * 27997373 * 360987373 * 400109), 0),
        ("10^^10+23", "9", 1),
        ("10^^10", "2^300", 0),
        ("10^(10^100)\u221226", "43628661784403", 0),
        ("10^10^100-10", "2^521-1", 1),
        (f"10^10^100-{pow(10, 10 ** 100, 2 ** 256 + 1)}", "2^256+1", 0),
        ("2^67-1", "193707721", 0),
    ],
)
def test_check(machine, number, divisor, status):
    done = machine.divvy("check", number, divisor)
    assert done.returncode == status
    assert ("does not divide" in done.stdout) == bool(status)


@pytest.mark.parametrize(
    "number, order",
    [
        ("193707721", 67),
        ("1", 1),
        ("4837806753599", 100393),
        ("1194649", 364),  # 1093^2
        ("10350794431055162386718619237468234569", 131),
        ("2^521-1", 521),
        ("2^257-1", 257),
        (str(1000003 * 998244353), 1000002 * 499122176 // 2),
    ],
)
def test_order(machine, number, order):
    done = machine.divvy("order", number)
    assert (done.returncode, done.stdout) == (0, f"{order}\n")


@pytest.mark.scans
def test_devices_and_selftest(machine):
    kind = machine.device[:3]
    assert re.search(rf"^{kind}:\d+ ", machine.divvy("devices").stdout, re.MULTILINE)
    done = machine.divvy("selftest", "--device", machine.device)
    assert done.returncode == 0
    for search in ("mersenne", "wagstaff", "fibonacci", "trimod"):
        more = [] if search == "trimod" else ["mixed", *["fp32"] * (kind == "gpu")]
        assert {"fp64", "int", *more} == set(
            re.findall(rf"{kind}:\d+, {search}, (\w+) kernel: passed", done.stdout)
        )


@pytest.mark.scans
def test_bench_reports_checked_work_and_leaves_nothing(machine):
    machine.env["TMPDIR"] = str(machine.folder)
    report = machine.json("bench", "--seconds", "0.2", "--device", machine.device)
    figures, classic, *others = report["benchmarks"]
    assert figures["job"] == "M140000041, bits 75:76"
    assert classic["job"] == "10^^10+23, primes 0:1000000000" and len(others) > 3
    for each in report["benchmarks"]:
        assert each["units_done"] > each["units_rejected"] == 0
        if each["work_unit"] in ("k", "primes"):
            assert each["ringers_found"] == 15 * each["units_done"]
    assert figures["ghz_days_per_day"] == pytest.approx(figures["rate"] * 86400 / 2.4685e12)
    assert not list(machine.folder.glob("divvy*"))


def test_bench_names_the_checks_that_a_search_has(machine):
    done = machine.divvy("bench", "fibonacci-primes", "0:200", "--device", machine.device)
    assert done.stdout.endswith(" spot checks passed\n"), done.stdout + done.stderr


BAD_SEARCHES = [
    ("mersenne 91 --bits 1:20", "exponent 91 is not prime: it has the factor 7"),
    (f"mersenne {4294967279 * 4294967291} --bits 1:99", "the factor 4294967279"),
    ("mersenne 1 --bits 1:20", "exponent 1 is not prime"),
    ("mersenne 67 0 --bits 1:20", "exponent 0 is not prime"),
    ("mersenne -67 --bits 1:20", "negative"),
    ("mersenne 2^64+13 --bits 1:99", "below 2^64"),
    ("mersenne 5:2^64+1 --bits 1:99", "below 2^64"),
    ("mersenne 24:29 --bits 1:20", "holds no prime"),
    ("mersenne 100:10 --bits 1:20", "reversed"),
    ("mersenne 11,13 --bits 1:20", "comma"),
    ("mersenne sixty --bits 1:20", "'sixty' is not a whole number"),
    ("mersenne 6\n7\x1b[2J --bits 1:20", "'6?7?[2J'"),
    ("mersenne \udcff --bits 1:20", "UTF-8"),
    ("mersenne --bits 1:20", "at least one exponent"),
    ("mersenne 67", "--bits A:B or --k A:B"),
    ("mersenne 67 --bits 1:20 --k 1:20", "either"),
    ("mersenne 67 --bits 20:20", "empty"),
    ("mersenne 67 --bits 30:20", "reversed"),
    ("mersenne 67 --k 9:3", "reversed"),
    ("mersenne 67 --k 0:1", "empty"),
    ("mersenne 67 --bits 20..30", "write A:B"),
    ("mersenne 67 --bits 0", "empty"),
    ("mersenne 67 --bits 1:2:3", "write A:B"),
    ("mersenne 67 --bits 100:129", "past 2^128"),
    ("mersenne 67 --bits 1:2^128+5", "past 2^128"),
    (f"mersenne 67 1009 --k 1:{2 ** 127 // 1009 + 2}", "past 2^128"),
    ("mersenne 67 --bits", "--bits needs a value"),
    ("mersenne 67 --bit 1:20", "unknown option '--bit'"),
    ("mersenne 67 --bits 1:20 --bits 1:30", "twice"),
    ("mersenne 67 --bits 1:20 --stop-after-factor=no", "takes no value"),
    ("mersene 67 --bits 1:20", "unknown search 'mersene'"),
    ("mersenne 67 --bits 1:20 --primes 0:9", "--primes belongs to the trimod search"),
    ("trimod", "--primes A:B"),
    ("trimod 10^^10 23 --primes 0:9", "unexpected '23'"),
    ("trimod --primes 9:0", "reversed"),
    ("trimod --primes=-5:9", "negative"),
    ("trimod --primes 0:2^64+1", "may end at 2^64"),
    ("trimod --primes 0:9 --offset 2^63", "offsets go from -2^63 to 2^63 - 1"),
    ("trimod --primes 0:9 --offset=-2^63-1:0", "offsets go from -2^63 to 2^63 - 1"),
    ("trimod --primes 0:9 --offset=-2^63:2^63", "too wide"),
    ("trimod --primes 0:9 --offset 5:-5", "reversed"),
    ("trimod --primes 0:9 --offset 1.5", "offset '1.5' is not a whole number"),
    ("trimod --primes 0:9 --offset \udcff", "--offset is not valid UTF-8"),
    ("trimod --primes 0:1e9 --offset 0:4e6", "about 1.3e+07 factors"),
    ("trimod --primes 0:1e9 --offset 0:1e17", "Narrow --offset to 3000000 offsets"),
    ("trimod --primes 0:9 --tower 10^^x", "at character 5 ('x'): expected a number"),
    ("trimod --primes 0:9 --tower 10^", "at its end: expected a number"),
    ("trimod --primes 0:9 --tower 10*10", "at character 3 ('*10'): expected ^"),
    ("trimod --primes 0:9 --tower 10^^2e19", "('2e19'): the height must be from 1 to"),
    ("trimod --primes 0:9 --tower " + "1e19^" * 200 + "2", "it is too long (write B^^H"),
    ("trimod --primes 0:9 --tower 10^0^3", "('0^3'): the number must be from 1"),
    ("trimod --primes 0:9 --tower 10^1e100", "('1e100'): the number must be from 1"),
    ("trimod --primes 0:9 --tower 10^2.5", "at character 4 ('2.5')"),
    ("trimod --primes 0:9 --tower 10^^3^2", "('^2'): nothing may stand on top of B^^H"),
    ("trimod --primes 0:9 --tower (10^10)^100", "('^100'): a tower is read from the top"),
    ("trimod --primes 0:9 --tower 10^(10^100", "expected ')'"),
    ("trimod --primes 0:9 --tower 10^^10+23", "('+23'): give the offset apart, with --offset"),
    ("trimod --primes 0:9 --tower 10\x1b[2J", "('?[2J')"),
]


@pytest.mark.parametrize("words, cause", BAD_SEARCHES, ids=ascii)
def test_a_bad_search_is_refused_and_changes_nothing(machine, words, cause):
    for command in ("run", "add", "bench"):
        assert_refused(machine.divvy(command, *words.split(" ")), cause)
    assert not list(machine.folder.iterdir())


@pytest.mark.parametrize(
    "words, cause",
    [
        ("frobnicate", "unknown command"),
        ("run", "too few arguments"),
        ("run mersenne 67 --bits 1:20 --device gpu", "no GPU"),
        ("run mersenne 67 --bits 1:20 --device tpu", "unknown device"),
        ("run mersenne 67 --bits 1:20 --device cpu:0", "threads must be from 1"),
        ("run mersenne 67 --bits 1:20 --kernel fast", "unknown kernel"),
        ("run mersenne 67 --bits 1:20 --ledger --json", "--ledger needs a value"),
        ("run mersenne 67 --bits 1:20 --ledger no/such.db", "No such file"),
        ("run mersenne 67 --bits 1:20 --ledger .", "directory"),
        ("work --device gpu:x", "the GPU's number"),
        ("work --max-temperature 180", "in Celsius, from 20 to 110"),
        ("work --server ftp://127.0.0.1", "not a URL"),
        ("work --token-file absent", "cannot read absent"),
        ("work now", "unexpected 'now'"),
        ("selftest --device gpu", "no GPU"),
        ("bench --seconds nan", "--seconds"),
        ("bench --bits 1:20", "belongs to the mersenne search"),
        ("serve --listen 8423", "HOST:PORT"),
        ("serve --listen 127.0.0.1:99999", "HOST:PORT"),
        ("status --ledger absent.db", "No such file"),
        ("serve --double-check 101", "percentage"),
        ("serve --tls-cert a.pem", "go together"),
        ("serve --tls-cert a.pem --tls-key b.pem", "cannot read a.pem"),
        ("work --ca-file absent", "cannot read absent"),
        ("work --server http://ann:secret@127.0.0.1", "the server '...' is not a URL"),
        ("job pause", "usage"),
        ("job stop 1", "usage"),
        ("job priority 1 high", "not a whole number"),
        ("job pause 1 --model x", "goes with: job reopen"),
        ("job pause 1 --ledger absent.db", "No such file"),
        ("token add", "usage"),
        ("token add ann --leases 0", "--leases must be from 1"),
        ("audit absent", "No such file"),
        ("backup copy.db", "No such file"),
        ("export --format xml", "unknown format"),
        ("status first", "not a whole number"),
        ("status --ledger a --server b", "not both"),
        ("check M67", "too few"),
        ("check 67 7", "write M67"),
        ("check 10^^+23 7", "at character 5"),
        ("check 10^^10+x 7", "offset '+x'"),
        ("check M67 0", "must not be 0"),
        ("order 10", "even"),
    ],
)
def test_bad_usage_is_refused_and_changes_nothing(machine, words, cause):
    assert_refused(machine.divvy(*words.split(), CUDA_VISIBLE_DEVICES=""), cause)
    assert not [path for path in machine.folder.iterdir() if path.name != ".nv"]


def execute(path, sql):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(sql)


@pytest.mark.parametrize(
    "kind, cause",
    [
        ("text", "not a divvy ledger"),
        ("one byte", "not a divvy ledger"),
        ("another database", "not a divvy ledger"),
        ("another database with a log", "not a divvy ledger"),
        ("newer", "newer divvy"),
        ("cut short", "malformed"),
    ],
)
def test_a_file_that_is_not_our_ledger_is_left_alone(machine, kind, cause):
    path = machine.folder / "divvy.db"
    if kind in ("text", "one byte"):
        path.write_text("Factor=66362159,64,68\n" if kind == "text" else "\n")
    elif kind.startswith("another"):
        execute(
            path,
            f"PRAGMA journal_mode = {'WAL' if 'log' in kind else 'DELETE'};"
            "PRAGMA user_version = 1; CREATE TABLE jobs (id)",
        )
    else:
        machine.run("11", "--bits", "1:10")
        execute(path, f"PRAGMA user_version = {99 if kind == 'newer' else 2}")
        path.write_bytes(path.read_bytes()[: None if kind == "newer" else 5000])
    before = path.read_bytes()
    for words in (
        "status --ledger divvy.db",
        "backup copy.db",
        "export",
        "run mersenne 67 --bits 1:20",
        "serve --listen 127.0.0.1:0",
    ):
        assert_refused(machine.divvy(*words.split(), DIVVY_TOKEN=None), cause)
        assert kind == "cut short" or len(list(machine.folder.iterdir())) == 1
    assert path.read_bytes() == before
    assert [file.name for file in machine.folder.iterdir()] == ["divvy.db"]


def test_check_does_not_say_no_when_it_cannot_tell(machine):
    done = machine.divvy("check", "10^^10+23", str((2**127 - 1) * (2**521 - 1)))
    assert (done.returncode, done.stdout) == (3, "") and "out of reach" in done.stderr


@pytest.mark.gpu
@pytest.mark.scans
def test_a_gpu_that_is_not_there_is_not_replaced_by_another(machine):
    assert_refused(machine.divvy("selftest", "--device", "gpu:99"), "this machine has gpu:0")


@contextlib.contextmanager
def gpu_memory_taken():
    """Yields a function that takes all but some MiB of the first GPU's memory."""
    cuda, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    assert not cuda.cuInit(0) and not cuda.cuCtxCreate_v2(ctypes.byref(context), 0, 0)

    def leave(mib):
        free, total, address = ctypes.c_size_t(), ctypes.c_size_t(), ctypes.c_uint64()
        assert not cuda.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total))
        size = ctypes.c_size_t(free.value - mib * 2**20)
        assert not cuda.cuMemAlloc_v2(ctypes.byref(address), size)

    try:
        yield leave
    finally:
        cuda.cuCtxDestroy_v2(context)


@pytest.mark.gpu
@pytest.mark.scans
def test_a_gpu_short_of_memory_makes_do_or_explains(machine):
    with gpu_memory_taken() as leave:
        leave(1200)
        assert machine.run("--primes", "0:1e10", search="trimod")["canary"] == "455052511"
        leave(100)
        done = machine.divvy("run", "mersenne", "67", "--bits", "1:30", "--device", "gpu:0")
        assert done.returncode == 1 and "out of memory (close other programs" in done.stderr


def test_output_that_cannot_be_written_is_a_failure():
    with open("/dev/full", "wb") as full:
        done = subprocess.run([DIVVY, "order", "7"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "cannot write the output" in done.stderr
