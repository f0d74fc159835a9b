// Tests the dashboard's coverage maps. The parts of a span must add up to the whole, and a
// candidate must land in the cell that its labels name.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "searches/progression/job.h"
#include "searches/progression/map.h"
#include "searches/table.h"
#include "tests/unit/support.h"

// The last three jobs have too many exponents to list.
static const struct {
    const char *exponents, *key, *range;
} JOBS[] = {
    {"67", "bits", "1:40"},
    {"2:200", "bits", "1:34"},
    {"140000041", "bits", "75:76"},
    {"1e6:1001000", "k", "1e18:1e18+7"},
    {"1e8:100020000", "bits", "1:128"},
    {"2^64-59", "bits", "70:128"},
    {"2:1e6", "bits", "1:30"},
    {"1e8:2e8", "bits", "70:73"},
    {"2^63:2^64", "k", "1:1e9"},
};

static void check_sum(Job *job, Random *random) {
    Map *map;
    OK(map = map_open(job, &error));
    assert_in_range(map->band_count, 1, MAP_MOST_BANDS);
    assert_in_range(map->slice_count, 1, MAP_MOST_SLICES);
    MapCells whole = {0}, parts = {0};
    map->cover(map, job->line, &whole);
    Span rest = job->line;
    double work = job_work(job, rest);
    for (int i = 0; i < 12 && !span_is_empty(rest); i++) {
        Point end = job_cut(job, rest, work * pow(random_fraction(random), 9) / 4);
        map->cover(map, (Span){rest.begin, end}, &parts);
        rest.begin = end;
    }
    if (!span_is_empty(rest)) map->cover(map, rest, &parts);
    double total = 0;
    for (size_t band = 0; band < map->band_count; band++)
        for (size_t slice = 0; slice < map->slice_count; slice++) {
            double wanted = whole.at[band][slice];
            assert_true(fabs(parts.at[band][slice] - wanted) <= 1e-6 * fmax(wanted, 1));
            total += wanted;
        }
    assert_true(total > 1e-3);
    free(map);
    job_close(job);
}

TEST(the_parts_of_any_split_cover_what_the_whole_does) {
    Random random = random_seeded(7);
    for (size_t i = 0; i < COUNT_OF(JOBS); i++)
        check_sum(mersenne_job(JOBS[i].exponents, JOBS[i].key, JOBS[i].range), &random);
    SearchTable searches = searches_all();
    for (size_t i = 0; i < searches.count; i++) {
        Job *job;
        OK(job = job_open_text(searches, searches.items[i]->scan->known[0].spec, &error));
        check_sum(job, &random);
    }
}

static void check_place(const Map *map, const ProgressionJob *job, Point at) {
    MapCells cells = {0};
    map->cover(map, (Span){at, point_next(at)}, &cells);
    size_t count = map->band_count * MAP_MOST_SLICES, first = 0;
    while (first < count && cells.at[first / MAP_MOST_SLICES][first % MAP_MOST_SLICES] == 0)
        first++;
    assert_true(first < count);
    size_t band = first / MAP_MOST_SLICES, slice = first % MAP_MOST_SLICES;
    const char *least = map->bands[band].first.text, *most = map->bands[band].last.text;
    assert_in_range(at.row, strtoull(least, NULL, 10), strtoull(*most ? most : least, NULL, 10));
    long double q = (long double)(2 * at.column * at.row + 1),
                value = job->by_bits ? log2l(q) : (long double)at.column, slack = 0.001L;
    assert_true(value >= strtold(map->edges[slice].text, NULL) - slack);
    assert_true(value <= strtold(map->edges[slice + 1].text, NULL) + slack);
}

TEST(one_candidate_shows_in_the_cell_that_is_labelled_with_it) {
    Random random = random_seeded(8);
    for (size_t i = 0; i < COUNT_OF(JOBS); i++) {
        Job *job = mersenne_job(JOBS[i].exponents, JOBS[i].key, JOBS[i].range);
        Map *map;
        OK(map = progression_map(job, &error));
        uint64_t first = job->line.begin.row, last = job->line.end.row - 1;
        for (int round = 0; round < rounds(40); round++) {
            uint64_t p =
                prime_first(first + (uint64_t)random_below(&random, last - first + 1), last);
            Row row;
            assert_true(progression_row(job, p, &row));
            if (row.k_begin < row.k_end)
                check_place(map, progression_of(job),
                            (Point){p, random_by_log(&random, row.k_begin, row.k_end)});
        }
        free(map);
        job_close(job);
    }
}
