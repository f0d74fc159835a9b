// Draws the dashboard's coverage map (searches/map.h) for a job over wide candidates. Its bands are
// rows or runs of rows, and its slices are ranges of k or of bits.
#include "searches/map.h"

#include <math.h>
#include <stdlib.h>

#include "common/math/number.h"
#include "searches/wide/wide.h"

typedef struct {
    Map base;
    const WideJob *job;
    size_t bands[WIDE_ROWS];
} WideMap;

// Returns where a candidate lies, measured in slices.
static double position(const WideMap *map, uint64_t row, u128 k) {
    const WideJob *job = map->job;
    const double m = ldexp(1, (int)(row + job->family->extra_bits)) - job->family->less;
    const double past =
        job->by_bits ? log2((double)k * m + 1) - (double)job->from : (double)(k - job->from);
    return past / (double)(job->to - job->from) * (double)map->base.slice_count;
}

static void cover(const Map *base, Span span, MapCells *cells) {
    const WideMap *map = (const WideMap *)base;
    for (Row row; wide_next_row(&map->job->base, &span, &row);)
        map_spread(base, cells, map->bands[row.p], position(map, row.p, row.k_begin),
                   position(map, row.p, row.k_end), 1);
}

static void lay_bands(WideMap *map) {
    size_t count = 0, placed = 0;
    for (uint64_t row = 0; row < WIDE_ROWS; row++) count += map->job->rows[row].is_asked;
    const size_t each = (count + MAP_MOST_BANDS - 1) / MAP_MOST_BANDS;
    for (uint64_t row = 0; row < WIDE_ROWS; row++) {
        if (!map->job->rows[row].is_asked) continue;
        const size_t band = map->bands[row] = placed / each;
        *(placed++ % each ? &map->base.bands[band].last : &map->base.bands[band].first) =
            number_text(row);
        map->base.band_count = band + 1;
    }
}

Map *wide_map(const Job *base, Error *error) {
    WideMap *map = calloc(1, sizeof *map);
    if (!map) return NO_MEMORY(error);
    const WideJob *job = map->job = wide_of(base);
    map->base.band_axis = job->family->row_name;
    map->base.cover = cover;
    map_cut_slices(&map->base, job->by_bits, job->from, job->to);
    lay_bands(map);
    return &map->base;
}
