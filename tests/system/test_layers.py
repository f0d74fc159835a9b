"""The layers of the source: includes point one way, and no files call each other in a circle."""

import graphlib
import subprocess

import pytest

from harness import BUILD, ROOT

FOLDERS = ["cli", "common", "gimps", "kernels", "searches", "server", "worker"]


@pytest.mark.parametrize(
    "file, header, is_allowed",
    [
        ("searches/trimod/scan.c", "kernels/trimod/plan.h", True),
        ("searches/trimod/check.c", "kernels/arith/word.h", False),
        ("searches/trimod/scan.h", "kernels/trimod/plan.h", False),
        ("kernels/trimod/gpu.cu", "searches/search.h", False),
        ("worker/devices.c", "kernels/backends.h", True),
        ("worker/devices.c", "kernels/threads.h", False),
        ("worker/devices.c", "server/coordinator.h", False),
        ("server/rules/trust.c", "kernels/backends.h", False),
        ("server/rules/trust.c", "searches/trimod/trimod.h", False),
        ("server/rules/trust.c", "searches/table.h", False),
        ("server/rules/trust.c", "server/routes/handlers.h", False),
        ("server/ledger/jobs.c", "server/rules/state.h", False),
        ("gimps/loop.c", "cli/command.h", False),
        ("common/base/text.c", "common/math/number.h", False),
        ("common/base/text.c", "common/base/../math/number.h", False),
    ],
)
def test_the_lint_knows_who_may_include_what(tmp_path, file, header, is_allowed):
    for folder in FOLDERS:
        (tmp_path / folder).mkdir()
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text(f'#include "{header}"\n')
    lint = subprocess.run(
        [ROOT / "scripts/check-includes"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (lint.returncode == 0) == is_allowed
    assert (header in lint.stderr) != is_allowed


def symbols(sources, *options):
    """Yields each source file with each of the symbols that nm lists for it."""
    objects = [f"{source}.o" for source in sources]
    listing = subprocess.check_output(["nm", "-AP", *options, *objects], cwd=BUILD, text=True)
    for line in listing.splitlines():
        yield line.split()[0].removesuffix(".o:"), line.split()[1]


def test_no_file_of_the_server_calls_one_that_calls_it_back():
    sources = [str(path.relative_to(ROOT)) for path in (ROOT / "server").rglob("*.c")]
    home = {name: source for source, name in symbols(sources, "-g", "--defined-only")}
    calls = {source: set() for source in sources}
    for source, name in symbols(sources, "-u"):
        calls[source] |= {home[name]} if name in home else set()
    order = [str(source) for source in graphlib.TopologicalSorter(calls).static_order()]
    assert order.index("server/ledger/query.c") < order.index("server/routes/table.c")
