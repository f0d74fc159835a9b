// A trimod job as the kernels see it, and the interface to the CPU's and the GPU's engine.
#pragma once

#include "common/base/error.h"
#include "common/protocol/device.h"
#include "common/protocol/scan.h"
#include "kernels/arith/word_choice.h"
#include "kernels/trimod/period.h"

// Each modulus after p - 1 is at most half the one before, so the storeys above these are reached
// only modulo 1.
enum { PLAN_MAX_LEVELS = 66 };

// TrialDivision division tries the first 160 odd primes. Past those, rho finds a factor for less.
enum { TRIAL_WORDS = 5, TRIAL_PRIMES = 32 * TRIAL_WORDS, FIRST_UNTRIED = 953 };

// The three limbs of a number times these, added modulo 2^32, are at most `limit` just if a prime q
// divides the number. Each is its limb's weight modulo q, times the inverse of q modulo 2^32. The
// limbs are short enough that their weighted sum fits 32 bits while q < 2^10.
enum { TRIAL_MIDDLE_AT = 31, TRIAL_HIGH_AT = 51 };
typedef struct {
    uint32_t low[TRIAL_PRIMES], middle[TRIAL_PRIMES], high[TRIAL_PRIMES], limit[TRIAL_PRIMES];
} TrialFilter;

// n * inverse modulo 2^64 is at most `limit` just if the prime divides n, and is then the quotient.
typedef struct {
    uint64_t inverse, limit, prime;
} TrialPrime;

typedef struct {
    TrialFilter filter;
    TrialPrime primes[TRIAL_PRIMES];
} TrialDivision;

// The tower is bases[0] ^ (bases[1] ^ ... top). Every exponent in it but the top one passes 2^64.
typedef struct {
    BasePowers bases[PLAN_MAX_LEVELS];
    unsigned levels;
    uint64_t top;
    int64_t offset;
    uint64_t width;
    Tags tags;
} TowerPlan;

// A prime whose residue matches a tag, or that divides a number in the window.
typedef struct {
    uint64_t prime, residue;
} TowerMatch;

typedef struct {
    unsigned long long tested, count; // the count may pass what is stored
    uint32_t overflowed;              // a batch had no room for its primes
    uint32_t stuck;                   // a number that failed Fermat's test would not split
    TowerMatch items[MAX_MATCHES];
} TowerMatches;

typedef struct {
    const TowerPlan *plan;
    const TrialDivision *trial;
    uint64_t begin, end;
    bool fp64;
    uint32_t table_limit; // at most this; 0 for the best
    const ScanOptions *options;
} TowerRequest;

typedef struct TowerEngine TowerEngine;
struct TowerEngine {
    Fp64Support fp64;
    // Tests the primes of the request into a zeroed matches. It may stop once that is over its
    // limit.
    ScanStatus (*run)(TowerEngine *engine, const TowerRequest *request, TowerMatches *matches,
                      Error *error);
    void (*close)(TowerEngine *engine);
};

// Opens the kernels on any device, by calling one of the functions below (see backends.c).
TowerEngine *trimod_open_kernels(const Device *device, Error *error);
TowerEngine *trimod_open_cpu(const Device *device, Error *error);
TowerEngine *trimod_open_cuda(const Device *device, Error *error);

void trial_init(TrialDivision *trial);

// Sets the bases and the top from a tower's entries.
void plan_tower(TowerPlan *plan, const uint64_t *entries, size_t height);

// Whether the FP64 kernel's bounds hold for the primes below `end`.
bool plan_fits_fp64(const TowerPlan *plan, uint64_t end);

// The limit that the period table should have for this request, at most `most`; 0 if the tower
// needs none. The table grows with `*seen`, the count of numbers that it has served, so that
// building it is always a small part of the work.
uint32_t plan_table_limit(const TowerRequest *request, uint32_t most, double *seen);

// What a GPU with this much memory free may spend on its period table, and on its batches.
typedef struct {
    uint32_t table_limit;
    size_t batch_bytes;
} GpuBudget;

GpuBudget plan_gpu_budget(size_t free_bytes);
