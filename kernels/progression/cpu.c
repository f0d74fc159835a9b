// The CPU sweeper: threads take classes in turn, sieve each in a bitmap and test the survivors.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/progression/cpu_sieve.h"
#include "kernels/threads.h"

enum {
    TASK_BITS = 1 << 17, // about a millisecond: a thread takes this much at a time
    BATCH = 32 * POWER_LANES,
};

typedef struct {
    Sweeper base;
    SievingPrimes primes;
    ByteLists lists;
    unsigned threads;
} CpuSweeper;

typedef struct Hand Hand;

// One call of `run`. The lock guards the harvest and everything after it.
typedef struct {
    const CpuSweeper *sweeper;
    const Sweep *sweeps;
    size_t count;
    const ScanOptions *options;
    Hand *hands; // one for each thread
    Root *roots; // and its share of these
    Tickets seats;
    pthread_mutex_t lock;
    Harvest *harvest;
    size_t next_sweep;
    uint32_t next_class; // a position in the list of open classes
} Run;

// A thread's own memory.
struct Hand {
    Run *run;
    const Sweep *sweep; // what the next three were prepared for
    OpenClasses classes;
    uint32_t prime_count;
    Root *roots;
    Bitmap struck;
    // The queue of survivors, which are at the offsets origin + spacing * index[i].
    uint32_t origin, spacing;
    size_t queued;
    uint32_t index[BATCH + 64];
    uint64_t residues[BATCH + 64];
    uint64_t walked;
};

static void prepare(Hand *hand, const Sweep *sweep) {
    const SievingPrimes *primes = &hand->run->sweeper->primes;
    // A prime pays for finding its place if it strikes a class about once.
    uint32_t limit = hand->run->options->sieve_limit;
    uint32_t count =
        sieving_primes_below(primes, limit ? limit : LESSER(sweep->depth, sweep->count / WHEEL));
    RootSeed seed = root_seed(sweep);
    hand->prime_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        Root root = root_small(&seed, primes->items[i], CLASS_BITS);
        if (root.prime == primes->items[i]) hand->roots[hand->prime_count++] = root;
    }
    sweep_open_classes(sweep, &hand->classes);
    hand->sweep = sweep;
}

static void record(Run *run, Match match) {
    pthread_mutex_lock(&run->lock);
    uint64_t slot = run->harvest->match_count++;
    if (slot < MAX_MATCHES) run->harvest->matches[slot] = match;
    pthread_mutex_unlock(&run->lock);
}

// Tests the first `count` queued survivors, and keeps the rest.
static void test(Hand *hand, size_t count) {
    const Sweep *sweep = hand->sweep;
    size_t padded = count; // if it is not whole vectors, it is all there is
    while (padded % POWER_LANES) hand->index[padded++] = hand->index[0];
    sweep->kernel->cpu(sweep,
                       &(Batch){sweep->first + hand->origin * sweep->step,
                                hand->spacing * sweep->step, padded, hand->index, hand->residues});
    const Tags tags = hand->run->options->tags;
    for (size_t i = 0; i < count; i++)
        if (tags_match(&tags, hand->residues[i]))
            record(hand->run, (Match){(uint64_t)(sweep - hand->run->sweeps),
                                      hand->origin + (uint64_t)hand->spacing * hand->index[i],
                                      hand->residues[i]});
    hand->queued -= count;
    memmove(hand->index, hand->index + count, hand->queued * sizeof *hand->index);
}

// A short sweep has too few candidates in a class to fill a vector. But its offsets are small
// enough to serve as indices, so its classes share the queue.
static void sweep_class(Hand *hand, uint32_t open_class, bool is_last) {
    bool shares = hand->sweep->count <= CLASS_BITS;
    hand->origin = shares ? 0 : open_class;
    hand->spacing = shares ? 1 : WHEEL;
    uint32_t length = sweep_class_length(hand->sweep->count, open_class);
    bitmap_sieve(&hand->struck, length, hand->roots, hand->prime_count, open_class);
    for (uint32_t at = 0; at < length; at += 64) {
        uint32_t bits = LESSER(length - at, 64), *added = hand->index + hand->queued;
        hand->walked += bits;
        uint64_t alive = ~hand->struck.words[at / 64] & UINT64_MAX >> (64 - bits);
        size_t count = byte_lists_append(&hand->run->sweeper->lists, alive, at, added);
        for (size_t i = 0; shares && i < count; i++) added[i] = open_class + WHEEL * added[i];
        hand->queued += count;
        if (hand->queued > BATCH - POWER_LANES)
            test(hand, hand->queued / POWER_LANES * POWER_LANES);
    }
    if (hand->queued && (is_last || !shares)) test(hand, hand->queued);
}

// Claims the next classes, from `*begin` to `*end` in their sweep's list. NULL when none are left.
static const Sweep *claim(Run *run, uint32_t *begin, uint32_t *end) {
    const Sweep *sweep = NULL;
    pthread_mutex_lock(&run->lock);
    if (run->next_sweep < run->count && !flag_is_raised(run->options->cancel) &&
        run->harvest->match_count <= scan_match_limit(run->options)) {
        sweep = &run->sweeps[run->next_sweep];
        *begin = run->next_class;
        *end = run->next_class += TASK_BITS / sweep_class_length(sweep->count, 0) + 1;
        if (run->next_class >= MAX_OPEN_CLASSES) run->next_sweep++, run->next_class = 0;
    }
    pthread_mutex_unlock(&run->lock);
    return sweep;
}

static void *work(void *argument) {
    Run *run = argument;
    size_t seat;
    tickets_take(&run->seats, &seat);
    Hand *hand = &run->hands[seat];
    hand->run = run;
    hand->roots = run->roots + seat * run->sweeper->primes.count;
    uint32_t begin, end;
    for (const Sweep *sweep; (sweep = claim(run, &begin, &end));) {
        if (sweep != hand->sweep) prepare(hand, sweep);
        end = LESSER(end, hand->classes.count);
        for (uint32_t i = begin; i < end; i++)
            sweep_class(hand, hand->classes.items[i], i + 1 == end);
    }
    return NULL;
}

static ScanStatus run_cpu(Sweeper *base, const Sweep *sweeps, size_t count,
                          const ScanOptions *options, Harvest *harvest, Error *error) {
    const CpuSweeper *sweeper = (const CpuSweeper *)base;
    Run run = {.sweeper = sweeper,
               .sweeps = sweeps,
               .count = count,
               .options = options,
               .hands = calloc(sweeper->threads, sizeof(Hand)),
               .roots = calloc(sweeper->threads * sweeper->primes.count, sizeof(Root)),
               .seats = {0, sweeper->threads},
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .harvest = harvest};
    bool ok = (run.hands && run.roots) || FAIL_MEMORY(error);
    if (ok) threads_run(sweeper->threads, work, &run);
    for (unsigned i = 0; ok && i < sweeper->threads; i++) harvest->walked += run.hands[i].walked;
    free(run.hands);
    free(run.roots);
    if (!ok) return SCAN_FAILED;
    if (harvest->match_count > scan_match_limit(options)) return SCAN_FULL;
    return run.next_sweep < count ? SCAN_CANCELLED : SCAN_DONE;
}

static void close_cpu(Sweeper *base) {
    sieving_primes_clear(&((CpuSweeper *)base)->primes);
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
                              .shallowest = CLASS_BITS,
                              .deepest = CLASS_BITS,
                              .run = run_cpu,
                              .close = close_cpu};
    sweeper->threads = device->number;
    byte_lists_init(&sweeper->lists);
    if (sieving_primes_init(&sweeper->primes, CLASS_BITS, error)) return &sweeper->base;
    close_cpu(&sweeper->base);
    return NULL;
}
