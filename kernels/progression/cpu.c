// The CPU's sweeper (see sweep.h). Threads take bands of classes in turn, sieve them, and pass the
// survivors to a kernel in batches. Sieving and testing alternate, because striking between a
// test's squarings, so that the two overlap, is slower.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/arith/power.h"
#include "kernels/cpu.h"
#include "kernels/progression/cpu_sieve.h"
#include "kernels/progression/shares.h"
#include "kernels/threads.h"

enum {
    TASK_OFFSETS = 1 << 19, // A thread claims at least this many at a time: about a millisecond.
    INDICES = 1 << POWER_INDEX_BITS,
    BATCH = 1024,       // Survivors are tested once this many are queued.
    LISTED_BITS = 1024, // They are listed from this much of the bitmap at a time.
    LEAST_BANDED_ROW = 1 << 16,
};

_Static_assert((int)CLASS_BITS <= (int)INDICES, "a class's candidates are told apart by index");

typedef struct {
    Sweeper base;
    SieveTables tables;
    unsigned threads;
} CpuSweeper;

typedef struct SweepThread SweepThread;

// What the threads share during one scan. The lock guards the members after it.
typedef struct {
    const Sweep *sweeps;
    const ScanOptions *options;
    SweepThread *threads;
    WorkCounter thread_numbers;
    pthread_mutex_t lock;
    SweepMatches *matches;
    Shares shares; // The parts that are shared out are bands.
    bool is_cut_short;
} SharedSweeps;

// The memory that belongs to one thread.
struct SweepThread {
    SharedSweeps *shared;
    const Sweep *sweep;        // The sweep that the next two members are prepared for.
    uint16_t open_rows[BANDS]; // Each band has a bit for each of its open classes.
    ClassSieve *sieve;
    // This is the queue of survivors, which are at the offsets origin + spacing * index[i].
    uint64_t origin, spacing;
    size_t queued;
    uint32_t index[BATCH + LISTED_BITS + POWER_LANES];
    uint64_t residues[BATCH + LISTED_BITS + POWER_LANES];
    uint64_t walked;
};

// Returns the limit of the primes that are worth sieving with. Past a band's length, a prime saves
// about as much time as it costs. Striking bands does not pay at all if the row is small, because
// its test is short. Nor do the last patterns pay in a short class. In those two cases a prime must
// strike about every other class.
static uint64_t best_depth(const Sweep *sweep) {
    const uint64_t two_classes = 2 * sweep->count / WHEEL;
    const bool is_test_long = sweep->row >= LEAST_BANDED_ROW || sweep->multiplier.bits;
    const bool bands_pay = is_test_long && two_classes >= PATTERN_LIMIT;
    return LESSER(sweep->depth, bands_pay ? sweep->count / BANDS : two_classes);
}

static void prepare(SweepThread *thread, const Sweep *sweep) {
    uint32_t limit = thread->shared->options->sieve_limit;
    class_sieve_prepare(thread->sieve, sweep, limit ? limit : best_depth(sweep));
    OpenClasses classes;
    sweep_open_classes(sweep, &classes);
    memset(thread->open_rows, 0, sizeof thread->open_rows);
    for (uint32_t i = 0; i < classes.count; i++)
        thread->open_rows[classes.items[i] % BANDS] |= (uint16_t)(1 << classes.items[i] / BANDS);
    thread->sweep = sweep;
}

static void record(SharedSweeps *shared, SweepMatch match) {
    pthread_mutex_lock(&shared->lock);
    uint64_t slot = shared->matches->count++;
    if (slot < MAX_MATCHES) shared->matches->items[slot] = match;
    pthread_mutex_unlock(&shared->lock);
}

// Says whether any of POWER_LANES residues ends like a tag. In vectors it is faster to compare 16
// bits with every tag than to look up the one tag for each residue.
VECTOR static bool may_match(const Tags *tags, const uint64_t *residues) {
    const uint16_t mask = (uint16_t)tags_mask(tags);
    uint16_t any = 0;
    for (size_t i = 0; i < POWER_LANES; i++) {
        UNROLL
        for (size_t slot = 0; slot < TAG_SLOTS; slot++)
            any |= ((uint16_t)residues[i] & mask) == (uint16_t)tags->slots[slot] ? UINT16_MAX : 0;
    }
    return any;
}

// Tests the first `count` queued survivors, and keeps the rest.
static void test(SweepThread *thread, size_t count) {
    if (!count) return;
    const Sweep *sweep = thread->sweep;
    size_t padded = count; // Only the queue's last survivors can fall short of a whole vector.
    while (padded % POWER_LANES) thread->index[padded++] = thread->index[0];
    sweep->kernel->cpu(sweep, &(SurvivorBatch){sweep->first + thread->origin * sweep->step,
                                               thread->spacing * sweep->step, padded, thread->index,
                                               thread->residues});
    const Tags *tags = &thread->shared->options->tags;
    for (size_t from = 0; from < count; from += POWER_LANES) {
        if (HAS_VECTORS() && !may_match(tags, thread->residues + from)) continue;
        for (size_t i = from; i < LESSER(from + POWER_LANES, count); i++)
            if (tags_match(tags, thread->residues[i]))
                record(thread->shared,
                       (SweepMatch){(uint64_t)(sweep - thread->shared->sweeps),
                                    thread->origin + thread->spacing * thread->index[i],
                                    thread->residues[i]});
    }
    thread->queued -= count;
    memmove(thread->index, thread->index + count, thread->queued * sizeof *thread->index);
}

// Queues a class's survivors, and tests each full batch. A short sweep has too few candidates in
// one class to fill a vector. But its offsets are small enough to serve as indices, so all its
// classes share the queue.
static void sweep_class(SweepThread *thread, uint32_t open_class) {
    const uint32_t length = sweep_class_length(thread->sweep->count, open_class);
    const bool is_short = thread->sweep->count <= INDICES;
    thread->origin = is_short ? 0 : open_class, thread->spacing = is_short ? 1 : WHEEL;
    class_sieve_strike(thread->sieve, open_class);
    for (uint32_t at = 0; at < length; at += LISTED_BITS) {
        uint32_t end = LESSER(at + LISTED_BITS, length), *added = thread->index + thread->queued;
        size_t count = class_sieve_list(thread->sieve, open_class, at, end, added);
        for (size_t i = 0; is_short && i < count; i++) added[i] = open_class + WHEEL * added[i];
        thread->walked += end - at;
        thread->queued += count;
        if (thread->queued >= BATCH) test(thread, thread->queued / POWER_LANES * POWER_LANES);
    }
    if (!is_short) test(thread, thread->queued);
}

static void sweep_band(SweepThread *thread, uint32_t band) {
    if (thread->open_rows[band]) class_sieve_strike_band(thread->sieve, band);
    for (unsigned rows = thread->open_rows[band]; rows; rows &= rows - 1)
        sweep_class(thread, band + BANDS * (uint32_t)__builtin_ctz(rows));
}

// Claims a thread's next bands. Returns false when none are left, or when the scan must stop.
static bool claim(SharedSweeps *shared, size_t number, Share *task) {
    pthread_mutex_lock(&shared->lock);
    Share *share = shares_renew(&shared->shares, number);
    if (share && (flag_is_raised(shared->options->cancel) ||
                  shared->matches->count > scan_match_limit(shared->options)))
        shared->is_cut_short = true, share = NULL;
    if (share) {
        uint64_t bands = (uint64_t)TASK_OFFSETS * BANDS / shared->sweeps[share->sweep].count + 1;
        *task = *share;
        task->end = share->begin += (uint32_t)LESSER(bands, share->end - share->begin);
    }
    pthread_mutex_unlock(&shared->lock);
    return share;
}

static void *work(void *argument) {
    SharedSweeps *shared = argument;
    size_t number;
    work_counter_take(&shared->thread_numbers, &number);
    SweepThread *thread = &shared->threads[number];
    thread->shared = shared;
    for (Share task; claim(shared, number, &task);) {
        if (thread->sweep != &shared->sweeps[task.sweep])
            prepare(thread, &shared->sweeps[task.sweep]);
        for (uint32_t band = task.begin; band < task.end; band++) sweep_band(thread, band);
        test(thread, thread->queued);
    }
    return NULL;
}

static ScanStatus run_cpu(Sweeper *base, const Sweep *sweeps, size_t count,
                          const ScanOptions *options, SweepMatches *matches, Error *error) {
    const CpuSweeper *sweeper = (const CpuSweeper *)base;
    SharedSweeps shared = {.sweeps = sweeps,
                           .options = options,
                           .threads = calloc(sweeper->threads, sizeof(SweepThread)),
                           .thread_numbers = {0, sweeper->threads},
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .matches = matches,
                           .shares = {.sweeps = count,
                                      .parts = BANDS,
                                      .held = calloc(sweeper->threads, sizeof(Share)),
                                      .threads = sweeper->threads}};
    bool ok = shared.threads && shared.shares.held;
    for (unsigned i = 0; ok && i < sweeper->threads; i++)
        ok = (shared.threads[i].sieve = class_sieve_open(&sweeper->tables));
    ok = ok || FAIL_MEMORY(error);
    if (ok) threads_run(sweeper->threads, work, &shared);
    for (unsigned i = 0; shared.threads && i < sweeper->threads; i++) {
        matches->walked += shared.threads[i].walked;
        class_sieve_close(shared.threads[i].sieve);
    }
    free(shared.threads);
    free(shared.shares.held);
    if (!ok) return SCAN_FAILED;
    if (matches->count > scan_match_limit(options)) return SCAN_FULL;
    return shared.is_cut_short ? SCAN_CANCELLED : SCAN_DONE;
}

static void close_cpu(Sweeper *base) {
    sieve_tables_clear(&((CpuSweeper *)base)->tables);
    free(base);
}

Sweeper *sweeper_open_cpu(const Device *device, const SweepKernel *kernels, size_t count,
                          Error *error) {
    CpuSweeper *sweeper = calloc(1, sizeof *sweeper);
    if (!sweeper) return NO_MEMORY(error);
    sweeper->base = (Sweeper){.kernels = kernels,
                              .kernel_count = count,
                              .longest = (uint64_t)WHEEL * CLASS_BITS,
                              .trial = (uint64_t)WHEEL * 256 * device->number,
                              .shallowest = CPU_DEPTH,
                              .deepest = CPU_DEPTH,
                              .run = run_cpu,
                              .close = close_cpu};
    sweeper->threads = device->number;
    if (sieve_tables_init(&sweeper->tables, error)) return &sweeper->base;
    close_cpu(&sweeper->base);
    return NULL;
}
