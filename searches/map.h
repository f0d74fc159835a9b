// A job's line laid out as a grid, for the dashboard's coverage map. Bands run down the page and
// slices across it. It is a picture: nothing that is judged or stored rests on it.
#pragma once

#include "searches/search.h"

enum { MAP_MOST_BANDS = 20, MAP_MOST_SLICES = 128 };

typedef struct {
    double at[MAP_MOST_BANDS][MAP_MOST_SLICES];
} MapCells;

// A search's own struct begins with this one. It is one block for free(), and borrows its job.
struct Map {
    const char *band_axis, *slice_axis; // "exponent", "bit level"
    size_t band_count, slice_count;
    struct {
        Text first, last; // the rows that it holds; `last` is empty if there is just one
    } bands[MAP_MOST_BANDS];
    Text edges[MAP_MOST_SLICES + 1]; // of the slices
    size_t tick_every;               // how many slices lie between the edges worth printing

    // Adds how much of each cell a span holds, by any measure under which spans add up. It is
    // called for tens of thousands of spans, so it must not walk through them.
    void (*cover)(const Map *map, Span span, MapCells *cells);
};

// The search's own map. If it has none, one band that runs through the job's work.
Map *map_open(const Job *job, Error *error);

// For `cover`: adds `weight` times their overlap to a band's cells, for a stretch that is measured
// in slices. However short the stretch is, it leaves a trace.
void map_spread(const Map *map, MapCells *cells, size_t band, double from, double to,
                double weight);
