"""Files of matrices as people save them, and the ones that must be refused."""

import gzip
import struct
from fractions import Fraction

import pytest

PLAIN = "6 1 1\n4 -2 5\n2 8 7\n"
MARKET = "%%MatrixMarket matrix "


def npy(kind, shape, data, fortran=False, version=1):
    header = f"{{'descr': '{kind}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n".encode()
    length = len(header).to_bytes(2 if version == 1 else 4, "little")
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + data


def run(machine, content, *words):
    data = content.encode() if isinstance(content, str) else content
    (machine.folder / "m").write_bytes(data)
    return machine.divvy("run", "determinant", "m", "--device", "cpu:1", *words)


def test_one_matrix_is_one_job_however_it_is_saved(machine):
    entries = [6, 1, 1, 4, -2, 5, 2, 8, 7]
    for content in (
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n").replace(" ", ","),
        PLAIN.replace("\n", "\r").replace(" ", "\t").encode("utf-16"),
        "Matrix 1;;\n;;\nA;B;C\n6,0;1;1;\n4;\u22122;5;\n2;8;7,000;\n;;\n",
        "# note\n\n  6  1\t1 # more\n% inside\n+4 -2.0 5e0\n2 16/2 .7D1 // last",
        "Gr\xf6\xdfe\n-----\n6 1 1\n4 -2 5\n2 8 7\nEnd\n".encode("latin-1"),
        "3x3 matrix of 2026-01-02\n" + PLAIN,
        "[[ 6.  1.  1.]\n [ 4. -2.  5.]\n [ 2.  8.  7.]]\n",
        "[[6, 1, 1],\n [4, -2, 5],\n [2, 8, 7]]\n",
        ",0,1,2\n0,6,1,1\n1,4,-2,5\n2,2,8,7\n",
        '"","V1","V2","V3"\n"a","6",1,1\n"b",4,-2,5\n"c",2,8,7\n',
        MARKET + "array integer general\r\n% note\r\n3 3\r\n6\n4\n2\n1\n-2\n8\n1\n5\n7\n",
        npy("|i1", (3, 3), struct.pack("9b", *entries)),
        npy(">i8", (1, 3, 3), struct.pack(">9q", *entries), version=2),
        npy("<f2", (3, 3), struct.pack("<9e", 6, 4, 2, 1, -2, 8, 1, 5, 7), fortran=True),
    ):
        done = run(machine, content)
        assert done.stdout.startswith("-306\nJob 1 (a matrix of order 3) is"), (
            content,
            done.stderr,
        )


TENTH = Fraction(0.1)
READINGS = [
    ("7\n\n-0\n\n\n1 2\n3 4\nNext\n2 0\n0 2\n", "", [7, 0, -2, 4]),
    (f"{10**400} 1\n1 {-2**63}", "", [-(10**400) * 2**63 - 1]),
    (f"{2**31} {-2**31}\n{2**64} {-2**95}", "", [2**95 - 2**126]),
    ("1 1/2 1/3\n1/2 1/3 1/4\n1/3 1/4 1/5", "", ["1/2160"]),
    ("0.1 1.234\n0 1e-30", "", [Fraction(1, 10**31)]),
    ("1,234;0\n0;1 000", "", [1234]),
    ("1.234;0\n0;2,5", "", [3085]),
    ("1,234\t0\n0\t2.5", "", [3085]),
    ('"1,234,567",0\n0,"1,000"', "", [1234567000]),
    ("1,5 0\n0 3", "comma", ["9/2"]),
    ("1,234\t0\n0\t1", "point", [1234]),
    (MARKET + "coordinate real symmetric\n2 2 2\n1 1 0.5\n2 1 3\n", "", [-9]),
    (MARKET + "coordinate pattern general\n3 3 3\n1 2\n2 1\n3 3\n", "", [-1]),
    (MARKET + "array real skew-symmetric\n4 4\n1\n2\n3\n4\n5\n6.5\n", "", ["289/4"]),
    (MARKET + "array integer symmetric\n2 2\n1\n2\n3\n", "", [-1]),
    (npy("<f8", (2, 1, 1), struct.pack("<2d", 0.1, -5e-324)), "", [TENTH, Fraction(-1, 2**1074)]),
    (npy(">f4", (1, 1), struct.pack(">f", -0.375)), "", ["-3/8"]),
    (npy("<u8", (1, 1), b"\xff" * 8), "", [2**64 - 1]),
    (npy("|b1", (2, 2), b"\0\1\1\1"), "", [-1]),
    (npy("|u1", (2, 2, 2), bytes([1, 5, 3, 7, 2, 6, 4, 9]), fortran=True), "", [-2, 3]),
    ("A =\n\n   1.0e+03 *\n\n    1.5000    0.2500\n    0.5000    2.0000\n", "", [2875000]),
    ("1/2 *\n2 0\n0 2\n\n2 0\n0 2\n", "", [1, 4]),
    ("+++\n+-+\n++-\n", "", [4]),
    ("1 2\n3 4\n\n+++\n+-+\n++-\n\n2 0\n0 5\n", "", [-2, 4, 10]),
    ("3\n+++\n+-+\n++-\n", "", [4]),
    ("H\n---\n\n--\n--\n\n0+\n-0\n\n-0\n", "", [0, 1, 0]),
    ("3 3\n2 7 1\n1 8 2\n0 3 5\ndet = 36\n", "", [36]),
    ("[1,2;3,4]\n[5,6;7,9]\n", "", [-2, 3]),
    ("[1;2]\n[3;4]\n", "", [-2]),
    ("[1,5;2,5]\n[1,0;3,0]\n", "comma", [2]),
    ("[[2, 7], [1, 8]]\n", "", [9]),
    ("[[[2, 7], [1, 8]], [[5]]]", "", [9, 5]),
    ('{"n": 2, "matrix": [[2, 7], [1, 8]], "rows": [[5]]}', "", [9, 5]),
    ("int a[2][2] = {\n    {2, 7},\n    {1, 8}\n};\n", "", [9]),
    ("A = [2 7; 1 8];\n", "", [9]),
    ("\n[2 7]\n\n[1 8]\n\n%2 = Mat(5)\n", "", [9, 5]),
    ("array([[2, 7, 1],\n       [1, 8, 2],\n       [0, 3, 5]])\n", "", [36]),
    ("name,a,b,c\na,2,7,1\nb,1,8,2\nc,0,3,5\n", "", [36]),
    ("\ta\tb\tc\nNorth side\t2\t7\t1\nSouth side\t1\t8\t2\nEast side\t0\t3\t5\n", "", [36]),
    ("  a b c\nNorth side 2 7 1\nSouth side 1 8 2\nEast 0 3 5\n", "", [36]),
    (",1,2\n1,2,7\n2,1,8\n", "", [9]),
    (",2025,2026\nin,2,7\nout,1,8\n", "", [9]),
    ('"V1" "V2"\n"1" 2 7\n"2" 1 8\n', "", [9]),
    ("  My matrix\n1 2 3\n2 5 6\n3 8 8\n", "", [-1]),
    ("n,a,b\nx,2,7\n,,\ny,1,8\n\n2 7\n \n1 8\n", "", [9, 9]),
    ("true,false\n2,7\n1,8\n", "", [9]),
    (MARKET[1:] + "coordinate integer general\n2 2 2\n1 1 5\n2 2 7\n", "", [35]),
    (MARKET + "coordinate integer skew-symmetric\n2 2 3\n1 1 0\n2 1 3\n2 2 0\n", "", [9]),
    (MARKET + "coordinate integer general\n2 2 3\n1 1 1\n1 1 2\n2 2 5\n", "", [15]),
    (MARKET + "coordinate real skew-symmetric\n2 2 5\n" + "2 1 0.5\n" * 5, "", ["25/4"]),
    (MARKET + "array real hermitian\n2 2\n1\n2\n3\n", "", [-1]),
]


@pytest.mark.parametrize("content, mark, expected", READINGS, ids=range(len(READINGS)))
def test_entries_count_at_their_exact_value(machine, content, mark, expected):
    done = run(machine, content, *(["--decimal", mark] if mark else []))
    lines = done.stdout.splitlines()[:-2]
    assert [line.split()[0] for line in lines] == [str(value) for value in expected], done.stderr


def notes(machine, content):
    done = run(machine, content)
    return [line for line in done.stderr.splitlines() if "m: " in line], done.stdout.split()[:2]


def test_the_user_is_told_what_was_skipped_and_what_was_read(machine):
    assert notes(machine, "Title\n\n,a,b\nx,1,2\n# a\tnote\ny,3,4\n\n5\n\n1 0\n0 1\n")[0] == [
        "m: skipped line 1: Title",
        "m: skipped line 3: ,a,b",
        "m: skipped line 5: # a note",
        "m: line 4 begins a matrix whose first column is taken as labels.",
        "m: read 3 matrices: 1 of order 1, 2 of order 2.",
    ]
    assert notes(machine, "#\n" * 13 + "7\n#\n")[0][-2:] == [
        "m: skipped 4 more lines: 11-13, 15",
        "m: read 1 matrix of order 1.",
    ]


def test_a_number_that_may_be_an_order_is_read_with_a_warning(machine):
    (warning, _), answers = notes(machine, "2\n\n1 2\n3 4\n")
    assert warning.startswith("Warning: m: line 1 is read as a matrix of order 1")
    assert answers == ["2", "-2"]


def test_a_fraction_has_its_rounded_value_beside_it(machine):
    lines = run(machine, "-2/3\n\n1e-400\n").stdout.splitlines()
    assert lines[:2] == ["-2/3 (-0.666666666666667)", f"1/{10**400} (1e-400)"]


REFUSALS = [
    ("", "there is no matrix"),
    ("a,b\n# c\n", "there is no matrix"),
    ("1 2\n\n", "line 1: the matrix is not square: it is 1 by 2"),
    (
        "5\n\n1 2 3\n4 5 6\n\n7",
        "line 3: the matrix is not square: it is 2 by 3, as the blank line 5",
    ),
    ("1\n\n#DIV/0!\n\n2", "line 3: '#DIV/0!' is not a finite number"),
    ("1 2\n3 4\n5 6\n", "line 3: the matrix from line 1 is not square"),
    ("1 2 3\r\n4 5\r\n6 7 8", "line 2: the matrix is ragged: this row has 2 entries"),
    ("1 NaN\n3 4", "line 1: 'NaN' is not a finite number"),
    ("1\n\n-inf\n", "line 3: '-inf' is not a finite number"),
    ("1/0", "line 1: '1/0' is not a finite number"),
    ("1 x\n3 4", "line 1: 'x' is not a number"),
    ("1\n\n1O\n\n2", "line 3: '1O' is not a number"),
    ("1 x\n3 y\n\n5", "line 2: 'y' is not a number"),
    ("1+2i 3\n4 5i\n\n5", "line 1: '1+2i' is not a number"),
    ("1 2\n3 4%", "line 2: '4%' is not a number"),
    ("1 2\n3 \x1b[2J", "line 2: '?[2J' is not a number"),
    ("1,,3\n4,5,6\n7,8,9", "line 1: an entry is empty"),
    (",2\n3,4", "line 1: an entry is empty"),
    ("1,5 2,5\n3,5 4,5", "line 1: '5 2' is ambiguous"),
    ("1\t2\n3\t1,234", "line 2: '1,234' is ambiguous"),
    ("1.234;2\n3;4", "line 1: '1.234' is ambiguous"),
    ("1.5;2\n3;4,5", "line 2: '4,5' is not a number where the decimal mark is '.'"),
    ("1e99999999999", "line 1: '1e99999999999' has over 315,000 digits"),
    ("1e200000 0\n0 1e200000", "line 2: the entries are so long"),
    ("1e300000" + " 1" * 99, "line 1: the matrices take over 256 MiB"),
    ("1 " * 2049, "line 1: a row has over 2048 entries"),
    ("1\n\n" * 1000001, "line 2000001: a job takes at most 1000000 matrices"),
    ("2 . .\n. 3 .\n. . 4\n\n1 2\n3 4\n", "line 1: '.' is not a number"),
    ("TRUE,FALSE\nFALSE,TRUE\n\n1,2\n3,4\n", "line 1: 'FALSE' is not a number"),
    ("[[alpha, beta], [gamma, delta]]\n\n5", "line 1: 'beta' is not a number"),
    (",a,b,c\na,2,7,about 1\nb,1,8,2\nc,0,3,5\n", "line 2: 'about 1' is not a number"),
    ("n,a,b,c\na,2,7,about 1\nb,1,8,2\nc,0,3,5\n", "line 2: 'about 1' is not a number"),
    ("1 2 3 4\n5 6 7 8\n\n" * 2, "line 1: the matrix is not square: it is 2 by 4"),
    ("2,7,\n1,8,2\n0,3,5\n", "line 1: an entry is empty"),
    ("Two equations\n1 2 3\n2 5 6\n", "line 2: the matrix is not square: it is 2 by 3"),
    ("+++\n+-+\n\n5", "line 1: the matrix is not square"),
    ("+++\n+-+\n+x-\n", "line 3: '+x-' is not a number"),
    ("5\n\n-\n\n6", "line 3: a lone sign is ambiguous"),
    ("A = -[1 2; 3 4]", "line 1: 'A = -' beside a bracket"),
    ("inv([[1, 2], [3, 4]])", "line 1: 'inv' beside a bracket"),
    ("[[1, 2],\n [3, 4]] / 2", "line 2: '/ 2' beside a bracket"),
    ("[1 2 3; 4 5 6]", "line 1: the matrix is not square: it is 2 by 3"),
    ("matrix(c(1,2,3,4), nrow=2)\n\n5", "line 1: 'matrix(c(1' is not a number"),
    ("1 2\n3 4\nx 1000\n", "line 3: 'x 1000' would change a matrix"),
    ("1 2\n3 4\n\n1e3 *\n", "line 4: no matrix follows"),
    ("# name: S\n# type: sparse matrix\n1 1 5\n2 2 6\n3 3 7\n", "line 2: Octave's sparse format"),
    ("% mine\n" + MARKET + "coordinate real general\n2 2 2\n1 1 5\n2 2 7", "line 2: a Matrix"),
    (gzip.compress(PLAIN.encode(), mtime=0), "unpack it first"),
    (MARKET + "coordinate real skew-symmetric\n2 2 1\n1 1 4\n", "line 3: a skew-symmetric"),
    (b"PK\3\4\0\0", "neither text nor a .npy file"),
    (MARKET + "coordinate complex general\n1 1 1\n1 1 1 1\n", "line 1: the entries must be"),
    (MARKET + "array real general\n2 3\n", "line 2: the matrix is not square"),
    (
        MARKET + "coordinate real general\n99999 99999 0\n",
        "line 2: the rows must be from 1 to 2048",
    ),
    (MARKET + "coordinate real general\n2 2 2\n1 1 1\n", "ends after 1 of its 2 entries"),
    (MARKET + "coordinate real general\n2 2 1\n0 1 1\n", "line 3: the row must be from 1 to 2"),
    (MARKET + "coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n", "line 4: the entry is ambiguous"),
    (MARKET + "array real general\n2 2\n1\nnan\n3\n4\n", "line 4: 'nan' is not a finite"),
    (npy("<f4", (2, 2), struct.pack("<4f", 1, 2, float("nan"), 4)), "matrix 1, row 2, column 1"),
    (npy("|i1", (2, 3), bytes(6)), "not square: it is 2 by 3"),
    (npy("|i1", (4,), bytes(4)), "shape must be"),
    (npy("|i1", (2, 2), bytes(3)), "should take 4 bytes, but 3"),
    (npy("|i1", (10**9, 10**9), b""), "the limits are"),
    (npy("|O", (1, 1), b"."), "type is '|O'"),
]


@pytest.mark.parametrize("content, cause", REFUSALS, ids=range(len(REFUSALS)))
def test_a_bad_file_is_refused_with_its_line(machine, content, cause):
    done = run(machine, content)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr, done.stderr
    assert not (machine.folder / "divvy.db").exists()


def test_a_huge_or_missing_file_is_refused_unread(machine):
    with (machine.folder / "huge").open("wb") as file:
        file.truncate(2**30 + 1)
    for words, cause in (
        (["huge"], "over 1 GiB"),
        (["none"], "cannot read"),
        ([], "give one file"),
    ):
        done = machine.divvy("run", "determinant", *words)
        assert done.returncode == 2 and cause in done.stderr
