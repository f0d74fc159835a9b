// A batch of primes on its way through the trimod kernels, on the CPU or on a GPU.
//
// Level 0 of the tower is worked out modulo p, level 1 modulo p - 1, and each further level modulo
// the period (period.h) of the modulus before. A period comes from the table if it can. Larger
// moduli need factoring, which goes in stages (stages.h). Each stage takes numbers from a queue and
// passes on only those that need more work, so that all the lanes of the costly stages are in use.
#pragma once

#include "kernels/trimod/plan.h"

typedef struct {
    uint64_t begin;
    uint32_t *primes; // Only the low 32 bits are kept, as all are within 2^32 of `begin`.
    uint32_t *count;
    uint32_t capacity;
    uint64_t *moduli; // Each level from 2 has a row, filled where the table falls short.
    PeriodTable table;
    const TowerPlan *plan;
    const TrialPrime *trial_primes;
    TowerMatches *matches;
} PrimeBatch;

// A part of a modulus whose period is still unknown. The period of the rest of that modulus is in
// the next level's row of `moduli`.
typedef struct {
    uint64_t number;
    uint32_t index; // The place in the batch of the prime that it belongs to.
} PeriodTask;

// A queue has room for the batch's capacity, since no prime is ever in one queue twice.
typedef struct {
    PeriodTask *items;
    uint32_t *count;
} Queue;

typedef enum { STAGE_TRIAL, STAGE_TEST, STAGE_SPLIT } StageKind;

typedef struct {
    StageKind kind;
    unsigned level;
    Queue in;        // In the first stage this has no items, and stands for each p - 1.
    Queue onward;    // This goes to the next stage of the same level.
    Queue deeper;    // This goes to the next level. It has no items if no level needs it.
    uint32_t *taken; // How many tasks of `in` the lanes have claimed.
} Stage;

// Each counter has a cache line to itself, since a GPU's atomic operations on one line take turns.
enum { MAX_STAGES = 11 * (64 - TABLE_LEAST_BITS), COUNTER_STRIDE = 32 };
enum { MAX_COUNTER_WORDS = (1 + 3 * MAX_STAGES) * COUNTER_STRIDE };

// The layout of a batch's memory, and its list of stages. All the batches of a request share them.
typedef struct {
    PrimeBatch batch;
    Stage stages[MAX_STAGES];
    size_t stage_count;
    size_t counter_bytes; // This many bytes from batch.count must be zeroed for each batch.
} Schedule;

size_t schedule_bytes_per_prime(const TowerRequest *request, uint32_t table_limit);

// `memory` must have room for `batch.capacity` primes, and `batch.count` for MAX_COUNTER_WORDS.
void schedule_init(Schedule *schedule, const TowerRequest *request, PrimeBatch batch, void *memory);

// Adds to a counter, and returns its old value.
PORTABLE uint32_t counter_add(uint32_t *counter, uint32_t amount) {
#ifdef __CUDA_ARCH__
    return atomicAdd(counter, amount);
#else
    return (*counter += amount) - amount;
#endif
}

// On a GPU, a whole warp calls these two together.
PORTABLE bool lanes_any(bool mine) {
#ifdef __CUDA_ARCH__
    return __any_sync(~0U, mine);
#else
    return mine;
#endif
}

PORTABLE void lanes_rejoin(void) {
#ifdef __CUDA_ARCH__
    __syncwarp();
#endif
}

PORTABLE uint32_t batch_count(const PrimeBatch *batch) {
    return LESSER(*batch->count, batch->capacity);
}

PORTABLE uint64_t batch_prime(const PrimeBatch *batch, uint32_t index) {
    return batch->begin + (batch->primes[index] - (uint32_t)batch->begin);
}

// Returns the place where the period of a prime's modulus at `level` is kept.
PORTABLE uint64_t *batch_period(const PrimeBatch *batch, unsigned level, uint32_t index) {
    return batch->moduli + (size_t)(level - 1) * batch->capacity + index;
}
