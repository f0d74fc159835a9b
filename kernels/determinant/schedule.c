// Lists the steps by which each method takes a matrix down to its determinant. The list depends
// only on the matrix's order, so one list serves a whole batch (see batch.h).
#include "common/base/list.h"
#include "kernels/determinant/batch.h"

// Adds a step that writes a layer with the given side, in items of `rows` by `columns`. The next
// step will read the page that this one writes.
static bool add_step(StepList *steps, Step *step, uint32_t side, uint32_t rows, uint32_t columns) {
    step->items_across = (side + columns - 1) / columns;
    step->items = step->items_across * ((side + rows - 1) / rows);
    if (!LIST_PUSH(steps, *step)) return false;
    step->page ^= 1, step->size = side;
    return true;
}

static bool add_single(StepList *steps, Step step, StepKind kind) {
    step.kind = kind, step.items = step.items_across = 1;
    return LIST_PUSH(steps, step);
}

// Each row loses a multiple of the row 1, 2, 4... below it, then of the rows as far above it, and
// the columns do likewise. That keeps the determinant. Along these paths any k rows can reach any k
// neighbouring places without meeting, so for random multiples no connected minor up to the rank is
// zero.
static bool add_mixing(StepList *steps, Step *step) {
    static const int32_t directions[][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    step->kind = STEP_MIX;
    for (size_t i = 0; i < COUNT_OF(directions); i++)
        for (int32_t distance = 1; distance < (int32_t)step->order; distance *= 2) {
            step->down = directions[i][0] * distance, step->right = directions[i][1] * distance;
            if (!add_step(steps, step, step->order, 1, WARP)) return false;
        }
    return true;
}

bool determinant_schedule(StepList *steps, uint32_t order, Method method, Error *error) {
    steps->count = 0;
    Step step = {.kind = STEP_LOAD, .order = order, .size = order};
    bool ok = add_step(steps, &step, order, 1, WARP) &&
              (method != METHOD_MIXED || add_mixing(steps, &step));
    while (ok && step.size > 1) {
        step.kind = method == METHOD_PIVOTAL ? STEP_PIVOT : STEP_CONDENSE;
        step.times = LESSER(step.size - 1, TILE_STEPS);
        ok = method == METHOD_PIVOTAL
                 ? add_single(steps, step, STEP_PICK) &&
                       add_step(steps, &step, step.size - 1, 1, WARP)
                 : add_step(steps, &step, step.size - step.times, TILE_ROWS, TILE_COLUMNS);
    }
    return (ok && add_single(steps, step, STEP_FINISH)) || FAIL_MEMORY(error);
}
