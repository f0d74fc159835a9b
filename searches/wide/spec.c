// Reads a job over wide candidates from a command's words or from JSON, and checks it.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/math/number.h"
#include "common/protocol/wire.h"
#include "searches/wide/wide.h"

enum { MOST_WORDS = 10000, MOST_FACTORS = 500 };

const Option WIDE_OPTIONS[] = {
    {"k", "A:B", "search the candidates with A <= k < B"},
    {"bits", "A:B", "search the candidates with 2^A <= q < 2^B"},
    {"list", "FILE", "take the rows, and how far each is done, from a list or a CSV"},
    OPTION_AGAIN,
    {NULL, NULL, NULL},
};

json_t *wide_parse(const Search *search, const char *const *words, size_t count,
                   const Arguments *arguments, Error *error) {
    const char *list = arguments_get(arguments, "list", NULL);
    if (list && count)
        return FAIL_NULL(error, ERROR_INPUT, "give either --list or numbers such as '%s', not both",
                         text_excerpt(words[0]).text);
    json_t *exponents = json_array();
    for (size_t i = 0; i < count; i++) wire_append(&exponents, json_string(words[i]));
    json_t *spec =
        json_pack("{s:o, s:s*, s:s*}", "exponents", exponents, "bits",
                  arguments_get(arguments, "bits", NULL), "k", arguments_get(arguments, "k", NULL));
    if (!spec) return FAIL_NULL(error, ERROR_INPUT, "a number or range is not valid UTF-8");
    if (!list || wide_list_read(search->wide_family, list, spec, error)) return spec;
    json_decref(spec);
    return NULL;
}

static bool refuse_row(const WideFamily *family, const char *text, Error *error) {
    return FAIL(error, ERROR_INPUT, "%s = %s cannot be searched: it must be %s", family->row_name,
                text_excerpt(text).text, family->row_rule);
}

bool wide_read_row(const WideFamily *family, const char *text, uint64_t *row, Error *error) {
    mpz_t value;
    mpz_init(value);
    bool ok = family->read_row(text, value, error) &&
              ((mpz_cmp_ui(value, WIDE_ROWS) < 0 && family->is_row(mpz_get_ui(value))) ||
               refuse_row(family, text, error));
    *row = mpz_get_ui(value);
    mpz_clear(value);
    return ok;
}

// A range may hold numbers that are not rows, but it may not go past the last row.
static bool read_row_range(WideJob *job, const char *text, Error *error) {
    const WideFamily *family = job->family;
    uint64_t end = WIDE_ROWS;
    while (!family->is_row(end - 1)) end--;
    mpz_t from, to;
    mpz_inits(from, to, NULL);
    bool ok = number_parse_range(from, to, text, text_of("%s range", family->row_name).text, error);
    bool has_row = false;
    if (ok && mpz_cmp_ui(to, end) <= 0)
        for (uint64_t row = mpz_get_ui(from); row < mpz_get_ui(to); row++)
            if (family->is_row(row)) has_row = job->rows[row].is_asked = true;
    mpz_clears(from, to, NULL);
    return ok && (has_row || refuse_row(family, text, error));
}

static bool read_rows(WideJob *job, const json_t *spec, Error *error) {
    json_t *words, *word;
    if (!wire_array(spec, "exponents", MOST_WORDS, &words, error)) return false;
    size_t i;
    json_array_foreach (words, i, word) {
        const char *text = json_string_value(word);
        uint64_t row;
        if (!text) return FAIL(error, ERROR_INPUT, "\"exponents\" must hold strings");
        if (strchr(text, ':')) {
            if (!read_row_range(job, text, error)) return false;
        } else {
            if (!wide_read_row(job->family, text, &row, error)) return false;
            job->rows[row].is_asked = true;
        }
    }
    return json_array_size(words) ||
           FAIL(error, ERROR_INPUT, "give at least one %s", job->family->row_name);
}

// Refuses a range that goes past a limit of k or of q in some row.
static bool check_limits(const WideJob *job, const char *text, const mpz_t to, Error *error) {
    uint64_t first = 0, last = WIDE_ROWS - 1;
    while (!job->rows[first].is_asked) first++;
    while (!job->rows[last].is_asked) last--;
    const WideFamily *family = job->family;
    const uint64_t row = job->by_bits ? first : last;
    const unsigned row_bits = (unsigned)row + family->extra_bits;
    const unsigned k_bits = LESSER(WIDE_K_BITS, WIDE_BITS - row_bits);
    // A multiplier just below a power of two takes a few k past 2^64 into the last level.
    const unsigned level = row_bits + k_bits - (family->less != 0);
    if (mpz_sizeinbase(to, 2) < 128 && job->to <= (job->by_bits ? level : (u128)1 << k_bits))
        return true;
    return FAIL(error, ERROR_INPUT,
                "%s range %s goes too far: k must be below 2^64 and q below 2^288, so for %s = "
                "%" PRIu64 " it may end at %s%u at most",
                job->by_bits ? "bit" : "k", text_excerpt(text).text, family->row_name, row,
                job->by_bits ? "" : "2^", job->by_bits ? level : k_bits);
}

static bool read_range(WideJob *job, const json_t *spec, Error *error) {
    job->by_bits = json_object_get(spec, "bits");
    if (job->by_bits == (json_object_get(spec, "k") != NULL))
        return FAIL(error, ERROR_INPUT, "give the range as either --k A:B or --bits A:B");
    const char *what = job->by_bits ? "bit range" : "k range", *text;
    if (!wire_string(spec, job->by_bits ? "bits" : "k", &text, error)) return false;
    mpz_t from, to;
    mpz_inits(from, to, NULL);
    bool ok = number_parse_range(from, to, text, what, error);
    job->from = GREATER(number_from_mpz(from), 1); // k = 0 and bit level 0 hold only q = 1.
    job->to = number_from_mpz(to);
    ok = ok && check_limits(job, text, to, error) &&
         (job->from < job->to || FAIL(error, ERROR_INPUT, "%s %s is empty: it holds only q = 1",
                                      what, text_excerpt(text).text));
    mpz_clears(from, to, NULL);
    return ok;
}

static bool read_depths(WideJob *job, json_t *depths, Error *error) {
    if (depths && !json_is_object(depths))
        return FAIL(error, ERROR_INPUT, "\"depths\" must be an object");
    const char *key, *text;
    const json_t *value;
    json_object_foreach (depths, key, value) {
        uint64_t row;
        if (!wide_read_row(job->family, key, &row, error) ||
            !wire_string(depths, key, &text, error) ||
            !number_parse_within(&job->rows[row].depth, text, "a depth of k", 0,
                                 (u128)1 << WIDE_K_BITS, error))
            return false;
        if (!job->rows[row].is_asked)
            return FAIL(error, ERROR_INPUT, "there is a depth for %s, which is not in the job",
                        text_excerpt(key).text);
    }
    return true;
}

bool wide_read_factor(const WideFamily *family, const char *text, mpz_t factor, uint64_t *index,
                      Error *error) {
    if (!number_parse(factor, text, "factor", error)) return false;
    if (mpz_sizeinbase(factor, 2) > WIDE_BITS)
        return FAIL(error, ERROR_INPUT, "the factor %s is not below 2^288",
                    text_excerpt(text).text);
    return (mpz_cmp_ui(factor, 2) > 0 && family->number_of(factor, index) &&
            prime_test_mpz(factor)) ||
           FAIL(error, ERROR_INPUT, "%s is not a prime factor of any number of this search",
                text_excerpt(text).text);
}

// Adds a factor to a list that ascends and has no repeats.
static bool insert_factor(json_t *sorted, const mpz_t factor) {
    Text digits;
    gmp_snprintf(digits.text, sizeof digits.text, "%Zd", factor);
    size_t at = 0;
    for (; at < json_array_size(sorted); at++) {
        const char *other = json_string_value(json_array_get(sorted, at));
        int order = (int)strlen(other) - (int)strlen(digits.text);
        if (!order) order = strcmp(other, digits.text);
        if (!order) return true;
        if (order > 0) break;
    }
    return json_array_insert_new(sorted, at, json_string(digits.text)) == 0;
}

static bool read_factors(const WideJob *job, const json_t *spec, json_t *sorted, Error *error) {
    json_t *given = NULL;
    bool ok = !json_object_get(spec, "factors") ||
              wire_array(spec, "factors", MOST_FACTORS, &given, error);
    mpz_t factor;
    mpz_init(factor);
    for (size_t i = 0; ok && i < json_array_size(given); i++) {
        const char *text = json_string_value(json_array_get(given, i));
        uint64_t index;
        ok = (text || FAIL(error, ERROR_INPUT, "\"factors\" must hold strings")) &&
             wide_read_factor(job->family, text, factor, &index, error) &&
             (insert_factor(sorted, factor) || FAIL_MEMORY(error));
    }
    mpz_clear(factor);
    return ok;
}

// A key that is not understood could mean a different job, so it is refused.
static bool check_keys(const json_t *spec, Error *error) {
    size_t known = 3;
    known += json_object_get(spec, "depths") != NULL;
    known += json_object_get(spec, "factors") != NULL;
    return json_object_size(spec) == known ||
           FAIL(error, ERROR_INPUT,
                "a job has no keys but search, exponents, k or bits, depths, factors and again");
}

Job *wide_open(const Search *search, const json_t *spec, Error *error) {
    WideJob *job = calloc(1, sizeof *job);
    if (!job) return NO_MEMORY(error);
    job->base.search = search;
    job->family = search->wide_family;
    json_t *factors = json_array();
    bool ok = read_rows(job, spec, error) && read_range(job, spec, error) &&
              check_keys(spec, error) && read_depths(job, json_object_get(spec, "depths"), error) &&
              read_factors(job, spec, factors, error) &&
              (wide_describe(job, factors) || FAIL_MEMORY(error));
    json_decref(factors);
    if (ok) return &job->base;
    job_close(&job->base);
    return NULL;
}

void wide_close(Job *job) {
    json_decref(job->spec);
    free(job);
}
