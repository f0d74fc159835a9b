"""The man page and bash completion, held to the program's own help."""

import re
import subprocess

import pytest

from deploying import call, need
from harness import DIVVY, ROOT


def help_of(*words):
    return call("env", "COLUMNS=1000", DIVVY, "help", *words)


def helps(*command):
    """Returns the help of every command, or of every search that a command takes."""
    return {name: help_of(name) for name in re.findall(r"\n  (\w\S*) ", help_of(*command))}


def complete(line):
    script = """
        source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        compopt() { echo FILES; }
        _divvy "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"
    """
    words = re.split(" |(?==)|(?<==)", line)
    return set(
        call("bash", "-c", script, ROOT / "deploy/package/divvy.bash", DIVVY, *words).split()
    )


def test_the_man_page_is_clean_and_has_every_line_of_the_help():
    page = call(ROOT / "deploy/package/manual", DIVVY)
    shown = subprocess.run(
        [need("groff"), "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=500n"],
        input=page,
        capture_output=True,
        text=True,
    )
    assert (shown.returncode, shown.stderr) == (0, "")
    text = " ".join(shown.stdout.split())
    assert len(helps()) >= 16
    pages = "".join([*helps().values(), *helps("run").values()])
    for line in re.sub(r"SEARCH: one of.*\n(.+\n)+", "", pages).splitlines():
        assert " ".join(re.sub("^Usage:( divvy run)?", "", line).split()) in text


def test_every_command_and_option_is_completed():
    assert complete("") == {*helps(), "--help", "--version"}
    for command, text in helps().items():
        assert complete(f"{command} --") == {"--help", *re.findall(r"\n  (--\S+)", text)}


@pytest.mark.parametrize(
    "line, expected",
    [
        ("sel", "selftest"),
        ("help ser", "serve"),
        ("run tri", "trimod"),
        ("add --server x mer", "mersenne"),
        ("run mersenne 67 --bi", "--bits"),
        ("run trimod --bi", ""),
        ("job ", "pause resume cancel priority reopen"),
        ("batch ", "lease compute return"),
        ("batch compute ", "FILES"),
        ("work --device ", "auto gpu opencl cpu"),
        ("work --device=g", "gpu"),
        ("work --token-file ", "FILES"),
        ("work --name ", ""),
        ("run --json tri", "trimod"),
        ("nonsense ", ""),
    ],
)
def test_completion(line, expected):
    assert complete(line) == set(expected.split())
