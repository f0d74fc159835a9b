// Trial factoring of Fibonacci numbers on the CPU. Each index's divisors are dealt into a few
// slices, and threads take the slices in turn.
#include <pthread.h>
#include <stdlib.h>

#include "kernels/cpu.h"
#include "kernels/fibonacci_primes/ladder.h"
#include "kernels/threads.h"

// With this many slices to an index, the threads end together and soon notice a cancellation.
enum { CPU_SLICES = 8 };

typedef struct {
    TrialFactorer base;
    unsigned threads;
} CpuFactorer;

// What the threads of one batch share.
typedef struct {
    const TrialBatch *batch;
    WorkCounter slices;
    pthread_mutex_t lock; // The lock guards the trials' results.
} SharedTrials;

VECTOR static SliceResult slice_fp64(const IndexTrial *trial, uint32_t slice) {
    return ladder_slice(true, trial, slice, CPU_SLICES, 0);
}

static SliceResult slice_int(const IndexTrial *trial, uint32_t slice) {
    return ladder_slice(false, trial, slice, CPU_SLICES, 0);
}

static void *try_slices(void *argument) {
    SharedTrials *shared = argument;
    const TrialBatch *batch = shared->batch;
    for (size_t i; !flag_is_raised(batch->cancel) && work_counter_take(&shared->slices, &i);) {
        IndexTrial *trial = &batch->trials[i / CPU_SLICES];
        SliceResult result = (batch->fp64 ? slice_fp64 : slice_int)(trial, i % CPU_SLICES);
        pthread_mutex_lock(&shared->lock);
        trial->tested += result.tested, trial->least = LESSER(trial->least, result.least);
        pthread_mutex_unlock(&shared->lock);
    }
    return NULL;
}

static bool run_cpu(TrialFactorer *base, const TrialBatch *batch, Error *error) {
    (void)error;
    SharedTrials shared = {batch, {0, batch->count * CPU_SLICES}, PTHREAD_MUTEX_INITIALIZER};
    threads_run(((CpuFactorer *)base)->threads, try_slices, &shared);
    return true;
}

static void close_cpu(TrialFactorer *base) {
    free(base);
}

TrialFactorer *trial_open_cpu(const Device *device, Error *error) {
    CpuFactorer *self = malloc(sizeof *self);
    if (!self) return NO_MEMORY(error);
    *self = (CpuFactorer){{{HAS_VECTORS(), HAS_VECTORS()}, run_cpu, close_cpu}, device->number};
    return &self->base;
}
