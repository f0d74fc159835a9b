// A job over prime exponents p, each with a range of k, where the candidates are q = 2kp +- 1.
// The exponent is the row, and k is the column.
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
        Exponents *items; // ascending, with a prime left out between each two
        size_t count, capacity;
    } exponents;
    bool by_bits;
    u128 from, to; // bit levels, or k
    bool stop_after_factor;
    const Family *family;
} ProgressionJob;

// The candidates of one exponent: k_begin <= k < k_end.
typedef struct {
    uint64_t p;
    u128 k_begin, k_end;
} Row;

// Yields the rows that have candidates in a span, cut to it. Clear it when done.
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

// spec.c: between words, JSON and the job.
json_t *progression_parse(const char *const *words, size_t count, const Arguments *arguments,
                          Error *error);
Job *progression_open(const Search *search, const Family *family, const json_t *spec, Error *error);
void progression_close(Job *job);
double progression_ghz_days_per_work(const Job *job);

// rows.c: walking, measuring and cutting the line.
RowWalk rows_begin(const Job *job, Span span);
bool rows_next(RowWalk *walk, Row *row);
void rows_clear(RowWalk *walk);

// The job's whole range for p, perhaps empty. False if p is not one of its exponents.
bool progression_row(const Job *job, uint64_t p, Row *row);

// The first k whose candidate is past `bound`, which this overwrites; or 2^128 - 1.
u128 progression_k_past(const Family *family, uint64_t p, mpz_t bound);

double progression_work(const Job *job, Span span);
Point progression_cut(const Job *job, Span within, double work);
