// The threads that answer calls, and the bounded queues in front of them. The threads that serve
// sockets never wait for the ledger, so a slow disk or a long check cannot make divvy deaf.
#pragma once

#include <pthread.h>

#include "common/base/error.h"
#include "server/caller.h"

// A piece of work for the pool. The caller's own struct begins with this one.
typedef struct PoolTask PoolTask;
struct PoolTask {
    // `on_queued` may be NULL. It is called under the pool's lock, before `run` can start.
    void (*on_queued)(PoolTask *task);
    void (*run)(PoolTask *task, bool is_stopping);
    PoolTask *next;
};

enum { POOL_THREADS = 16 };

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct {
        PoolTask *first, *last;
        size_t waiting, running;
    } queues[QUEUE_COUNT];
    bool is_stopping;
    pthread_t threads[POOL_THREADS];
    size_t thread_count;
} Pool;

// Starts up to POOL_THREADS threads. The caller stops the pool, whatever happens.
bool pool_start(Pool *pool, size_t threads, Error *error);

void pool_count_waiting(Pool *pool, size_t waiting[QUEUE_COUNT]);

// Queues a task. Returns false if that queue is full, or the pool is stopping.
bool pool_offer(Pool *pool, CallQueue queue, PoolTask *task);

// Returns once every task that was taken has been run.
void pool_stop(Pool *pool);
