"""The Makefile and the tests themselves, on the toolkits and libraries that people have."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import BUILD, ROOT


def test_cuda_is_linked_when_nvcc_is_a_wrapper_script(tmp_path):
    nvcc = shutil.which("nvcc", path=os.environ["PATH"] + ":/usr/local/cuda/bin")
    if not nvcc:
        pytest.skip("needs nvcc")
    wrapper = tmp_path / "nvcc"
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(nvcc)} "$@"\n')
    wrapper.chmod(0o755)
    plan = subprocess.check_output(
        ["make", "--dry-run", f"NVCC={wrapper}", f"BUILD={tmp_path}/build"],
        cwd=ROOT,
        env={"PATH": os.environ["PATH"]},
        text=True,
    )
    (link,) = (line for line in plan.splitlines() if "-lcudart_static" in line)
    folders = [Path(word[2:]) for word in shlex.split(link) if word.startswith("-L")]
    assert any((folder / "libcudart_static.a").exists() for folder in folders), folders


def build(tmp_path, *settings):
    """Asks make for one object file, and returns what it did."""
    target = f"{tmp_path}/build/common/base/key.c.o"
    words = ["make", "NVCC=", f"BUILD={tmp_path}/build", *settings, target]
    env = {"PATH": os.environ["PATH"]}
    return subprocess.run(words, cwd=ROOT, env=env, capture_output=True, text=True)


def test_every_library_that_is_too_old_is_named_before_anything_is_compiled(tmp_path):
    for header, macro in {
        "sqlite3.h": 'SQLITE_VERSION "3.34.1"',
        "jansson.h": 'JANSSON_VERSION "2.9"',
        "microhttpd.h": "MHD_VERSION 0x00096600",
        "primesieve.h": 'PRIMESIEVE_VERSION "7.8"',
    }.items():
        (tmp_path / header).write_text(f"#define {macro}\n")
    for _ in range(2):
        done = build(tmp_path, f"CPPFLAGS=-I{tmp_path}")
        assert done.returncode and not list(tmp_path.rglob("*.o"))
        assert re.findall(r"(.*) is too old: divvy needs (\S+)", done.stderr) == [
            ("SQLite 3.34.1", "3.37"),
            ("jansson 2.9", "2.13"),
            ("libmicrohttpd 0.9.66", "0.9.72"),
        ]


@pytest.mark.parametrize(
    "release, on_compiling, said",
    [
        ("11.5", "true", "CUDA 11.5 is too old: divvy needs 12.0"),
        ("12.0", "echo unsupported GNU version >&2; false", "C++ compiler: unsupported GNU"),
        ("13.0", "true", "CUDA 13.0 has no architecture 61 for CUDA_ARCH. It has: 75 120."),
    ],
)
def test_a_toolkit_that_cannot_do_is_named_likewise(tmp_path, release, on_compiling, said):
    (nvcc := tmp_path / "nvcc").write_text(
        f"#!/bin/sh\ncase $1 in --version) echo Cuda compilation tools, release {release}, V0;;\n"
        f"--list-gpu-code) printf 'sm_120\\nsm_75\\n';; -E) {on_compiling};; esac\n"
    )
    nvcc.chmod(0o755)
    done = build(tmp_path, f"NVCC={nvcc}", "CUDA_ARCH=61 75")
    assert done.returncode and said in done.stderr and not list(tmp_path.rglob("*.o"))


# Debian 12, where CI runs, has these. The oldest versions that divvy supports do not.
TOO_NEW = {
    "glibc 2.29": r"\b(gettid|close_range|closefrom|\w+_add(closefrom|f?chdir)_np|arc4random\w*"
    r"|(pthread_[a-z]+|sem)_clock[a-z]+|mallinfo2)\(",
    "jansson 2.14": r"\bjson_object_(getn|setn|deln|keylen_|iter_key_len)",
    "libcurl 7.75": r"\bcurl_(easy_(header|nextheader)|url_strerror|ws_)|_PROTOCOLS_STR",
    "libmicrohttpd 0.9.73": r"\bMHD_(create_response_from_iovec|HTTP_CONTENT_TOO_LARGE)",
    "SQLite 3.38": r"(?m:^UPDATE )[^;(]*\bFROM\b[^;(]*\bUSING\b|->>|-> *'|\bunixepoch\("
    r"|[ (,]format\('|(RIGHT|FULL|FULL OUTER) JOIN"
    r"|IS (NOT )?DISTINCT FROM|\bsqlite3_(error_offset|db_name|value_encoding)",
}


def test_the_source_uses_nothing_that_the_oldest_libraries_lack():
    folders = ("cli", "common", "gimps", "kernels", "searches", "server", "worker", "tests/unit")
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*")]
    sources = [ROOT / "schema.sql", *(p for p in paths if p.suffix in (".c", ".h", ".sql"))]
    assert len(sources) > 200
    assert [
        f"{path.relative_to(ROOT)}: {found[0]} needs {version} or later"
        for version, pattern in TOO_NEW.items()
        for path in sources
        if (found := re.search(pattern, path.read_text()))
    ] == []


def test_no_struct_of_the_kernels_holds_an_array_of_u128():
    """For cards before Volta, nvcc 12.0 and 12.1 crash on one in a kernel's parameter."""
    text = "".join(path.read_text() for path in (ROOT / "kernels").rglob("*.*"))
    structs = re.findall(r"^(?:typedef )?struct.*\{\n(?:.*\n)+?\}", text, re.MULTILINE)
    assert len(structs) > 50
    assert [each for each in structs if re.search(r"^    u128 [^(;]*\[", each, re.MULTILINE)] == []


def test_the_compiler_has_used_no_mmx_register():
    """GCC 13 leaves them in use, which turns the long doubles of primecount into NaN."""
    code = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", BUILD / "libdivvy.a"])
    assert b"<prime_count>:" in code and not re.search(rb"%mm[0-7]", code)


def test_the_other_tests_run_where_there_is_chromedriver_but_no_selenium(tmp_path):
    (tmp_path / "chromedriver").touch(0o755)
    hide = "import sys, pytest; sys.modules['selenium'] = None; sys.exit(pytest.main())"
    tests = ["tests/system/test_dashboard.py", "tests/system/test_commands.py::test_version"]
    env = {"PATH": str(tmp_path), "CI": "true", "DIVVY_BUILD": str(BUILD)}
    words = [sys.executable, "-c", hide, f"--basetemp={tmp_path}/inner", *tests]
    done = subprocess.run(words, cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == 0 and "2 passed, 3 skipped" in done.stdout, done.stdout
