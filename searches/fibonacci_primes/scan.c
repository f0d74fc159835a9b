// The scanner of the fibonacci-primes search. It has the device try small divisors on each F(n),
// and then has the host's cores test the numbers that are left for primality.
#include <stdlib.h>

#include "kernels/fibonacci_primes/probable_prime.h"
#include "kernels/fibonacci_primes/trial.h"
#include "kernels/threads.h"
#include "searches/fibonacci_primes/fibonacci_primes.h"

typedef struct {
    Device device;
    TrialFactorer *factorer;
} PrimesScanner;

static Scanner *open_scanner(const Device *device, Error *error) {
    PrimesScanner *self = malloc(sizeof *self);
    if (!self) return NO_MEMORY(error);
    *self = (PrimesScanner){*device, trial_open_kernels(device, error)};
    return self->factorer ? (Scanner *)self : (free(self), NULL);
}

static void close_scanner(Scanner *scanner) {
    TrialFactorer *factorer = ((PrimesScanner *)scanner)->factorer;
    factorer->close(factorer);
    free(scanner);
}

static bool has_kernel(const Scanner *scanner, const char *kernel) {
    return word_has_kernel(((const PrimesScanner *)scanner)->factorer->fp64, kernel);
}

static json_t *choices(const Scanner *scanner) {
    return json_sprintf("%s for trial factoring, then GMP on the CPU",
                        ((const PrimesScanner *)scanner)->factorer->fp64.is_preferred ? "fp64"
                                                                                      : "int");
}

// A GPU soon finishes the trial factoring, and leaves the probable-prime tests to the host's cores.
static size_t testing_threads(const Device *device, bool gentle) {
    if (device->backend == BACKEND_CPU) return device->number;
    return gentle ? (threads_cores() + 1) / 2 : threads_cores();
}

// What the threads that give the verdicts share. Each hit belongs to the trial at the same place.
typedef struct {
    const TrialBatch *batch;
    Hit *hits;
    WorkCounter counter;
} SharedVerdicts;

// The largest indices go first, so that the threads end together.
static void *give_verdicts(void *argument) {
    SharedVerdicts *shared = argument;
    for (size_t taken; work_counter_take(&shared->counter, &taken);) {
        size_t i = shared->batch->count - 1 - taken;
        const IndexTrial *trial = &shared->batch->trials[i];
        Hit *hit = &shared->hits[i];
        bool is_prime;
        uint64_t residue;
        if (trial->least != UINT32_MAX)
            hit->value = trial_divisor(trial->index, trial->least);
        else if (probable_prime_test(trial->index, shared->batch->cancel, &is_prime, &residue))
            *hit = is_prime ? (Hit){{trial->index, VERDICT_PRIME}, 0}
                            : (Hit){{trial->index, VERDICT_RESIDUE}, residue};
        else
            break;
    }
    return NULL;
}

static ScanStatus scan(Scanner *scanner, const Job *job, Span span, const ScanOptions *options,
                       Tally *tally, Error *error) {
    const PrimesScanner *self = (const PrimesScanner *)scanner;
    HitList *hits = &tally->hits;
    Indices indices = indices_in(job, span);
    for (uint32_t n = indices.begin; n < indices.end; n++)
        if (index_needs_test(n) && !hits_add(hits, (Hit){{n, VERDICT_FACTOR}, 0}, error))
            return SCAN_FAILED;
    if (!hits->count) return SCAN_DONE;
    const TrialBatch batch = {calloc(hits->count, sizeof(IndexTrial)), hits->count,
                              word_picks_fp64(self->factorer->fp64, options->kernel),
                              options->cancel, options->gentle};
    bool ok = batch.trials || FAIL_MEMORY(error);
    for (size_t i = 0; ok && i < batch.count; i++) {
        uint32_t n = (uint32_t)hits->items[i].at.row;
        batch.trials[i] = trial_plan(n, index_depth(n));
    }
    ok = ok && self->factorer->run(self->factorer, &batch, error);
    if (ok)
        threads_run(LESSER(testing_threads(&self->device, options->gentle), batch.count),
                    give_verdicts, &(SharedVerdicts){&batch, hits->items, {0, batch.count}});
    for (size_t i = 0; ok && i < batch.count; i++) tally->canary += batch.trials[i].tested;
    free(batch.trials);
    return !ok ? SCAN_FAILED : flag_is_raised(options->cancel) ? SCAN_CANCELLED : SCAN_DONE;
}

// The primes are those of OEIS A001605. The factors between them agree with PARI/GP.
static const KnownJob KNOWN[] = {
    {FIBONACCI_PRIMES_SPEC("0:138"),
     "F3 F4 F5 F7 F11 F13 F17 37 F23 F29 557 73 2789 F43 F47 953 F83 F131 F137", false},
    {NULL, NULL, false},
};

const SearchScan FIBONACCI_PRIMES_SCAN = {
    .runs_on = trial_runs_on,
    .open = open_scanner,
    .close = close_scanner,
    .scan = scan,
    .has_kernel = has_kernel,
    .choices = choices,
    .kernels = WORD_KERNEL_NAMES,
    .known = KNOWN,
};
