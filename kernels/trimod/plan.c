// The host's preparation for the trimod kernels: the constants for trial division, the plan of a
// tower, and the sizes of the tables.
#include "kernels/trimod/plan.h"

#include <math.h>

#include "common/math/primes.h"

// Newton's method doubles the correct bits, and an odd number is its own inverse modulo 8.
static uint64_t inverse_of(uint64_t odd) {
    uint64_t inverse = odd;
    for (int bits = 3; bits < 64; bits *= 2) inverse *= 2 - odd * inverse;
    return inverse;
}

void trial_init(TrialDivision *trial) {
    uint64_t q = 2;
    for (size_t i = 0; i < TRIAL_PRIMES; i++) {
        q = prime_first(q + 1, FIRST_UNTRIED);
        uint64_t inverse = inverse_of(q);
        trial->primes[i] = (TrialPrime){inverse, UINT64_MAX / q, q};
        trial->filter.low[i] = (uint32_t)inverse;
        trial->filter.middle[i] = (uint32_t)(((uint64_t)1 << TRIAL_MIDDLE_AT) % q * inverse);
        trial->filter.high[i] = (uint32_t)(((uint64_t)1 << TRIAL_HIGH_AT) % q * inverse);
        trial->filter.limit[i] = (uint32_t)(UINT32_MAX / q);
    }
}

// Replaces `*exponent` by base^exponent, or returns false if that passes 64 bits. It needs base >
// 1.
static bool raise(uint64_t base, uint64_t *exponent) {
    uint64_t power = 1;
    for (uint64_t n = 0; n < *exponent; n++)
        if (__builtin_mul_overflow(power, base, &power)) return false;
    *exponent = power;
    return true;
}

void plan_tower(TowerPlan *plan, const uint64_t *entries, size_t height) {
    size_t levels = 0;
    while (levels < height && entries[levels] > 1) levels++;
    plan->top = 1;
    while (levels > 1 && raise(entries[levels - 1], &plan->top)) levels--;
    plan->levels = (unsigned)LESSER(GREATER(levels, 1), PLAN_MAX_LEVELS);
    for (size_t i = 0; i < plan->levels; i++) base_powers_init(&plan->bases[i], entries[i]);
}

bool plan_fits_fp64(const TowerPlan *plan, uint64_t end) {
    for (size_t i = 0; i < plan->levels; i++)
        if (plan->bases[i].whole[1] >> WORD_FACTOR_BITS) return false;
    return end <= (uint64_t)1 << WORD_FP64_BITS;
}

uint32_t plan_table_limit(const TowerRequest *request, uint32_t most, double *seen) {
    if (request->plan->levels < 3) return 0;
    *seen += (double)(request->end - request->begin);
    // No odd part of any p - 1 reaches half of the end.
    double wanted =
        request->table_limit ? request->table_limit : fmin(*seen, (double)request->end / 2);
    uint32_t limit = 1 << TABLE_LEAST_BITS;
    while (limit < most && limit < wanted) limit *= 2;
    return limit;
}

// The budget is half of the free memory, and at most 4 GiB. A quarter of it is for the table, at
// two bytes a number, and just over half is for the batches. In the full 4 GiB, the rest holds the
// bitmaps and the sieving primes up to 2^32.
//
// A launch has a share for each multiprocessor, so that it takes no longer on a small card than on
// a large one. A display's watchdog ends a launch that takes seconds.
GpuBudget plan_gpu_budget(size_t free_bytes, uint32_t multiprocessors) {
    size_t bytes = LESSER(free_bytes / 2, (size_t)4 << 30);
    GpuBudget budget = {1 << TABLE_MOST_BITS, bytes / 32 * 17, LESSER(multiprocessors, 64) << 21};
    while (budget.table_limit > 1 << TABLE_LEAST_BITS && budget.table_limit > bytes / 8)
        budget.table_limit /= 2;
    return budget;
}

double plan_most_density(double x) {
    return 1.03 / (log(fmax(x, 1000)) - 1.1);
}

GpuWindow plan_gpu_window(uint64_t begin, uint64_t end, uint32_t launch_size, size_t room) {
    const size_t spare = 1024; // A short window can have more than its share of primes.
    const double length = (double)LESSER(end - begin, launch_size);
    const double density = plan_most_density(fmax((double)begin, fmin(length, (double)room)));
    const size_t capacity = LESSER(room, (size_t)(length * density) + 2 * spare);
    const uint64_t fitting = (uint64_t)((double)(capacity - spare) / density);
    return (GpuWindow){LESSER(fitting, launch_size), capacity};
}
