// The stages that find the period of a modulus beyond the table, by factoring it: trial division,
// Fermat's test and Pollard's rho. batch.h says how numbers pass between them, and the CPU and the
// GPU both run this source. Where a function takes `first`, its lanes work on that position of the
// queue and those after it.
#pragma once

#include "kernels/trimod/batch.h"

PORTABLE void queue_push(const Queue *queue, uint64_t number, uint32_t index) {
    PeriodTask task = {number, index};
    queue->items[counter_add(queue->count, 1)] = task;
}

// Records the period of all of a modulus but `rest`, and passes on whatever needs more work.
PORTABLE void stage_settle(const PrimeBatch *batch, const Stage *stage, uint32_t index,
                           uint64_t period, uint64_t rest) {
    bool is_known = rest < batch->table.limit;
    if (is_known) period = period_join(period, batch->table.items[rest / 2]);
    *batch_period(batch, stage->level, index) = period;
    if (!is_known) queue_push(&stage->onward, rest, index);
    if (is_known && stage->deeper.items && word_odd_part(period) >= batch->table.limit)
        queue_push(&stage->deeper, period, index);
}

PORTABLE uint32_t stage_count(const PrimeBatch *batch, const Stage *stage) {
    return LESSER(*stage->in.count, batch->capacity);
}

// Returns a bit for each of 32 trial primes, which is set if that prime divides n.
PORTABLE uint32_t trial_word(bool fp64, const TrialFilter *filter, unsigned word, uint64_t n) {
    uint32_t low = (uint32_t)n & ((1U << TRIAL_MIDDLE_AT) - 1);
    uint32_t middle =
        (uint32_t)(n >> TRIAL_MIDDLE_AT) & ((1U << (TRIAL_HIGH_AT - TRIAL_MIDDLE_AT)) - 1);
    uint32_t high = fp64 ? 0 : (uint32_t)(n >> TRIAL_HIGH_AT), found = 0;
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (unsigned bit = 0; bit < 32; bit++) {
        unsigned i = 32 * word + bit;
        uint32_t sum = low * filter->low[i] + middle * filter->middle[i] + high * filter->high[i];
        found |= (uint32_t)(sum <= filter->limit[i]) << bit;
    }
    return found;
}

// Divides one lane's number by the trial primes. A lane past the queue's end has no number, and
// runs only to keep its warp together.
PORTABLE void stage_trial(bool fp64, const PrimeBatch *batch, const Stage *stage,
                          const TrialFilter *filter, uint32_t at) {
    PeriodTask task = {1, at};
    if (at < stage_count(batch, stage)) {
        if (stage->in.items)
            task = stage->in.items[at];
        else
            task.number = batch_prime(batch, at) - 1;
    }
    uint64_t odd = word_odd_part(task.number), rest = odd, period = period_of_twos(task.number);
    bool is_large = odd >= batch->table.limit;
    if (!lanes_any(is_large)) return;
    UNROLL
    for (unsigned word = 0; word < TRIAL_WORDS; word++) {
        for (uint32_t found = trial_word(fp64, filter, word, odd); found; found &= found - 1) {
            TrialPrime q = batch->trial_primes[32 * word + word_trailing_zeros(found)];
            period = period_join(period, (uint32_t)q.prime - 1);
            for (rest *= q.inverse; rest * q.inverse <= q.limit; rest *= q.inverse)
                period *= (uint32_t)q.prime;
        }
        lanes_rejoin();
    }
    if (is_large) stage_settle(batch, stage, task.index, period, rest);
    lanes_rejoin();
}

// If b^n = b modulo n for this level's base b, then n - 1 is a period for that base, from the first
// power on. Every prime passes this test, and a composite that passes needs no factoring either.
PORTABLE void stage_test(bool fp64, const PrimeBatch *batch, const Stage *stage, uint32_t first) {
    uint32_t count = stage_count(batch, stage), index[WORD_LANES];
    uint64_t numbers[WORD_LANES], powers[WORD_LANES];
    Moduli moduli;
    FOR_LANES (l) {
        PeriodTask task = stage->in.items[LESSER(first + l, count - 1)];
        numbers[l] = task.number, index[l] = task.index;
    }
    FOR_LANES (l) moduli_set(fp64, &moduli, l, numbers[l]);
    const BasePowers *base = &batch->plan->bases[stage->level];
    word_powers(fp64, &moduli, base, numbers, powers);
    lanes_rejoin();
    FOR_LANES (l) {
        if (first + l >= count) continue;
        uint64_t n = numbers[l], b = base->whole[1] < n ? base->whole[1] : base->whole[1] % n;
        if (powers[l] == b)
            stage_settle(batch, stage, index[l],
                         period_join(*batch_period(batch, stage->level, index[l]), n - 1), 1);
        else
            queue_push(&stage->onward, n, index[l]);
    }
    lanes_rejoin();
}

// A proper divisor splits a number into two parts, and this takes the smaller part out of it. If
// the table lacks that part, or it shares a prime with the other part, its primes are found one by
// one. That is rare.
PORTABLE void split_settle(const PrimeBatch *batch, const Stage *stage, PeriodTask task,
                           uint64_t divisor) {
    uint64_t other = task.number / divisor, rest = GREATER(divisor, other);
    uint64_t period = *batch_period(batch, stage->level, task.index);
    uint32_t part = (uint32_t)LESSER(divisor, other);
    if (part < batch->table.limit && word_gcd(rest % part, part) == 1) {
        period = period_join(period, batch->table.items[part / 2]);
    } else {
        rest = task.number;
        for (uint32_t q = FIRST_UNTRIED; part > 1; q += 2) {
            if ((uint64_t)q * q > part) q = part;
            if (part % q) continue;
            period_take_prime(&period, &rest, q);
            while (part % q == 0) part /= q;
        }
    }
    stage_settle(batch, stage, task.index, period, rest);
}

// A lap is this many steps of rho. Taking a gcd and changing numbers cost as much as 20 steps, so
// they are done only after every second lap.
enum { RHO_LAP = 32 };

// This is Brent's form of rho: x goes to x^2 - c, and is compared with its value after the last lap
// whose number was a power of two. The numbers are odd parts, so in FP64 they are below 2^50. Then
// |x| < 0.76 n, and the unreduced differences fit.
typedef struct {
    Moduli moduli;
    Residues x, saved, constant, product;
    PeriodTask tasks[WORD_LANES]; // A task whose number is 0 marks an idle lane.
    uint32_t laps[WORD_LANES], tries[WORD_LANES], checks_left[WORD_LANES];
} Rho;

PORTABLE void rho_begin_try(bool fp64, Rho *rho, unsigned l) {
    residues_set(fp64, &rho->moduli, &rho->constant, l, 3 + rho->tries[l]++);
    residues_set(fp64, &rho->moduli, &rho->x, l, 5);
    residues_set(fp64, &rho->moduli, &rho->saved, l, 0);
    residues_set(fp64, &rho->moduli, &rho->product, l, 1);
    rho->laps[l] = 0;
}

// Rho needs about n^(1/4) steps at most. Far past that, n must be a prime that was tested wrongly.
PORTABLE void rho_begin(bool fp64, Rho *rho, unsigned l, uint64_t n) {
    moduli_set(fp64, &rho->moduli, l, n);
    rho->tries[l] = 0;
    rho->checks_left[l] = 1024 + (4U << (64 - word_leading_zeros(n)) / 4);
    rho_begin_try(fp64, rho, l);
}

PORTABLE void rho_lap(bool fp64, Rho *rho) {
#ifdef __CUDA_ARCH__
#pragma unroll 4
#endif
    for (unsigned step = 0; step < RHO_LAP; step++) {
        Residues difference;
        residues_multiply(fp64, &rho->moduli, &rho->x, &rho->x);
        residues_subtract(fp64, &rho->moduli, &rho->x, &rho->x, &rho->constant);
        residues_subtract(fp64, &rho->moduli, &difference, &rho->x, &rho->saved);
        residues_multiply(fp64, &rho->moduli, &rho->product, &difference);
    }
    FOR_LANES (l) {
        uint32_t laps = ++rho->laps[l];
        if (!(laps & (laps - 1))) residues_copy(fp64, &rho->saved, &rho->x, l);
    }
}

PORTABLE void rho_check(bool fp64, const PrimeBatch *batch, const Stage *stage, Rho *rho,
                        unsigned l, uint64_t divisor) {
    PeriodTask *task = &rho->tasks[l];
    if (!task->number) return;
    bool is_split = divisor > 1 && divisor < task->number;
    if (!is_split && --rho->checks_left[l]) {
        if (divisor > 1) rho_begin_try(fp64, rho, l);
        return;
    }
    if (is_split) {
        split_settle(batch, stage, *task, divisor);
    } else {
        batch->matches->stuck = 1;
        stage_settle(batch, stage, task->index, 1, 1); // The batch must still end safely.
    }
    task->number = 0;
}

// Some numbers take a hundred times as long as others, so each lane claims another number as soon
// as it is free.
PORTABLE void stage_split(bool fp64, const PrimeBatch *batch, const Stage *stage) {
    const uint32_t count = stage_count(batch, stage);
    bool is_drained = !count;
    if (is_drained) return;
    Rho rho;
    FOR_LANES (l) rho.tasks[l].number = 0, rho_begin(fp64, &rho, l, FIRST_UNTRIED);
    for (;;) {
        bool is_busy = false;
        FOR_LANES (l) {
            if (!rho.tasks[l].number && !is_drained) {
                uint32_t at = counter_add(stage->taken, 1);
                is_drained = at >= count;
                if (!is_drained) rho.tasks[l] = stage->in.items[at];
                if (!is_drained) rho_begin(fp64, &rho, l, rho.tasks[l].number);
            }
            is_busy |= rho.tasks[l].number != 0;
        }
        if (!lanes_any(is_busy)) return;
        for (int lap = 0; lap < 2; lap++) rho_lap(fp64, &rho);
        uint64_t divisors[WORD_LANES];
        residues_gcd(fp64, &rho.moduli, &rho.product, divisors);
        lanes_rejoin();
        FOR_LANES (l) rho_check(fp64, batch, stage, &rho, l, divisors[l]);
        lanes_rejoin();
    }
}
