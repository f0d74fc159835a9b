"""The linter's memory of the files that have passed must never hide a fault."""

import os
import shutil
import subprocess

import pytest

from harness import ROOT


def test_a_pass_is_forgotten_when_a_header_a_flag_or_a_check_changes(tmp_path):
    if not shutil.which("clang-tidy-14"):
        pytest.skip("needs clang-tidy-14")
    (cache := tmp_path / "cache").mkdir()
    (tmp_path / "a.c").write_text('#include "a.h"\nint f(int *p) { return *p / (N + M); }\n')

    def passes(n=1, m=0, checks="clang-analyzer-core.*"):
        (tmp_path / "a.h").write_text(f"#define N {n}\n")
        (tmp_path / ".clang-tidy").write_text(f"Checks: '-*,{checks}'\nWarningsAsErrors: '*'\n")
        words = [ROOT / "scripts/tidy", "a.c", f"-DM={m}"]
        env = {**os.environ, "TIDY_CACHE": str(cache)}
        return subprocess.run(words, cwd=tmp_path, env=env, capture_output=True).returncode == 0

    assert passes() and passes()
    assert not passes(n=0) and not passes(n=0)
    assert not passes(m=-1)
    assert not passes(checks="readability-non-const-parameter")
    assert len(list(cache.iterdir())) == 1
