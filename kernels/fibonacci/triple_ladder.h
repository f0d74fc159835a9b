// The Lucas ladder of ladder.h on three words, with the squaring of fp32.h or that of triple.h. It
// is for GPUs. `fp32` picks the squaring, and must be a constant at each call.
//
// Numbers are kept times R. The difference is taken as its absolute value. A square is below 1.5q,
// and gets a residue of 2R or -2R added that is at most q. So every number stays below the 3q that
// a squaring allows.
#pragma once

#include "kernels/arith/triple_power.h"
#include "kernels/fibonacci/ladder.h"

typedef struct {
    Triple first, second;
} TriplePair;

typedef struct {
    uint64_t keeps_second; // These two are the Ladder's.
    int steps;
    TriplePair start; // These lack only the whole triple_shifts of R.
    TripleStart two;  // This is 2R.
} LucasTriple;

#ifndef __OPENCL_C_VERSION__
static inline LucasTriple lucas_triple_plan(uint64_t n, unsigned least_bits, bool fp32) {
    const unsigned radix = triple_radix_bits(fp32), spare = radix % TRIPLE_SHIFT;
    const Ladder ladder = ladder_plan(n, least_bits - 1 - spare);
    LucasTriple plan = {
        ladder.keeps_second,
        ladder.steps,
        {triple_of(ladder_start(ladder, 0) << spare), triple_of(ladder_start(ladder, 1) << spare)},
        triple_start(radix + 1, least_bits)};
    return plan;
}
#endif

PORTABLE TriplePair lucas_triple_squares(TriplePair pair, TripleLane lane, bool fp32) {
    TriplePair squares = {triple_lane_square(pair.first, lane, fp32),
                          triple_lane_square(pair.second, lane, fp32)};
    return squares;
}

PORTABLE TriplePair lucas_triple_step(TriplePair pair, Triple two, TripleLane lane,
                                      bool keeps_second, bool fp32) {
    const TriplePair squares = lucas_triple_squares(pair, lane, fp32);
    const Triple a = triple_add(squares.first, triple_subtract(lane.modulus.q, two));
    const Triple b = triple_add(squares.second, two), difference = triple_subtract(a, b);
    TriplePair next = {
        triple_choose(keeps_second, b, a),
        triple_choose(triple_is_negative(difference), triple_subtract(b, a), difference)};
    return next;
}

// Returns the low 64 bits of 5 F(n) mod q. The two squarings side by side keep a GPU's units busy,
// so there is no need for lanes.
PORTABLE uint64_t lucas_triple_residue(const LucasTriple *plan, TripleLane lane, bool fp32) {
    const TripleModulus m = lane.modulus;
    const unsigned radix = triple_radix_bits(fp32);
    TriplePair pair = plan->start;
    UNROLL
    for (unsigned i = 0; i < TRIPLE_RADIX_BITS / TRIPLE_SHIFT; i++)
        if (i < radix / TRIPLE_SHIFT)
            pair.first = triple_shift(pair.first, m), pair.second = triple_shift(pair.second, m);
    Triple two = plan->two.seed;
    NO_UNROLL
    for (int left = plan->two.shifts; left; left--) two = triple_shift(two, m);
    two = triple_least(two, m);

    NO_UNROLL
    for (int left = plan->steps; left--;)
        pair = lucas_triple_step(pair, two, lane, plan->keeps_second >> left & 1, fp32);
    pair = lucas_triple_squares(pair, lane, fp32);
    Triple sum = triple_divide(triple_divide(triple_add(pair.first, pair.second), m), m);
    return triple_lower(triple_least(fp32 ? sum : triple_divide(sum, m), m));
}

PORTABLE void lucas_triple(const LucasTriple *plan, const TripleBase *base, const uint32_t *index,
                           uint64_t *residues, bool fp32) {
    FOR_EACH_LANE (i) residues[i] = lucas_triple_residue(plan, triple_lane(base, index[i]), fp32);
}
