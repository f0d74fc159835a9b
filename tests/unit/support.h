// What the C unit tests share: macros on top of cmocka, random operands, reference arithmetic on
// GMP, and helpers that open jobs and scan them on the device under test.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "common/math/number.h"
#include "searches/judge.h"

// Defines a test, and enters it in the list that main() runs.
#define TEST(name)                                                                                 \
    static void name(void **state);                                                                \
    __attribute__((constructor)) static void enter_##name(void) {                                  \
        enter_test((struct CMUnitTest)cmocka_unit_test(name));                                     \
    }                                                                                              \
    static void name(__attribute__((unused)) void **state)
void enter_test(struct CMUnitTest test);

// Fails the test unless the call succeeds. The call's last argument is `&error`.
#define OK(call)                                                                                   \
    do {                                                                                           \
        Error error = {0};                                                                         \
        if (!(call)) {                                                                             \
            fail_msg("%s: %s", #call, error.message);                                              \
            abort(); /* fail_msg does not return, but cmocka does not declare that. */             \
        }                                                                                          \
    } while (0)

#define assert_u128_equal(a, b) assert_string_equal(number_text(a).text, number_text(b).text)

// Returns the usual number of rounds for a property test, times $DIVVY_TEST_ROUNDS.
int rounds(int usual);

// Draws a number of exactly `bits` bits. It is often at or near either end of that range, or has
// long runs of one bit.
u128 skewed(Random *random, unsigned bits);

// Known answers come as a sample in tests/vectors/, and as full tables in $DIVVY_VECTORS.
typedef enum { VECTORS_SAMPLE, VECTORS_FULL } VectorSet;

// Opens a table of known answers and reads past its header. A missing full table skips the test.
FILE *open_vectors(VectorSet set, const char *name);

// Returns 2^p mod q, by GMP.
u128 power_of_two(uint64_t p, u128 q);

// Returns 5 F(n) mod q, by powers of a matrix on GMP.
u128 five_fibonacci(uint64_t n, u128 q);

// `exponents` is one word, and `key` is "bits" or "k".
json_t *mersenne_spec(const char *exponents, const char *key, const char *range, bool stop);
Job *mersenne_job(const char *exponents, const char *key, const char *range);
Job *mersenne_window(uint64_t p, u128 k_begin, u128 k_end);

// These do the same for any search over q = 2kp +- 1.
Job *family_job(const char *search, const char *rows, const char *key, const char *range);
Job *family_window(const char *search, uint64_t p, u128 k_begin, u128 k_end);

// `offset` is one number or a window.
json_t *trimod_spec(const char *tower, const char *primes, const char *offset);
Job *trimod_job(const char *tower, uint64_t begin, u128 end, const char *offset);

u128 true_canary(const Job *job, Span span);

// These return the device that $DIVVY_TEST_DEVICE names, or else the CPU, and a scanner that stays
// open on that device.
Device test_device(void);
Scanner *test_scanner(const Search *search);

Tally scan(const Job *job, Span span, ScanOptions options);
void assert_tallies_equal(const Tally *a, const Tally *b);

// Returns tags that every residue matches.
Tags tags_for_all(void);

// Scans a job whole, and then in random pieces with random kernels and sieve limits. Both ways must
// give the same tally, and the judge must pass it. The two limits are in bits. It closes the job.
void check_splits(Job *job, Random *random, unsigned shallowest, unsigned deepest);

void skip_without_gpu(void);

// Returns the names of the device's kernels for q = 2kp +- 1. NULL ends the list.
const char *const *sweep_kernels(void);

// Scans a whole job under fresh ringers, requires the judge to pass it, and returns the factors.
FindingList scan_and_judge(const Job *job, const char *kernel, Random *random);
u128 finding_factor(const Finding *finding);
bool findings_have(const FindingList *findings, uint64_t p, u128 factor);
