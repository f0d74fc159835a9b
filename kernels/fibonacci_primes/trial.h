// The interface to the kernels that try small divisors on many Fibonacci numbers F(n) at once. Only
// an F(n) that has no such divisor needs the far costlier test of probable_prime.h.
//
//     ladder.h        whether a trial divisor divides F(n)
//     cpu.c, gpu.cu   running that ladder over a batch of indices
#pragma once

#include "common/base/error.h"
#include "common/base/flag.h"
#include "common/protocol/device.h"
#include "kernels/arith/word_choice.h"

// Of 210 values of k in a row, the rule modulo 5 in trial_plan allows 84. For most indices,
// multiples of 3 and 7 remove more.
enum { WHEEL = 210, MOST_SPOKES = 84, WARP = 32 };

// The trial divisors of F(index) have each k from 1 to `depth`.
typedef struct {
    uint32_t index, depth;
    uint32_t spoke_count;
    uint8_t spokes[MOST_SPOKES]; // The values of k from 1 to WHEEL that are worth trying.

    uint32_t least;  // The kernel sets this to the least k that divides, if any, from UINT32_MAX.
    uint32_t tested; // The kernel counts here the divisors that it tried.
} IndexTrial;

PORTABLE uint64_t trial_divisor(uint32_t index, uint32_t k) {
    return 2 * (uint64_t)k * index + 1 - (k % 2 ? 2 : 0);
}

// Lists the spokes that can give a prime factor. A prime factor 2kn + 1 is a square modulo 5, and a
// prime factor 2kn - 1 is not.
static inline IndexTrial trial_plan(uint32_t n, uint32_t depth) {
    IndexTrial trial = {n, depth, 0, {0}, UINT32_MAX, 0};
    for (uint32_t k = 1; depth && k <= WHEEL; k++) {
        uint64_t q = trial_divisor(n, k);
        if (q * q % 5 == (k % 2 ? 4 : 1) && q % 3 && q % 7)
            trial.spokes[trial.spoke_count++] = (uint8_t)k;
    }
    return trial;
}

typedef struct {
    IndexTrial *trials; // There is at least one, and their indices ascend.
    size_t count;
    bool fp64;
    const Flag *cancel;
    bool gentle;
} TrialBatch;

enum { TRIAL_BLOCK_THREADS = 256 };

// One launch on a GPU covers this many indices of a batch, with this many blocks for each.
typedef struct {
    size_t indices;
    uint32_t blocks_each;
} TrialLaunch;

// A launch tries about 2^22 values of k for each multiprocessor, or one index if that is more. So
// it is short on any card, and --gentle can rest the card between launches.
static inline TrialLaunch trial_launch_shape(const TrialBatch *batch, uint32_t multiprocessors) {
    // The last index is the deepest. If even that one is shallow, more blocks would only be idle.
    // A few dozen indices with 64 blocks each fill the largest card.
    const uint32_t deepest = batch->trials[batch->count - 1].depth;
    TrialLaunch launch = {((uint64_t)multiprocessors << 22) / ((uint64_t)deepest + 1) + 1,
                          LESSER(deepest / (64 * TRIAL_BLOCK_THREADS) + 1, 64)};
    return launch;
}

// The kernels on one device. Each back end's own struct begins with this one.
typedef struct TrialFactorer TrialFactorer;
struct TrialFactorer {
    Fp64Support fp64;
    // Fills in the trials' results, which may be incomplete if the batch is cancelled.
    bool (*run)(TrialFactorer *factorer, const TrialBatch *batch, Error *error);
    void (*close)(TrialFactorer *factorer);
};

// Opens the kernels on any device, by calling one of the functions below (see backends.c).
TrialFactorer *trial_open_kernels(const Device *device, Error *error);
bool trial_runs_on(const Device *device);
TrialFactorer *trial_open_cpu(const Device *device, Error *error);
TrialFactorer *trial_open_cuda(const Device *device, Error *error);
