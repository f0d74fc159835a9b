// Reads a job over q = 2kp +- 1 from a command's words or from JSON, and checks it.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/list.h"
#include "common/math/factorize.h"
#include "common/math/number.h"
#include "common/protocol/wire.h"
#include "searches/progression/progression.h"

// The spec travels with every lease, and must fit a message.
enum { MAX_EXPONENT_ITEMS = 10000 };

enum { WIDEST_BY_LEVEL = 1000000000 };

// GIMPS credits one GHz-day for this many values of k above 2^64, whatever the exponent.
static const double K_PER_GHZ_DAY = 2.4685e12;

const Option PROGRESSION_OPTIONS[] = {
    {"bits", "A:B", "search the candidates with 2^A <= q < 2^B"},
    {"k", "A:B", "search the candidates with A <= k < B"},
    {"stop-after-factor", NULL, "search each number only up to its smallest factor"},
    {"list", "FILE", "take the numbers from a list, a CSV or a worktodo.txt"},
    {"by-level", NULL, "finish each bit level for all numbers before the next"},
    {"skip-factored", NULL, "leave a number once the ledger has any factor of it"},
    OPTION_AGAIN,
    {NULL, NULL, NULL},
};

json_t *progression_parse(const char *const *words, size_t count, const Arguments *arguments,
                          Error *error) {
    bool is_list = arguments_has(arguments, "list");
    if (is_list && count)
        return FAIL_NULL(error, ERROR_INPUT, "give either --list or numbers such as '%s', not both",
                         text_excerpt(words[0]).text);
    if (is_list && !arguments_has(arguments, "bits"))
        return FAIL_NULL(error, ERROR_INPUT, "--list needs --bits A:B");
    json_t *exponents = json_array();
    for (size_t i = 0; i < count; i++) wire_append(&exponents, json_string(words[i]));
    json_t *spec =
        json_pack("{s:o, s:s*, s:s*, s:b, s:b, s:b}", "exponents", exponents, "bits",
                  arguments_get(arguments, "bits", NULL), "k", arguments_get(arguments, "k", NULL),
                  "stop_after_factor", arguments_has(arguments, "stop-after-factor"), "by_level",
                  arguments_has(arguments, "by-level"), "skip_factored",
                  arguments_has(arguments, "skip-factored"));
    if (is_list) json_object_del(spec, "exponents");
    return spec ? spec : FAIL_NULL(error, ERROR_INPUT, "an exponent or range is not valid UTF-8");
}

static bool refuse_composite(const char *noun, const mpz_t exponent, Error *error) {
    Text shown = number_text(number_from_mpz(exponent));
    PrimeFactors factors;
    if (factorize(&factors, exponent, FACTORIZE_MOST) && factors.count)
        error_set(error, ERROR_INPUT, "%s %s is not prime: it has the factor %s", noun, shown.text,
                  number_text(number_from_mpz(factors.items[0])).text);
    else
        error_set(error, ERROR_INPUT, "%s %s is not prime", noun, shown.text);
    factorize_clear(&factors);
    return false;
}

// Reads one prime or a range A:B, from a text whose prefix letters have been removed.
static bool read_bare_exponents(Exponents *item, const char *text, const Family *family,
                                Error *error) {
    const char *noun = family->row_name;
    mpz_t first, last;
    mpz_inits(first, last, NULL);
    bool is_range = strchr(text, ':');
    bool ok = is_range
                  ? number_parse_range(first, last, text, text_of("%s range", noun).text, error)
                  : progression_read_typed(family, text, first, error);
    mpz_sub_ui(last, is_range ? last : first, is_range);
    if (ok && mpz_sizeinbase(last, 2) > 64)
        ok = FAIL(error, ERROR_INPUT, "%s %s is too large: it must be below 2^64", noun,
                  text_excerpt(text).text);
    if (ok) item->first = prime_first(mpz_get_ui(first), mpz_get_ui(last));
    if (ok && !item->first)
        ok = is_range ? FAIL(error, ERROR_INPUT, "%s range %s holds no prime", noun,
                             text_excerpt(text).text)
                      : refuse_composite(noun, first, error);
    if (ok) item->last = is_range ? prime_last(item->first, mpz_get_ui(last)) : item->first;
    if (ok && item->last < family->least_row)
        ok =
            FAIL(error, ERROR_INPUT, "%s %s is too small: %c%s is the first number to search", noun,
                 text_excerpt(text).text, family->prefix, number_text(family->least_row).text);
    if (ok) item->first = GREATER(item->first, family->least_row);
    mpz_clears(first, last, NULL);
    return ok;
}

static bool read_exponents(Exponents *item, const char *text, const Family *family, Error *error) {
    if (!text) return FAIL(error, ERROR_INPUT, "\"exponents\" must hold strings");
    char bare[sizeof(Text)];
    size_t used = 0;
    for (size_t i = 0; text[i]; i++) {
        bool starts_number = (!i || text[i - 1] == ':') && isdigit((unsigned char)text[i + 1]);
        if (starts_number && toupper((unsigned char)text[i]) == family->prefix) continue;
        if (used + 1 == sizeof bare)
            return FAIL(error, ERROR_INPUT, "%s %s is too long", family->row_name,
                        text_excerpt(text).text);
        bare[used++] = text[i];
    }
    bare[used] = '\0';
    return read_bare_exponents(item, bare, family, error);
}

static int compare_exponents(const void *a, const void *b) {
    uint64_t left = ((const Exponents *)a)->first, right = ((const Exponents *)b)->first;
    return (left > right) - (left < right);
}

// Sorts the items, and joins those that overlap or have no prime between them.
static void merge_exponents(ProgressionJob *job) {
    Exponents *items = job->exponents.items;
    qsort(items, job->exponents.count, sizeof *items, compare_exponents);
    size_t kept = 0;
    for (size_t i = 1; i < job->exponents.count; i++) {
        if (prime_first(items[kept].last + 1, items[i].first - 1))
            items[++kept] = items[i];
        else
            items[kept].last = GREATER(items[kept].last, items[i].last);
    }
    job->exponents.count = kept + 1;
}

static bool read_all_exponents(ProgressionJob *job, const json_t *spec, Error *error) {
    if (json_object_get(spec, "input"))
        return blob_hash_read(spec, "input", &job->base.input.hash, error) &&
               (json_object_get(spec, "bits") ||
                FAIL(error, ERROR_INPUT, "--list needs --bits A:B"));
    json_t *words;
    if (!wire_array(spec, "exponents", MAX_EXPONENT_ITEMS, &words, error)) return false;
    for (size_t i = 0; i < json_array_size(words); i++) {
        Exponents item;
        if (!read_exponents(&item, json_string_value(json_array_get(words, i)), job->family, error))
            return false;
        if (!LIST_PUSH(&job->exponents, item)) return FAIL_MEMORY(error);
    }
    if (!job->exponents.count)
        return FAIL(error, ERROR_INPUT, "give at least one %s", job->family->row_name);
    merge_exponents(job);
    return true;
}

static uint64_t last_exponent(const ProgressionJob *job) {
    return job->exponents.items[job->exponents.count - 1].last;
}

static bool read_range(ProgressionJob *job, const json_t *spec, Error *error) {
    job->by_bits = json_object_get(spec, "bits");
    if (job->by_bits == (json_object_get(spec, "k") != NULL))
        return FAIL(error, ERROR_INPUT, "give the range as either --bits A:B or --k A:B");
    const char *what = job->by_bits ? "bit range" : "k range", *text;
    if (!wire_string(spec, job->by_bits ? "bits" : "k", &text, error)) return false;

    u128 most = job->by_bits ? 128 : u128_ones(127) / last_exponent(job) + 1;
    mpz_t from, to;
    mpz_inits(from, to, NULL);
    bool ok = number_parse_range(from, to, text, what, error);
    job->from = GREATER(number_from_mpz(from), 1); // k = 0 and bit level 0 hold only q = 1.
    job->to = number_from_mpz(to);
    if (ok && (mpz_sizeinbase(to, 2) > 128 || job->to > most))
        ok = FAIL(error, ERROR_INPUT, "%s %s takes q past 2^128: it may end at %s at most", what,
                  text_excerpt(text).text, number_text(most).text);
    if (ok && job->from == job->to)
        ok = FAIL(error, ERROR_INPUT, "%s %s is empty: it holds only q = 1", what,
                  text_excerpt(text).text);
    mpz_clears(from, to, NULL);
    return ok;
}

// A key that is not understood could mean a different job, so it is refused.
static bool read_switches(ProgressionJob *job, const json_t *spec, Error *error) {
    const struct {
        const char *key;
        bool *value;
    } switches[] = {{"stop_after_factor", &job->stop_after_factor},
                    {"by_level", &job->base.by_level},
                    {"skip_factored", &job->base.skips_factored}};
    size_t known = 3;
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        const json_t *value = json_object_get(spec, switches[i].key);
        if (value && !json_is_boolean(value))
            return FAIL(error, ERROR_INPUT, "\"%s\" must be true or false", switches[i].key);
        *switches[i].value = json_is_true(value);
        known += value != NULL;
    }
    job->base.stops_at_factor = job->stop_after_factor || job->base.skips_factored;
    return json_object_size(spec) == known ||
           FAIL(error, ERROR_INPUT,
                "a job has no keys but search, exponents or input, bits or k, stop_after_factor, "
                "by_level, skip_factored and again");
}

// A job that goes by level counts its numbers when it is added.
static bool check_levels(const ProgressionJob *job, Error *error) {
    if (!job->base.by_level) return true;
    uint64_t width = 0;
    for (size_t i = 0; i < job->exponents.count; i++)
        width += job->exponents.items[i].last - job->exponents.items[i].first;
    if (!job->by_bits) return FAIL(error, ERROR_INPUT, "--by-level needs --bits A:B");
    return width <= WIDEST_BY_LEVEL ||
           FAIL(error, ERROR_INPUT, "with --by-level, the %s ranges may be 10^9 wide in all",
                job->family->row_name);
}

double progression_ghz_days_per_work(const Job *base) {
    const ProgressionJob *job = progression_of(base);
    bool is_credited = job->by_bits
                           ? job->from >= 64
                           : family_candidate(job->family, base->line.begin.row, job->from) >> 64;
    return is_credited ? 1 / K_PER_GHZ_DAY : 0;
}

Job *progression_open(const Search *search, const json_t *spec, Error *error) {
    ProgressionJob *job = calloc(1, sizeof *job);
    if (!job) return NO_MEMORY(error);
    job->base.search = search;
    job->family = search->family;
    if (read_all_exponents(job, spec, error) && read_range(job, spec, error) &&
        read_switches(job, spec, error) && check_levels(job, error) &&
        (progression_write_specs(job) || FAIL_MEMORY(error))) {
        if (job->exponents.count) progression_describe(job);
        return &job->base;
    }
    job_close(&job->base);
    return NULL;
}

void progression_close(Job *job) {
    json_decref(job->spec);
    free(((ProgressionJob *)job)->exponents.items);
    free(((ProgressionJob *)job)->listed.items);
    free(job);
}
