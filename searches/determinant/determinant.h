// The determinant search: exact determinants, from their residues modulo many primes.
//
// A row of its line is a matrix, and column c is the c-th prime below 2^50, from the top. A row has
// the primes that Hadamard's bound asks for, and one to spare. Every point is a hit, whose value is
// the determinant modulo that prime, and the canary counts them.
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
    uint32_t bound_bits; // the determinant of its whole numbers is below 2^bound_bits in size
    uint32_t primes;
    uint64_t points_before, work_before; // in the rows before this one
} Matrix;

typedef struct {
    uint64_t value;
    uint64_t inverse; // of the product of the primes before it
} Prime;

typedef struct {
    Job base;
    struct {
        Matrix *items; // and one more, of order 0, that holds the totals
        size_t count, capacity;
    } matrices;
    Prime *primes;
} DeterminantJob;

static inline const DeterminantJob *determinant_of(const Job *job) {
    return (const DeterminantJob *)job;
}

// Matrices that the job makes up itself, always the same: of at most this rank, with entries of so
// many bits.
#define DETERMINANT_SAMPLE(count, order, rank, bits)                                               \
    "{\"search\": \"determinant\", \"count\": " #count ", \"order\": " #order ", \"rank\": " #rank \
    ", \"bits\": " #bits "}"

// spec.c
Job *determinant_open(const json_t *spec, Error *error);
bool determinant_load(Job *job, Error *error);
void determinant_close(Job *job);

// line.c
uint64_t determinant_residue_work(const PackedMatrix *matrix);
Point determinant_point_from(const DeterminantJob *job, Point at); // the first, or the line's end
uint64_t determinant_points(const DeterminantJob *job, Span span);
double determinant_work(const Job *job, Span span);
Point determinant_cut(const Job *job, Span within, double work);

// eliminate.c: the coordinator's own arithmetic, for a prime below 2^ELIMINATION_BITS.
enum { ELIMINATION_BITS = 56 };
bool determinant_eliminate(const PackedMatrix *matrix, uint64_t prime, uint64_t *residue,
                           Error *error);
uint64_t determinant_invert(uint64_t n, uint64_t prime);
