// The main() of every C unit test, and the helpers that support.h declares.
#include "tests/unit/support.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/protocol/wire.h"
#include "searches/table.h"
#include "worker/devices.h"

static const Search *shared_search;
static Scanner *shared_scanner;
static struct CMUnitTest tests[64];
static size_t count;

void enter_test(struct CMUnitTest test) {
    if (count == COUNT_OF(tests)) abort();
    tests[count++] = test;
}

// With --list, this prints the tests' names. With a name it runs that test, and otherwise all.
int main(int argc, char **argv) {
    if (argc > 1 && !strcmp(argv[1], "--list")) {
        for (size_t i = 0; i < count; i++) puts(tests[i].name);
        return 0;
    }
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    if (sodium_init() < 0) return 1;
    int failures = _cmocka_run_group_tests(argv[0], tests, count, NULL, NULL);
    if (shared_scanner) shared_search->scan->close(shared_scanner);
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

FILE *open_vectors(VectorSet set, const char *name) {
    const char *folder = set == VECTORS_SAMPLE ? "tests/vectors" : getenv("DIVVY_VECTORS");
    Path path;
    OK(path_format(&path, &error, "%s/%s", folder ? folder : ".", name));
    FILE *file = fopen(path.text, "r");
    if (!file) {
        if (set == VECTORS_SAMPLE) fail_msg("cannot open %s: run from the top folder", path.text);
        print_message("needs the full %s in the folder $DIVVY_VECTORS\n", name);
        skip();
        abort(); // skip() does not return.
    }
    char header[128];
    assert_non_null(fgets(header, sizeof header, file));
    return file;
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

// The k-th power of the matrix is (a + b, a; a, b), where a = F(k) and b = F(k - 1).
u128 five_fibonacci(uint64_t n, u128 q) {
    mpz_t a, b, square, modulus;
    mpz_inits(a, square, modulus, NULL);
    mpz_init_set_ui(b, 1);
    number_to_mpz(modulus, q);
    for (unsigned bit = u128_bits(n); bit--;) {
        mpz_mul(square, a, a);
        mpz_mul(a, a, b);
        mpz_mul(b, b, b);
        mpz_add(b, b, square);
        mpz_addmul_ui(square, a, 2);
        if (n >> bit & 1) mpz_add(b, b, square), mpz_swap(b, square);
        mpz_mod(a, square, modulus);
        mpz_mod(b, b, modulus);
    }
    mpz_mul_ui(a, a, 5);
    mpz_mod(a, a, modulus);
    u128 result = number_from_mpz(a);
    mpz_clears(a, b, square, modulus, NULL);
    return result;
}

json_t *mersenne_spec(const char *exponents, const char *key, const char *range, bool stop) {
    return json_pack("{s:s, s:[s], s:s, s:b}", "search", "mersenne", "exponents", exponents, key,
                     range, "stop_after_factor", stop);
}

static Job *open_spec(json_t *spec) {
    Job *job;
    OK(job = job_open(searches_all(), spec, &error));
    json_decref(spec);
    return job;
}

Job *family_job(const char *search, const char *rows, const char *key, const char *range) {
    json_t *spec = mersenne_spec(rows, key, range, false);
    json_object_set_new(spec, "search", json_string(search));
    return open_spec(spec);
}

Job *family_window(const char *search, uint64_t p, u128 k_begin, u128 k_end) {
    return family_job(search, number_text(p).text, "k",
                      text_of("%s:%s", number_text(k_begin).text, number_text(k_end).text).text);
}

Job *mersenne_job(const char *exponents, const char *key, const char *range) {
    return family_job("mersenne", exponents, key, range);
}

Job *mersenne_window(uint64_t p, u128 k_begin, u128 k_end) {
    return family_window("mersenne", p, k_begin, k_end);
}

json_t *trimod_spec(const char *tower, const char *primes, const char *offset) {
    return json_pack("{s:s, s:s, s:s, s:s}", "search", "trimod", "tower", tower, "primes", primes,
                     "offset", offset);
}

Job *trimod_job(const char *tower, uint64_t begin, u128 end, const char *offset) {
    Text primes = text_of("%s:%s", number_text(begin).text, number_text(end).text);
    return open_spec(trimod_spec(tower, primes.text, offset));
}

u128 true_canary(const Job *job, Span span) {
    u128 canary = 0;
    OK(job_canary(job, span, &canary, &error));
    return canary;
}

Device test_device(void) {
    const char *choice = getenv("DIVVY_TEST_DEVICE");
    static DeviceList devices;
    if (!devices.count) OK(devices_choose(&devices, choice ? choice : "cpu:2", false, &error));
    return devices.items[0];
}

Scanner *test_scanner(const Search *search) {
    if (shared_search == search) return shared_scanner;
    if (shared_scanner) shared_search->scan->close(shared_scanner);
    Device device = test_device();
    shared_search = search;
    OK(shared_scanner = search->scan->open(&device, &error));
    return shared_scanner;
}

Tally scan(const Job *job, Span span, ScanOptions options) {
    Tally tally = {0};
    OK(job_scan(job, test_scanner(job->search), span, &options, &tally, &error) == SCAN_DONE);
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

Tags tags_for_all(void) {
    Tags tags = {.width = TAG_SLOT_BITS};
    for (unsigned slot = 0; slot < TAG_SLOTS; slot++) tags.slots[slot] = slot;
    return tags;
}

void check_splits(Job *job, Random *random, unsigned shallowest, unsigned deepest) {
    Challenge challenge;
    OK(job_challenge(job, job->line, random, &challenge, &error));
    Tally whole = scan(job, job->line, (ScanOptions){.tags = challenge.tags}), sum = {0};
    Judgement judgement;
    OK(judge_tally(job, job->line, &challenge, &whole, &judgement, &error));
    if (judgement.fault.kind) fail_msg("%s: %s", job->title.text, judgement.fault.message);

    const char *const *kernels = job->search->scan->kernels;
    size_t kernel_count = 0;
    while (kernels[kernel_count]) kernel_count++;
    double work = job_work(job, job->line);
    for (Span rest = job->line; !span_is_empty(rest);) {
        double share = random_fraction(random);
        Span piece = {rest.begin, job_cut(job, rest, work * share * share)};
        unsigned depth_bits = shallowest + (unsigned)random_below(random, deepest - shallowest + 1);
        ScanOptions options = {.tags = challenge.tags,
                               .kernel = kernels[random_below(random, kernel_count)],
                               .sieve_limit = (uint32_t)skewed(random, depth_bits)};
        Tally part = scan(job, piece, options);
        OK(tally_add(&sum, &part, &error));
        tally_clear(&part);
        rest.begin = piece.end;
    }
    assert_tallies_equal(&sum, &whole);
    judgement_clear(&judgement);
    tally_clear(&whole);
    tally_clear(&sum);
    challenge_clear(&challenge);
    job_close(job);
}

const char *const *sweep_kernels(void) {
    static const char *const names[BACKEND_COUNT][5] = {
        [BACKEND_CPU] = {"fp64", "int", "mixed"},
        [BACKEND_CUDA] = {"fp64", "int", "mixed", "fp32"},
        [BACKEND_OPENCL] = {"int", "fp32"},
    };
    return names[test_device().backend];
}

void skip_without_gpu(void) {
    if (test_device().is_gpu) return;
    print_message("needs a GPU: run make test-gpu\n");
    skip();
}

FindingList scan_and_judge(const Job *job, const char *kernel, Random *random) {
    Challenge challenge;
    OK(job_challenge(job, job->line, random, &challenge, &error));
    Tally tally = scan(job, job->line, (ScanOptions){.tags = challenge.tags, .kernel = kernel});
    Judgement judgement;
    OK(judge_tally(job, job->line, &challenge, &tally, &judgement, &error));
    if (judgement.fault.kind) fail_msg("%s: %s", job->title.text, judgement.fault.message);
    tally_clear(&tally);
    challenge_clear(&challenge);
    return judgement.provisional.count ? judgement.provisional : judgement.findings;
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
