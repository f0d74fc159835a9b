// The determinant search finds exact determinants, from their residues modulo many primes.
//
// A row of its line is a matrix, and column c is the c-th prime below 2^50, from the top. A row has
// the primes that Hadamard's bound asks for, and one to spare. Every point is a hit, whose value is
// the determinant modulo that prime, and the canary counts them.
//
//     read.h     reading matrices from a file, into the form that packed.h describes
//     spec.c     opening a job, and giving each matrix its primes
//     line.c     measuring and cutting the line
//     check.c    the canary and the coordinator's review, with the arithmetic of eliminate.c
//     scan.c     the scanner, which calls kernels/determinant/
//     search.c   the search's row in the table
#pragma once

#include "searches/determinant/packed.h"
#include "searches/search.h"

#define LIST_DETERMINANTS "determinants"

extern const Search DETERMINANT;
extern const SearchJobs DETERMINANT_JOBS;
extern const SearchReview DETERMINANT_REVIEW;
extern const SearchScan DETERMINANT_SCAN;

typedef struct {
    PackedMatrix packed;
    uint32_t bound_bits; // The determinant of the whole numbers is below 2^bound_bits in size.
    uint32_t primes;
    uint64_t points_before, work_before; // These are totals over the rows before this one.
} Matrix;

typedef struct {
    uint64_t value;
    uint64_t inverse; // The inverse, modulo this prime, of the product of the primes before it.
} Prime;

typedef struct {
    Job base;
    struct {
        Matrix *items; // One more item follows, of order 0, which holds the totals.
        size_t count, capacity;
    } matrices;
    Prime *primes;
} DeterminantJob;

static inline const DeterminantJob *determinant_of(const Job *job) {
    return (const DeterminantJob *)job;
}

// The spec of a job that makes up its own matrices, which are always the same. Each has at most the
// given rank, and entries of the given number of bits.
#define DETERMINANT_SAMPLE(count, order, rank, bits)                                               \
    "{\"search\": \"determinant\", \"count\": " #count ", \"order\": " #order ", \"rank\": " #rank \
    ", \"bits\": " #bits "}"

// What follows is in spec.c.
Job *determinant_open(const json_t *spec, Error *error);
bool determinant_load(Job *job, Error *error);
void determinant_close(Job *job);

// What follows is in line.c.
uint64_t determinant_residue_work(const PackedMatrix *matrix);
// Returns the first point of the line from `at` on, or the line's end.
Point determinant_point_from(const DeterminantJob *job, Point at);
uint64_t determinant_points(const DeterminantJob *job, Span span);
double determinant_work(const Job *job, Span span);
Point determinant_cut(const Job *job, Span within, double work);

// eliminate.c has the coordinator's own arithmetic, for a prime below 2^ELIMINATION_BITS.
enum { ELIMINATION_BITS = 56 };
bool determinant_eliminate(const PackedMatrix *matrix, uint64_t prime, uint64_t *residue,
                           Error *error);
uint64_t determinant_invert(uint64_t n, uint64_t prime);
