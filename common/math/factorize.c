// Factors a number by trial division, Pollard's rho and the first stage of Lenstra's elliptic curve
// method. GMP-ECM would be faster, but parts of it are under the GPL, and these numbers are small.
#include "common/math/factorize.h"

#include <stdlib.h>

#include "common/base/list.h"
#include "common/math/primes.h"

enum { TRIAL_LIMIT = 4096, WORD_TRIAL_LIMIT = 256 };

// This table gives the smoothness bound and the number of curves at each effort from 1 up.
static const struct {
    unsigned long bound, curves;
} EFFORTS[FACTORIZE_MOST] = {{200, 30}, {1500, 40}, {8000, 80}, {25000, 300}};

typedef struct {
    mpz_t x, z;
} CurvePoint;

// A Montgomery curve modulo n, with a = (A + 2) / 4. The other members are working space.
typedef struct {
    mpz_srcptr n;
    mpz_t a, u, v, w;
    CurvePoint point, low, high;
} Curve;

static void multiply(const Curve *curve, mpz_t product, const mpz_t a, const mpz_t b) {
    mpz_mul(product, a, b);
    mpz_tdiv_r(product, product, curve->n);
}

static void curve_double(Curve *c, CurvePoint *p) {
    mpz_add(c->u, p->x, p->z), multiply(c, c->u, c->u, c->u);
    mpz_sub(c->v, p->x, p->z), multiply(c, c->v, c->v, c->v);
    multiply(c, p->x, c->u, c->v);
    mpz_sub(c->u, c->u, c->v), mpz_addmul(c->v, c->a, c->u);
    multiply(c, p->z, c->u, c->v);
}

// Adds q to p, given that the two differ by c->point.
static void curve_add(Curve *c, CurvePoint *p, const CurvePoint *q) {
    mpz_sub(c->u, p->x, p->z), mpz_add(c->w, q->x, q->z), multiply(c, c->u, c->u, c->w);
    mpz_add(c->v, p->x, p->z), mpz_sub(c->w, q->x, q->z), multiply(c, c->v, c->v, c->w);
    mpz_add(c->w, c->u, c->v), mpz_mul(c->w, c->w, c->w), multiply(c, p->x, c->w, c->point.z);
    mpz_sub(c->w, c->u, c->v), mpz_mul(c->w, c->w, c->w), multiply(c, p->z, c->w, c->point.x);
}

static void curve_scale(Curve *c, uint64_t by) {
    mpz_set(c->low.x, c->point.x), mpz_set(c->low.z, c->point.z);
    mpz_set(c->high.x, c->point.x), mpz_set(c->high.z, c->point.z);
    curve_double(c, &c->high);
    for (int bit = (int)u128_bits(by) - 2; bit >= 0; bit--) {
        CurvePoint *doubled = by >> bit & 1 ? &c->high : &c->low;
        curve_add(c, by >> bit & 1 ? &c->low : &c->high, doubled);
        curve_double(c, doubled);
    }
    mpz_swap(c->point.x, c->low.x), mpz_swap(c->point.z, c->low.z);
}

// Chooses Suyama's curve for sigma > 5, whose order is a multiple of 12.
static void curve_choose(Curve *c, unsigned long sigma) {
    mpz_set_ui(c->u, sigma * sigma - 5), mpz_set_ui(c->v, 4 * sigma);
    mpz_pow_ui(c->point.x, c->u, 3), mpz_pow_ui(c->point.z, c->v, 3);
    mpz_sub(c->a, c->v, c->u), mpz_pow_ui(c->a, c->a, 3);
    mpz_set(c->w, c->v), mpz_addmul_ui(c->w, c->u, 3), mpz_mul(c->a, c->a, c->w);
    mpz_mul(c->w, c->point.x, c->v), mpz_mul_ui(c->w, c->w, 16);
    if (mpz_invert(c->w, c->w, c->n)) multiply(c, c->a, c->a, c->w);
}

static bool curve_finds_divisor(Curve *c, mpz_t divisor, unsigned long bound) {
    PrimeWalk walk = {0};
    mpz_set_ui(divisor, 1);
    for (uint64_t p = 0; !mpz_cmp_ui(divisor, 1) && (p = prime_walk_next(&walk, p + 1, bound));) {
        for (uint64_t power = p; power <= bound; power *= p) curve_scale(c, p);
        mpz_gcd(divisor, c->point.z, c->n);
    }
    prime_walk_clear(&walk);
    return mpz_cmp_ui(divisor, 1) != 0 && mpz_cmp(divisor, c->n) != 0;
}

// Makes one walk of rho, with Floyd's cycle finding and a gcd every `stride` steps. Returns a
// divisor of n above 1, which may be n itself.
static uint64_t rho(uint64_t n, uint64_t increment, unsigned stride) {
    for (uint64_t slow = 2, fast = 2;;) {
        mp_limb_t product = 1;
        for (unsigned step = 0; step < stride; step++) {
            slow = (uint64_t)(((u128)slow * slow + increment) % n);
            for (int i = 0; i < 2; i++) fast = (uint64_t)(((u128)fast * fast + increment) % n);
            product = (uint64_t)((u128)product * (slow > fast ? slow - fast : fast - slow) % n);
        }
        uint64_t common = product ? mpn_gcd_1(&product, 1, n) : n;
        if (common > 1) return common;
    }
}

static uint64_t split_word(uint64_t n) {
    uint64_t divisor = n;
    for (uint64_t increment = 1; divisor == n; increment++)
        divisor = rho(n, increment, increment == 1 ? 32 : 1);
    return divisor;
}

// Looks for a proper divisor of the composite n.
static bool split(mpz_t divisor, const mpz_t n, unsigned effort) {
    if (mpz_fits_ulong_p(n)) return mpz_set_ui(divisor, split_word(mpz_get_ui(n))), true;
    if (mpz_perfect_power_p(n))
        for (unsigned long degree = 2;; degree++)
            if (mpz_root(divisor, n, degree)) return true;
    Curve c = {.n = n};
    mpz_inits(c.a, c.u, c.v, c.w, c.point.x, c.point.z, c.low.x, c.low.z, c.high.x, c.high.z, NULL);
    bool found = false;
    unsigned long sigma = 6;
    size_t limbs = mpz_size(n); // Longer numbers get fewer curves, to keep the time bounded.
    for (unsigned level = 0; level < effort; level++)
        for (size_t i = 0; !found && i < EFFORTS[level].curves * 2 / GREATER(limbs, 2); i++) {
            curve_choose(&c, sigma++);
            found = curve_finds_divisor(&c, divisor, EFFORTS[level].bound);
        }
    mpz_clears(c.a, c.u, c.v, c.w, c.point.x, c.point.z, c.low.x, c.low.z, c.high.x, c.high.z,
               NULL);
    return found;
}

static bool add_prime(PrimeFactors *factors, const mpz_t prime) {
    if (!mpz_remove(factors->rest, factors->rest, prime)) return true;
    if (!list_reserve(&factors->items, sizeof(mpz_t), factors->count, &factors->capacity))
        return false;
    size_t i = factors->count++;
    mpz_init_set(factors->items[i], prime);
    for (; i && mpz_cmp(factors->items[i - 1], prime) > 0; i--)
        mpz_swap(factors->items[i - 1], factors->items[i]);
    return true;
}

bool factorize(PrimeFactors *factors, const mpz_t n, unsigned effort) {
    *factors = (PrimeFactors){0};
    mpz_init_set(factors->rest, n);
    mpz_t part, divisor;
    mpz_inits(part, divisor, NULL);
    bool ok = true;
    unsigned long limit = mpz_fits_ulong_p(n) ? WORD_TRIAL_LIMIT : TRIAL_LIMIT;
    for (unsigned long d = 2; ok && d < limit; d += 1 + d % 2)
        if (mpz_divisible_ui_p(factors->rest, d)) {
            mpz_set_ui(part, d);
            ok = add_prime(factors, part);
        }
    for (mpz_set(part, factors->rest); ok && mpz_cmp_ui(part, 1) > 0;) {
        if (prime_test_mpz(part)) {
            ok = add_prime(factors, part);
            mpz_set(part, factors->rest);
        } else if (split(divisor, part, effort)) {
            mpz_divexact(part, part, divisor);
            if (mpz_cmp(divisor, part) < 0) mpz_swap(divisor, part);
        } else {
            break;
        }
    }
    mpz_clears(part, divisor, NULL);
    return ok;
}

void factorize_clear(PrimeFactors *factors) {
    for (size_t i = 0; i < factors->count; i++) mpz_clear(factors->items[i]);
    free(factors->items);
    mpz_clear(factors->rest);
}
