// Draws the dashboard's coverage map (searches/map.h) for a job over q = 2kp +- 1. Its bands are
// ranges of exponents, and its slices are bit levels or ranges of k.
#include "searches/progression/map.h"

#include <math.h>
#include <stdlib.h>

#include "common/math/number.h"
#include "searches/progression/job.h"

enum { MOST_LISTED = 4096 }; // A job with more exponents than this is drawn by their density.

// A stripe is a run of neighbouring exponents in one band. Each whole number from `first` to `last`
// counts as `weight` of an exponent, and has its candidates from `left` to `right`, which are
// measured in slices.
typedef struct {
    uint64_t first, last;
    double weight, left, right;
    size_t band;
} Stripe;

typedef struct {
    Map base;
    const ProgressionJob *job;
    size_t count;
    Stripe stripes[]; // The stripes ascend.
} ProgressionMap;

static double position(const ProgressionMap *map, uint64_t p, u128 k) {
    const ProgressionJob *job = map->job;
    double past = job->by_bits ? log2(2 * (double)k * (double)p + 1) - (double)job->from
                               : (double)(k - LESSER(k, job->from));
    return past / (double)(job->to - job->from) * (double)map->base.slice_count;
}

static double position_in(const ProgressionMap *map, const Stripe *stripe, Point at) {
    return fmin(fmax(position(map, at.row, at.column), stripe->left), stripe->right);
}

// A span is the end of one row, some whole rows, and the start of another.
static void cover_stripe(const ProgressionMap *map, const Stripe *whole, Span span,
                         MapCells *cells) {
    Stripe above = *whole, *stripe = &above;
    if (cells->least_level)
        above.left = fmax(above.left, ((double)cells->least_level - (double)map->job->from) /
                                          (double)(map->job->to - map->job->from) *
                                          (double)map->base.slice_count);
    span = span_overlap(span, (Span){{stripe->first, 0}, {stripe->last + 1, 0}});
    if (span_is_empty(span) || stripe->left >= stripe->right) return;
    const Map *base = &map->base;
    double from = position_in(map, stripe, span.begin), to = position_in(map, stripe, span.end);
    if (span.begin.row == span.end.row) {
        map_spread(base, cells, stripe->band, from, to, stripe->weight);
        return;
    }
    double whole_rows = (double)(span.end.row - span.begin.row - 1);
    map_spread(base, cells, stripe->band, from, stripe->right, stripe->weight);
    if (whole_rows > 0)
        map_spread(base, cells, stripe->band, stripe->left, stripe->right,
                   whole_rows * stripe->weight);
    if (span.end.column) map_spread(base, cells, stripe->band, stripe->left, to, stripe->weight);
}

static void cover(const Map *base, Span span, MapCells *cells) {
    const ProgressionMap *map = (const ProgressionMap *)base;
    size_t low = 0, high = map->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (map->stripes[middle].last < span.begin.row)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < map->count && map->stripes[low].first <= span.end.row; low++)
        cover_stripe(map, &map->stripes[low], span, cells);
}

// Both ends of the range must be exponents of the job, and stripes must be added in order.
static void add_stripe(ProgressionMap *map, Exponents range, double weight, bool begins_band) {
    Map *base = &map->base;
    begins_band = !base->band_count || (begins_band && base->band_count < MAP_MOST_BANDS);
    if (begins_band) base->bands[base->band_count++].first = number_text(range.first);
    if (!begins_band || range.last != range.first)
        base->bands[base->band_count - 1].last = number_text(range.last);
    Row first = {0}, last = {0};
    progression_row(&map->job->base, range.first, &first);
    progression_row(&map->job->base, range.last, &last);
    map->stripes[map->count++] = (Stripe){range.first,
                                          range.last,
                                          weight,
                                          position(map, first.p, first.k_begin),
                                          position(map, last.p, last.k_end),
                                          base->band_count - 1};
}

// Adds a stripe for each exponent. Returns false, and adds nothing, if there are too many.
static bool list_exponents(ProgressionMap *map) {
    uint64_t exponents[MOST_LISTED + 1];
    size_t count = 0;
    RowWalk walk = rows_begin(&map->job->base, map->job->base.line);
    for (Row row; count <= MOST_LISTED && rows_next(&walk, &row);) exponents[count++] = row.p;
    rows_clear(&walk);
    if (count > MOST_LISTED) return false;
    size_t each = (count + MAP_MOST_BANDS - 1) / MAP_MOST_BANDS;
    for (size_t i = 0; i < count; i++)
        add_stripe(map, (Exponents){exponents[i], exponents[i]}, 1, i % each == 0);
    return true;
}

static double density(Exponents item) {
    return item.first == item.last ? 1 : 1 / log((double)item.last);
}

static double estimate_count(Exponents item) {
    return ((double)(item.last - item.first) + 1) * density(item);
}

// Cuts the job's ranges where a band has had its share of the exponents.
static void estimate_exponents(ProgressionMap *map) {
    const Exponents *items = map->job->exponents.items;
    double share = 0, room = 0;
    for (size_t i = 0; i < map->job->exponents.count; i++)
        share += estimate_count(items[i]) / MAP_MOST_BANDS;
    for (size_t i = 0; i < map->job->exponents.count; i++)
        for (Exponents rest = items[i]; rest.first;) {
            bool begins_band = room < 1;
            if (begins_band) room += share;
            bool is_last_band = map->base.band_count + begins_band >= MAP_MOST_BANDS;
            double weight = density(items[i]), length = room / weight;
            Exponents part = rest;
            if (!is_last_band && length < (double)(rest.last - rest.first)) {
                part.last = prime_last(rest.first, rest.first + (uint64_t)length);
                room = 0;
            } else {
                room -= ((double)(rest.last - rest.first) + 1) * weight;
            }
            add_stripe(map, part, weight, begins_band);
            rest.first = part.last < rest.last ? prime_first(part.last + 1, rest.last) : 0;
        }
}

Map *progression_map(const Job *job, Error *error) {
    size_t most = GREATER(progression_of(job)->exponents.count + MAP_MOST_BANDS, MOST_LISTED);
    ProgressionMap *map = calloc(1, sizeof *map + most * sizeof *map->stripes);
    if (!map) return NO_MEMORY(error);
    map->job = progression_of(job);
    map->base.band_axis = map->job->family->row_name;
    map->base.cover = cover;
    map_cut_slices(&map->base, map->job->by_bits, map->job->from, map->job->to);
    if (!list_exponents(map)) estimate_exponents(map);
    return &map->base;
}
