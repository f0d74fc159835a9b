// A job's line laid out as a grid, for the dashboard's coverage map. Bands run down the page, and
// slices run across it. A map is only a picture: nothing that is judged or stored rests on it.
#pragma once

#include "searches/search.h"

enum { MAP_MOST_BANDS = 20, MAP_MOST_SLICES = 128 };

typedef struct {
    double at[MAP_MOST_BANDS][MAP_MOST_SLICES];
    unsigned
        least_level; // In a job that goes by level, `cover` leaves out what lies below this one.
} MapCells;

// A search's own struct begins with this one. A map is one block for free(), and borrows its job.
struct Map {
    const char *band_axis, *slice_axis; // These name the axes, as "exponent" and "bit level".
    size_t band_count, slice_count;
    struct {
        Text first, last; // These name the band's rows. `last` is empty for a single row.
    } bands[MAP_MOST_BANDS];
    Text edges[MAP_MOST_SLICES + 1]; // These label the edges of the slices.
    size_t tick_every;               // One edge in this many is worth printing.

    // Adds how much of each cell a span holds, by any measure under which spans add up. It is
    // called for tens of thousands of spans, so it must not walk through them.
    void (*cover)(const Map *map, Span span, MapCells *cells);
};

// Returns the search's own map or, if it has none, one band that runs through the job's rows.
Map *map_open(const Job *job, Error *error);

// Sets the slices and their axis, for a range of bit levels or of k.
void map_cut_slices(Map *map, bool by_bits, u128 from, u128 to);

// A helper for `cover`. It adds `weight` times the overlap to each of a band's cells that the
// stretch from `from` to `to`, measured in slices, overlaps. Even the shortest stretch adds a
// little.
void map_spread(const Map *map, MapCells *cells, size_t band, double from, double to,
                double weight);
