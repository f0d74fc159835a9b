// The determinant search's row in the table of searches: its option for reading a file, and how its
// answers are shown in words and in columns.
#include <string.h>

#include "searches/determinant/determinant.h"
#include "searches/determinant/read.h"

static bool read_input(const char *path, const Arguments *arguments, const Log *log, Blob *input,
                       Error *error) {
    const char *mark = arguments_get(arguments, "decimal", NULL);
    if (mark && strcmp(mark, "point") != 0 && strcmp(mark, "comma") != 0)
        return FAIL(error, ERROR_INPUT, "--decimal takes point or comma, not '%s'",
                    text_excerpt(mark).text);
    return matrices_read_file(path,
                              !mark          ? MARK_UNKNOWN
                              : *mark == 'p' ? MARK_POINT
                                             : MARK_COMMA,
                              log, input, error);
}

// An entry comes from a coordinator, and is shown only if it is a number.
static const char *number_of(const json_t *entry) {
    const char *text = json_string_value(entry);
    return text && *text && !text[strspn(text, "-0123456789/")] ? text : "?";
}

// Rounds a fraction to 15 digits.
static Text rounded(const char *number) {
    mpq_t exact;
    mpf_t near;
    mpq_init(exact);
    mpf_init2(near, 128);
    Text text = {"?"};
    if (mpq_set_str(exact, number, 10) == 0 && mpz_sgn(mpq_denref(exact)) > 0) {
        mpf_set_q(near, exact);
        gmp_snprintf(text.text, sizeof text.text, "%.15Fg", near);
    }
    mpq_clear(exact);
    mpf_clear(near);
    return text;
}

static void print_determinant(FILE *file, const json_t *entry) {
    const char *number = number_of(entry);
    if (strchr(number, '/'))
        fprintf(file, "%s (%s)\n", number, rounded(number).text);
    else
        fprintf(file, "%s\n", number);
}

static json_t *tabulate(Point at, const char *list, const json_t *entry) {
    (void)list;
    const char *number = number_of(entry);
    return json_pack("{s:I, s:s, s:s}", "index", (json_int_t)at.row + 1, "value", number, "rounded",
                     rounded(number).text);
}

static const Option OPTIONS[] = {
    {"decimal", "MARK", "point or comma, for a file in which that is ambiguous"},
    {NULL, NULL, NULL},
};

static const ListForm LISTS[] = {
    {LIST_DETERMINANTS, "determinant", print_determinant, .is_positional = true},
    {.name = NULL},
};

static const char *const BENCH_SPECS[] = {
    DETERMINANT_SAMPLE(10000, 32, 32, 32),
    DETERMINANT_SAMPLE(1, 400, 400, 32),
    NULL,
};

static const SearchInput INPUT = {read_input, determinant_load};

const Search DETERMINANT = {
    .name = "determinant",
    .jobs = &DETERMINANT_JOBS,
    .scan = &DETERMINANT_SCAN,
    .first_work = 3e7,
    .method = &CHECK_BY_REVIEW,
    .review = &DETERMINANT_REVIEW,
    .command = {.usage = "FILE [--decimal MARK]",
                .summary = "Exact determinants of the matrices in a file.",
                .details =
                    "The file is text, CSV, Matrix Market or .npy. Text has a row on each line and "
                    "a blank line between matrices, or brackets as in [[2, 7], [1, 8]].",
                .example = "matrices.txt",
                .options = OPTIONS,
                .bench_specs = BENCH_SPECS},
    .display = {.work_unit = "minors",
                .row_name = "matrix",
                .counts_rows_from_one = true,
                .lists = LISTS,
                .tabulate = tabulate},
    .input = &INPUT,
};
