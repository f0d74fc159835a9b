// Tests common/: numbers as people type them, text from outside, primes, factoring and orders.
#include <stdlib.h>
#include <string.h>

#include "common/base/encoding.h"
#include "common/math/factorize.h"
#include "common/math/order.h"
#include "common/math/primes.h"
#include "common/protocol/message.h"
#include "tests/unit/support.h"

TEST(typed_numbers_have_their_value) {
    const char *const million[] = {"1000000",    "1,000,000", "1_000_000",  "1e6",
                                   "1E6",        "10^6",      "1e+6",       "0.1e7",
                                   "0001000000", " 1e6\r\n",  "2^20-48576", "999,999+1"};
    for (size_t i = 0; i < COUNT_OF(million); i++) {
        u128 value;
        OK(number_parse_within(&value, million[i], "n", 0, UINT64_MAX, &error));
        assert_u128_equal(value, 1000000);
    }
    u128 value;
    OK(number_parse_within(&value, "2^128-1", "n", 0, ~(u128)0, &error));
    assert_string_equal(number_text(value).text, "340282366920938463463374607431768211455");
}

TEST(mistyped_numbers_are_refused_with_the_cause) {
    const char *const cases[][2] = {
        {"", "not a whole number"},
        {"12x", "not a whole number"},
        {"1.5", "not a whole number"},
        {"1.000", "not a whole number"},
        {"1.25e1", "not a whole"},
        {"1e", "not a whole number"},
        {"1e-3", "not a whole number"},
        {"2^", "not a whole number"},
        {"1__0", "not a whole number"},
        {"1 000", "not a whole number"},
        {"0x10", "not a whole"},
        {"2^3^4", "not a whole number"},
        {"11,13", "comma"},
        {"1009,101", "comma"},
        {"1,", "comma"},
        {"-5", "negative"},
        {"100-200", "A:B"},
        {"10^99999999999", "too large"},
        {"1e99999999999", "too large"},
        {"2^128", "must be from"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        u128 value;
        Error error;
        assert_false(number_parse_within(&value, cases[i][0], "n", 0, ~(u128)0, &error));
        if (!strstr(error.message, cases[i][1]))
            fail_msg("'%s' gave: %s", cases[i][0], error.message);
    }
}

TEST(decimals_round_trip_and_overflow_is_refused) {
    Random random = random_seeded(1);
    for (unsigned bits = 1; bits <= 128; bits++) {
        u128 value = skewed(&random, bits), read;
        Text text = number_text(value);
        const char *at = text.text;
        assert_true(number_read_decimal(&at, &read) && read == value && !*at);
    }
    u128 read;
    const char *too_large = "340282366920938463463374607431768211456";
    assert_false(number_read_decimal(&too_large, &read));
}

TEST(cleaned_text_is_one_line_of_whole_characters) {
    const char *const cases[][2] = {
        {"a\nb\033[2J", "a?b?[2J"},
        {"h\xc3\xa9", "h\xc3\xa9"},
        {"\xc2\x9b", "??"},
        {"\xff\xc3", "??"},
        {"\xed\xa0\x80", "???"},
        {"\xc0\x80", "??"},
        {"123456\xe2\x82\xac", "123456"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char clean[8];
        text_copy_clean(clean, sizeof clean, cases[i][0]);
        assert_string_equal(clean, cases[i][1]);
    }
}

TEST(text_decodes_alike_from_utf8_and_from_either_utf16) {
#define BYTES(literal)                                                                             \
    { literal, sizeof(literal) - 1 }
    const Bytes saved[] = {BYTES("{\xe4\xb8\x8a\n"),    BYTES("\xef\xbb\xbf{\xe4\xb8\x8a\n"),
                           BYTES("\xff\xfe{\0\nN\n\0"), BYTES("\xfe\xff\0{N\n\0\n"),
                           BYTES("{\0\nN\n\0"),         BYTES("\0{N\n\0\n")};
    for (size_t i = 0; i < COUNT_OF(saved); i++) {
        Bytes text;
        assert_true(encoding_convert(&text, NULL, saved[i], NULL));
        OK(encoding_decode(&text, "a.txt", &error));
        assert_string_equal(text.bytes, saved[0].bytes);
        assert_int_equal(text.size, saved[0].size);
        free(text.bytes);
    }
    Bytes torn;
    Error error;
    assert_true(encoding_convert(&torn, NULL, (Bytes){saved[2].bytes, saved[2].size - 1}, NULL));
    assert_false(encoding_decode(&torn, "a.txt", &error));
    assert_non_null(strstr(error.message, "a.txt as UTF-16"));
    free(torn.bytes);
}

TEST(a_prime_walk_meets_every_prime_once) {
    const uint64_t ranges[][2] = {
        {0, 200000}, {4294900000, 4295100000}, {UINT64_MAX - 3000, UINT64_MAX}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        PrimeWalk walk = {0};
        uint64_t p = ranges[i][0], last = ranges[i][1];
        do {
            uint64_t expected = prime_first(p + 1, last);
            p = prime_walk_next(&walk, p + 1, last);
            assert_int_equal(p, expected);
        } while (p);
        prime_walk_clear(&walk);
    }
    assert_int_equal(prime_last(0, UINT64_MAX), UINT64_MAX - 58);
}

TEST(planted_factors_are_recovered) {
    Random random = random_seeded(2);
    mpz_t n;
    mpz_init(n);
    for (int round = 0; round < rounds(150); round++) {
        uint64_t planted[4];
        mpz_set_ui(n, 1);
        for (size_t i = 0; i < COUNT_OF(planted); i++) {
            uint64_t from = (uint64_t)skewed(&random, 2 + (unsigned)random_below(&random, 32));
            planted[i] =
                i && round % 3 == 0 && i % 2 ? planted[i - 1] : prime_first(from, UINT64_MAX);
            mpz_mul_ui(n, n, planted[i]);
        }
        PrimeFactors factors;
        assert_true(factorize(&factors, n, FACTORIZE_MOST));
        assert_int_equal(mpz_cmp_ui(factors.rest, 1), 0);
        for (size_t i = 0; i < factors.count; i++) {
            assert_true(prime_test_mpz(factors.items[i]) && mpz_remove(n, n, factors.items[i]));
            assert_true(!i || mpz_cmp(factors.items[i - 1], factors.items[i]) < 0);
        }
        assert_int_equal(mpz_cmp_ui(n, 1), 0);
        factorize_clear(&factors);
    }
    mpz_clear(n);
}

TEST(orders_agree_with_counting) {
    mpz_t modulus, order;
    mpz_inits(modulus, order, NULL);
    for (unsigned long n = 1; n < 3000; n += 2) {
        unsigned long counted = 1;
        for (unsigned long power = 2 % n; power != 1 % n; power = 2 * power % n) counted++;
        mpz_set_ui(modulus, n);
        OK(order_of_two(order, modulus, &error));
        assert_int_equal(mpz_get_ui(order), counted);
    }
    mpz_clears(modulus, order, NULL);
}

// A result that was judged before an upgrade must be known again after it.
TEST(a_results_digest_is_that_of_its_json) {
    Hit hits[] = {{{0, 0}, 0}, {{UINT64_MAX, ~(u128)0}, UINT64_MAX}};
    for (size_t count = 0; count <= COUNT_OF(hits); count++) {
        Result result = {.lease = {"0123456789abcdef0123456789abcdef"},
                         .tally = {{hits, count, count}, 7},
                         .failure = {"\"hits\":[ \xc3\xa9"}};
        json_t *json = result_write(&result);
        char *text = wire_dump(json);
        Key digest;
        result.seconds = 5;
        OK(result_digest(&result, &digest, &error));
        assert_string_equal(digest.text, key_digest(text).text);
        free(text);
        json_decref(json);
    }
}
