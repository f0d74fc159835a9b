// Squares modulo an odd q from 2^40 to 2^80, in doubles and integers together. A squaring takes 13
// FP64 operations and 6 integer products. mixed_power.h builds 2^p mod q from these steps.
//
// A number is kept as its low 32 bits, which are exact, and an estimate that is good to 2^30.
// Together they fix the number, so the doubles need no error terms, and the integers need no high
// words. Past 2^80 a double's estimate no longer meets the exact bits, which is why q ends there.
//
// With R = 2^32, a square is reduced from both ends: x' = (x^2 + m q) / R - Q q. Montgomery's digit
// m comes from the integers, and leaves Barrett's digit Q short enough for one double.
//
// Every double here is a number divided by R, but the comments speak of the numbers themselves.
// Errors are in units of U = 2^27, so rounding costs U/2 below 2^80 and U below 2^81. Between steps
//     |x| < 0.6 q,    and the estimate is within 5.5 U.
#pragma once

#include "kernels/arith/power.h"
#include "kernels/arith/round.h"

enum { MIXED_LEAST_BITS = 41, MIXED_MOST_BITS = 80, MIXED_RADIX_BITS = 32, MIXED_MAX_SHIFT = 48 };

typedef struct {
    double estimate;
    uint32_t word;
} Mixed;

// The negative of a number, exactly, in two forms: head + tail, and upper 2^32 - word (mod 2^64).
typedef struct {
    double head;    // The head is a multiple of 4 U, within 2 U of minus the estimate.
    uint32_t lower; // This holds 2^31 - tail, where |tail| <= 7.5 U.
    uint32_t upper;
} MixedParts;

// These constants never change. They come with the plan because a GPU instruction has no room for a
// literal of more than 32 bits, and nvcc would build each one again for every use.
typedef struct {
    double rounder, tail_bias[2];
} MixedConstants;

typedef struct {
    double high, low; // Their sum is q, and |low| <= U/2.
    double inverse;   // The inverse is within 2.1 * 2^-53 of 1/q.
    double unbias;    // This is -2^20 high.
    uint32_t words[2], word_inverse;
} MixedModulus;

typedef struct {
    uint64_t first_upper, stride_upper;
    uint32_t first_word, stride_word;
} MixedBase;

static inline unsigned mixed_max_bits(unsigned least_bits) {
    return least_bits < MIXED_LEAST_BITS ? 0 : MIXED_MOST_BITS;
}

static inline MixedConstants mixed_constants(void) {
    MixedConstants constants = {FP64_ROUND / 8 + 0.5, {0x1p21 + 1, 0x1p22 + 2}};
    return constants;
}

PORTABLE MixedBase mixed_base(u128 first, u128 stride) {
    MixedBase base = {(uint64_t)(first >> 32), (uint64_t)(stride >> 32), (uint32_t)first,
                      (uint32_t)stride};
    return base;
}

PORTABLE MixedModulus mixed_candidate(const MixedBase *base, uint32_t index) {
    uint64_t lower = base->first_word + (uint64_t)index * base->stride_word;
    uint64_t upper = base->first_upper + index * base->stride_upper + (lower >> 32);
    double above = fp64_from_bits(fp64_to_bits(FP64_ROUND) + upper) - (FP64_ROUND + 0x1p20);
    double below = fp64_with_word(0x1p20, (uint32_t)lower);
    MixedModulus q;
    q.high = above + below;
    q.low = (above - q.high) + below;
    q.inverse = fp64_reciprocal(q.high);
    q.unbias = -0x1p20 * q.high;
    q.words[0] = (uint32_t)lower, q.words[1] = (uint32_t)upper;
    q.word_inverse = word_minus_inverse(q.words[0]);
    return q;
}

// The rounder leaves head + 2^31, in units of 2^29, in the low bits of the sum. Adding the word to
// that gives 2^31 - tail in the lower half, which cannot carry, and so `upper` in the upper half.
PORTABLE MixedParts mixed_parts(const MixedConstants *constants, Mixed x) {
    double sum = constants->rounder - x.estimate;
    uint64_t bits = (fp64_to_bits(sum) << 29) + x.word;
    MixedParts parts = {sum - constants->rounder, (uint32_t)bits, (uint32_t)(bits >> 32)};
    return parts;
}

// Returns the tail times -2, or times -4 if `twice` is set.
PORTABLE double mixed_cross(const MixedConstants *constants, MixedParts parts, bool twice) {
    return fp64_with_word(twice ? 0x1p22 : 0x1p21, parts.lower) - constants->tail_bias[twice];
}

// Reduces the number leading + trailing, whose low bits are `word`. The quotient is taken from
// `whole`, which is that sum rounded once. The quotient is below 0.73 * 2^48, and so is within 0.58
// of the true one. The caller accounts for the rounding of the two partial remainders, and their
// sum adds U/2.
PORTABLE Mixed mixed_reduce(double whole, double leading, double trailing, uint32_t word,
                            MixedModulus q) {
    double rounded = fma(whole, -q.inverse, FP64_ROUND), less = rounded - FP64_ROUND;
    Mixed x = {fma(less, q.high, leading) + fma(less, q.low, trailing),
               word_mad((uint32_t)fp64_to_bits(rounded), q.words[0], word)};
    return x;
}

// Returns x times a power of two up to 2^MIXED_MAX_SHIFT, mod q. `factor_word` is the factor's low
// 32 bits. Both partial remainders are below 2^80.
PORTABLE Mixed mixed_shift(const MixedConstants *constants, Mixed x, double factor,
                           uint32_t factor_word, MixedModulus q) {
    MixedParts parts = mixed_parts(constants, x);
    double head = parts.head * -factor;
    double tail = mixed_cross(constants, parts, false) * (factor / 2);
    return mixed_reduce(head + tail, head, tail, x.word * factor_word, q);
}

// Sets Montgomery's digit, and returns the low 32 bits of (x^2 + m q) / R or (2 x^2 + m q) / R, for
// x = upper 2^32 - word. `square` is the word's part in that.
PORTABLE uint32_t mixed_square_word(uint64_t square, uint32_t word, uint32_t upper, MixedModulus q,
                                    bool twice, uint32_t *m) {
    *m = (uint32_t)square * q.word_inverse;
    uint32_t sum = word_mad(*m, q.words[1], word_mad_upper(*m, q.words[0], square));
    return word_mad(word_mad(word, upper, 0), 0 - (2U << twice), sum);
}

// Returns x^2 / R mod q, or 2 x^2 / R mod q if `twice` is set. The errors below add up to 5.5 U.
PORTABLE Mixed mixed_square(const MixedConstants *constants, Mixed x, MixedModulus q, bool twice) {
    MixedParts parts = mixed_parts(constants, x);

    uint64_t square = (uint64_t)x.word * x.word << twice;
    uint32_t m, word = mixed_square_word(square, x.word, parts.upper, q, twice, &m);

    // This is m q / R, which is less than q. Leaving out q.low costs U/2, and so does the rounding.
    double rest = fma(fp64_with_word(0x1p20, m), q.high, q.unbias);
    // x^2 - head^2 is twice the tail times minus the estimate, but for (5.5 U)^2 at most. Doubled
    // and divided by R, that is under 0.57 q, with an error of 1.9 U. The rounding adds U.
    rest = fma(x.estimate, mixed_cross(constants, parts, twice), rest);

    // What `whole` lost in rounding is below 2^74, and is recovered to within U.
    double other = twice ? parts.head + parts.head : parts.head;
    double whole = fma(parts.head, other, rest), lost = fma(parts.head, other, -whole) + rest;

    // The leading remainder is exact, unless `whole` is below q/2, when the two errors of U above
    // are halved. The trailing one is below 2^76, and errs by 0.05 U.
    return mixed_reduce(whole, whole, lost, word, q);
}

// Returns x / R mod q.
PORTABLE Mixed mixed_divide(const MixedConstants *constants, Mixed x, MixedModulus q) {
    uint64_t low_bits = x.word - ((uint64_t)mixed_parts(constants, x).upper << 32);
    uint32_t m = x.word * q.word_inverse;
    uint32_t word = word_mad(m, q.words[1], word_mad_upper(m, q.words[0], low_bits));
    double whole = fma(x.estimate, 0x1p-32, fma(fp64_with_word(0x1p20, m), q.high, q.unbias));
    return mixed_reduce(whole, whole, 0.0, word, q);
}

// Returns the low 64 bits of x's residue in [0, q).
PORTABLE uint64_t mixed_residue(const MixedConstants *constants, Mixed x, MixedModulus q) {
    MixedParts parts = mixed_parts(constants, x);
    bool is_negative = fma(mixed_cross(constants, parts, false), -0.5, parts.head) > 0;
    return x.word - ((uint64_t)parts.upper << 32) +
           (is_negative ? (uint64_t)q.words[1] << 32 | q.words[0] : 0);
}

// The lanes are kept as parallel arrays, which is the form that a CPU's compiler vectorises.
typedef struct {
    double estimate[POWER_LANES], high[POWER_LANES], low[POWER_LANES], inverse[POWER_LANES],
        unbias[POWER_LANES];
    uint32_t word[POWER_LANES], words[2][POWER_LANES], word_inverse[POWER_LANES];
} MixedLanes;

// Puts a candidate in a lane.
PORTABLE MixedModulus mixed_begin(MixedLanes *lanes, int i, const MixedBase *base, uint32_t index) {
    MixedModulus q = mixed_candidate(base, index);
    KEEP_IN_REGISTER("d", q.unbias);
    lanes->high[i] = q.high, lanes->low[i] = q.low;
    lanes->inverse[i] = q.inverse, lanes->unbias[i] = q.unbias;
    lanes->words[0][i] = q.words[0], lanes->words[1][i] = q.words[1];
    lanes->word_inverse[i] = q.word_inverse;
    return q;
}

PORTABLE MixedModulus mixed_modulus(const MixedLanes *lanes, int i) {
    MixedModulus q = {lanes->high[i],
                      lanes->low[i],
                      lanes->inverse[i],
                      lanes->unbias[i],
                      {lanes->words[0][i], lanes->words[1][i]},
                      lanes->word_inverse[i]};
    return q;
}

PORTABLE Mixed mixed_load(const MixedLanes *lanes, int i) {
    Mixed x = {lanes->estimate[i], lanes->word[i]};
    return x;
}

PORTABLE void mixed_store(MixedLanes *lanes, int i, Mixed x) {
    lanes->estimate[i] = x.estimate, lanes->word[i] = x.word;
}

PORTABLE void mixed_square_lanes(const MixedConstants *constants, MixedLanes *lanes, bool twice) {
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++)
        mixed_store(lanes, i,
                    mixed_square(constants, mixed_load(lanes, i), mixed_modulus(lanes, i), twice));
}
