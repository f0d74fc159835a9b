// Reads a fibonacci-primes job, which is one range of indices, and measures and cuts its line. It
// also says which indices need a test, and how far each is trial factored.
#include <math.h>
#include <stdlib.h>

#include "common/math/number.h"
#include "common/math/primes.h"
#include "common/protocol/wire.h"
#include "searches/fibonacci_primes/fibonacci_primes.h"

// A unit has enough tests to keep a dozen cores busy, and few enough findings for one commit.
enum { LEAST_TESTS = 32, MOST_INDICES = 4000 };

json_t *fibonacci_primes_parse(const char *const *words, size_t count, const Arguments *arguments,
                               Error *error) {
    (void)arguments;
    if (count != 1)
        return FAIL_NULL(error, ERROR_INPUT, "give one range of indices, such as 0:1000");
    json_t *spec = json_pack("{s:s}", "indices", words[0]);
    return spec ? spec : FAIL_NULL(error, ERROR_INPUT, "the indices are not valid UTF-8");
}

static bool read_indices(const json_t *spec, Indices *indices, Error *error) {
    const char *text;
    mpz_t begin, end;
    mpz_inits(begin, end, NULL);
    bool ok = wire_string(spec, "indices", &text, error) &&
              (json_object_size(spec) == 2 ||
               FAIL(error, ERROR_INPUT, "a fibonacci-primes job has only \"indices\"")) &&
              number_parse_range(begin, end, text, "indices", error) &&
              (mpz_cmp_ui(end, INDEX_LIMIT) <= 0 ||
               FAIL(error, ERROR_INPUT, "indices must be below %d", INDEX_LIMIT));
    *indices = (Indices){(uint32_t)mpz_get_ui(begin), (uint32_t)mpz_get_ui(end)};
    mpz_clears(begin, end, NULL);
    return ok;
}

Job *fibonacci_primes_open(const json_t *spec, Error *error) {
    Indices indices;
    if (!read_indices(spec, &indices, error)) return NULL;
    Text range = text_of("%u:%u", indices.begin, indices.end);
    json_t *canonical =
        json_pack("{s:s, s:s}", "search", FIBONACCI_PRIMES.name, "indices", range.text);
    Job *job = canonical ? malloc(sizeof *job) : NULL;
    if (!job) return json_decref(canonical), NO_MEMORY(error);
    *job = (Job){.search = &FIBONACCI_PRIMES,
                 .spec = canonical,
                 .title = text_of("Fibonacci primes, indices %s", range.text),
                 .line = {{indices.begin, 0}, {indices.end, 0}}};
    return job;
}

void fibonacci_primes_close(Job *job) {
    json_decref(job->spec);
    free(job);
}

Indices indices_in(const Job *job, Span span) {
    span = span_overlap(span, job->line);
    if (span_is_empty(span)) return (Indices){0, 0};
    return (Indices){(uint32_t)span.begin.row + (span.begin.column > 0),
                     (uint32_t)span.end.row + (span.end.column > 0)};
}

bool index_needs_test(uint64_t n) {
    return n == 4 || (n > 2 && prime_test(n));
}

// Doubling the depth finds a factor for about one index in 30. At this depth, doubling it would
// cost a core about a thirtieth of a test. The depth is less for a small F(n), which must not be
// its own divisor.
uint32_t index_depth(uint32_t n) {
    uint64_t depth = 64 + (uint64_t)n * n / 512, number = 1, before = 0;
    if (n > 30) return (uint32_t)depth;
    for (uint32_t i = 1; i < n; i++) number += before, before = number - before;
    return n > 5 ? (uint32_t)LESSER(depth, (number - 2) / 2 / n) : 0;
}

// Estimates the work of all the indices below n. The unit is a product of limbs, as schoolbook
// multiplication would count them at an index of 10,000.
static double work_before(uint32_t n) {
    return n * (1000 + 1.4e-4 * n * n * sqrt(n));
}

double fibonacci_primes_work(const Job *job, Span span) {
    Indices indices = indices_in(job, span);
    return work_before(indices.end) - work_before(indices.begin);
}

Point fibonacci_primes_cut(const Job *job, Span within, double work) {
    Indices indices = indices_in(job, within);
    double goal = work_before(indices.begin) + work;
    uint32_t n = indices.begin, tests = 0;
    while (n < indices.end && n - indices.begin < MOST_INDICES &&
           (tests < LEAST_TESTS || work_before(n) < goal))
        tests += index_needs_test(n++);
    return n < indices.end ? (Point){n, 0} : within.end;
}
