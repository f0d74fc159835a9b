// What a device is asked for: the residues of matrices of one order, by one list of steps.
#pragma once

#include "common/base/error.h"
#include "common/protocol/device.h"
#include "common/protocol/scan.h"
#include "kernels/arith/word_choice.h"

// A warp condenses a tile TILE_STEPS times in its registers, and loses a row and a column each
// time. That is what brings the traffic to memory down to about what the arithmetic takes.
enum {
    WARP = 32,
    TILE_STEPS = 4,
    TILE_ROWS = 16, // that are left
    TILE_COLUMNS = WARP - TILE_STEPS,
};

// A residue in memory, in the form of either kernel.
typedef union {
    double real;
    uint64_t whole;
} Cell;

typedef enum { TASK_OPEN, TASK_STALLED, TASK_DONE } TaskState;

// One matrix modulo one prime.
typedef struct {
    uint64_t prime, residue;
    uint32_t entries, width; // where its words begin in the batch's, and how many an entry has
    uint32_t hit;            // which of the scan's hits it is for
    uint32_t state;          // a TaskState

    // For pivotal condensation: the product of the pivots so far, and what the last entry is too
    // large by.
    Cell pivots, divisor;
    uint32_t pivot_row;
} ResidueTask;

typedef enum { STEP_LOAD, STEP_MIX, STEP_CONDENSE, STEP_PICK, STEP_PIVOT, STEP_FINISH } StepKind;

// A task has two pages of two square layers each. A step reads one page and writes the other, in
// items that a warp each can do in any order.
typedef struct {
    uint32_t kind, page;  // a StepKind, and the page that it reads
    uint32_t order, size; // the length of a row in memory, and the side of the layer that it reads
    uint32_t items, items_across;
    uint32_t times;      // STEP_CONDENSE: up to TILE_STEPS
    int32_t down, right; // STEP_MIX: where the entry lies of which each takes a multiple
} Step;

// Each is tried on the tasks that stalled under the one before.
typedef enum { METHOD_PLAIN, METHOD_MIXED, METHOD_PIVOTAL, METHOD_COUNT } Method;

typedef struct {
    Step *items;
    size_t count, capacity;
} StepList;

bool determinant_schedule(StepList *steps, uint32_t order, Method method, Error *error);

static inline size_t task_cells(uint32_t order) {
    return (size_t)4 * order * order;
}

typedef struct {
    const uint32_t *words;
    size_t word_count;
    ResidueTask *tasks; // all open
    size_t task_count;
    uint32_t order;
    StepList steps;
    bool fp64, gentle;
    const Flag *cancel;
} ResidueBatch;

// A device's own struct begins with this one.
typedef struct Condenser Condenser;
struct Condenser {
    Fp64Support fp64;
    ScanStatus (*run)(Condenser *condenser, const ResidueBatch *batch, Error *error);
    void (*close)(Condenser *condenser);
};

// Opens the kernels on any device, by calling one of the functions below (see backends.c).
Condenser *determinant_open_kernels(const Device *device, Error *error);
Condenser *determinant_open_cpu(const Device *device, Error *error);
Condenser *determinant_open_cuda(const Device *device, Error *error);
