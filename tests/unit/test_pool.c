// Tests that the accounts share the pool's threads and queues fairly.
#include "common/base/clock.h"
#include "server/http/pool.h"
#include "server/ledger/ledger.h"
#include "tests/unit/support.h"

enum { EVE = 2, ANN = 20, MOST_TASKS = 2000 };

typedef struct Trial Trial;

typedef struct {
    PoolTask task;
    Trial *trial;
    bool is_slow; // A slow task runs until the trial ends.
    int place;    // This many tasks started before this one.
    Flag has_started;
} Task;

struct Trial {
    Pool pool;
    Flag is_over;
    int started;
    size_t count;
    Task tasks[MOST_TASKS];
};

static void run(PoolTask *task, bool is_stopping) {
    (void)is_stopping;
    Task *self = (Task *)task;
    self->place = __atomic_fetch_add(&self->trial->started, 1, __ATOMIC_SEQ_CST);
    flag_set(&self->has_started, true);
    while (self->is_slow && !flag_is_raised(&self->trial->is_over)) clock_sleep(0.001);
}

// Returns NULL if the pool refuses the task.
static Task *offer(Trial *trial, CallQueue queue, int64_t account, bool is_slow) {
    Task *task = &trial->tasks[trial->count++];
    *task = (Task){.task = {.run = run, .account = account}, .trial = trial, .is_slow = is_slow};
    return pool_offer(&trial->pool, queue, &task->task) ? task : NULL;
}

static void await_start(const Task *task) {
    assert_non_null(task);
    for (int tries = 0; tries < 60000 && !flag_is_raised(&task->has_started); tries++)
        clock_sleep(0.001);
    assert_true(flag_is_raised(&task->has_started));
}

static void end_trial(Trial *trial) {
    flag_set(&trial->is_over, true);
    pool_stop(&trial->pool);
}

TEST(a_volunteer_has_two_judging_threads_and_half_of_the_queue) {
    static Trial trial;
    OK(pool_start(&trial.pool, POOL_THREADS, POOL_NORMAL, &error));
    for (int i = 0; i < 2; i++) await_start(offer(&trial, QUEUE_RESULTS, EVE, true));
    int waiting = 0;
    while (offer(&trial, QUEUE_RESULTS, EVE, true)) waiting++;
    assert_int_equal(waiting, 512);
    Task *honest = offer(&trial, QUEUE_RESULTS, ANN, false);
    await_start(honest);
    assert_int_equal(honest->place, 2);
    end_trial(&trial);
    assert_int_equal(trial.started, 2 + 512 + 1);
}

TEST(the_operator_and_five_volunteers_together_leave_a_judging_thread) {
    static Trial trial;
    OK(pool_start(&trial.pool, POOL_THREADS, POOL_NORMAL, &error));
    for (int64_t account = ACCOUNT_OPERATOR; account < EVE + 5; account++) {
        await_start(offer(&trial, QUEUE_RESULTS, account, true));
    }
    for (int i = 0; i < 120; i++) offer(&trial, QUEUE_RESULTS, ACCOUNT_OPERATOR + i % 6, true);
    await_start(offer(&trial, QUEUE_RESULTS, ANN, false));
    end_trial(&trial);
}

TEST(accounts_take_turns_and_the_owner_goes_last) {
    static Trial trial;
    OK(pool_start(&trial.pool, 1, POOL_NORMAL, &error));
    await_start(offer(&trial, QUEUE_BRIEF, EVE, true));
    for (int i = 0; i < 50; i++) offer(&trial, QUEUE_BRIEF, EVE, false);
    Task *first = offer(&trial, QUEUE_BRIEF, ANN, false);
    Task *second = offer(&trial, QUEUE_BRIEF, ANN, false);
    Task *expiry = offer(&trial, QUEUE_BRIEF, ACCOUNT_POOL_OWNER, false);
    end_trial(&trial);
    assert_int_equal(first->place, 2);
    assert_int_equal(second->place, 4);
    assert_int_equal(expiry->place, 53);
}
