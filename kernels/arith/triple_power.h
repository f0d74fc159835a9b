// Computes 2^p mod q on three words, with the squaring of fp32.h or that of triple.h. power.h
// describes the steps that every kind of arithmetic has.
//
// A squaring divides by R. So a ladder that starts from R 2^e, over the bits of p - log2 R, ends on
// 2^p itself. `fp32` picks the squaring, and must be a constant at each call.
#pragma once

#include "kernels/arith/fp32.h"

// A power of two, as a seed below q and the number of triple_shifts that follow.
typedef struct {
    Triple seed;
    int shifts;
} TripleStart;

// Each squaring has a bit of the exponent, which says whether a doubling follows it.
typedef struct {
    TripleStart start;
    uint64_t counted_bits; // The low `counted` bits are for triple_counted_ladder.
    int counted;
    uint32_t marked_bits; // The rest are for fp32_marked_ladder. This is 0 if there are none.
} TriplePlan;

PORTABLE unsigned triple_radix_bits(bool fp32) {
    return fp32 ? (unsigned)FP32_RADIX_BITS : (unsigned)TRIPLE_RADIX_BITS;
}

#ifndef __OPENCL_C_VERSION__
// Plans 2^exponent with at least one shift, for q of at least `least_bits` bits.
static inline TripleStart triple_start(unsigned exponent, unsigned least_bits) {
    TripleStart start = {{{0}}, 0};
    do exponent -= TRIPLE_SHIFT, start.shifts++;
    while (exponent >= least_bits);
    start.seed = triple_of((u128)1 << exponent);
    return start;
}

// Every q must have at least `least_bits` bits, and be below 2^exponent. The exponent is odd.
static inline TriplePlan triple_plan(uint64_t exponent, unsigned least_bits, bool fp32) {
    // Halving a longer start saves 64 bits of shifts or more, which cost as much as a squaring.
    const unsigned radix = triple_radix_bits(fp32), longest_start = 127;
    const uint64_t ladder = exponent > radix ? exponent - radix : 0;
    int steps = 0;
    while (ladder >> steps > longest_start) steps++;
    const uint64_t start = steps ? radix + (ladder >> steps) : exponent;
    const int marked = fp32 ? LESSER(steps, 32) : 0;
    TriplePlan plan = {triple_start((unsigned)start, least_bits), ladder >> marked, steps - marked,
                       marked ? (uint32_t)ladder << (32 - marked) : 0};
    return plan;
}
#endif

// A candidate, with all that either squaring needs of it.
typedef struct {
    TripleModulus modulus;
    Fp32Modulus scaled;
} TripleLane;

PORTABLE TripleLane triple_lane(const TripleBase *base, uint32_t index) {
    TripleLane lane;
    lane.modulus = triple_candidate(base, index);
    lane.scaled = fp32_modulus(lane.modulus);
    return lane;
}

PORTABLE Triple triple_lane_square(Triple x, TripleLane lane, bool fp32) {
    return fp32 ? fp32_square(fp32_of(x), lane.modulus, lane.scaled)
                : triple_square(x, lane.modulus);
}

// The loop turns in the middle of a shift, because nvcc then has fewer words to copy.
PORTABLE void triple_start_lanes(Triple *x, const TripleLane *lanes, TripleStart start) {
    TripleShift shifts[POWER_LANES];
    FOR_EACH_LANE (i) shifts[i] = triple_shift_begin(start.seed, lanes[i].modulus);
    NO_UNROLL
    for (int left = start.shifts; --left;) {
        FOR_EACH_LANE (i) x[i] = triple_shift_end(shifts[i], lanes[i].modulus);
        FOR_EACH_LANE (i) shifts[i] = triple_shift_begin(x[i], lanes[i].modulus);
    }
    FOR_EACH_LANE (i) x[i] = triple_shift_end(shifts[i], lanes[i].modulus);
}

// Shifts by each bit, whether it is 0 or 1. For the integer squaring that costs nothing, as its
// words would otherwise have to be copied into place.
PORTABLE void triple_counted_ladder(Triple *x, const TripleLane *lanes, uint64_t bits, int steps,
                                    bool fp32) {
    NO_UNROLL
    while (steps--) {
        const unsigned bit = (unsigned)(bits >> steps) & 1;
        FOR_EACH_LANE (i) x[i] = triple_left(triple_lane_square(x[i], lanes[i], fp32), bit);
    }
}

// Takes the bits from the top down, and doubles only after those that are set. The lowest set bit
// is the exponent's last, and marks the end. So a clear bit needs only one test.
PORTABLE void fp32_marked_ladder(Triple *x, const TripleLane *lanes, uint32_t bits) {
    Fp32 y[POWER_LANES];
    FOR_EACH_LANE (i) {
        y[i] = fp32_of(x[i]);
        KEEP_IN_REGISTER("f", y[i].fraction); // Or nvcc would find it twice in every step.
    }
    do {
        for (bool is_set = false; !is_set; bits <<= 1) {
            FOR_EACH_LANE (i) y[i] = fp32_of(fp32_square(y[i], lanes[i].modulus, lanes[i].scaled));
            is_set = bits >> 31;
        }
        FOR_EACH_LANE (i) y[i] = fp32_of(triple_double(fp32_words(y[i]), lanes[i].modulus));
    } while (bits);
    FOR_EACH_LANE (i) x[i] = fp32_words(y[i]);
}

// Finds the low 64 bits of 2^exponent mod q, for POWER_LANES candidates.
PORTABLE void triple_powers(const TriplePlan *plan, const TripleBase *base, const uint32_t *index,
                            uint64_t *powers, bool fp32) {
    TripleLane lanes[POWER_LANES];
    Triple x[POWER_LANES];
    FOR_EACH_LANE (i) lanes[i] = triple_lane(base, index[i]);
    triple_start_lanes(x, lanes, plan->start);
    triple_counted_ladder(x, lanes, plan->counted_bits, plan->counted, fp32);
    if (fp32 && plan->marked_bits) fp32_marked_ladder(x, lanes, plan->marked_bits);
    FOR_EACH_LANE (i) powers[i] = triple_lower(triple_least(x[i], lanes[i].modulus));
}
