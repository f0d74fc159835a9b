// What all coverage maps share, and the map of a search that has none of its own.
#include "searches/map.h"

#include <math.h>
#include <stdlib.h>

#include "common/math/number.h"

enum { MOST_ROW_SLICES = 100, USUAL_SLICES = 64, TICKS_OF_K = 4 };

typedef struct {
    Map base;
    const Job *job;
    uint64_t rows;
} RowMap;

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

// Within a row, a point is placed by the work that comes before it.
static double position(const RowMap *map, Point at) {
    const Span row = span_overlap(span_of_row(at.row), map->job->line), before = {row.begin, at};
    const double whole = span_is_empty(before) ? 0 : job_work(map->job, row),
                 part = whole > 0 ? fmin(job_work(map->job, before) / whole, 1) : 0;
    return ((double)(at.row - map->job->line.begin.row) + part) / (double)map->rows *
           (double)map->base.slice_count;
}

static void cover_rows(const Map *base, Span span, MapCells *cells) {
    const RowMap *map = (const RowMap *)base;
    if (map->rows)
        map_spread(base, cells, 0, position(map, span.begin), position(map, span.end), 1);
}

Map *map_open(const Job *job, Error *error) {
    const SearchDisplay *display = &job->search->display;
    if (display->map) return display->map(job, error);
    RowMap *map = malloc(sizeof *map);
    if (!map) return NO_MEMORY(error);
    const uint64_t rows = job->line.end.row - job->line.begin.row;
    const size_t count = GREATER(LESSER(rows, MOST_ROW_SLICES), 1);
    *map = (RowMap){{.band_axis = "",
                     .slice_axis = display->row_name ? display->row_name : "row",
                     .band_count = 1,
                     .slice_count = count,
                     .tick_every = count < MOST_ROW_SLICES ? 1 : MOST_ROW_SLICES / 20,
                     .cover = cover_rows},
                    job,
                    rows};
    for (size_t i = 0; i <= count; i++)
        map->base.edges[i] = number_text((u128)job->line.begin.row + display->counts_rows_from_one +
                                         (u128)rows * i / count);
    return &map->base;
}
