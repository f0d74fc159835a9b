// The Fibonacci search's row in the table of searches, and the description of its numbers.
#include "searches/fibonacci/fibonacci.h"

#include "common/math/number.h"
#include "searches/progression/progression.h"

static void number(const Family *family, mpz_t f, uint64_t n) {
    (void)family;
    mpz_fib_ui(f, n);
}

// Sets f to F(n) mod m, by F(2k) = F(k) (2 F(k + 1) - F(k)) and F(2k + 1) = F(k)^2 + F(k + 1)^2.
// The kernels use the Lucas numbers instead.
static void reduce(mpz_t f, const mpz_t n, const mpz_t m) {
    mpz_t next, odd;
    mpz_set_ui(f, 0);
    mpz_init_set_ui(next, 1);
    mpz_init(odd);
    for (mp_bitcnt_t bit = mpz_sizeinbase(n, 2); bit--;) {
        mpz_mul(odd, f, f);
        mpz_addmul(odd, next, next);
        mpz_mul_2exp(next, next, 1);
        mpz_sub(next, next, f);
        mpz_mul(f, f, next);
        if (mpz_tstbit(n, bit)) mpz_add(f, f, odd), mpz_swap(f, odd);
        mpz_mod(f, f, m);
        mpz_mod(next, odd, m);
    }
    mpz_clears(next, odd, NULL);
}

// Returns 5 F(n) mod q. The 5 adds no false divisors: no candidate is 5 times a divisor, as both
// are +-1 (mod 2n).
static u128 residue(const Family *family, uint64_t n, u128 q) {
    (void)family;
    const mp_limb_t index_limb = n, limbs[] = {(mp_limb_t)q, (mp_limb_t)(q >> 64)};
    mpz_t index, modulus, f;
    mpz_init(f);
    reduce(f, mpz_roinit_n(index, &index_limb, 1), mpz_roinit_n(modulus, limbs, 2));
    mpz_mul_ui(f, f, 5);
    mpz_mod(f, f, modulus);
    u128 result = number_from_mpz(f);
    mpz_clear(f);
    return result;
}

static const Family FAMILY = {
    .prefix = 'F',
    .full_name = "Fibonacci",
    .row_name = "index",
    .least_row = 3,
    .largest_small = 371,
    .above = MOD_40(1) | MOD_40(9) | MOD_40(21) | MOD_40(29),
    .below = MOD_40(13) | MOD_40(17) | MOD_40(33) | MOD_40(37),
    .number = number,
    .residue = residue,
};

static Job *open_job(const json_t *spec, Error *error) {
    return progression_open(&FIBONACCI, spec, error);
}

static char *name_of(const char *plain, Error *error) {
    return progression_name(&FAMILY, plain, error);
}

static bool divides(const char *name, const mpz_t divisor, bool *answer, Error *error) {
    mpz_t index, f;
    mpz_inits(index, f, NULL);
    bool ok = progression_read_name(&FAMILY, name, index, error);
    if (ok) {
        reduce(f, index, divisor);
        *answer = !mpz_sgn(f);
    }
    mpz_clears(index, f, NULL);
    return ok;
}

static const char *const BENCH_SPECS[] = {
    PROGRESSION_SPEC("fibonacci", "140000041", "bits", "75:76"), NULL};
static const SearchNumbers NUMBERS = {
    .form = "F19 for a Fibonacci number",
    .kind = "the Fibonacci number",
    .other_reading = "A Fermat number is written 2^2^5+1.",
    .name = name_of,
    .divides = divides,
};

const Search FIBONACCI = {
    .name = "fibonacci",
    PROGRESSION_SEARCH(open_job),
    .family = &FAMILY,
    .scan = &FIBONACCI_SCAN,
    .first_work = 1e7,
    .command.usage = "INDEX... (--bits A:B | --k A:B) [OPTION...]",
    .command.summary = "Prime factors q = 2kn +- 1 of Fibonacci numbers, F(n).",
    .command.details = "An INDEX is a prime, or a range A:B of them. " HELP_ON_RANGES,
    .command.example = "3:100 --bits 30",
    .command.bench_specs = BENCH_SPECS,
    .numbers = &NUMBERS,
};
