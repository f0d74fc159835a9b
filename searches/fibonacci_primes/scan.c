// The fibonacci-primes scanner: trial factoring on the device, then tests on the CPU's cores.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/cpu.h"
#include "kernels/fibonacci_primes/ladder.h"
#include "kernels/threads.h"
#include "searches/fibonacci_primes/fibonacci_primes.h"

enum { CPU_SLICES = 8 }; // of an index, so that threads end together and soon notice a cancel

typedef struct {
    Device device;
    bool has_fp64, prefers_fp64;
} PrimesScanner;

static Scanner *open_scanner(const Device *device, Error *error) {
    PrimesScanner *self = malloc(sizeof *self);
    if (!self) return NO_MEMORY(error);
    *self = (PrimesScanner){*device, device->is_gpu || HAS_VECTORS(), HAS_VECTORS()};
#ifdef DIVVY_CUDA
    if (device->is_gpu && !trial_open_gpu(device->number, &self->prefers_fp64, error))
        return free(self), NULL;
#endif
    return (Scanner *)self;
}

static void close_scanner(Scanner *scanner) {
    free(scanner);
}

static bool has_kernel(const Scanner *scanner, const char *kernel) {
    return !strcmp(kernel, "int") ||
           (!strcmp(kernel, "fp64") && ((const PrimesScanner *)scanner)->has_fp64);
}

static json_t *choices(const Scanner *scanner) {
    return json_sprintf("%s for trial factoring, then GMP on the CPU",
                        ((const PrimesScanner *)scanner)->prefers_fp64 ? "fp64" : "int");
}

// A GPU is soon done, and leaves the tests to the host's cores.
static size_t testing_threads(const Device *device, bool gentle) {
    if (!device->is_gpu) return device->number;
    return gentle ? (threads_cores() + 1) / 2 : threads_cores();
}

// What the threads of one scan share. Each hit belongs to the trial of the same number.
typedef struct {
    IndexTrial *trials;
    HitList *hits;
    bool fp64;
    const Flag *cancel;
    Tickets tickets;
    pthread_mutex_t lock; // guards the trials' results
} Shift;

// A prime factor 2kn + 1 is a square modulo 5, and a prime factor 2kn - 1 is not.
static IndexTrial plan_trial(uint32_t n) {
    IndexTrial trial = {.index = n, .depth = index_depth(n), .least = UINT32_MAX};
    for (uint32_t k = 1; trial.depth && k <= WHEEL; k++) {
        uint64_t q = trial_divisor(n, k);
        if (q * q % 5 == (k % 2 ? 4 : 1) && q % 3 && q % 7)
            trial.spokes[trial.spoke_count++] = (uint8_t)k;
    }
    return trial;
}

VECTOR static SliceResult slice_fp64(const IndexTrial *trial, uint32_t slice) {
    return ladder_slice(true, trial, slice, CPU_SLICES, 0);
}

static SliceResult slice_int(const IndexTrial *trial, uint32_t slice) {
    return ladder_slice(false, trial, slice, CPU_SLICES, 0);
}

static void *try_slices(void *argument) {
    Shift *shift = argument;
    for (size_t i; !flag_is_raised(shift->cancel) && tickets_take(&shift->tickets, &i);) {
        IndexTrial *trial = &shift->trials[i / CPU_SLICES];
        SliceResult result = (shift->fp64 ? slice_fp64 : slice_int)(trial, i % CPU_SLICES);
        pthread_mutex_lock(&shift->lock);
        trial->tested += result.tested, trial->least = LESSER(trial->least, result.least);
        pthread_mutex_unlock(&shift->lock);
    }
    return NULL;
}

static bool try_divisors(const Device *device, Shift *shift, Error *error) {
#ifdef DIVVY_CUDA
    if (device->is_gpu)
        return trial_run_gpu(device->number, shift->fp64, shift->trials, shift->hits->count, error);
#endif
    (void)error;
    shift->tickets = (Tickets){0, shift->hits->count * CPU_SLICES};
    threads_run(device->number, try_slices, shift);
    return true;
}

// The largest first, so that threads end together.
static void *test_the_rest(void *argument) {
    Shift *shift = argument;
    for (size_t ticket; tickets_take(&shift->tickets, &ticket);) {
        size_t i = shift->hits->count - 1 - ticket;
        const IndexTrial *trial = &shift->trials[i];
        if (trial->least != UINT32_MAX)
            shift->hits->items[i].value = trial_divisor(trial->index, trial->least);
        else if (!index_test(trial->index, shift->cancel, &shift->hits->items[i]))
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
    const char *kernel = options->kernel;
    Shift shift = {.trials = calloc(hits->count, sizeof(IndexTrial)),
                   .hits = hits,
                   .fp64 = kernel && has_kernel(scanner, kernel) ? !strcmp(kernel, "fp64")
                                                                 : self->prefers_fp64,
                   .cancel = options->cancel,
                   .lock = PTHREAD_MUTEX_INITIALIZER};
    bool ok = shift.trials || FAIL_MEMORY(error);
    for (size_t i = 0; ok && i < hits->count; i++)
        shift.trials[i] = plan_trial((uint32_t)hits->items[i].at.row);
    ok = ok && try_divisors(&self->device, &shift, error);
    shift.tickets = (Tickets){0, hits->count};
    if (ok)
        threads_run(LESSER(testing_threads(&self->device, options->gentle), hits->count),
                    test_the_rest, &shift);
    for (size_t i = 0; ok && i < hits->count; i++) tally->canary += shift.trials[i].tested;
    free(shift.trials);
    return !ok ? SCAN_FAILED : flag_is_raised(options->cancel) ? SCAN_CANCELLED : SCAN_DONE;
}

// The primes are those of OEIS A001605. The factors between them agree with PARI/GP.
static const KnownJob KNOWN[] = {
    {FIBONACCI_PRIMES_SPEC("0:138"),
     "F3 F4 F5 F7 F11 F13 F17 37 F23 F29 557 73 2789 F43 F47 953 F83 F131 F137", false},
    {NULL, NULL, false},
};

static const char *const KERNEL_NAMES[] = {"fp64", "int", NULL};

const SearchScan FIBONACCI_PRIMES_SCAN = {
    .open = open_scanner,
    .close = close_scanner,
    .scan = scan,
    .has_kernel = has_kernel,
    .choices = choices,
    .kernels = KERNEL_NAMES,
    .known = KNOWN,
};
