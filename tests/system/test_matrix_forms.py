"""Random matrices in every form give their own determinants, or a refusal, and no other answer."""

import os
import random
from fractions import Fraction

import pytest

import matrix_forms as forms

ROUNDS = int(os.environ.get("DIVVY_TEST_ROUNDS", "1"))
EVERY_FORM = {**forms.FORMS, **forms.FORMS_FROM_ORDER_2, **forms.WHOLE_FORMS, **forms.SIGN_FORMS}
TITLES = ["Next matrix", "Matrix 7", "# 1 2", "% note", "// [1 2; 3 4]", "Results\n=======", ""]
# These are no matrices, but resemble their parts.
AWKWARD_TITLES = ["n = 3", "Entries in [-5, 5]", "(a)", "[Run 2]", "-------", "+---+---+", "x y"]
AWKWARD_TITLES += ["3x3", "* * *", "shape (3, 3)", "A:", "1 x", "Table 2, part 1", "a,b,c", "..."]


def plant(draw, form):
    order = draw.randint(1 if form in forms.FORMS else 2, 5)
    kinds = [lambda: draw.randint(-2, 2), lambda: draw.randint(-99999, 99999)]
    if form in forms.SIGN_FORMS:
        kinds = [lambda: draw.choice((-1, 1))]
    elif form not in forms.WHOLE_FORMS:
        kinds.append(lambda: Fraction(draw.randint(-50, 50), draw.randint(1, 9)))
    entry = draw.choice(kinds)
    return [[entry() for _ in range(order)] for _ in range(order)]


def answers(machine, text):
    """Returns the determinants, or None for a refusal, which must name a line."""
    (machine.folder / "m").write_text(text)
    done = machine.divvy("run", "determinant", "m", "--device", "cpu:1")
    if done.returncode:
        assert (done.returncode, done.stdout) == (2, "") and "m: line " in done.stderr, text
        return None
    return [Fraction(line.split()[0]) for line in done.stdout.splitlines()[:-2]]


@pytest.mark.parametrize("seed", range(5 * ROUNDS))
def test_every_form_is_read_between_titles_and_comments(machine, seed):
    draw, text, planted = random.Random(seed), "", []
    for form in draw.sample([*EVERY_FORM] * 4, 4 * len(EVERY_FORM)):
        matrix = plant(draw, form)
        planted.append(forms.determinant(matrix))
        text += draw.choice(TITLES) + draw.choice(["\n", "\n\n"])
        text += EVERY_FORM[form](matrix) + "\n\n"
    assert answers(machine, text) == planted


def spoil(draw, matrix):
    """Returns the matrix with one entry, one row or all entries replaced by what is no number."""
    word = draw.choice(["x", ".", "TRUE", "1O", "?", "a*b", "5%", "1+2i", "NA", "..."])
    row, column, reach = draw.randrange(len(matrix)), draw.randrange(len(matrix)), draw.randrange(3)
    return [
        [word if (i == row, j == column).count(False) <= reach else e for j, e in enumerate(cells)]
        for i, cells in enumerate(matrix)
    ]


@pytest.mark.parametrize("seed", range(2 * ROUNDS))
def test_an_awkward_file_gives_the_planted_answers_or_a_refusal(machine, seed):
    draw, read = random.Random(seed), 0
    for _ in range(30):
        text, planted = "", []
        for form in draw.choices([*EVERY_FORM], k=3):
            matrix = plant(draw, form)
            planted.append(forms.determinant(matrix))
            title = "".join(each + "\n" for each in draw.sample(AWKWARD_TITLES, draw.randrange(3)))
            text += title + draw.choice(["", "\n"]) + EVERY_FORM[form](matrix) + "\n"
            text += draw.choice(["\n", "\n", "# end\n"])
        found = answers(machine, text)
        assert found in (planted, None), text
        read += found is not None
    assert read >= 10


@pytest.mark.parametrize("seed", range(2 * ROUNDS))
def test_a_spoilt_matrix_is_never_passed_over(machine, seed):
    draw = random.Random(seed)
    for name, form in {**forms.FORMS, **forms.FORMS_FROM_ORDER_2}.items():
        text = "1 2\n3 4\n\n" + form(spoil(draw, plant(draw, "tuples"))) + "\n\n5 6\n7 9\n"
        assert answers(machine, text) is None, (name, text)
