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
        // They ascend. A list has one for each exponent. In any other job, at least one prime is
        // left out between each two.
        Exponents *items;
        size_t count, capacity;
    } exponents;
    struct {
        struct Listed {
            uint8_t bits; // The exponent is searched from this level, if that is above `from`.
            bool is_next; // The exponent is the next prime after the one before it.
        } * items;
        size_t count, capacity;
    } listed; // This is empty unless the job is a list.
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
    bool is_next; // The row that was yielded last is of the next prime after the one before it.
} RowWalk;

enum {
    // An exponent has about one factor in any range worth running, so this bounds a unit's hits.
    MAX_ROWS_PER_CUT = 4096,
    // Setting up for an exponent costs about as much as one turn of the wheel.
    ROW_WORK = 4620,
};

extern const Option PROGRESSION_OPTIONS[];

// Returns the first k above 0 whose q is 2^bits or more.
static inline u128 k_at_level(uint64_t p, u128 bits) {
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): p is a prime
    return u128_ones(GREATER((unsigned)bits, 1) - 1) / p + 1;
}

// Returns the level L that holds a k, with k_at_level(p, L) <= k < k_at_level(p, L + 1).
static inline unsigned level_at_k(uint64_t p, u128 k) {
    return u128_bits(k * p);
}

static inline double row_work(Row row) {
    return (double)(row.k_end - row.k_begin) + ROW_WORK;
}

static inline const ProgressionJob *progression_of(const Job *job) {
    return (const ProgressionJob *)job;
}

static inline const Family *family_of(const Job *job) {
    return progression_of(job)->family;
}

// spec.c turns a command's words into a spec, and a spec into a job.
json_t *progression_parse(const char *const *words, size_t count, const Arguments *arguments,
                          Error *error);
Job *progression_open(const Search *search, const json_t *spec, Error *error);
void progression_close(Job *job);
double progression_ghz_days_per_work(const Job *base);

// canonical.c writes specs and titles, and reads back the specs that it wrote for leases.
Text exponents_text(Exponents item);
bool progression_write_specs(ProgressionJob *job);
void progression_describe(ProgressionJob *job); // It sets the title and the line.
Job *progression_open_part(const Search *search, const json_t *spec, Error *error);

// Takes over `exponents`, and returns a spec of them with the job's range. Any worker reads it.
json_t *progression_scan_spec(const Search *search, const ProgressionJob *job, json_t *exponents);

// line.c walks, measures and cuts the job's line.
RowWalk rows_begin(const Job *job, Span span);
bool rows_next(RowWalk *walk, Row *row);
bool exponents_next(RowWalk *walk, uint64_t *p); // It yields those with no candidates too.
void rows_clear(RowWalk *walk);

// Finds the job's whole range for p, which may be empty. Returns false if p is not one of the job's
// exponents.
bool progression_row(const Job *job, uint64_t p, Row *row);

// These four trust that p is prime, and the last three that it is one of the job's exponents. The
// asked row is the job's range for p, and the whole row stops at the last possible divisor.
bool progression_has_prime(const ProgressionJob *job, uint64_t p);
u128 progression_first_level(const ProgressionJob *job, uint64_t p);
Row progression_asked_row(const ProgressionJob *job, uint64_t p);
Row progression_whole_row(const ProgressionJob *job, uint64_t p);

// Returns the first k whose candidate is past `bound`, or 2^128 - 1 if that k is too large. It
// overwrites `bound`.
u128 progression_k_past(const Family *family, uint64_t p, mpz_t bound);

double progression_work(const Job *job, Span span);
Point progression_cut(const Job *job, Span within, double work);
