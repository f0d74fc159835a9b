// The trimod search: primes that divide a power tower plus an offset.
//
// A row of its line is a number p. If p is prime, column 0 stands for p itself: the canary counts
// it, and it is a hit if its residue matches a tag. Column c > 0 stands for the window's c-th
// number, and is a hit if p divides that properly. So the million factors that 2 may have in a wide
// window are cut into units like anything else. A hit's value is always (T + first offset) mod p.
#pragma once

#include "searches/search.h"
#include "searches/trimod/tower.h"

extern const Search TRIMOD;
extern const SearchJobs TRIMOD_JOBS;
extern const SearchRingers TRIMOD_RINGERS;
extern const SearchWindow TRIMOD_WINDOW;
extern const SearchScan TRIMOD_SCAN;

// The numbers from `begin` up to `end`. 2^64 - 1 is not prime, so that end loses nothing.
typedef struct {
    uint64_t begin, end;
} Range;

typedef struct {
    Job base;
    Tower tower;
    int64_t offset; // the first
    uint64_t width; // how many offsets: from 1 to 2^63 - 1
    Range primes;   // cut at the largest possible proper divisor, and so possibly empty
    u128 value;     // the tower's, or TOWER_HUGE if it is at least that
} TrimodJob;

// Far enough past 2^64 that no offset brings it down to twice a prime.
#define TOWER_HUGE ((u128)1 << 100)

static inline const TrimodJob *trimod_of(const Job *job) {
    return (const TrimodJob *)job;
}

#define TRIMOD_SPEC(tower, offset, primes)                                                         \
    "{\"search\": \"trimod\", \"tower\": \"" tower "\", \"offset\": \"" offset                     \
    "\", \"primes\": \"" primes "\"}"

// spec.c
extern const Option TRIMOD_OPTIONS[];
json_t *trimod_parse(const char *const *words, size_t count, const Arguments *arguments,
                     Error *error);
Job *trimod_open(const json_t *spec, Error *error);
void trimod_close(Job *job);

// line.c
Range trimod_counted(const TrimodJob *job, Span span); // the rows whose column 0 is in the span
Range trimod_touched(const TrimodJob *job, Span span); // the rows with any column in it
double trimod_work(const Job *job, Span span);
Point trimod_cut(const Job *job, Span within, double work);

// About the sum of 1/p over the job's primes: the factors to expect for each offset.
double trimod_factors_per_offset(const TrimodJob *job);

// Whether the number of a column is neither 0 nor +-p, so that p can be a proper divisor of it.
bool trimod_can_be_proper(const TrimodJob *job, Point at);

// Adds the hits in `span` of the numbers that p divides, given its residue. It stops once the list
// holds `most`.
bool trimod_add_divisors(const TrimodJob *job, uint64_t p, uint64_t residue, Span span, size_t most,
                         HitList *hits, Error *error);

// host.c: (T + first offset) mod p, on GMP.
bool trimod_residue(const TrimodJob *job, uint64_t p, uint64_t *residue, Error *error);

// ringers.c
bool trimod_challenge(const Job *job, Span span, Random *random, Challenge *challenge,
                      Error *error);
