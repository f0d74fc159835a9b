// The coverage map of a job. What is done is never read: it is what the other states leave over.
#include "server/views/coverage.h"

#include <math.h>
#include <stdlib.h>

#include "searches/map.h"
#include "server/ledger/views.h"

enum { WHOLE = 1000 }; // A cell's states are given in thousandths.

typedef struct {
    const Map *map;
    MapCells all, before_frontier, in_state[COVERAGE_COUNT];
} Coverage;

static void take_span(void *context, CoverageState state, Span span, unsigned level) {
    Coverage *coverage = context;
    coverage->in_state[state].least_level = level;
    coverage->map->cover(coverage->map, span, &coverage->in_state[state]);
}

// Any state that is present gets at least a thousandth, so that one parked unit in a million shows.
static int take_share(double part, double all, int *left) {
    int share = part > 0 ? (int)fmin(fmax(round(WHOLE * part / all), 1), *left) : 0;
    *left -= share;
    return share;
}

static json_t *cell_of(const Coverage *coverage, size_t band, size_t slice) {
    double all = coverage->all.at[band][slice], done = all;
    if (all <= 0) return json_null();
    for (size_t state = 0; state < COVERAGE_COUNT; state++)
        done -= coverage->in_state[state].at[band][slice];
    // A sliver of done work is lost in the rounding of that difference, unless it is at the front.
    bool has_done =
        done > 1e-9 * all || (coverage->before_frontier.at[band][slice] > 0 &&
                              coverage->in_state[COVERAGE_OPEN].at[band][slice] > all / 2);
    static const CoverageState rarest_first[] = {COVERAGE_PARKED, COVERAGE_LEASED, COVERAGE_OPEN,
                                                 COVERAGE_CHECKED};
    int shares[COVERAGE_COUNT], left = WHOLE - has_done;
    for (size_t i = 0; i < COVERAGE_COUNT; i++) {
        CoverageState state = rarest_first[i];
        shares[state] = take_share(coverage->in_state[state].at[band][slice], all, &left);
    }
    left += has_done;
    return json_pack("[i, i, i, i, i]", shares[COVERAGE_CHECKED], left, shares[COVERAGE_PARKED],
                     shares[COVERAGE_LEASED], shares[COVERAGE_OPEN]);
}

static json_t *band_of(const Coverage *coverage, size_t band) {
    const Map *map = coverage->map;
    json_t *cells = json_array();
    for (size_t slice = 0; slice < map->slice_count; slice++)
        wire_append(&cells, cell_of(coverage, band, slice));
    const char *last = map->bands[band].last.text;
    return json_pack("{s:s, s:s?, s:o}", "first", map->bands[band].first.text, "last",
                     *last ? last : NULL, "cells", cells);
}

static json_t *describe(const Coverage *coverage, int64_t job) {
    const Map *map = coverage->map;
    json_t *bands = json_array(), *edges = json_array();
    for (size_t i = 0; i < map->band_count; i++) wire_append(&bands, band_of(coverage, i));
    for (size_t i = 0; i <= map->slice_count; i++)
        wire_append(&edges, json_string(map->edges[i].text));
    return json_pack("{s:I, s:s, s:s, s:o, s:I, s:o}", "job", (json_int_t)job, "band_axis",
                     map->band_axis, "slice_axis", map->slice_axis, "edges", edges, "tick_every",
                     (json_int_t)map->tick_every, "bands", bands);
}

json_t *coverage_of(Ledger *ledger, const Job *job, int64_t id, Error *error) {
    Map *map = map_open(job, error);
    if (!map) return NULL;
    Coverage *coverage = calloc(1, sizeof *coverage);
    json_t *json = NULL;
    if (coverage) {
        coverage->map = map;
        map->cover(map, job->line, &coverage->all);
        const JobTotals totals = ledger_job_totals(ledger, id);
        const Span front = {job->line.begin, totals.frontier};
        if (totals.work_done > 0 && !span_is_empty(front))
            map->cover(map, front, &coverage->before_frontier);
        ledger_view_coverage(ledger, id, (CoverageSink){take_span, coverage});
        json = describe(coverage, id);
    }
    free(coverage);
    free(map);
    return json ? json : NO_MEMORY(error);
}
