// What the unit tests share.
#include "tests/unit/support.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/wire.h"
#include "kernels/mersenne/mersenne.h"
#include "kernels/table.h"
#include "worker/devices.h"

static Scanner *shared_scanner;
static struct CMUnitTest tests[64];
static size_t count;

void enter_test(struct CMUnitTest test) {
    if (count == COUNT_OF(tests)) abort();
    tests[count++] = test;
}

// With --list, prints the tests' names. With a name, runs that test. With nothing, runs all.
int main(int argc, char **argv) {
    if (argc > 1 && !strcmp(argv[1], "--list")) {
        for (size_t i = 0; i < count; i++) puts(tests[i].name);
        return 0;
    }
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    if (sodium_init() < 0) return 1;
    int failures = _cmocka_run_group_tests(argv[0], tests, count, NULL, NULL);
    if (shared_scanner) MERSENNE_SCAN.close(shared_scanner);
    return failures != 0;
}

int rounds(int usual) {
    const char *times = getenv("DIVVY_TEST_ROUNDS");
    return usual * (times ? (int)strtol(times, NULL, 10) : 1);
}

u128 skewed(Random *random, unsigned bits) {
    u128 top = (u128)1 << (bits - 1), rest = random_below(random, top);
    u128 few = rest & u128_ones((unsigned)random_below(random, bits));
    switch (random_word(random) % 6) {
    case 0: return top + few;
    case 1: return top + (top - 1 - few);
    case 2: return top + (rest - few);
    case 3: return top + (rest | u128_ones(u128_bits(few)));
    default: return top + rest;
    }
}

u128 power_of_two(uint64_t p, u128 q) {
    mpz_t power, modulus;
    mpz_init_set_ui(power, 2);
    mpz_init(modulus);
    number_to_mpz(modulus, q);
    mpz_powm_ui(power, power, p, modulus);
    u128 result = number_from_mpz(power);
    mpz_clears(power, modulus, NULL);
    return result;
}

json_t *mersenne_spec(const char *exponents, const char *key, const char *range, bool stop) {
    return json_pack("{s:s, s:[s], s:s, s:b}", "search", "mersenne", "exponents", exponents, key,
                     range, "stop_after_factor", stop);
}

Job *mersenne_job(const char *exponents, const char *key, const char *range) {
    json_t *spec = mersenne_spec(exponents, key, range, false);
    Job *job;
    OK(job = job_open(searches_all(), spec, &error));
    json_decref(spec);
    return job;
}

Job *mersenne_window(uint64_t p, u128 k_begin, u128 k_end) {
    return mersenne_job(number_text(p).text, "k",
                        text_of("%s:%s", number_text(k_begin).text, number_text(k_end).text).text);
}

Device test_device(void) {
    const char *choice = getenv("DIVVY_TEST_DEVICE");
    DeviceList devices;
    OK(devices_choose(&devices, choice ? choice : "cpu:2", &error));
    return devices.items[0];
}

Scanner *test_scanner(void) {
    if (shared_scanner) return shared_scanner;
    Device device = test_device();
    OK(shared_scanner = MERSENNE_SCAN.open(&device, &error));
    return shared_scanner;
}

Tally scan(const Job *job, Span span, ScanOptions options) {
    Tally tally = {0};
    OK(job_scan(job, test_scanner(), span, &options, &tally, &error) == SCAN_DONE);
    return tally;
}

void assert_tallies_equal(const Tally *a, const Tally *b) {
    assert_u128_equal(a->canary, b->canary);
    assert_int_equal(a->hits.count, b->hits.count);
    for (size_t i = 0; i < a->hits.count; i++) {
        assert_string_equal(point_text(a->hits.items[i].at).text,
                            point_text(b->hits.items[i].at).text);
        assert_int_equal(a->hits.items[i].value, b->hits.items[i].value);
    }
}

FindingList scan_and_judge(const Job *job, const char *kernel, Random *random) {
    Challenge challenge;
    OK(job->search->host->challenge(job, job->line, random, &challenge, &error));
    Tally tally = scan(job, job->line, (ScanOptions){.tags = challenge.tags, .kernel = kernel});
    Judgement judgement;
    OK(judge_tally(job, job->line, &challenge, &tally, &judgement, &error));
    if (judgement.fault.kind) fail_msg("%s: %s", job->title.text, judgement.fault.message);
    tally_clear(&tally);
    challenge_clear(&challenge);
    return judgement.findings;
}

u128 finding_factor(const Finding *finding) {
    u128 factor = 0;
    OK(wire_decimal(finding->entry, "factor", &factor, &error));
    return factor;
}

bool findings_have(const FindingList *findings, uint64_t p, u128 factor) {
    for (const Finding *found = findings->items; found < findings->items + findings->count; found++)
        if (!strcmp(found->list, LIST_FACTORS) && found->at.row == p &&
            finding_factor(found) == factor)
            return true;
    return false;
}
