// The scanner of the searches over q = 2kp +- 1. It turns a span of a job into sweeps, has the
// kernels run them (kernels/progression/sweep.h), and turns their matches into hits.
#include <stdlib.h>
#include <string.h>

#include "common/base/list.h"
#include "kernels/progression/tuning.h"
#include "searches/progression/progression.h"

const char *const PROGRESSION_KERNELS[] = {"fp32", "fp64", "int", "mixed", NULL};

typedef struct {
    Sweeper *sweeper;
    Tuning tuning;
    SweepMatches matches;
} ProgressionScanner;

typedef struct {
    Sweep *items;
    size_t count, capacity;
} SweepList;

Scanner *progression_scanner_open(Sweeper *sweeper, const char *kernels_name, const Device *device,
                                  Error *error) {
    if (!sweeper) return NULL;
    ProgressionScanner *self = calloc(1, sizeof *self);
    if (!self) {
        sweeper->close(sweeper);
        return NO_MEMORY(error);
    }
    self->sweeper = sweeper;
    if (tuning_find(&self->tuning, sweeper, kernels_name, device, &self->matches, error))
        return (Scanner *)self;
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

static Sweep choose_at(const ProgressionScanner *self, unsigned bits) {
    Sweep sweep = {.row = TRIAL_ROW, .first = u128_ones(bits)};
    tuning_choose(&self->tuning, self->sweeper, NULL, &sweep);
    return sweep;
}

json_t *progression_choices(const Scanner *scanner) {
    const ProgressionScanner *self = (const ProgressionScanner *)scanner;
    const unsigned least_worth_telling = 32, usual = 76;
    Text text = {""};
    for (unsigned bits = least_worth_telling; bits <= 128; bits++) {
        const char *name = choose_at(self, bits).kernel->name;
        if (bits == 128 || strcmp(name, choose_at(self, bits + 1).kernel->name) != 0)
            text = *text.text ? text_of("%s, %s to %u", text.text, name, bits)
                              : text_of("%s to %u bits", name, bits);
    }
    return json_sprintf("%s; at %u bits it sieves to 2^%u", text.text, usual,
                        u128_bits(choose_at(self, usual).depth) - 1);
}

// Adds the sweeps of a row's candidates 2kp + sign. A sweep covers every k, but the candidates
// whose k has the wrong parity lie in closed classes.
static bool plan_row(const ProgressionScanner *self, const Family *family, Row row, int sign,
                     const char *wanted, SweepList *sweeps) {
    Sweep sweep = {.row = row.p,
                   .step = 2 * (u128)row.p,
                   .open_mod_40 = sign > 0 ? family->above : family->below,
                   .two_sided = family->below,
                   .addend = family->addend};
    for (u128 k = row.k_begin; k < row.k_end; k += sweep.count) {
        sweep.first = sign > 0 ? k * sweep.step + 1 : k * sweep.step - 1;
        tuning_choose(&self->tuning, self->sweeper, wanted, &sweep);
        unsigned max_bits = sweep.kernel->max_bits(sweep_least_bits(&sweep));
        u128 in_range = (u128_ones(max_bits) - sweep.first) / sweep.step + 1;
        // The sweeps are made equal, because a short one at the end would be sieved less deeply.
        u128 left = LESSER(row.k_end - k, in_range),
             parts = (left - 1) / self->sweeper->longest + 1;
        sweep.count = (uint64_t)((left - 1) / parts + 1);
        if (!LIST_PUSH(sweeps, sweep)) return false;
    }
    return true;
}

// Which composites survive depends on the sieve's depth, so only primes and divisors count as hits.
static bool gather_hits(const SweepMatches *matches, const SweepList *sweeps, Tally *tally,
                        Error *error) {
    for (size_t i = 0; i < matches->count; i++) {
        SweepMatch match = matches->items[i];
        if (match.sweep >= sweeps->count)
            return FAIL(error, ERROR_SYSTEM, "the device's memory is corrupt");
        const Sweep *sweep = &sweeps->items[match.sweep];
        u128 q = sweep->first + match.offset * sweep->step;
        if (match.residue && !prime_test(q)) continue;
        Hit hit = {{sweep->row, family_column(sweep->row, q)}, match.residue};
        if (!hits_add(&tally->hits, hit, error)) return false;
    }
    hits_sort(&tally->hits);
    tally->canary = matches->walked;
    return true;
}

ScanStatus progression_scan(Scanner *scanner, const Job *job, Span span, const ScanOptions *options,
                            Tally *tally, Error *error) {
    ProgressionScanner *self = (ProgressionScanner *)scanner;
    SweepList sweeps = {0};
    RowWalk walk = rows_begin(job, span);
    const Family *family = family_of(job);
    bool planned = true;
    for (Row row; planned && rows_next(&walk, &row);)
        planned = (plan_row(self, family, row, 1, options->kernel, &sweeps) &&
                   (!family->below || plan_row(self, family, row, -1, options->kernel, &sweeps))) ||
                  FAIL_MEMORY(error);
    rows_clear(&walk);
    self->matches.walked = self->matches.count = 0;
    ScanStatus status = planned ? self->sweeper->run(self->sweeper, sweeps.items, sweeps.count,
                                                     options, &self->matches, error)
                                : SCAN_FAILED;
    if (status == SCAN_DONE && !gather_hits(&self->matches, &sweeps, tally, error))
        status = SCAN_FAILED;
    free(sweeps.items);
    return status;
}
