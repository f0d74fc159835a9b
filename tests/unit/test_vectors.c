// Factors that were found elsewhere, on the device under test. The tables are not part of the
// project: $DIVVY_VECTORS names their folder.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/list.h"
#include "tests/unit/support.h"

static const char *const KERNELS[] = {"fp64", "int", "mixed"};

// Rows of "exponent,factor", held as points.
typedef struct {
    Point *items;
    size_t count, capacity;
} Table;

static Table read_table(const char *name) {
    FILE *file = open_vectors(name);
    Table table = {0};
    char line[128];
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, ",")] = ':';
        const char *at = line;
        Point row;
        assert_true(point_read(&at, &row) && LIST_PUSH(&table, row));
    }
    fclose(file);
    assert_true(table.count > 100);
    return table;
}

static bool table_has(const Table *table, Point row) {
    for (size_t i = 0; i < table->count; i++)
        if (point_equal(table->items[i], row)) return true;
    return false;
}

// The factor lands anywhere in its window, and so in any class.
static Job *window_around(const char *search, Point row, Random *random) {
    const u128 reach = test_device().backend != BACKEND_CPU ? 20000000 : 30000,
               k = (row.column / 2 + 1) / row.row;
    return family_window(search, row.row, k - random_below(random, LESSER(k, reach)),
                         k + 1 + random_below(random, reach));
}

static void check_known(const char *search) {
    Table table = read_table(text_of("%s_factors.csv", search).text);
    Random random = random_seeded(1);
    for (size_t i = 0; i < COUNT_OF(KERNELS) * table.count; i++) {
        Point row = table.items[i / COUNT_OF(KERNELS)];
        Job *job = window_around(search, row, &random);
        FindingList found = scan_and_judge(job, KERNELS[i % COUNT_OF(KERNELS)], &random);
        if (!findings_have(&found, row.row, row.column))
            fail_msg("missed %s", point_text(row).text);
        findings_clear(&found);
        job_close(job);
    }
    free(table.items);
}

TEST(every_known_factor_is_found_by_each_kernel) {
    check_known("mersenne");
}

TEST(every_known_wagstaff_factor_is_found_by_each_kernel) {
    check_known("wagstaff");
}

// The job must give each row in `wanted` whose factor is at most `most`, and only rows of the
// table.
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

// Every prime below `rows_end` is in the table.
static void check_complete(const char *search, uint64_t rows_end) {
    Table table = read_table(text_of("%s_complete.csv", search).text);
    Random random = random_seeded(2);
    unsigned bits = test_device().backend != BACKEND_CPU ? 42 : 31;
    for (size_t k = 0; k < COUNT_OF(KERNELS); k++) {
        Job *all = family_job(search, text_of("2:%s", number_text(rows_end).text).text, "bits",
                              text_of("0:%u", bits).text);
        check_exactly(&table, all, KERNELS[k], (Span){{0, 0}, {rows_end, 0}}, u128_ones(bits),
                      &random);
        for (const Point *row = table.items; row < table.items + table.count; row++)
            check_exactly(&table, window_around(search, *row, &random), KERNELS[k],
                          (Span){*row, point_next(*row)}, row->column, &random);
    }
    free(table.items);
}

TEST(small_exponents_give_exactly_their_factors) {
    check_complete("mersenne", 242);
}

TEST(small_fibonacci_indices_give_exactly_their_factors) {
    check_complete("fibonacci", 332);
}
