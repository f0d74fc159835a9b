// The scanner of the searches over wide candidates. It turns a span of a job into sweeps, has the
// kernel run them (kernels/wide/wide.h), and turns their matches into hits.
#include <stdlib.h>
#include <string.h>

#include "common/base/list.h"
#include "kernels/wide/wide.h"
#include "searches/wide/wide.h"

const char *const WIDE_KERNELS[] = {"int", NULL};

typedef struct {
    Sweeper *sweeper;
    SweepMatches matches;
} WideScanner;

typedef struct {
    Sweep *items;
    size_t count, capacity;
} SweepList;

Scanner *wide_scanner_open(const Device *device, Error *error) {
    WideScanner *self = calloc(1, sizeof *self);
    if (!self) return NO_MEMORY(error);
    if ((self->sweeper = wide_open_kernels(device, error))) return (Scanner *)self;
    free(self);
    return NULL;
}

void wide_scanner_close(Scanner *scanner) {
    Sweeper *sweeper = ((WideScanner *)scanner)->sweeper;
    sweeper->close(sweeper);
    free(scanner);
}

bool wide_has_kernel(const Scanner *scanner, const char *kernel) {
    return !strcmp(((const WideScanner *)scanner)->sweeper->kernels->name, kernel);
}

// A test takes so many squarings that the deepest sieve always pays. The sweeps are made equal,
// because a short one at the end would be sieved less deeply.
static bool plan_row(const Sweeper *sweeper, const WideFamily *family, Row row, SweepList *sweeps) {
    Sweep sweep = {.row = row.p,
                   .step = 1,
                   .open_mod_40 = family->open_mod_40,
                   .depth = sweeper->deepest,
                   .kernel = sweeper->kernels,
                   .multiplier = {(uint32_t)row.p + family->extra_bits, family->less},
                   .has_only_odd_k = family->has_only_odd_k};
    for (sweep.first = row.k_begin; sweep.first < row.k_end; sweep.first += sweep.count) {
        const u128 left = row.k_end - sweep.first, parts = (left - 1) / sweeper->longest + 1;
        sweep.count = (uint64_t)((left - 1) / parts + 1);
        if (!LIST_PUSH(sweeps, sweep)) return false;
    }
    return true;
}

// Which composites survive depends on the sieve's depth, so only primes count as hits. That holds
// for divisors too, since a product of factors from lower rows can lie in a higher one.
static bool gather_hits(const Job *job, const SweepMatches *matches, const SweepList *sweeps,
                        Tally *tally, Error *error) {
    for (size_t i = 0; i < matches->count; i++) {
        const SweepMatch match = matches->items[i];
        if (match.sweep >= sweeps->count)
            return FAIL(error, ERROR_SYSTEM, "the device's memory is corrupt");
        const Sweep *sweep = &sweeps->items[match.sweep];
        const Hit hit = {{sweep->row, sweep->first + match.offset}, match.residue};
        if (wide_is_prime(job, hit.at) && !hits_add(&tally->hits, hit, error)) return false;
    }
    hits_sort(&tally->hits);
    tally->canary = matches->walked;
    return true;
}

ScanStatus wide_scan(Scanner *scanner, const Job *job, Span span, const ScanOptions *options,
                     Tally *tally, Error *error) {
    WideScanner *self = (WideScanner *)scanner;
    SweepList sweeps = {0};
    bool planned = true;
    for (Row row; planned && wide_next_row(job, &span, &row);)
        planned = plan_row(self->sweeper, wide_of(job)->family, row, &sweeps) || FAIL_MEMORY(error);
    self->matches.walked = self->matches.count = 0;
    ScanStatus status = planned ? self->sweeper->run(self->sweeper, sweeps.items, sweeps.count,
                                                     options, &self->matches, error)
                                : SCAN_FAILED;
    if (status == SCAN_DONE && !gather_hits(job, &self->matches, &sweeps, tally, error))
        status = SCAN_FAILED;
    free(sweeps.items);
    return status;
}
