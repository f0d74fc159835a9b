// The job of a search over q = 2kp +- 1. It has a set of prime exponents p, and a range of k for
// each. On the job's line, the exponent is the row and k is the column.
#pragma once

#include "common/math/primes.h"
#include "searches/progression/family.h"

// The primes from `first` to `last`, both of which are prime.
typedef struct {
    uint64_t first, last;
} Exponents;

typedef struct {
    Job base;
    struct {
        Exponents *items; // They ascend, and at least one prime is left out between each two.
        size_t count, capacity;
    } exponents;
    bool by_bits;
    u128 from, to; // The range is of bit levels if `by_bits` is set, and otherwise of k.
    bool stop_after_factor;
    const Family *family;
} ProgressionJob;

// The candidates of one exponent, which have k_begin <= k < k_end.
typedef struct {
    uint64_t p;
    u128 k_begin, k_end;
} Row;

// A walk yields the rows that have candidates in a span, each cut to the span. Call rows_clear when
// done.
typedef struct {
    const ProgressionJob *job;
    Span span;
    size_t item;
    uint64_t next;
    PrimeWalk primes;
} RowWalk;

extern const Option PROGRESSION_OPTIONS[];

static inline const ProgressionJob *progression_of(const Job *job) {
    return (const ProgressionJob *)job;
}

static inline const Family *family_of(const Job *job) {
    return progression_of(job)->family;
}

// spec.c turns a command's words into a spec, and a spec into a job.
json_t *progression_parse(const char *const *words, size_t count, const Arguments *arguments,
                          Error *error);
Job *progression_open(const Search *search, const Family *family, const json_t *spec, Error *error);
void progression_close(Job *job);
double progression_ghz_days_per_work(const Job *base);

// line.c walks, measures and cuts the job's line.
RowWalk rows_begin(const Job *job, Span span);
bool rows_next(RowWalk *walk, Row *row);
void rows_clear(RowWalk *walk);

// Finds the job's whole range for p, which may be empty. Returns false if p is not one of the job's
// exponents.
bool progression_row(const Job *job, uint64_t p, Row *row);

// Returns the first k whose candidate is past `bound`, or 2^128 - 1 if that k is too large. It
// overwrites `bound`.
u128 progression_k_past(const Family *family, uint64_t p, mpz_t bound);

double progression_work(const Job *job, Span span);
Point progression_cut(const Job *job, Span within, double work);
