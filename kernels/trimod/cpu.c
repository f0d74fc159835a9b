// The trimod kernels on the CPU (see plan.h). Threads take pieces of the range in turn, list each
// piece's primes with primesieve, and take them through the stages in batches.
#include <primesieve.h>
#include <pthread.h>
#include <stdlib.h>

#include "common/math/primes.h"
#include "kernels/cpu.h"
#include "kernels/threads.h"
#include "kernels/trimod/residue.h"
#include "kernels/trimod/stages.h"

enum {
    BATCH_PRIMES = 4096,
    // This table takes 32 MiB. A larger one saves less in factoring than it costs in cache misses.
    LARGEST_TABLE = 1 << 24,
    TABLE_SEGMENT = 1 << 15,
};

typedef struct {
    TowerEngine base;
    unsigned threads;
    PeriodTable table;
    double seen;
} CpuEngine;

// What the threads share during one request. The lock guards the members after it.
typedef struct {
    const TowerRequest *request;
    PeriodTable table;
    uint64_t piece_length;
    pthread_mutex_t lock;
    TowerMatches *matches;
    uint64_t next;
    bool is_cancelled, failed;
} SharedRange;

// The memory that belongs to one thread.
typedef struct {
    SharedRange *shared;
    Schedule schedule;
    uint32_t counters[MAX_COUNTER_WORDS];
    PeriodTask memory[];
} BatchThread;

// Fills `count` of the table's entries from `first` on, for at most one segment. `primes` must hold
// the odd primes up to the square root of the table's limit.
static void fill_segment(uint32_t *items, uint32_t first, uint32_t count, const uint16_t *primes,
                         size_t prime_count) {
    uint16_t factors[TABLE_SEGMENT] = {0};
    // Going backward leaves each number's least prime, so the entry that period_entry reads is near
    // the last one that it read.
    for (size_t i = prime_count; i--;) {
        uint32_t q = primes[i], at = q * q / 2;
        at = at >= first ? at - first : q - 1 - (first - at - 1) % q;
        for (; at < count; at += q) factors[at] = (uint16_t)q;
    }
    for (uint32_t i = 0; i < count; i++)
        items[first + i] = period_entry(items, 2 * (first + i) + 1, factors[i]);
}

static bool grow_table(PeriodTable *table, uint32_t limit) {
    if (limit <= table->limit) return true;
    uint32_t *items = realloc(table->items, limit / 2 * sizeof *items);
    if (!items) return false;
    table->items = items;
    size_t count;
    uint16_t *primes = primesieve_generate_primes(3, (uint64_t)sqrt(limit), &count, UINT16_PRIMES);
    if (!primes) return false;
    for (; table->limit < limit; table->limit += 2 * TABLE_SEGMENT)
        fill_segment(items, table->limit / 2, TABLE_SEGMENT, primes, count);
    primesieve_free(primes);
    return true;
}

static void record(SharedRange *shared, TowerMatch found) {
    pthread_mutex_lock(&shared->lock);
    if (shared->matches->count < MAX_MATCHES)
        shared->matches->items[shared->matches->count] = found;
    shared->matches->count++;
    pthread_mutex_unlock(&shared->lock);
}

// Returns how many primes it tested.
PORTABLE uint32_t test_batch(bool fp64, BatchThread *thread) {
    const Schedule *schedule = &thread->schedule;
    const PrimeBatch batch = schedule->batch;
    for (size_t i = 0; i < schedule->stage_count; i++) {
        const Stage stage = schedule->stages[i];
        const uint32_t count = stage_count(&batch, &stage);
        for (uint32_t at = 0; stage.kind == STAGE_TRIAL && at < count; at++)
            stage_trial(fp64, &batch, &stage, &thread->shared->request->trial->filter, at);
        for (uint32_t at = 0; stage.kind == STAGE_TEST && at < count; at += WORD_LANES)
            stage_test(fp64, &batch, &stage, at);
        if (stage.kind == STAGE_SPLIT) stage_split(fp64, &batch, &stage);
    }
    uint32_t tested = 0;
    while (tested < *batch.count) {
        TowerMatch results[WORD_LANES];
        bool is_match[WORD_LANES];
        tower_residues(fp64, &batch, tested, results, is_match);
        for (unsigned l = 0; l < WORD_LANES && tested < *batch.count; l++, tested++)
            if (is_match[l]) record(thread->shared, results[l]);
    }
    return tested;
}

VECTOR static uint32_t test_fp64(BatchThread *thread) {
    return test_batch(true, thread);
}

VECTOR static uint32_t test_int_vector(BatchThread *thread) {
    return test_batch(false, thread);
}

static uint32_t test_int_plain(BatchThread *thread) {
    return test_batch(false, thread);
}

// Tests the thread's batch and empties it. Returns false if the scan is to stop.
static bool finish_batch(BatchThread *thread) {
    SharedRange *shared = thread->shared;
    uint32_t tested = shared->request->fp64 ? test_fp64(thread)
                      : HAS_VECTORS()       ? test_int_vector(thread)
                                            : test_int_plain(thread);
    memset(thread->counters, 0, thread->schedule.counter_bytes);
    pthread_mutex_lock(&shared->lock);
    shared->matches->tested += tested;
    shared->is_cancelled |= flag_is_raised(shared->request->options->cancel);
    bool goes_on = !shared->is_cancelled &&
                   shared->matches->count <= scan_match_limit(shared->request->options);
    pthread_mutex_unlock(&shared->lock);
    return goes_on;
}

// This is the last prime below 2^64. primesieve reports an error if it is asked for one more.
static const uint64_t LAST_PRIME = UINT64_MAX - 58;

// Makes the iterator's next prime the first that is not below `begin`.
static void move_iterator(primesieve_iterator *primes, uint64_t begin, uint64_t end) {
#if PRIMESIEVE_VERSION_MAJOR >= 11
    primesieve_jump_to(primes, begin, end);
#else
    primesieve_skipto(primes, begin ? begin - 1 : 0, end);
#endif
}

static bool test_piece(BatchThread *thread, uint64_t begin, uint64_t end, bool *failed) {
    PrimeBatch *batch = &thread->schedule.batch;
    bool sieves = prime_sieve_pays(begin, end), goes_on = true;
    primesieve_iterator primes;
    primesieve_init(&primes);
    if (sieves) move_iterator(&primes, begin, end);
    for (uint64_t p = begin; goes_on && p < end && p <= LAST_PRIME; p++) {
        p = sieves ? primesieve_next_prime(&primes) : prime_first(p, end - 1);
        if (!p || p >= end) break;
        if (!*batch->count) batch->begin = p;
        batch->primes[(*batch->count)++] = (uint32_t)p;
        if (*batch->count == batch->capacity) goes_on = finish_batch(thread);
    }
    *failed = primes.is_error;
    primesieve_free_iterator(&primes);
    return goes_on && !*failed && finish_batch(thread);
}

static bool claim(SharedRange *shared, uint64_t *begin, uint64_t *end) {
    pthread_mutex_lock(&shared->lock);
    *begin = shared->next;
    *end = shared->next += LESSER(shared->piece_length, shared->request->end - shared->next);
    pthread_mutex_unlock(&shared->lock);
    return *begin < *end;
}

static void *work(void *argument) {
    SharedRange *shared = argument;
    const TowerRequest *request = shared->request;
    BatchThread *thread = calloc(
        1, sizeof *thread + BATCH_PRIMES * schedule_bytes_per_prime(request, shared->table.limit));
    bool failed = !thread;
    if (thread) {
        thread->shared = shared;
        const PrimeBatch batch = {.count = thread->counters,
                                  .capacity = BATCH_PRIMES,
                                  .table = shared->table,
                                  .plan = request->plan,
                                  .trial_primes = request->trial->primes,
                                  .matches = shared->matches};
        schedule_init(&thread->schedule, request, batch, thread->memory);
        for (uint64_t begin, end;
             claim(shared, &begin, &end) && test_piece(thread, begin, end, &failed);)
            continue;
    }
    free(thread);
    pthread_mutex_lock(&shared->lock);
    shared->failed |= failed;
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}

static ScanStatus run_cpu(TowerEngine *base, const TowerRequest *request, TowerMatches *matches,
                          Error *error) {
    CpuEngine *self = (CpuEngine *)base;
    uint32_t limit = plan_table_limit(request, LARGEST_TABLE, &self->seen);
    bool ready = grow_table(&self->table, limit);

    // Giving each thread several pieces evens out their speeds, but each piece starts its sieve
    // afresh.
    uint64_t share = (request->end - request->begin) / self->threads + 1;
    uint64_t worth_sieving = 4 * (uint64_t)sqrt((double)request->end) + 100000;
    SharedRange shared = {.request = request,
                          .table = {self->table.items, limit},
                          .piece_length = share / GREATER(LESSER(share / worth_sieving, 8), 1) + 1,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .matches = matches,
                          .next = request->begin};
    if (ready) threads_run(self->threads, work, &shared);
    if (ready && !shared.failed) return shared.is_cancelled ? SCAN_CANCELLED : SCAN_DONE;
    error_set(error, ERROR_SYSTEM, "out of memory for the CPU scan");
    return SCAN_FAILED;
}

static void close_cpu(TowerEngine *base) {
    free(((CpuEngine *)base)->table.items);
    free(base);
}

TowerEngine *trimod_open_cpu(const Device *device, Error *error) {
    CpuEngine *self = calloc(1, sizeof *self);
    if (!self) return NO_MEMORY(error);
    self->base = (TowerEngine){{HAS_VECTORS(), HAS_VECTORS()}, run_cpu, close_cpu};
    self->threads = device->number;
    return &self->base;
}
