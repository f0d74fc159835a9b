"""Prints a matrix in each form that divvy reads, as the program of that name would."""

import json
import textwrap
from fractions import Fraction


def rows_of(matrix, between, before="", after=""):
    return [before + between.join(map(str, row)) + after for row in matrix]


def lines(matrix, between, before="", after="", joint="\n"):
    return joint.join(rows_of(matrix, between, before, after))


def nested(matrix, between=", ", joint=", ", brackets="[]"):
    return brackets[0] + lines(matrix, between, *brackets, joint) + brackets[1]


def aligned(matrix):
    return [[f"{entry!s:>8}" for entry in row] for row in matrix]


def labelled(matrix, between, header, labels):
    """`header` is the text before the columns' names, and `labels` makes a name from an index."""
    names = [labels(index) for index in range(len(matrix))]
    rows = [name + between + row for name, row in zip(names, rows_of(matrix, between))]
    return "\n".join([header + between.join(names), *rows])


def numpy_wrapped(matrix):
    rows = [textwrap.fill(row, 12, subsequent_indent="  ") for row in rows_of(matrix, " ")]
    return "[[" + "]\n [".join(rows) + "]]"


def matlab_scaled(matrix):
    thousandths = [[f"{entry / 1000:.4f}" for entry in row] for row in matrix]
    return "A =\n\n   1.0e+03 *\n\n" + lines(aligned(thousandths), "  ")


def r_printed(matrix):
    header = "     " + " ".join(f"[,{index + 1}]" for index in range(len(matrix)))
    rows = rows_of(aligned(matrix), " ")
    return "\n".join([header, *(f"[{index + 1},]{row}" for index, row in enumerate(rows))])


def sympy_pretty(matrix):
    rows = rows_of(matrix, "  ")
    return "⎡" + "⎥\n⎢    ⎥\n⎢".join(rows[:-1]) + "⎥\n⎢    ⎥\n⎣" + rows[-1] + "⎦"


def markdown(matrix):
    header = "| " + " | ".join("abcdefgh"[: len(matrix)]) + " |\n" + "|---" * len(matrix) + "|\n"
    return header + lines(matrix, " | ", "| ", " |")


def as_signs(matrix):
    return [["+" if entry > 0 else "-" for entry in row] for row in matrix]


# These take entries of any kind, from order 1 on.
FORMS = {
    "spaces": lambda m: lines(aligned(m), " "),
    "tabs": lambda m: lines(m, "\t"),
    "commas": lambda m: lines(m, ","),
    "semicolons": lambda m: lines(m, ";", after=";"),
    "python": nested,
    "python, named": lambda m: "A = " + nested(m, joint=",\n     "),
    "numpy": lambda m: nested(aligned(m), " ", "\n "),
    "numpy, wrapped": numpy_wrapped,
    "numpy repr": lambda m: "array(" + nested(m, joint=",\n       ") + ", dtype=object)",
    "matlab": lambda m: "A = [" + lines(m, " ", joint="; ") + "];",
    "matlab, in lines": lambda m: "A = [\n" + lines(m, ", ", "  ", ";") + "\n];",
    "mathematica": lambda m: "Out[3]= " + nested(m, brackets="{}"),
    "pari": lambda m: "%2 = [" + lines(m, ", ", joint="; ") + "]",
    "pari, printed": lambda m: "%1 = \n" + lines(m, " ", "[", "]", "\n\n"),
    "r": r_printed,
    "sympy": lambda m: "Matrix([\n" + lines(m, ", ", "[", "]", ",\n") + "])",
    "write.csv": lambda m: labelled(m, ",", '"",', lambda i: f'"V{i + 1}"'),
}

# In these, a matrix of order 1 is no different from a title.
FORMS_FROM_ORDER_2 = {
    "tuples": lambda m: nested(m, brackets="()"),
    "with its order": lambda m: f"{len(m)}\n" + lines(m, " "),
    "sympy, pretty": sympy_pretty,
    "markdown": markdown,
    "latex": lambda m: "\\begin{pmatrix}\n" + lines(m, " & ", after=" \\\\") + "\n\\end{pmatrix}",
    "to_csv": lambda m: labelled(m, ",", ",", str),
    "pandas": lambda m: labelled(m, "  ", "   ", str),
    "counted from 1": lambda m: labelled(m, ";", ";", lambda i: str(i + 1)),
    "named corner": lambda m: labelled(m, ",", "name,", lambda i: "abcdefgh"[i]),
    "spaced labels": lambda m: labelled(m, "\t", "\t", lambda i: f"Site no {i}"),
    "r with names": lambda m: labelled(m, " ", "  ", lambda i: "abcdefgh"[i]),
}

WHOLE_FORMS = {"json": lambda m: json.dumps(m, indent=2), "matlab, scaled": matlab_scaled}

SIGN_FORMS = {
    "signs": lambda m: lines(as_signs(m), ""),
    "spaced signs": lambda m: lines(as_signs(m), " "),
    "signs with their order": lambda m: f"{len(m)}\n" + lines(as_signs(m), ""),
}


def determinant(matrix):
    """Expands along the first row."""
    if not matrix:
        return Fraction(1)
    return sum(
        (-1) ** at * entry * determinant([row[:at] + row[at:][1:] for row in matrix[1:]])
        for at, entry in enumerate(matrix[0])
    )
