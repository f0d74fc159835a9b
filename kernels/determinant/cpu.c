// The determinant kernels on the CPU (see batch.h). Each thread takes one task at a time through
// all of the batch's steps.
#include <stdlib.h>

#include "kernels/cpu.h"
#include "kernels/determinant/condense.h"
#include "kernels/determinant/steps.h"
#include "kernels/threads.h"

typedef struct {
    Condenser base;
    unsigned threads;
} CpuCondenser;

typedef struct {
    const ResidueBatch *batch;
    WorkCounter counter;
} SharedTasks;

PORTABLE void do_task(bool fp64, const ResidueBatch *batch, ResidueTask *task, Cell *cells) {
    Warp warp;
    warp_begin(&warp, fp64, task, cells, 0);
    for (const Step *step = batch->steps.items;
         task->state == TASK_OPEN && !flag_is_raised(batch->cancel); step++)
        for (uint32_t item = 0; item < step->items && task->state == TASK_OPEN; item++) {
            warp.fp64 = fp64; // This lets the compiler treat it as a constant.
            if (step->kind == STEP_CONDENSE)
                step_condense(&warp, step, item);
            else
                step_other(&warp, step, item, batch->words);
        }
}

VECTOR static void do_task_fp64(const ResidueBatch *batch, ResidueTask *task, Cell *cells) {
    do_task(true, batch, task, cells);
}

static void do_task_int(const ResidueBatch *batch, ResidueTask *task, Cell *cells) {
    do_task(false, batch, task, cells);
}

// A thread that gets no memory leaves the tasks to the others.
static void *work(void *argument) {
    SharedTasks *shared = argument;
    const ResidueBatch *batch = shared->batch;
    Cell *cells = malloc(task_cells(batch->order) * sizeof *cells);
    for (size_t i; cells && work_counter_take(&shared->counter, &i);)
        (batch->fp64 ? do_task_fp64 : do_task_int)(batch, &batch->tasks[i], cells);
    free(cells);
    return NULL;
}

static ScanStatus run_cpu(Condenser *base, const ResidueBatch *batch, Error *error) {
    SharedTasks shared = {batch, {0, batch->task_count}};
    threads_run(LESSER(((CpuCondenser *)base)->threads, batch->task_count), work, &shared);
    if (flag_is_raised(batch->cancel)) return SCAN_CANCELLED;
    if (shared.counter.next >= batch->task_count) return SCAN_DONE;
    error_set(error, ERROR_SYSTEM, "out of memory for a matrix of order %u", batch->order);
    return SCAN_FAILED;
}

static void close_cpu(Condenser *base) {
    free(base);
}

Condenser *determinant_open_cpu(const Device *device, Error *error) {
    CpuCondenser *self = malloc(sizeof *self);
    if (!self) return NO_MEMORY(error);
    *self = (CpuCondenser){{{HAS_VECTORS(), HAS_VECTORS()}, run_cpu, close_cpu}, device->number};
    return &self->base;
}
