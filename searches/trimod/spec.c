// Reads a trimod job from a command's options or from JSON, checks it, and writes its canonical
// spec, in which every way of asking for the same range has the same text.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/math/number.h"
#include "common/protocol/wire.h"
#include "searches/trimod/trimod.h"

// Each factor is recomputed and stored. This many take minutes, and 3 GB of ledger.
static const double MOST_FACTORS = 1e7;

// The options that take a value come first, and each is a key of the spec.
const Option TRIMOD_OPTIONS[] = {
    {"primes", "A:B", "try the primes with A <= p < B"},
    {"tower", "T", "B^^H, 10^10^100, 3^^^3 or graham (default: " DEFAULT_TOWER ")"},
    {"offset", "C", "a signed number, or a window A:B of them (default: " DEFAULT_OFFSET ")"},
    {"smallest", NULL, "keep only each offset's smallest factor"},
    OPTION_AGAIN,
    {NULL, NULL, NULL},
};

json_t *trimod_parse(const char *const *words, size_t count, const Arguments *arguments,
                     Error *error) {
    if (count > 1)
        return FAIL_NULL(error, ERROR_INPUT, "unexpected '%s' (usage: trimod %s)",
                         text_excerpt(words[1]).text, TRIMOD.command.usage);
    json_t *spec = json_pack("{s:b}", "smallest", arguments_has(arguments, "smallest"));
    for (const Option *option = TRIMOD_OPTIONS; option->value; option++) {
        const char *value = arguments_get(arguments, option->name, NULL);
        if (!value || json_object_set_new(spec, option->name, json_string(value)) == 0) continue;
        json_decref(spec);
        return FAIL_NULL(error, ERROR_INPUT, "--%s is not valid UTF-8", option->name);
    }
    if (count && !trimod_add_number(spec, words[0], error)) return json_decref(spec), NULL;
    return spec ? spec : NO_MEMORY(error);
}

static bool read_optional(const json_t *spec, const char *key, const char **text, Error *error) {
    return !json_object_get(spec, key) || wire_string(spec, key, text, error);
}

static bool read_tower(TrimodJob *job, const json_t *spec, Error *error) {
    const char *text = DEFAULT_TOWER;
    if (!read_optional(spec, "tower", &text, error) || !tower_parse(&job->tower, text, NULL, error))
        return false;
    mpz_t value;
    mpz_init(value);
    bool is_small = tower_value(value, &job->tower) && mpz_sizeinbase(value, 2) < 128;
    job->value = is_small ? LESSER(number_from_mpz(value), TOWER_HUGE) : TOWER_HUGE;
    mpz_clear(value);
    return true;
}

static bool read_offsets(TrimodJob *job, const json_t *spec, Error *error) {
    const char *text = DEFAULT_OFFSET;
    if (!read_optional(spec, "offset", &text, error)) return false;
    mpz_t first, last;
    mpz_inits(first, last, NULL);
    bool is_window = strchr(text, ':');
    bool ok = is_window ? number_parse_signed_range(first, last, text, "offset window", error)
                        : number_parse_signed(first, text, "offset", error);
    if (!ok && strchr(text, ','))
        error_set(error, ERROR_INPUT,
                  "%s. For several offsets give a window that holds them all, such as --offset "
                  "1:62 for 1 to 61",
                  error->message);
    mpz_sub_ui(last, is_window ? last : first, is_window);
    if (ok && !(mpz_fits_slong_p(first) && mpz_fits_slong_p(last)))
        ok = FAIL(error, ERROR_INPUT, "offset %s is too large: offsets go from -2^63 to 2^63 - 1",
                  text_excerpt(text).text);
    job->offset = mpz_get_si(first);
    job->width = (uint64_t)mpz_get_si(last) - (uint64_t)job->offset + 1;
    if (ok && job->width - 1 >= INT64_MAX)
        ok = FAIL(error, ERROR_INPUT, "offset window %s is too wide: it may hold 2^63 - 1 offsets",
                  text_excerpt(text).text);
    mpz_clears(first, last, NULL);
    return ok;
}

// Returns one more than half of the window's largest number, ignoring signs. No proper divisor is
// that large.
static u128 divisor_limit(const TrimodJob *job) {
    __int128 first = (__int128)job->value + job->offset, last = first + job->width - 1;
    return (u128)GREATER(-first, last) / 2 + 1;
}

// Sets the job's primes and its line, and writes the range as canonical text.
static bool read_primes(TrimodJob *job, const json_t *spec, Text *canonical, Error *error) {
    const char *text = NULL;
    if (!read_optional(spec, "primes", &text, error)) return false;
    if (!text) return FAIL(error, ERROR_INPUT, "give the range of primes as --primes A:B");
    mpz_t from, to;
    mpz_inits(from, to, NULL);
    bool ok = number_parse_range(from, to, text, "prime range", error);
    u128 begin = number_from_mpz(from), end = number_from_mpz(to);
    if (ok && (mpz_sizeinbase(to, 2) > 65 || end > (u128)1 << 64))
        ok = FAIL(error, ERROR_INPUT, "prime range %s is too high: it may end at 2^64 at most",
                  text_excerpt(text).text);
    mpz_clears(from, to, NULL);
    *canonical = text_of("%s:%s", number_text(begin).text, number_text(end).text);
    end = LESSER(LESSER(end, divisor_limit(job)), UINT64_MAX);
    job->primes = (Range){(uint64_t)begin, (uint64_t)GREATER(begin, end)};
    job->base.line = (Span){{job->primes.begin, 0}, {job->primes.end, begin >= end}};
    return ok;
}

static bool check_size(const TrimodJob *job, Error *error) {
    if ((double)job->width * 5 < MOST_FACTORS) return true; // The sum of 1/p up to 2^64 is 4.06.
    double each = trimod_factors_per_offset(job), factors = each * (double)job->width;
    if (factors <= MOST_FACTORS) return true;
    double fits = MOST_FACTORS / each, digit = pow(10, fmax(floor(log10(fits)) - 1, 0));
    return FAIL(error, ERROR_INPUT,
                "a window of %" PRIu64 " offsets would have about %.2g factors in this range, as a "
                "prime p divides one number in p, and a job may have 10^7. Narrow --offset to "
                "%.0f offsets, or make --primes higher or shorter",
                job->width, factors, floor(fits / digit) * digit);
}

// A key that is not understood could mean a different job, so it is refused.
static bool read_keys(TrimodJob *job, const json_t *spec, Error *error) {
    const json_t *smallest = json_object_get(spec, "smallest");
    job->base.keeps_smallest = json_is_true(smallest);
    if (smallest && !json_is_boolean(smallest))
        return FAIL(error, ERROR_INPUT, "\"smallest\" must be true or false");
    size_t known = smallest ? 2 : 1;
    for (const Option *option = TRIMOD_OPTIONS; option->value; option++)
        known += json_object_get(spec, option->name) != NULL;
    return json_object_size(spec) == known ||
           FAIL(error, ERROR_INPUT,
                "a job has no keys but search, primes, tower, offset, smallest and again");
}

// Fills in the job's title and its canonical spec.
static bool describe(TrimodJob *job, Text primes, Error *error) {
    Text offset = text_of("%" PRId64, job->offset), tower = text_excerpt(job->tower.text);
    Text numbers = text_of("%s%+" PRId64, tower.text, job->offset);
    if (job->width > 1) {
        __int128 end = (__int128)job->offset + job->width;
        offset = text_of("%s:%s%s", offset.text, end < 0 ? "-" : "",
                         number_text((u128)GREATER(end, -end)).text);
        numbers = text_of("%s, offsets %s", tower.text, offset.text);
    }
    job->base.title = text_of("%s, primes %s%s", numbers.text, primes.text,
                              job->base.keeps_smallest ? ", smallest factors" : "");
    job->base.spec = json_pack("{s:s, s:s, s:s, s:s}", "search", TRIMOD.name, "tower",
                               job->tower.text, "offset", offset.text, "primes", primes.text);
    job->base.scan_spec = json_copy(job->base.spec);
    return (job->base.scan_spec && trimod_simplify_scan_spec(job) &&
            (!job->base.keeps_smallest ||
             json_object_set(job->base.spec, "smallest", json_true()) == 0)) ||
           FAIL_MEMORY(error);
}

Job *trimod_open(const json_t *spec, Error *error) {
    TrimodJob *job = calloc(1, sizeof *job);
    if (!job) return NO_MEMORY(error);
    job->base.search = &TRIMOD;
    Text primes;
    if (read_keys(job, spec, error) && read_tower(job, spec, error) &&
        read_offsets(job, spec, error) && read_primes(job, spec, &primes, error) &&
        check_size(job, error) && describe(job, primes, error))
        return &job->base;
    job_close(&job->base);
    return NULL;
}

void trimod_close(Job *job) {
    json_decref(job->spec);
    free(job);
}
