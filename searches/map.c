// What all coverage maps share, and the map of a search that has none of its own.
#include "searches/map.h"

#include <math.h>
#include <stdlib.h>

#include "common/math/number.h"

enum { PERCENTS = 100, USUAL_SLICES = 64, TICKS_OF_K = 4 };

typedef struct {
    Map base;
    const Job *job;
    double work;
} WorkMap;

void map_spread(const Map *map, MapCells *cells, size_t band, double from, double to,
                double weight) {
    const double trace = 1e-9, end = (double)map->slice_count;
    from = fmin(fmax(from, 0), end - trace);
    to = fmin(fmax(to, from + trace), end);
    for (size_t slice = (size_t)from; (double)slice < to; slice++)
        cells->at[band][slice] +=
            weight * (fmin(to, (double)slice + 1) - fmax(from, (double)slice));
}

// Bit levels are halved for as long as they fit, so that every level begins a slice.
void map_cut_slices(Map *map, bool by_bits, u128 from, u128 to) {
    const u128 length = to - from;
    size_t parts = 1;
    while (by_bits && 2 * length * parts <= USUAL_SLICES) parts *= 2;
    const bool has_levels = by_bits && length <= MAP_MOST_SLICES;
    const size_t count = has_levels ? (size_t)length * parts : (size_t)LESSER(length, USUAL_SLICES);
    map->slice_axis = by_bits ? "bit level" : "k";
    map->slice_count = count;
    map->tick_every = has_levels ? LESSER(parts, USUAL_SLICES / 4) : GREATER(count / TICKS_OF_K, 1);
    for (size_t i = 0; i <= count; i++)
        map->edges[i] =
            by_bits ? text_of("%.5g", (double)from + (double)length * (double)i / (double)count)
                    : number_text(from + length / count * i + length % count * i / count);
}

static double percent_before(const WorkMap *map, Point at) {
    Span before = {map->job->line.begin, at};
    if (span_is_empty(before)) return 0;
    return PERCENTS * (job_work(map->job, before) / map->work);
}

static void cover_by_work(const Map *base, Span span, MapCells *cells) {
    const WorkMap *map = (const WorkMap *)base;
    map_spread(base, cells, 0, percent_before(map, span.begin), percent_before(map, span.end), 1);
}

Map *map_open(const Job *job, Error *error) {
    if (job->search->display.map) return job->search->display.map(job, error);
    WorkMap *map = malloc(sizeof *map);
    if (!map) return NO_MEMORY(error);
    *map = (WorkMap){{.band_axis = "",
                      .slice_axis = "share of the work",
                      .band_count = 1,
                      .slice_count = PERCENTS,
                      .tick_every = 10,
                      .cover = cover_by_work},
                     job,
                     job_work(job, job->line)};
    for (int i = 0; i <= PERCENTS; i++) map->base.edges[i] = text_of("%d%%", i);
    return &map->base;
}
