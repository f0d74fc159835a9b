// Dodgson's condensation of one tile of a matrix. The CPU and the GPU both run this source.
//
// A step replaces a layer by its connected 2 x 2 minors, each divided by an entry in the interior
// of the layer before. Each lane holds a column. A lane does not divide. Instead it multiplies each
// minor by all of the column's other divisors, which leaves the whole column too large by their
// product. A factor on a column passes through later minors, so the lane only keeps track of it,
// and one inverse at the end of the tile takes it out. A zero divisor shows in that factor, and
// stalls the task.
#pragma once

#include "kernels/arith/power.h"
#include "kernels/determinant/lanes.h"

enum { TILE_HEIGHT = TILE_ROWS + TILE_STEPS };

// Registers cannot be indexed, so a GPU goes through every row of a tile, even past the layer's
// end.
#ifdef __CUDA_ARCH__
#define EACH_ROW UNROLL
#define ROWS_TO_DO(most, real) (most)
#else
#define EACH_ROW
#define ROWS_TO_DO(most, real) LESSER((uint32_t)(most), real)
#endif

typedef struct {
    uint32_t top, left, size; // The tile's place in the layer, and the side of that layer.
    Residues minors[TILE_HEIGHT], divisors[TILE_HEIGHT - 1];
    // The first two are the factors by which the minors and the divisors are too large. `growth` is
    // the minors' factor over what it was a step before.
    Residues minor_factor, divisor_factor, growth;
} Tile;

// The first layer has no divisors, and there are none past a layer's end. A missing divisor counts
// as 1.
PORTABLE void tile_load(const Warp *warp, const Step *step, Tile *tile) {
    const Cell *minors = warp_layer(warp, step, step->page, 0),
               *divisors = warp_layer(warp, step, step->page, 1);
    uint32_t size = tile->size, inner = size == step->order ? 0 : size - 1;
    EACH_ROW
    for (uint32_t i = 0; i < ROWS_TO_DO(TILE_HEIGHT, size - tile->top); i++) {
        uint32_t row = tile->top + i, start = row * step->order;
        lanes_load(warp, &tile->minors[i], minors + start, tile->left, row < size ? size : 0);
        if (i < TILE_HEIGHT - 1)
            lanes_load(warp, &tile->divisors[i], divisors + start, tile->left,
                       row < inner ? inner : 0);
    }
    lanes_copy(warp, &tile->minor_factor, &warp->one);
    lanes_copy(warp, &tile->growth, &warp->one);
}

// Takes one step on `rows` rows. Only the first `valid` of them depend on nothing but what the tile
// has loaded, and the others are skipped. In the integer kernel that test also keeps nvcc from
// starting on so many rows at once that it runs out of registers.
PORTABLE void tile_condense(const Warp *warp, Tile *tile, uint32_t rows, uint32_t valid) {
    // `below` and `above` are products of divisors, and the other two are the next lane's minors.
    Residues below[TILE_HEIGHT - 1], above, right, diagonal;
    lanes_copy(warp, &below[rows - 1], &warp->one);
    EACH_ROW
    for (uint32_t i = rows - 1; i > 0; i--) {
        if (i >= valid) {
            lanes_copy(warp, &below[i - 1], &warp->one);
            continue;
        }
        lanes_copy(warp, &below[i - 1], &tile->divisors[i]);
        if (i < rows - 1) lanes_multiply(warp, &below[i - 1], &below[i]);
    }
    tile->size--;
    const int32_t rows_left = (int32_t)(tile->size - tile->top);
    lanes_copy(warp, &above, &tile->divisors[0]);
    lanes_from_right(warp, &right, &tile->minors[0]);
    EACH_ROW
    for (uint32_t i = 0; i < rows; i++) {
        if (i >= valid) break;
        Residues *minor = &tile->minors[i];
        lanes_from_right(warp, &diagonal, &tile->minors[i + 1]);
        lanes_multiply(warp, minor, &diagonal);
        lanes_multiply(warp, &right, &tile->minors[i + 1]);
        lanes_subtract(warp, minor, &right);
        if (i == 0 || i < rows - 1) lanes_multiply(warp, minor, &below[i]);
        if (i > 0) {
            lanes_multiply(warp, minor, &above);
            lanes_multiply(warp, &above, &tile->divisors[i]);
        }
        lanes_copy(warp, &right, &diagonal);
        // A lane past the layer's end has no divisors either, but no result depends on that lane.
        lanes_copy(warp, &tile->divisors[i], &diagonal);
        if ((int32_t)i + 1 >= rows_left) lanes_copy(warp, &tile->divisors[i], &warp->one);
    }
    lanes_from_right(warp, &tile->divisor_factor, &tile->minor_factor);
    lanes_from_right(warp, &right, &tile->growth);
    lanes_multiply(warp, &above, &right);
    lanes_copy(warp, &tile->growth, &above);
    lanes_multiply(warp, &tile->minor_factor, &above);
}

PORTABLE void tile_store(const Warp *warp, const Step *step, Tile *tile) {
    Cell *minors = warp_layer(warp, step, step->page ^ 1, 0),
         *divisors = warp_layer(warp, step, step->page ^ 1, 1);
    uint32_t end = LESSER(tile->left + TILE_COLUMNS, tile->size);
    Residues inverse;
    lanes_copy(warp, &inverse, &tile->minor_factor);
    lanes_multiply(warp, &inverse, &tile->divisor_factor);
    FOR_LANES (l)
        if (tile->left + warp->lane + l < end && lane_is_zero(warp, &inverse, l))
            warp->task->state = TASK_STALLED;
    lanes_invert(warp, &inverse);
    // Each factor becomes the inverse of the other.
    lanes_multiply(warp, &tile->minor_factor, &inverse);
    lanes_multiply(warp, &tile->divisor_factor, &inverse);
    EACH_ROW
    for (uint32_t i = 0; i < ROWS_TO_DO(TILE_ROWS, tile->size - tile->top); i++) {
        uint32_t row = tile->top + i, start = row * step->order;
        // As in tile_condense, a test on each row keeps the integer kernel within its registers.
        if (!warp->fp64 && row >= tile->size) break;
        lanes_multiply(warp, &tile->minors[i], &tile->divisor_factor);
        lanes_multiply(warp, &tile->divisors[i], &tile->minor_factor);
        lanes_store(warp, minors + start, tile->left, row < tile->size ? end : 0, &tile->minors[i]);
        lanes_store(warp, divisors + start, tile->left, row < tile->size ? end : 0,
                    &tile->divisors[i]);
    }
}

PORTABLE void step_condense(const Warp *warp, const Step *step, uint32_t item) {
    Tile tile;
    tile.top = item / step->items_across * TILE_ROWS;
    tile.left = item % step->items_across * TILE_COLUMNS;
    tile.size = step->size;
    tile_load(warp, step, &tile);
    if (warp->fp64) {
        EACH_ROW
        for (uint32_t done = 0; done < TILE_STEPS; done++) {
            uint32_t rows = TILE_HEIGHT - 1 - done;
            if (!done || done < step->times)
                tile_condense(warp, &tile, ROWS_TO_DO(rows, tile.size - 1 - tile.top), rows);
        }
    } else {
        // The code for a product of integers is long, so the steps share one copy of it.
        uint32_t done = 0;
        NO_UNROLL
        do {
            tile_condense(warp, &tile, ROWS_TO_DO(TILE_HEIGHT - 1, tile.size - 1 - tile.top),
                          TILE_HEIGHT - 1 - done);
            // Only the first step reads the last row, so this frees that row's registers.
            lanes_copy(warp, &tile.minors[TILE_HEIGHT - 1], &warp->one);
        } while (++done < step->times);
    }
    KEEP_IN_REGISTER("r", tile.top); // Or nvcc would hold on to every row's place from the load.
    tile_store(warp, step, &tile);
}
