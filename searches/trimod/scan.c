// The scanner of the trimod search. It turns a span of a job into a request for the kernels
// (kernels/trimod/plan.h), and turns their matches into hits. The jobs that the scanner must pass
// in the self-test are here too.
#include <stdlib.h>
#include <string.h>

#include "common/math/primes.h"
#include "kernels/trimod/plan.h"
#include "searches/trimod/trimod.h"

typedef struct {
    TowerEngine *engine;
    TrialDivision trial;
    TowerPlan plan;
    TowerMatches matches;
} TrimodScanner;

static Scanner *open_scanner(const Device *device, Error *error) {
    TrimodScanner *self = calloc(1, sizeof *self);
    if (!self) return NO_MEMORY(error);
    trial_init(&self->trial);
    self->engine = trimod_open_kernels(device, error);
    if (self->engine) return (Scanner *)self;
    free(self);
    return NULL;
}

static void close_scanner(Scanner *scanner) {
    TowerEngine *engine = ((TrimodScanner *)scanner)->engine;
    engine->close(engine);
    free(scanner);
}

static bool has_kernel(const Scanner *scanner, const char *kernel) {
    return word_has_kernel(((const TrimodScanner *)scanner)->engine->fp64, kernel);
}

static json_t *choices(const Scanner *scanner) {
    return json_string(((const TrimodScanner *)scanner)->engine->fp64.is_preferred
                           ? "fp64 to 51 bits, int to 64"
                           : "int");
}

static ScanStatus gather_hits(const TrimodScanner *self, const TrimodJob *job, Span span,
                              Tally *tally, Error *error) {
    for (const TowerMatch *at = self->matches.items; at < self->matches.items + self->matches.count;
         at++) {
        Hit match = {{at->prime, 0}, at->residue};
        if (span_holds(span, match.at) && tags_match(&self->plan.tags, at->residue) &&
            !hits_add(&tally->hits, match, error))
            return SCAN_FAILED;
        if (!trimod_add_divisors(job, at->prime, at->residue, span, MAX_MATCHES, &tally->hits,
                                 error))
            return SCAN_FAILED;
        if (tally->hits.count >= MAX_MATCHES) return SCAN_FULL;
    }
    hits_sort(&tally->hits);
    // A span that starts inside a row tests that row's prime again, but the span before it has
    // already counted that prime.
    Range rows = trimod_touched(job, span);
    bool is_again = rows.begin < trimod_counted(job, span).begin && prime_test(rows.begin);
    tally->canary = self->matches.tested - is_again;
    return SCAN_DONE;
}

static ScanStatus scan(Scanner *scanner, const Job *base, Span span, const ScanOptions *options,
                       Tally *tally, Error *error) {
    TrimodScanner *self = (TrimodScanner *)scanner;
    const TrimodJob *job = trimod_of(base);
    Range rows = trimod_touched(job, span);
    if (rows.begin == rows.end) return SCAN_DONE;
    plan_tower(&self->plan, job->tower.entries, job->tower.height);
    self->plan.offset = job->offset, self->plan.width = job->width, self->plan.tags = options->tags;
    const TowerRequest request = {.plan = &self->plan,
                                  .trial = &self->trial,
                                  .begin = rows.begin,
                                  .end = rows.end,
                                  .fp64 = word_picks_fp64(self->engine->fp64, options->kernel) &&
                                          plan_fits_fp64(&self->plan, rows.end),
                                  .table_limit = options->sieve_limit,
                                  .options = options};
    memset(&self->matches, 0, offsetof(TowerMatches, items));
    ScanStatus status = self->engine->run(self->engine, &request, &self->matches, error);
    if (status != SCAN_DONE) return status;
    if (self->matches.stuck) {
        error_set(error, ERROR_SYSTEM, "the device miscalculates: check its cooling and clocks");
        return SCAN_FAILED;
    }
    if (self->matches.overflowed || self->matches.count > scan_match_limit(options))
        return SCAN_FULL;
    return gather_hits(self, job, span, tally, error);
}

// Together these jobs run every stage, with and without large sieving primes. The factors of the
// googolplex's neighbours and of 14^14^14 + 13 are published, and the others agree with PARI/GP.
static const KnownJob KNOWN[] = {
    {TRIMOD_SPEC("10^^10", "23", "0:5e5"), "3 13 139 673 18301 400109", false},
    {TRIMOD_SPEC("10^^10", "23", "360.9e6:361e6"), "360987373", false},
    {TRIMOD_SPEC("10^10^100", "-26", "43628661.7e6:43628661.8e6"), "43628661784403", false},
    {TRIMOD_SPEC("14^14^14", "13", "13990e6:13990.1e6"), "13990085729", false},
    {TRIMOD_SPEC("10^^10", "-1e11:1e11", "1e15+262e3:1e15+284e3"),
     "1000000000262633 1000000000283819", false},
    {NULL, NULL, false},
};

const SearchScan TRIMOD_SCAN = {
    .runs_on = trimod_runs_on,
    .open = open_scanner,
    .close = close_scanner,
    .scan = scan,
    .has_kernel = has_kernel,
    .choices = choices,
    .kernels = WORD_KERNEL_NAMES,
    .known = KNOWN,
};
