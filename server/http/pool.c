// A pool of threads that take tasks from several queues, the most urgent queue first.
#include "server/http/pool.h"

#include <sys/resource.h>

#include "server/ledger/ledger.h"

enum { LOW_NICENESS = 15 };

// A full queue is a few seconds' work. Results can take long to check, and anyone may read, so
// neither gets every thread. An account that has a task running starts another only while
// fewer than `shared` are running in all, and a volunteer has at most `of_volunteer`.
static const struct {
    size_t waiting, running, shared, of_volunteer;
} LIMITS[QUEUE_COUNT] = {[QUEUE_BRIEF] = {1024, POOL_THREADS, POOL_THREADS, POOL_THREADS},
                         [QUEUE_RESULTS] = {1024, 10, 8, 2},
                         [QUEUE_READS] = {128, 1, 1, 1},
                         [QUEUE_LEASES] = {256, 10, 8, 4}};

static bool may_start(const PoolQueue *queue, CallQueue kind, int64_t account) {
    size_t own = 0;
    for (size_t i = 0; i < queue->running; i++) own += queue->running_for[i] == account;
    if (!own) return true;
    return queue->running < LIMITS[kind].shared &&
           (account == ACCOUNT_OPERATOR || own < LIMITS[kind].of_volunteer);
}

// Returns the link to the task that should run next, or NULL.
static PoolTask **find_next(Pool *pool, CallQueue *kind) {
    for (*kind = 0; *kind < QUEUE_COUNT; ++*kind) {
        PoolQueue *queue = &pool->queues[*kind];
        if (queue->running == LIMITS[*kind].running) continue;
        for (PoolTask **link = &queue->first; *link; link = &(*link)->next)
            if (may_start(queue, *kind, (*link)->account)) return link;
    }
    return NULL;
}

static PoolTask *take(Pool *pool, CallQueue *kind) {
    PoolTask **link = find_next(pool, kind);
    if (!link) return NULL;
    PoolTask *task = *link;
    PoolQueue *queue = &pool->queues[*kind];
    *link = task->next;
    queue->turn = GREATER(queue->turn, task->turn);
    queue->waiting--;
    queue->running_for[queue->running++] = task->account;
    CallQueue other;
    if (find_next(pool, &other)) pthread_cond_signal(&pool->changed);
    return task;
}

static void note_end(PoolQueue *queue, int64_t account) {
    size_t i = 0;
    while (queue->running_for[i] != account) i++;
    queue->running_for[i] = queue->running_for[--queue->running];
}

// A thread that finishes a task looks for another before it sleeps or ends, so no task is left.
static void *serve(void *argument) {
    Pool *pool = argument;
    // On Linux each thread has a priority of its own.
    if (pool->priority == POOL_LOW)
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + LOW_NICENESS);
    pthread_mutex_lock(&pool->lock);
    for (CallQueue kind;;) {
        PoolTask *task = take(pool, &kind);
        bool is_stopping = pool->is_stopping;
        if (!task && is_stopping) break;
        if (!task) {
            pthread_cond_wait(&pool->changed, &pool->lock);
            continue;
        }
        int64_t account = task->account; // The task may be freed while it runs.
        pthread_mutex_unlock(&pool->lock);
        task->run(task, is_stopping);
        pthread_mutex_lock(&pool->lock);
        note_end(&pool->queues[kind], account);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

bool pool_start(Pool *pool, size_t threads, PoolPriority priority, Error *error) {
    *pool = (Pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                   .changed = PTHREAD_COND_INITIALIZER,
                   .priority = priority};
    for (; pool->thread_count < threads; pool->thread_count++)
        if (pthread_create(&pool->threads[pool->thread_count], NULL, serve, pool) != 0)
            return FAIL(error, ERROR_SYSTEM, "cannot start a thread");
    return true;
}

void pool_count_waiting(Pool *pool, size_t waiting[QUEUE_COUNT]) {
    pthread_mutex_lock(&pool->lock);
    for (size_t i = 0; i < QUEUE_COUNT; i++) waiting[i] = pool->queues[i].waiting;
    pthread_mutex_unlock(&pool->lock);
}

// A task's turn comes after that of its account's last task, and so an account with many tasks
// waits only behind its own. Returns how many of the account's tasks are waiting.
static size_t choose_turn(const PoolQueue *queue, PoolTask *task) {
    size_t own = 0;
    task->turn = queue->turn + 1;
    for (const PoolTask *other = queue->first; other; other = other->next) {
        own += other->account == task->account;
        if (other->account == task->account || task->account == ACCOUNT_POOL_OWNER)
            task->turn = GREATER(task->turn, other->turn + 1);
    }
    return own;
}

// An account other than the operator's may fill at most half of the room that the others leave.
bool pool_offer(Pool *pool, CallQueue kind, PoolTask *task) {
    pthread_mutex_lock(&pool->lock);
    PoolQueue *queue = &pool->queues[kind];
    size_t own = choose_turn(queue, task), room = LIMITS[kind].waiting - queue->waiting;
    bool has_room = !pool->is_stopping && room > (task->account == ACCOUNT_OPERATOR ? 0 : own);
    if (has_room) {
        if (task->on_queued) task->on_queued(task);
        PoolTask **link = &queue->first;
        while (*link && (*link)->turn <= task->turn) link = &(*link)->next;
        task->next = *link, *link = task;
        queue->waiting++;
        if (queue->running < LIMITS[kind].running && may_start(queue, kind, task->account))
            pthread_cond_signal(&pool->changed);
    }
    pthread_mutex_unlock(&pool->lock);
    return has_room;
}

void pool_stop(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    while (pool->thread_count) pthread_join(pool->threads[--pool->thread_count], NULL);
}
