// Checks that every kernel of the device under test finds factors that were found without divvy.
// tests/vectors/README.md describes the tables.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/list.h"
#include "tests/unit/support.h"

// Each line "exponent,factor" is held as a point, whose column is the factor and not its k.
typedef struct {
    Point *items;
    size_t count, capacity;
} Table;

static Table read_table(VectorSet set, const char *name) {
    FILE *file = open_vectors(set, name);
    Table table = {0};
    char line[128];
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, ",")] = ':';
        const char *at = line;
        Point row;
        assert_true(point_read(&at, &row) && LIST_PUSH(&table, row));
    }
    fclose(file);
    assert_true(table.count > (set == VECTORS_FULL ? 100 : 3));
    return table;
}

static bool table_has(const Table *table, Point row) {
    for (size_t i = 0; i < table->count; i++)
        if (point_equal(table->items[i], row)) return true;
    return false;
}

// Returns a job over a short range of k that holds the factor, at a random place in the range.
static Job *window_around(const char *search, Point row, Random *random) {
    const u128 margin = test_device().is_gpu ? 20000000 : 30000, k = (row.column / 2 + 1) / row.row;
    return family_window(search, row.row, k - random_below(random, LESSER(k, margin)),
                         k + 1 + random_below(random, margin));
}

// The first kernel's tally must pass the coordinator's checks and hold the factor. Each other
// kernel must give the same tally.
static void check_factor(const char *search, Point row, Random *random) {
    Job *job = window_around(search, row, random);
    Challenge challenge;
    OK(job_challenge(job, job->line, random, &challenge, &error));
    Tally first =
        scan(job, job->line, (ScanOptions){.tags = challenge.tags, .kernel = *sweep_kernels()});
    Judgement judgement;
    OK(judge_tally(job, job->line, &challenge, &first, &judgement, &error));
    if (judgement.fault.kind) fail_msg("%s: %s", job->title.text, judgement.fault.message);
    if (!findings_have(&judgement.findings, row.row, row.column))
        fail_msg("missed %s", point_text(row).text);
    for (const char *const *kernel = sweep_kernels() + 1; *kernel; kernel++) {
        Tally other =
            scan(job, job->line, (ScanOptions){.tags = challenge.tags, .kernel = *kernel});
        assert_tallies_equal(&other, &first);
        tally_clear(&other);
    }
    judgement_clear(&judgement);
    tally_clear(&first);
    challenge_clear(&challenge);
    job_close(job);
}

static void check_known(VectorSet set, const char *search) {
    Table table = read_table(set, text_of("%s_factors.csv", search).text);
    Random random = random_seeded(1);
    for (size_t i = 0; i < table.count; i++) check_factor(search, table.items[i], &random);
    free(table.items);
}

TEST(the_sample_of_known_factors_is_found_by_each_kernel) {
    check_known(VECTORS_SAMPLE, "mersenne");
    check_known(VECTORS_SAMPLE, "wagstaff");
    check_known(VECTORS_SAMPLE, "fibonacci");
}

TEST(every_known_factor_is_found_by_each_kernel) {
    check_known(VECTORS_FULL, "mersenne");
}

TEST(every_known_wagstaff_factor_is_found_by_each_kernel) {
    check_known(VECTORS_FULL, "wagstaff");
}

// The job must find each of the table's factors that lies in `wanted` and is at most `most`, and
// nothing that the table lacks. This closes the job.
static void check_exactly(const Table *table, Job *job, const char *kernel, Span wanted, u128 most,
                          Random *random) {
    FindingList found = scan_and_judge(job, kernel, random);
    for (const Point *row = table->items; row < table->items + table->count; row++)
        if (span_holds(wanted, *row) && row->column <= most &&
            !findings_have(&found, row->row, row->column))
            fail_msg("missed %s", point_text(*row).text);
    for (const Finding *finding = found.items; finding < found.items + found.count; finding++) {
        Point row = {finding->at.row, finding_factor(finding)};
        if (!table_has(table, row)) fail_msg("%s is not a prime factor", point_text(row).text);
    }
    findings_clear(&found);
    job_close(job);
}

// The table lists all the factors for each prime exponent or index below `rows_end`.
static void check_complete(VectorSet set, const char *search, uint64_t rows_end) {
    Table table = read_table(set, text_of("%s_complete.csv", search).text);
    Random random = random_seeded(2);
    unsigned bits = test_device().is_gpu ? 42 : 31;
    for (const char *const *kernel = sweep_kernels(); *kernel; kernel++) {
        Job *all = family_job(search, text_of("2:%s", number_text(rows_end).text).text, "bits",
                              text_of("0:%u", bits).text);
        check_exactly(&table, all, *kernel, (Span){{0, 0}, {rows_end, 0}}, u128_ones(bits),
                      &random);
        for (const Point *row = table.items; row < table.items + table.count; row++)
            check_exactly(&table, window_around(search, *row, &random), *kernel,
                          (Span){*row, point_next(*row)}, row->column, &random);
    }
    free(table.items);
}

TEST(the_sample_of_small_numbers_gives_exactly_their_factors) {
    check_complete(VECTORS_SAMPLE, "mersenne", 31);
    check_complete(VECTORS_SAMPLE, "fibonacci", 37);
}

TEST(small_exponents_give_exactly_their_factors) {
    check_complete(VECTORS_FULL, "mersenne", 242);
}

TEST(small_fibonacci_indices_give_exactly_their_factors) {
    check_complete(VECTORS_FULL, "fibonacci", 332);
}
