// Products and powers modulo any one-word number, odd or even, for WORD_LANES moduli at once. The
// trimod, determinant and fibonacci-primes kernels are built on these.
//
// Every function takes `fp64`, a constant that picks the method once it is inlined:
//   true   one double, for moduli below 2^51. A residue is an integer x with |x| <= m. The compiler
//          must not contract or reorder: -fmad=false, -ffp-contract=off.
//   false  one integer, for any modulus. A residue is x << shift with 0 <= x < m, where the shift
//          fills the modulus's top bit. Division is by a reciprocal (Moeller and Granlund, 2011).
// The same source runs in CUDA kernels, in the CPU scan, and in the tests against GMP.
#pragma once

#include <math.h>

#include "kernels/arith/round.h"

// A CPU thread works through a warp's worth of lanes as vectors; a GPU thread is one of them.
#ifdef __CUDACC__
#define WORD_LANES 1
#else
#define WORD_LANES 32
#endif
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares l
#define FOR_LANES(l) for (unsigned l = 0; (l) < WORD_LANES; (l)++)

enum { WORD_FP64_BITS = 51, WORD_FACTOR_BITS = 50, WORD_MAX_WINDOW = 4 };

typedef struct {
    double value[WORD_LANES], inverse[WORD_LANES];
    uint64_t divisor[WORD_LANES], reciprocal[WORD_LANES];
    unsigned shift[WORD_LANES];
} Moduli;

typedef struct {
    double real[WORD_LANES];
    uint64_t whole[WORD_LANES];
} Residues;

// The powers of a base up to the (2^window - 1)-th. They are not reduced, so one table serves every
// modulus. If the base is below 2^WORD_FACTOR_BITS then so are all these powers, which FP64 needs.
typedef struct {
    double real[1 << WORD_MAX_WINDOW];
    uint64_t whole[1 << WORD_MAX_WINDOW];
    unsigned window;
} BasePowers;

static inline void base_powers_init(BasePowers *powers, uint64_t base) {
    memset(powers, 0, sizeof *powers);
    u128 power = 1;
    for (unsigned n = 0; n < 1 << WORD_MAX_WINDOW && (n < 2 || !(power >> WORD_FACTOR_BITS)); n++) {
        powers->whole[n] = (uint64_t)power, powers->real[n] = (double)power;
        if (!(n & (n + 1))) powers->window = u128_bits(n);
        power *= base;
    }
}

// These two need n > 0.
PORTABLE unsigned word_leading_zeros(uint64_t n) {
#ifdef __CUDA_ARCH__
    return (unsigned)__clzll((long long)n);
#else
    return (unsigned)__builtin_clzll(n);
#endif
}

PORTABLE unsigned word_trailing_zeros(uint64_t n) {
#ifdef __CUDA_ARCH__
    return (unsigned)__ffsll((long long)n) - 1;
#else
    return (unsigned)__builtin_ctzll(n);
#endif
}

PORTABLE uint64_t word_odd_part(uint64_t n) {
    return n >> word_trailing_zeros(n);
}

// Returns the gcd of a and an odd b.
PORTABLE uint64_t word_gcd(uint64_t a, uint64_t b) {
    while (a) {
        a = word_odd_part(a);
        uint64_t least = LESSER(a, b);
        a = GREATER(a, b) - least, b = least;
    }
    return b;
}

// Returns floor((2^128 - 1) / d) - 2^64 for d >= 2^63. Newton's method gives 11, 21, 34 and then 64
// bits.
PORTABLE uint64_t word_reciprocal(uint64_t d) {
    uint64_t top = (d >> 24) + 1, odd = d & 1;
    uint64_t v = 0x7fd00U / (uint32_t)(d >> 55);
    v = (v << 11) - (v * v * top >> 40) - 1;
    v = (v << 13) + (v * (((uint64_t)1 << 60) - v * top) >> 47);
    uint64_t defect = (v >> 1) * odd - v * ((d >> 1) + odd);
    v = (v << 31) + (uint64_t)((u128)v * defect >> 65);
    return v - (uint64_t)(((u128)v * d + d) >> 64) - d;
}

// Sets one lane's modulus, which must be above 0.
PORTABLE void moduli_set(bool fp64, Moduli *moduli, unsigned l, uint64_t m) {
    if (fp64) {
        moduli->value[l] = fp64_from_count(m, FP64_ROUND);
        moduli->inverse[l] = 1 / moduli->value[l];
    } else {
        moduli->shift[l] = word_leading_zeros(m);
        moduli->divisor[l] = m << moduli->shift[l];
        moduli->reciprocal[l] = word_reciprocal(moduli->divisor[l]);
    }
}

// Returns a b mod m, and needs |a b| <= m (2^51 - 1). The two roundings behind the quotient then
// move it by less than 1/2, so the result is within (-m, m). Both terms of the result are integers
// below 2^52, and so are exact.
PORTABLE double real_product(const Moduli *moduli, unsigned l, double a, double b) {
    double high = a * b, low = fma(a, b, -high);
    double quotient = fma(high, moduli->inverse[l], FP64_ROUND) - FP64_ROUND;
    return fma(-quotient, moduli->value[l], high) + low;
}

// Returns a b modulo the divisor, and needs a <= the divisor. The estimated quotient is one too
// high, or right, or rarely one too low.
PORTABLE uint64_t whole_product(const Moduli *moduli, unsigned l, uint64_t a, uint64_t b) {
    uint64_t d = moduli->divisor[l];
    u128 product = (u128)a * b;
    u128 estimate = (u128)moduli->reciprocal[l] * (uint64_t)(product >> 64) + product;
    uint64_t rest = (uint64_t)product - ((uint64_t)(estimate >> 64) + 1) * d;
    rest += d & -(uint64_t)(rest > (uint64_t)estimate);
    return rest >= d ? rest - d : rest;
}

// Sets one lane of x to n, for n <= m. If n = m, the result is fit only for multiplying.
PORTABLE void residues_set(bool fp64, const Moduli *moduli, Residues *x, unsigned l, uint32_t n) {
    if (fp64)
        x->real[l] = n;
    else
        x->whole[l] = (uint64_t)n << moduli->shift[l];
}

PORTABLE void residues_copy(bool fp64, Residues *to, const Residues *from, unsigned l) {
    if (fp64)
        to->real[l] = from->real[l];
    else
        to->whole[l] = from->whole[l];
}

// Returns one lane of x as an integer in [0, m). x must be the result of a product.
PORTABLE uint64_t residues_get(bool fp64, const Moduli *moduli, const Residues *x, unsigned l) {
    if (!fp64) return x->whole[l] >> moduli->shift[l];
    double positive = x->real[l] + (x->real[l] < 0 ? moduli->value[l] : 0);
    return fp64_to_bits(positive + FP64_ROUND) - fp64_to_bits(FP64_ROUND);
}

PORTABLE void residues_multiply(bool fp64, const Moduli *moduli, Residues *x, const Residues *by) {
    FOR_LANES (l) {
        if (fp64)
            x->real[l] = real_product(moduli, l, x->real[l], by->real[l]);
        else
            x->whole[l] = whole_product(moduli, l, x->whole[l], by->whole[l] >> moduli->shift[l]);
    }
}

// In FP64 the difference is not reduced, and may be as large as its two terms together.
PORTABLE void residues_subtract(bool fp64, const Moduli *moduli, Residues *difference,
                                const Residues *a, const Residues *b) {
    FOR_LANES (l) {
        if (fp64)
            difference->real[l] = a->real[l] - b->real[l];
        else
            difference->whole[l] = a->whole[l] - b->whole[l] +
                                   (moduli->divisor[l] & -(uint64_t)(a->whole[l] < b->whole[l]));
    }
}

// Returns about 1 / b. A GPU finds it to 20 bits, in one instruction.
PORTABLE double real_rough_inverse(double b) {
#ifdef __CUDA_ARCH__
    asm("rcp.approx.ftz.f64 %0, %0;" : "+d"(b));
    return b;
#else
    return 1 / b;
#endif
}

// Finds the gcd of each residue and its modulus. The modulus must be odd, and in FP64 it must be
// below 2^50. FP64 uses Euclid's algorithm, where any whole quotient keeps the gcd, so a rough one
// only costs another step.
PORTABLE void residues_gcd(bool fp64, const Moduli *moduli, const Residues *x, uint64_t *gcds) {
    if (!fp64) {
        FOR_LANES (l) gcds[l] = word_gcd(x->whole[l], moduli->divisor[l] >> moduli->shift[l]);
        return;
    }
    double a[WORD_LANES], b[WORD_LANES];
    FOR_LANES (l) a[l] = moduli->value[l], b[l] = x->real[l];
    for (uint64_t any = 1; any;) {
        any = 0;
        // A lane that has finished divides its gcd by itself.
        FOR_LANES (l) {
            double by = b[l] != 0 ? b[l] : a[l];
            double quotient = fma(a[l], real_rough_inverse(by), FP64_ROUND) - FP64_ROUND;
            b[l] = fma(-quotient, by, a[l]), a[l] = by;
            any |= fp64_to_bits(b[l]);
        }
    }
    FOR_LANES (l) gcds[l] = fp64_to_bits(fabs(a[l]) + FP64_ROUND) - fp64_to_bits(FP64_ROUND);
}

// Multiplies x by the base to the power of one window of each exponent.
PORTABLE void residues_scale(bool fp64, const Moduli *moduli, Residues *x, const BasePowers *base,
                             const uint64_t *exponents, unsigned at, unsigned window) {
    Residues factors;
    FOR_LANES (l) {
        uint32_t digit = (uint32_t)(exponents[l] >> at) & ((1U << window) - 1);
        if (fp64)
            factors.real[l] = base->real[digit];
        else
            factors.whole[l] = base->whole[digit];
    }
    FOR_LANES (l) {
        if (fp64)
            x->real[l] = real_product(moduli, l, x->real[l], factors.real[l]);
        else
            x->whole[l] = whole_product(moduli, l, x->whole[l], factors.whole[l]);
    }
}

// Raises the base to each exponent. `top` is the position of the exponents' highest bit, and x must
// start as 1.
PORTABLE void residues_climb(bool fp64, const Moduli *moduli, Residues *x, const BasePowers *base,
                             const uint64_t *exponents, unsigned top, unsigned window) {
    unsigned at = top - top % window;
    residues_scale(fp64, moduli, x, base, exponents, at, window);
    while (at) {
        UNROLL
        for (unsigned n = 0; n < WORD_MAX_WINDOW; n++)
            if (n < window) residues_multiply(fp64, moduli, x, x);
        at -= window;
        residues_scale(fp64, moduli, x, base, exponents, at, window);
    }
}

// Sets powers[l] to base^exponents[l] modulo lane l's modulus. The two arrays may be the same.
PORTABLE void word_powers(bool fp64, const Moduli *moduli, const BasePowers *base,
                          const uint64_t *exponents, uint64_t *powers) {
    Residues x;
    uint64_t any = 1;
    FOR_LANES (l) {
        any |= exponents[l];
        residues_set(fp64, moduli, &x, l, 1);
    }
    unsigned top = 63 - word_leading_zeros(any);
    // Bases up to 10 are the usual ones, and get a loop without branches.
    if (base->window == WORD_MAX_WINDOW)
        residues_climb(fp64, moduli, &x, base, exponents, top, WORD_MAX_WINDOW);
    else
        residues_climb(fp64, moduli, &x, base, exponents, top, base->window);
    FOR_LANES (l) powers[l] = residues_get(fp64, moduli, &x, l);
}
