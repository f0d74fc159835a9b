// The interface to the determinant kernels, which find the determinants of many matrices, each
// modulo a prime below 2^50, by Dodgson's condensation.
//
//     schedule.c      the list of steps for each method
//     lanes.h         a warp's arithmetic modulo one prime
//     condense.h      the condensing step
//     steps.h         the other steps
//     cpu.c, gpu.cu   running the steps on each back end
#pragma once

#include "common/base/error.h"
#include "common/protocol/device.h"
#include "common/protocol/scan.h"
#include "kernels/arith/word_choice.h"

// A warp condenses a tile TILE_STEPS times in its registers, and loses a row and a column each
// time. Taking several steps at once brings the time for memory traffic down to about the time for
// the arithmetic.
enum {
    WARP = 32,
    TILE_STEPS = 4,
    TILE_ROWS = 16, // A tile has this many rows left after its steps.
    TILE_COLUMNS = WARP - TILE_STEPS,
};

// A residue in memory, as the FP64 kernel or the integer kernel keeps it.
typedef union {
    double real;
    uint64_t whole;
} Cell;

typedef enum { TASK_OPEN, TASK_STALLED, TASK_DONE } TaskState;

// A task is to find the determinant of one matrix modulo one prime.
typedef struct {
    uint64_t prime, residue;
    // The matrix begins at word `entries` of the batch, and each entry has `width` words.
    uint32_t entries, width;
    uint32_t hit;   // The caller's own number for the task, which the kernels do not read.
    uint32_t state; // The state is a TaskState.

    // Pivotal condensation keeps the product of the pivots so far, and the factor by which the last
    // entry is too large.
    Cell pivots, divisor;
    uint32_t pivot_row;
} ResidueTask;

typedef enum { STEP_LOAD, STEP_MIX, STEP_CONDENSE, STEP_PICK, STEP_PIVOT, STEP_FINISH } StepKind;

// A task's memory has two pages, each of two square layers. A step reads one page and writes the
// other. It is divided into items that can be done in any order, each by one warp.
typedef struct {
    uint32_t kind, page;  // The step's StepKind, and the page that it reads.
    uint32_t order, size; // The length of a row in memory, and the side of the layer being read.
    uint32_t items, items_across;
    uint32_t times;      // STEP_CONDENSE condenses this many times, at most TILE_STEPS.
    int32_t down, right; // In STEP_MIX, each entry loses a multiple of the entry this far from it.
} Step;

// Each method is tried on the tasks that stalled under the method before it.
typedef enum { METHOD_PLAIN, METHOD_MIXED, METHOD_PIVOTAL, METHOD_COUNT } Method;

typedef struct {
    Step *items;
    size_t count, capacity;
} StepList;

bool determinant_schedule(StepList *steps, uint32_t order, Method method, Error *error);

static inline size_t task_cells(uint32_t order) {
    return (size_t)4 * order * order;
}

// A batch is any number of tasks whose matrices have the same order, and one list of steps for
// them all. `words` holds the matrices' entries.
typedef struct {
    const uint32_t *words;
    size_t word_count;
    ResidueTask *tasks; // Every task starts as TASK_OPEN.
    size_t task_count;
    uint32_t order;
    StepList steps;
    bool fp64, gentle;
    const Flag *cancel;
} ResidueBatch;

// The kernels on one device. Each back end's own struct begins with this one.
typedef struct Condenser Condenser;
struct Condenser {
    Fp64Support fp64;
    ScanStatus (*run)(Condenser *condenser, const ResidueBatch *batch, Error *error);
    void (*close)(Condenser *condenser);
};

// Opens the kernels on any device, by calling one of the functions below (see backends.c).
Condenser *determinant_open_kernels(const Device *device, Error *error);
bool determinant_runs_on(const Device *device);
Condenser *determinant_open_cpu(const Device *device, Error *error);
Condenser *determinant_open_cuda(const Device *device, Error *error);
