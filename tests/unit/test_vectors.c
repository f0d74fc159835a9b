// Factors that were found elsewhere, on the device under test. The tables are not part of the
// project: $DIVVY_VECTORS names their folder.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/list.h"
#include "tests/unit/support.h"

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
static Job *window_around(Point row, Random *random) {
    const u128 reach = test_device().is_gpu ? 20000000 : 50000, k = row.column / 2 / row.row;
    return mersenne_window(row.row, k - random_below(random, LESSER(k, reach)),
                           k + 1 + random_below(random, reach));
}

TEST(every_known_factor_is_found_by_each_kernel) {
    Table table = read_table("mersenne_factors.csv");
    Random random = random_seeded(1);
    for (size_t i = 0; i < 2 * table.count; i++) {
        Point row = table.items[i / 2];
        Job *job = window_around(row, &random);
        FindingList found = scan_and_judge(job, i % 2 ? "int" : "fp64", &random);
        if (!findings_have(&found, row.row, row.column))
            fail_msg("missed %s", point_text(row).text);
        findings_clear(&found);
        job_close(job);
    }
    free(table.items);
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

TEST(small_exponents_give_exactly_their_factors) {
    Table table = read_table("mersenne_complete.csv");
    Random random = random_seeded(2);
    unsigned bits = test_device().is_gpu ? 42 : 33;
    for (int k = 0; k < 2; k++) {
        const char *kernel = k ? "int" : "fp64";
        Job *all = mersenne_job("2:242", "bits", text_of("0:%u", bits).text);
        check_exactly(&table, all, kernel, (Span){{0, 0}, {242, 0}}, u128_ones(bits), &random);
        for (const Point *row = table.items; row < table.items + table.count; row++)
            check_exactly(&table, window_around(*row, &random), kernel,
                          (Span){*row, point_next(*row)}, row->column, &random);
    }
    free(table.items);
}
