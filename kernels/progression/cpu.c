// The CPU sweeper: threads take classes in turn, sieve each in a bitmap and test the survivors.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/arith/power.h"
#include "kernels/cpu.h"
#include "kernels/progression/cpu_sieve.h"
#include "kernels/threads.h"

enum {
    TASK_BITS = 1 << 17, // about a millisecond: a thread takes this much at a time
    INDICES = 1 << POWER_INDEX_BITS,
    BATCH = 1024,       // survivors are tested when there are this many
    LISTED_BITS = 1024, // and are listed from this much of the bitmap at a time
};

typedef struct {
    Sweeper base;
    SieveTables tables;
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
    Tickets seats;
    pthread_mutex_t lock;
    Harvest *harvest;
    size_t next_sweep;
    uint32_t next_class; // a position in the list of open classes
} Run;

// A thread's own memory.
struct Hand {
    Run *run;
    const Sweep *sweep; // what the next two were prepared for
    OpenClasses classes;
    ClassSieve *sieve;
    // The queue of survivors, which are at the offsets origin + spacing * index[i].
    uint64_t origin, spacing;
    size_t queued;
    uint32_t index[BATCH + LISTED_BITS + POWER_LANES];
    uint64_t residues[BATCH + LISTED_BITS + POWER_LANES];
    uint64_t walked;
};

static void prepare(Hand *hand, const Sweep *sweep) {
    // A prime pays for finding its place if it strikes about every other class.
    uint32_t limit = hand->run->options->sieve_limit;
    class_sieve_prepare(hand->sieve, sweep,
                        limit ? limit : LESSER(sweep->depth, 2 * sweep->count / WHEEL));
    sweep_open_classes(sweep, &hand->classes);
    hand->sweep = sweep;
}

static void record(Run *run, Match match) {
    pthread_mutex_lock(&run->lock);
    uint64_t slot = run->harvest->match_count++;
    if (slot < MAX_MATCHES) run->harvest->matches[slot] = match;
    pthread_mutex_unlock(&run->lock);
}

// Whether any of POWER_LANES residues ends like a tag. Comparing 16 bits with every tag is faster
// in vectors than looking up the one tag for each residue.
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
static void test(Hand *hand, size_t count) {
    if (!count) return;
    const Sweep *sweep = hand->sweep;
    size_t padded = count; // if it is not whole vectors, it is all there is
    while (padded % POWER_LANES) hand->index[padded++] = hand->index[0];
    sweep->kernel->cpu(sweep,
                       &(Batch){sweep->first + hand->origin * sweep->step,
                                hand->spacing * sweep->step, padded, hand->index, hand->residues});
    const Tags *tags = &hand->run->options->tags;
    for (size_t from = 0; from < count; from += POWER_LANES) {
        if (HAS_VECTORS() && !may_match(tags, hand->residues + from)) continue;
        for (size_t i = from; i < LESSER(from + POWER_LANES, count); i++)
            if (tags_match(tags, hand->residues[i]))
                record(hand->run,
                       (Match){(uint64_t)(sweep - hand->run->sweeps),
                               hand->origin + hand->spacing * hand->index[i], hand->residues[i]});
    }
    hand->queued -= count;
    memmove(hand->index, hand->index + count, hand->queued * sizeof *hand->index);
}

// Queues the survivors from `begin` to `end`, and tests full batches. The candidate at begin + i
// gets the index i, or if the classes share the queue, open_class + WHEEL * i.
static void queue(Hand *hand, uint32_t begin, uint32_t end, uint32_t open_class) {
    for (uint32_t at = begin; at < end; at += LISTED_BITS) {
        uint32_t bits = LESSER(end - at, LISTED_BITS), *added = hand->index + hand->queued;
        size_t count = class_sieve_list(hand->sieve, at, bits, at - begin, added);
        for (size_t i = 0; hand->spacing == 1 && i < count; i++)
            added[i] = open_class + WHEEL * added[i];
        hand->walked += bits;
        hand->queued += count;
        if (hand->queued >= BATCH) test(hand, hand->queued / POWER_LANES * POWER_LANES);
    }
}

// A short sweep has too few candidates in a class to fill a vector. But its offsets are small
// enough to serve as indices, so its classes share the queue. A long class has more candidates
// than there are indices, and is tested in parts.
static void sweep_class(Hand *hand, uint32_t open_class, bool is_last) {
    uint32_t length = sweep_class_length(hand->sweep->count, open_class);
    class_sieve_strike(hand->sieve, open_class, length);
    if (hand->sweep->count <= INDICES) {
        hand->origin = 0, hand->spacing = 1;
        queue(hand, 0, length, open_class);
        if (is_last) test(hand, hand->queued);
        return;
    }
    for (uint32_t at = 0; at < length; at += INDICES) {
        hand->origin = open_class + (uint64_t)WHEEL * at, hand->spacing = WHEEL;
        queue(hand, at, LESSER(at + INDICES, length), open_class);
        test(hand, hand->queued);
    }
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
               .seats = {0, sweeper->threads},
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .harvest = harvest};
    bool ok = run.hands;
    for (unsigned i = 0; ok && i < sweeper->threads; i++)
        ok = (run.hands[i].sieve = class_sieve_open(&sweeper->tables));
    ok = ok || FAIL_MEMORY(error);
    if (ok) threads_run(sweeper->threads, work, &run);
    for (unsigned i = 0; run.hands && i < sweeper->threads; i++) {
        harvest->walked += run.hands[i].walked;
        class_sieve_close(run.hands[i].sieve);
    }
    free(run.hands);
    if (!ok) return SCAN_FAILED;
    if (harvest->match_count > scan_match_limit(options)) return SCAN_FULL;
    return run.next_sweep < count ? SCAN_CANCELLED : SCAN_DONE;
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
