// The CPU engine: threads take stretches in turn, list their primes, and test them in batches.
#include <primesieve.h>
#include <pthread.h>
#include <stdlib.h>

#include "common/math/primes.h"
#include "kernels/cpu.h"
#include "kernels/trimod/residue.h"
#include "kernels/trimod/stages.h"

enum {
    BATCH_PRIMES = 4096,
    // 32 MiB. A larger table saves less in factoring than it costs in cache misses.
    LARGEST_TABLE = 1 << 24,
    TABLE_SEGMENT = 1 << 15,
};

typedef struct {
    TowerEngine base;
    unsigned threads;
    PeriodTable table;
    double seen;
} CpuEngine;

// One call of `run`. The lock guards the haul and everything after it.
typedef struct {
    const TowerRequest *request;
    PeriodTable table;
    uint64_t stretch;
    pthread_mutex_t lock;
    TowerMatches *haul;
    uint64_t next;
    bool gave_up, failed;
} Run;

// A thread's own memory.
typedef struct {
    Run *run;
    Schedule schedule;
    uint32_t counters[MAX_COUNTER_WORDS];
    PeriodTask memory[];
} Hand;

// Fills the table's entries from `first` on, a segment at most, with the primes to 2^12 and more.
static void fill_segment(uint32_t *items, uint32_t first, uint32_t count, const uint16_t *primes,
                         size_t prime_count) {
    uint16_t factors[TABLE_SEGMENT] = {0};
    // Backward, so that the least prime stays, and the entry that is read is near the last one.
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

static void record(Run *run, TowerMatch found) {
    pthread_mutex_lock(&run->lock);
    if (run->haul->count < MAX_MATCHES) run->haul->items[run->haul->count] = found;
    run->haul->count++;
    pthread_mutex_unlock(&run->lock);
}

// Returns how many primes it tested.
PORTABLE uint32_t test_batch(bool fp64, Hand *hand) {
    const Schedule *schedule = &hand->schedule;
    const PrimeBatch batch = schedule->batch;
    for (size_t i = 0; i < schedule->stage_count; i++) {
        const Stage stage = schedule->stages[i];
        const uint32_t count = stage_count(&batch, &stage);
        for (uint32_t at = 0; stage.kind == STAGE_TRIAL && at < count; at++)
            stage_trial(fp64, &batch, &stage, &hand->run->request->trial->filter, at);
        for (uint32_t at = 0; stage.kind == STAGE_TEST && at < count; at += WORD_LANES)
            stage_test(fp64, &batch, &stage, at);
        if (stage.kind == STAGE_SPLIT) stage_split(fp64, &batch, &stage);
    }
    uint32_t tested = 0;
    while (tested < *batch.count) {
        TowerMatch results[WORD_LANES];
        bool is_catch[WORD_LANES];
        tower_residues(fp64, &batch, tested, results, is_catch);
        for (unsigned l = 0; l < WORD_LANES && tested < *batch.count; l++, tested++)
            if (is_catch[l]) record(hand->run, results[l]);
    }
    return tested;
}

VECTOR static uint32_t test_fp64(Hand *hand) {
    return test_batch(true, hand);
}

VECTOR static uint32_t test_int_vector(Hand *hand) {
    return test_batch(false, hand);
}

static uint32_t test_int_plain(Hand *hand) {
    return test_batch(false, hand);
}

// False if the scan is to stop.
static bool finish_batch(Hand *hand) {
    Run *run = hand->run;
    uint32_t tested = run->request->fp64 ? test_fp64(hand)
                      : HAS_VECTORS()    ? test_int_vector(hand)
                                         : test_int_plain(hand);
    memset(hand->counters, 0, hand->schedule.counter_bytes);
    pthread_mutex_lock(&run->lock);
    run->haul->tested += tested;
    run->gave_up |= flag_is_raised(run->request->options->cancel);
    bool goes_on = !run->gave_up && run->haul->count <= scan_match_limit(run->request->options);
    pthread_mutex_unlock(&run->lock);
    return goes_on;
}

// The last prime below 2^64. primesieve reports an error if it is asked for one more.
static const uint64_t LAST_PRIME = UINT64_MAX - 58;

static bool test_stretch(Hand *hand, uint64_t begin, uint64_t end, bool *failed) {
    PrimeBatch *batch = &hand->schedule.batch;
    bool sieves = prime_sieve_pays(begin, end), goes_on = true;
    primesieve_iterator primes;
    primesieve_init(&primes);
    if (sieves) primesieve_jump_to(&primes, begin, end);
    for (uint64_t p = begin; goes_on && p < end && p <= LAST_PRIME; p++) {
        p = sieves ? primesieve_next_prime(&primes) : prime_first(p, end - 1);
        if (!p || p >= end) break;
        if (!*batch->count) batch->begin = p;
        batch->primes[(*batch->count)++] = (uint32_t)p;
        if (*batch->count == batch->capacity) goes_on = finish_batch(hand);
    }
    *failed = primes.is_error;
    primesieve_free_iterator(&primes);
    return goes_on && !*failed && finish_batch(hand);
}

static bool claim(Run *run, uint64_t *begin, uint64_t *end) {
    pthread_mutex_lock(&run->lock);
    *begin = run->next;
    *end = run->next += LESSER(run->stretch, run->request->end - run->next);
    pthread_mutex_unlock(&run->lock);
    return *begin < *end;
}

static void *work(void *argument) {
    Run *run = argument;
    const TowerRequest *request = run->request;
    Hand *hand = calloc(1, sizeof *hand +
                               BATCH_PRIMES * schedule_bytes_per_prime(request, run->table.limit));
    bool failed = !hand;
    if (hand) {
        hand->run = run;
        const PrimeBatch batch = {.count = hand->counters,
                                  .capacity = BATCH_PRIMES,
                                  .table = run->table,
                                  .plan = request->plan,
                                  .trial_primes = request->trial->primes,
                                  .haul = run->haul};
        schedule_init(&hand->schedule, request, batch, hand->memory);
        for (uint64_t begin, end;
             claim(run, &begin, &end) && test_stretch(hand, begin, end, &failed);)
            continue;
    }
    free(hand);
    pthread_mutex_lock(&run->lock);
    run->failed |= failed;
    pthread_mutex_unlock(&run->lock);
    return NULL;
}

static ScanStatus run_cpu(TowerEngine *base, const TowerRequest *request, TowerMatches *haul,
                          Error *error) {
    CpuEngine *self = (CpuEngine *)base;
    uint32_t limit = plan_table_limit(request, LARGEST_TABLE, &self->seen);
    pthread_t *threads = calloc(self->threads, sizeof *threads);
    bool ready = threads && grow_table(&self->table, limit);

    // Several stretches a thread even out their speeds, but each starts its sieve afresh.
    uint64_t share = (request->end - request->begin) / self->threads + 1;
    uint64_t worth_sieving = 4 * (uint64_t)sqrt((double)request->end) + 100000;
    Run run = {.request = request,
               .table = {self->table.items, limit},
               .stretch = share / GREATER(LESSER(share / worth_sieving, 8), 1) + 1,
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .haul = haul,
               .next = request->begin};
    unsigned started = 0;
    while (ready && started < self->threads && !pthread_create(&threads[started], NULL, work, &run))
        started++;
    for (unsigned i = 0; i < started; i++) pthread_join(threads[i], NULL);
    free(threads);
    if (started && !run.failed) return run.gave_up ? SCAN_CANCELLED : SCAN_DONE;
    error_set(error, ERROR_SYSTEM, "out of memory or threads for the CPU scan");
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
