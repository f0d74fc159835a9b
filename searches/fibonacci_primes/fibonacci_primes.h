// The fibonacci-primes search finds out which of the Fibonacci numbers F(n) are prime.
//
// A row of its line is an index n. F(n) can be prime only if n is 4 or an odd prime, and each such
// index has one hit, whose column is the verdict. The canary counts the trial divisors.
//
//     line.c     reading a job, and measuring and cutting its line
//     check.c    the canary, and the coordinator's review of the verdicts
//     scan.c     the scanner, which calls kernels/fibonacci_primes/
//     search.c   the search's row in the table
#pragma once

#include "searches/search.h"

#define LIST_PROBABLE_PRIMES "probable_primes"
#define LIST_COMPOSITES "composites"

extern const Search FIBONACCI_PRIMES;
extern const SearchJobs FIBONACCI_PRIMES_JOBS;
extern const SearchReview FIBONACCI_PRIMES_REVIEW;
extern const SearchScan FIBONACCI_PRIMES_SCAN;

// At this index one test takes a core over a minute, and the coordinator repeats some of the tests.
enum { INDEX_LIMIT = 250000 };

typedef enum {
    VERDICT_FACTOR,  // The value is the least trial divisor that divides F(n).
    VERDICT_RESIDUE, // F(n) is composite. The value is the low 64 bits of 3^(F(n) - 1) mod F(n).
    VERDICT_PRIME,   // F(n) passes that test and Baillie-PSW. The value is 0.
} Verdict;

#define FIBONACCI_PRIMES_SPEC(indices)                                                             \
    "{\"search\": \"fibonacci-primes\", \"indices\": \"" indices "\"}"

// The rest is in line.c.
json_t *fibonacci_primes_parse(const char *const *words, size_t count, const Arguments *arguments,
                               Error *error);
Job *fibonacci_primes_open(const json_t *spec, Error *error);
void fibonacci_primes_close(Job *job);
double fibonacci_primes_work(const Job *job, Span span);
Point fibonacci_primes_cut(const Job *job, Span within, double work);

// The indices from `begin` up to `end`. indices_in returns those whose column 0 is in the span.
typedef struct {
    uint32_t begin, end;
} Indices;
Indices indices_in(const Job *job, Span span);

bool index_needs_test(uint64_t n);

// The trial divisors of F(n) are 2kn + 1 for even k and 2kn - 1 for odd k, for k from 1 up to this
// depth. The depth depends on n alone, so that every device gives the same verdicts.
uint32_t index_depth(uint32_t n);
