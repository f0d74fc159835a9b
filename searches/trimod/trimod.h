// The trimod search finds primes that divide a power tower T plus an offset, or plus each offset in
// a window.
//
// A row of its line is a number p. If p is prime, column 0 stands for p itself: the canary counts
// it, and it is a hit if its residue matches a tag. Column c > 0 stands for the window's c-th
// number, and is a hit if p divides that properly. So the million factors that 2 may have in a wide
// window are cut into units like anything else. A hit's value is always (T + first offset) mod p.
//
//     spec.c      reading a job; tower_text.c reads its tower, and words.c a typed number
//     line.c      measuring and cutting the line
//     check.c     the canary and checking hits, with the arithmetic of tower.c
//     numbers.c   what has been searched for a number, and which work a job can take over
//     ringers.c   drawing a lease's ringers
//     scan.c      the scanner, which calls kernels/trimod/
//     search.c    the search's row in the table
#pragma once

#include "searches/search.h"
#include "searches/trimod/tower.h"

extern const Search TRIMOD;
extern const SearchJobs TRIMOD_JOBS;
extern const SearchRingers TRIMOD_RINGERS;
extern const SearchWindow TRIMOD_WINDOW;
extern const SearchCoverage TRIMOD_COVERAGE;
extern const SearchReuse TRIMOD_REUSE;
extern const SearchScan TRIMOD_SCAN;

// The numbers from `begin` up to `end`. A range cannot hold 2^64 - 1, but that is not prime.
typedef struct {
    uint64_t begin, end;
} Range;

typedef struct {
    Job base;
    Tower tower;
    int64_t offset; // The window's first offset.
    uint64_t width; // The window has this many offsets, from 1 to 2^63 - 1.
    Range primes;   // This stops at the largest possible proper divisor, and may be empty.
    u128 value;     // The tower's value, or TOWER_HUGE if that is less.
} TrimodJob;

// This is far enough past 2^64 that no offset brings it down to twice a prime.
#define TOWER_HUGE ((u128)1 << 100)

static inline const TrimodJob *trimod_of(const Job *job) {
    return (const TrimodJob *)job;
}

#define DEFAULT_TOWER "10^^10"
#define DEFAULT_OFFSET "23"

#define TRIMOD_SPEC(tower, offset, primes)                                                         \
    "{\"search\": \"trimod\", \"tower\": \"" tower "\", \"offset\": \"" offset                     \
    "\", \"primes\": \"" primes "\"}"

// search.c reads a name such as 10^^10+23. It fails with ERROR_MISSING if the text is no tower.
bool trimod_read_name(const char *name, Tower *tower, mpz_t offset, Error *error);

// What follows is in spec.c.
extern const Option TRIMOD_OPTIONS[];
json_t *trimod_parse(const char *const *words, size_t count, const Arguments *arguments,
                     Error *error);
Job *trimod_open(const json_t *spec, Error *error);
void trimod_close(Job *job);

// What follows is in words.c.
bool trimod_add_number(json_t *spec, const char *word, Error *error);
const char *trimod_remark(const json_t *spec);
bool trimod_simplify_scan_spec(TrimodJob *job); // This fails only for lack of memory.

// What follows is in line.c.
// Returns the rows whose column 0 is in the span.
Range trimod_counted(const TrimodJob *job, Span span);
// Returns the rows that have any column in the span.
Range trimod_touched(const TrimodJob *job, Span span);
double trimod_work(const Job *job, Span span);
Point trimod_cut(const Job *job, Span within, double work);

// Returns about the sum of 1/p over the job's primes, which is the number of factors to expect for
// each offset.
double trimod_factors_per_offset(const TrimodJob *job);

// Says whether the number of a column is neither 0 nor +-p, so that p can be a proper divisor of
// it.
bool trimod_can_be_proper(const TrimodJob *job, Point at);

// Adds the hits in `span` for the numbers that p divides, given p's residue. It stops once the list
// holds `most`.
bool trimod_add_divisors(const TrimodJob *job, uint64_t p, uint64_t residue, Span span, size_t most,
                         HitList *hits, Error *error);

// check.c finds (T + first offset) mod p, on GMP.
bool trimod_residue(const TrimodJob *job, uint64_t p, uint64_t *residue, Error *error);

// check.c adds the finding that a point's prime divides its number.
bool trimod_add_factor(const TrimodJob *job, Point at, FindingList *findings, Error *error);

// What follows is in ringers.c.
bool trimod_challenge(const Job *job, Span span, Random *random, Challenge *challenge,
                      Error *error);
