// The interface to the trimod kernels, which work out a power tower modulo every prime in a range,
// and report the primes that match a tag or that divide the tower plus an offset.
//
//     period.h        the periods by which exponents are reduced, and a table of the small ones
//     batch.h         a batch of primes, and the queues between its stages; schedule.c lays it out
//     stages.h        factoring a modulus whose period is not in the table
//     residue.h       the tower's powers, from the top down
//     cpu.c, gpu.cu   listing the primes and running the stages on each back end
#pragma once

#include "common/base/error.h"
#include "common/protocol/device.h"
#include "common/protocol/scan.h"
#include "kernels/arith/word_choice.h"
#include "kernels/trimod/period.h"

// Each modulus after p - 1 is at most half the one before, so any higher level of a tower is needed
// only modulo 1.
enum { PLAN_MAX_LEVELS = 66 };

// Trial division tries the first 160 odd primes. Past those, rho finds a factor at less cost.
enum { TRIAL_WORDS = 5, TRIAL_PRIMES = 32 * TRIAL_WORDS, FIRST_UNTRIED = 953 };

// A prime q divides a number if and only if the number's three limbs times these constants, added
// modulo 2^32, are at most `limit`. Each constant is its limb's weight modulo q, times the inverse
// of q modulo 2^32. The limbs are short enough that their weighted sum fits 32 bits while q < 2^10.
enum { TRIAL_MIDDLE_AT = 31, TRIAL_HIGH_AT = 51 };
typedef struct {
    uint32_t low[TRIAL_PRIMES], middle[TRIAL_PRIMES], high[TRIAL_PRIMES], limit[TRIAL_PRIMES];
} TrialFilter;

// The prime divides n if and only if n * inverse modulo 2^64 is at most `limit`, and that product
// is then the quotient.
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
    // The window's numbers are the tower plus each of `width` offsets, from `offset` on.
    int64_t offset;
    uint64_t width;
    Tags tags;
} TowerPlan;

// A prime whose residue matches a tag, or that divides a number in the window.
typedef struct {
    uint64_t prime, residue;
} TowerMatch;

typedef struct {
    unsigned long long tested, count; // The count may pass the MAX_MATCHES that are stored.
    uint32_t overflowed;              // A batch had no room for its primes.
    uint32_t stuck;                   // A number that failed Fermat's test would not split.
    TowerMatch items[MAX_MATCHES];
} TowerMatches;

// A request asks for the tower modulo each prime from `begin` up to `end`.
typedef struct {
    const TowerPlan *plan;
    const TrialDivision *trial;
    uint64_t begin, end;
    bool fp64;
    uint32_t table_limit; // The limit that is wanted for the period table, or 0 for the best.
    const ScanOptions *options;
} TowerRequest;

// The kernels on one device. Each back end's own struct begins with this one.
typedef struct TowerEngine TowerEngine;
struct TowerEngine {
    Fp64Support fp64;
    // Tests the request's primes, and fills in `matches`, whose counts must start at 0. It may stop
    // early once there are more matches than the options allow.
    ScanStatus (*run)(TowerEngine *engine, const TowerRequest *request, TowerMatches *matches,
                      Error *error);
    void (*close)(TowerEngine *engine);
};

// Opens the kernels on any device, by calling one of the functions below (see backends.c).
TowerEngine *trimod_open_kernels(const Device *device, Error *error);
bool trimod_runs_on(const Device *device);
TowerEngine *trimod_open_cpu(const Device *device, Error *error);
TowerEngine *trimod_open_cuda(const Device *device, Error *error);

void trial_init(TrialDivision *trial);

// Sets the bases and the top from a tower's entries.
void plan_tower(TowerPlan *plan, const uint64_t *entries, size_t height);

// Says whether the FP64 kernel's bounds hold for the primes below `end`.
bool plan_fits_fp64(const TowerPlan *plan, uint64_t end);

// Returns the limit that the period table should have for this request, which is at most `most`, or
// 0 if the tower needs no table. `*seen` counts the numbers that the table has served. The table
// grows with that count, so that building it is always a small part of the work.
uint32_t plan_table_limit(const TowerRequest *request, uint32_t most, double *seen);

// What a GPU may spend on its period table and on its batches, given how much memory is free.
typedef struct {
    uint32_t table_limit;
    size_t batch_bytes;
    uint32_t launch_size; // One launch takes at most this many numbers, or entries of the table.
} GpuBudget;

GpuBudget plan_gpu_budget(size_t free_bytes, uint32_t multiprocessors);

// Returns a little more than the share of primes in a long range that starts or ends at x.
double plan_most_density(double x);

// A GPU takes a range in windows of `length` numbers, and lists at most `capacity` primes for each.
typedef struct {
    uint64_t length;
    size_t capacity;
} GpuWindow;

// Sizes the windows of a range, given the budget's launch size and the number of primes that one
// stream has memory for.
GpuWindow plan_gpu_window(uint64_t begin, uint64_t end, uint32_t launch_size, size_t room);
