// A pool of threads that take tasks from several queues, the most urgent queue first.
#include "server/http/pool.h"

// A full queue is a few seconds' work. Results can take long to check, and anyone may read, so
// neither gets every thread.
static const struct {
    size_t waiting, running;
} LIMITS[QUEUE_COUNT] = {[QUEUE_BRIEF] = {1024, POOL_THREADS},
                         [QUEUE_RESULTS] = {1024, 10},
                         [QUEUE_READS] = {128, 1},
                         [QUEUE_LEASES] = {256, 10}};

static PoolTask *take(Pool *pool, size_t *queue) {
    for (size_t i = 0; i < QUEUE_COUNT; i++) {
        PoolTask *task = pool->queues[i].first;
        if (!task || pool->queues[i].running == LIMITS[i].running) continue;
        pool->queues[i].first = task->next;
        pool->queues[i].waiting--, pool->queues[i].running++;
        *queue = i;
        return task;
    }
    return NULL;
}

// A thread that finishes a task looks for another before it sleeps or ends, so no task is left.
static void *serve(void *argument) {
    Pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    for (size_t queue;;) {
        PoolTask *task = take(pool, &queue);
        bool is_stopping = pool->is_stopping;
        if (!task && is_stopping) break;
        if (!task) {
            pthread_cond_wait(&pool->changed, &pool->lock);
            continue;
        }
        pthread_mutex_unlock(&pool->lock);
        task->run(task, is_stopping);
        pthread_mutex_lock(&pool->lock);
        if (pool->queues[queue].running-- == LIMITS[queue].running && pool->queues[queue].first)
            pthread_cond_signal(&pool->changed);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

bool pool_start(Pool *pool, size_t threads, Error *error) {
    *pool = (Pool){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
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

bool pool_offer(Pool *pool, CallQueue queue, PoolTask *task) {
    pthread_mutex_lock(&pool->lock);
    bool has_room = !pool->is_stopping && pool->queues[queue].waiting < LIMITS[queue].waiting;
    if (has_room) {
        if (task->on_queued) task->on_queued(task);
        task->next = NULL;
        *(pool->queues[queue].waiting++ ? &pool->queues[queue].last->next
                                        : &pool->queues[queue].first) = task;
        pool->queues[queue].last = task;
        if (pool->queues[queue].running < LIMITS[queue].running)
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
