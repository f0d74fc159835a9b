// The scanner of the determinant search. It sorts the residues of a span into batches by the order
// of their matrices, and has the kernels (kernels/determinant/batch.h) try each method in turn
// until none is left unknown.
#include <stdlib.h>
#include <string.h>

#include "kernels/determinant/batch.h"
#include "searches/determinant/determinant.h"

static Scanner *open_scanner(const Device *device, Error *error) {
    return (Scanner *)determinant_open_kernels(device, error);
}

static void close_scanner(Scanner *scanner) {
    ((Condenser *)scanner)->close((Condenser *)scanner);
}

static bool has_kernel(const Scanner *scanner, const char *kernel) {
    return word_has_kernel(((const Condenser *)scanner)->fp64, kernel);
}

static json_t *choices(const Scanner *scanner) {
    return json_string(((const Condenser *)scanner)->fp64.is_preferred ? "fp64" : "int");
}

// This marks a hit that has no value yet. No residue is so large.
static const uint64_t UNKNOWN = UINT64_MAX;

// Gives the batch a task for each hit from `first` on that has the batch's order and no value yet.
static void gather_tasks(const DeterminantJob *job, const HitList *hits, size_t first,
                         ResidueBatch *batch) {
    batch->words = job->matrices.items[hits->items[first].at.row].packed.entries;
    batch->task_count = 0;
    for (size_t i = first; i < hits->count; i++) {
        const Hit *hit = &hits->items[i];
        const PackedMatrix *matrix = &job->matrices.items[hit->at.row].packed;
        if (hit->value != UNKNOWN || matrix->order != batch->order) continue;
        batch->tasks[batch->task_count++] =
            (ResidueTask){.prime = job->primes[hit->at.column].value,
                          .entries = (uint32_t)(matrix->entries - batch->words),
                          .width = matrix->width,
                          .hit = (uint32_t)i};
        batch->word_count = (size_t)(matrix->denominator - batch->words);
    }
}

static ScanStatus solve_order(Condenser *condenser, const DeterminantJob *job, HitList *hits,
                              size_t first, ResidueBatch *batch, Error *error) {
    batch->order = job->matrices.items[hits->items[first].at.row].packed.order;
    for (Method method = METHOD_PLAIN;; method++) {
        gather_tasks(job, hits, first, batch);
        if (!batch->task_count) return SCAN_DONE;
        if (method == METHOD_COUNT) break;
        if (!determinant_schedule(&batch->steps, batch->order, method, error)) return SCAN_FAILED;
        ScanStatus status = condenser->run(condenser, batch, error);
        if (status != SCAN_DONE) return status;
        for (const ResidueTask *task = batch->tasks; task < batch->tasks + batch->task_count;
             task++)
            if (task->state == TASK_DONE && task->hit < hits->count)
                hits->items[task->hit].value = task->residue;
    }
    error_set(error, ERROR_SYSTEM, "the device miscalculates: check its cooling and clocks");
    return SCAN_FAILED;
}

static ScanStatus scan(Scanner *scanner, const Job *base, Span span, const ScanOptions *options,
                       Tally *tally, Error *error) {
    const DeterminantJob *job = determinant_of(base);
    HitList *hits = &tally->hits;
    span = span_overlap(span, base->line);
    for (Point at = determinant_point_from(job, span.begin); point_before(at, span.end);
         at = determinant_point_from(job, point_next(at)))
        if (!hits_add(hits, (Hit){at, UNKNOWN}, error)) return SCAN_FAILED;
    ResidueBatch batch = {.tasks = calloc(hits->count + 1, sizeof(ResidueTask)),
                          .fp64 = word_picks_fp64(((Condenser *)scanner)->fp64, options->kernel),
                          .gentle = options->gentle,
                          .cancel = options->cancel};
    ScanStatus status = batch.tasks || FAIL_MEMORY(error) ? SCAN_DONE : SCAN_FAILED;
    for (size_t i = 0; status == SCAN_DONE && i < hits->count; i++) {
        if (hits->items[i].value == UNKNOWN)
            status = solve_order((Condenser *)scanner, job, hits, i, &batch, error);
        tally->canary++;
    }
    free(batch.steps.items);
    free(batch.tasks);
    return status;
}

// Entries of one bit need mixing, and a low rank needs pivots. Order 35 has several tiles in each
// direction. The answers agree with PARI/GP.
static const KnownJob KNOWN[] = {
    {DETERMINANT_SAMPLE(1, 2, 2, 64), "24335874813325458036062425383208765098", false},
    {DETERMINANT_SAMPLE(12, 5, 5, 1), "0 0 -1 0 0 -1 0 0 0 0 1 1", false},
    {DETERMINANT_SAMPLE(1, 35, 35, 1), "-2897979175", false},
    {DETERMINANT_SAMPLE(1, 9, 5, 8), "0", false},
    {NULL, NULL, false},
};

const SearchScan DETERMINANT_SCAN = {
    .runs_on = determinant_runs_on,
    .open = open_scanner,
    .close = close_scanner,
    .scan = scan,
    .has_kernel = has_kernel,
    .choices = choices,
    .kernels = WORD_KERNEL_NAMES,
    .known = KNOWN,
};
