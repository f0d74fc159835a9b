// Lays out the memory of a batch of primes (see batch.h), and lists its stages. The list covers the
// worst case, so a GPU can be given all of it without reporting back. Most stages late in the list
// find their queue empty.
#include "kernels/trimod/batch.h"

enum { QUEUES = 3 };

// Counts the levels whose moduli can lie beyond the table. The odd part of a modulus at level n is
// below p / 2^n, and the top level needs no period.
static unsigned staged_levels(const TowerRequest *request, uint32_t table_limit) {
    unsigned levels = 0;
    while (levels + 2 < request->plan->levels && (request->end - 1) >> (levels + 1) >= table_limit)
        levels++;
    return levels;
}

size_t schedule_bytes_per_prime(const TowerRequest *request, uint32_t table_limit) {
    unsigned levels = staged_levels(request, table_limit);
    return sizeof(uint32_t) +
           (levels ? QUEUES * sizeof(PeriodTask) + levels * sizeof(uint64_t) : 0);
}

static uint32_t *new_counter(Schedule *schedule) {
    uint32_t *counter = schedule->batch.count + schedule->counter_bytes / sizeof(uint32_t);
    schedule->counter_bytes += COUNTER_STRIDE * sizeof(uint32_t);
    return counter;
}

// Adds a stage that reads what the stage before it passed on.
static void add_stage(Schedule *schedule, Stage *stage, StageKind kind, PeriodTask *onward) {
    stage->kind = kind;
    stage->in = stage->onward;
    stage->onward = (Queue){onward, new_counter(schedule)};
    stage->taken = kind == STAGE_SPLIT ? new_counter(schedule) : NULL;
    schedule->stages[schedule->stage_count++] = *stage;
}

void schedule_init(Schedule *schedule, const TowerRequest *request, PrimeBatch batch,
                   void *memory) {
    unsigned levels = staged_levels(request, batch.table.limit);
    const size_t room = levels ? batch.capacity : 0;
    PeriodTask *tasks = memory, *to_test = tasks + 2 * room;
    batch.moduli = (uint64_t *)(tasks + QUEUES * room);
    batch.primes = (uint32_t *)(batch.moduli + levels * room);
    schedule->batch = batch;
    schedule->stage_count = schedule->counter_bytes = 0;

    Stage stage = {.deeper = {NULL, new_counter(schedule)}};
    for (stage.level = 1; stage.level <= levels; stage.level++) {
        // Once trial division has read this level's numbers, their memory serves for splitting.
        PeriodTask *to_split = tasks + stage.level % 2 * room,
                   *next = tasks + (stage.level + 1) % 2 * room;
        stage.onward = stage.deeper;
        stage.deeper = (Queue){stage.level < levels ? next : NULL, new_counter(schedule)};
        add_stage(schedule, &stage, STAGE_TRIAL, to_test);
        for (uint64_t most = (request->end - 1) >> stage.level; most >= batch.table.limit;
             most /= FIRST_UNTRIED) {
            add_stage(schedule, &stage, STAGE_TEST, to_split);
            add_stage(schedule, &stage, STAGE_SPLIT, to_test);
        }
    }
}
