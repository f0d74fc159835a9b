// Scanning a progression job: picks kernels, plans sweeps, and turns matches into hits.
#include "kernels/progression/scanner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/list.h"
#include "kernels/progression/job.h"

typedef struct {
    Sweeper *sweeper;
    unsigned open_mod_8;
    Harvest harvest;
    double seconds[]; // what each kernel took over the same trial
} ProgressionScanner;

typedef struct {
    Sweep *items;
    size_t count, capacity;
} SweepList;

static ScanStatus run(ProgressionScanner *self, const Sweep *sweeps, size_t count,
                      const ScanOptions *options, Error *error) {
    self->harvest.walked = self->harvest.match_count = 0;
    return self->sweeper->run(self->sweeper, sweeps, count, options, &self->harvest, error);
}

// Which kernel is fastest depends on the device: GeForce cards run FP64 at 1/64 of the rate. The
// trial is at 56 bits, which all kernels reach. The best of three rides out loading and warming up.
static bool time_kernels(ProgressionScanner *self, Error *error) {
    const ScanOptions options = {.tags.width = 64};
    // The step is short, to stay below 2^57: for a timing, candidates need only be odd.
    Sweep trial = {.row = 140000041,
                   .first = ((u128)1 << 55) + 1,
                   .step = 26,
                   .count = self->sweeper->trial,
                   .open_mod_8 = self->open_mod_8};
    for (int round = 0; round < 3; round++)
        for (size_t i = 0; i < self->sweeper->kernel_count; i++) {
            trial.kernel = &self->sweeper->kernels[i];
            double began = clock_seconds();
            if (run(self, &trial, 1, &options, error) == SCAN_FAILED) return false;
            self->seconds[i] = fmin(round ? self->seconds[i] : HUGE_VAL, clock_seconds() - began);
        }
    return true;
}

Scanner *progression_scanner_open(Sweeper *sweeper, unsigned open_mod_8, Error *error) {
    if (!sweeper) return NULL;
    ProgressionScanner *self = calloc(1, sizeof *self + sweeper->kernel_count * sizeof(double));
    if (!self) {
        sweeper->close(sweeper);
        return NO_MEMORY(error);
    }
    self->sweeper = sweeper;
    self->open_mod_8 = open_mod_8;
    if (time_kernels(self, error)) return (Scanner *)self;
    progression_scanner_close((Scanner *)self);
    return NULL;
}

void progression_scanner_close(Scanner *scanner) {
    Sweeper *sweeper = ((ProgressionScanner *)scanner)->sweeper;
    sweeper->close(sweeper);
    free(scanner);
}

bool progression_has_kernel(const Scanner *scanner, const char *kernel) {
    const Sweeper *sweeper = ((const ProgressionScanner *)scanner)->sweeper;
    for (size_t i = 0; i < sweeper->kernel_count; i++)
        if (!strcmp(sweeper->kernels[i].name, kernel)) return true;
    return false;
}

// The fastest kernel that reaches `bits`, among those with the wanted name if any of them does.
// The widest kernel reaches everything.
static const SweepKernel *choose_kernel(const ProgressionScanner *self, unsigned bits,
                                        const char *wanted) {
    const SweepKernel *kernels = self->sweeper->kernels, *best = kernels;
    double best_seconds = HUGE_VAL;
    for (size_t i = 0; i < self->sweeper->kernel_count; i++) {
        const double unwanted = 1e6;
        double seconds =
            self->seconds[i] + (wanted && strcmp(wanted, kernels[i].name) != 0) * unwanted;
        if (kernels[i].reach(bits) >= bits && seconds < best_seconds)
            best = &kernels[i], best_seconds = seconds;
    }
    return best;
}

static bool plan_row(const ProgressionScanner *self, Row row, const char *wanted,
                     SweepList *sweeps) {
    for (u128 k = row.k_begin; k < row.k_end;) {
        Sweep sweep = {row.p, progression_candidate(row.p, k), 2 * (u128)row.p, 0, self->open_mod_8,
                       NULL};
        unsigned bits = sweep_least_bits(&sweep);
        sweep.kernel = choose_kernel(self, bits, wanted);
        u128 in_reach = (u128_ones(sweep.kernel->reach(bits)) - sweep.first) / sweep.step + 1;
        // Equal sweeps: a short one at the end would be sieved less deeply.
        u128 left = LESSER(row.k_end - k, in_reach),
             parts = (left - 1) / self->sweeper->longest + 1;
        sweep.count = (uint64_t)((left - 1) / parts + 1);
        if (!LIST_PUSH(sweeps, sweep)) return false;
        k += sweep.count;
    }
    return true;
}

// Which composites survive depends on the sieve, so only primes and divisors are hits.
static bool gather_hits(const Harvest *harvest, const SweepList *sweeps, Tally *tally,
                        Error *error) {
    for (size_t i = 0; i < harvest->match_count; i++) {
        Match match = harvest->matches[i];
        if (match.sweep >= sweeps->count)
            return FAIL(error, ERROR_SYSTEM, "the device's memory is corrupt");
        const Sweep *sweep = &sweeps->items[match.sweep];
        u128 q = sweep->first + match.offset * sweep->step;
        if (match.residue && !prime_test(q)) continue;
        if (!hits_add(&tally->hits, (Hit){{sweep->row, q / sweep->step}, match.residue}, error))
            return false;
    }
    hits_sort(&tally->hits);
    tally->canary = harvest->walked;
    return true;
}

ScanStatus progression_scan(Scanner *scanner, const Job *job, Span span, const ScanOptions *options,
                            Tally *tally, Error *error) {
    ProgressionScanner *self = (ProgressionScanner *)scanner;
    SweepList sweeps = {0};
    RowWalk walk = rows_begin(job, span);
    bool planned = true;
    for (Row row; planned && rows_next(&walk, &row);)
        planned = plan_row(self, row, options->kernel, &sweeps) || FAIL_MEMORY(error);
    rows_clear(&walk);
    ScanStatus status =
        planned ? run(self, sweeps.items, sweeps.count, options, error) : SCAN_FAILED;
    if (status == SCAN_DONE && !gather_hits(&self->harvest, &sweeps, tally, error))
        status = SCAN_FAILED;
    free(sweeps.items);
    return status;
}
