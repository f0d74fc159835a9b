// The threads that answer calls, and the bounded queues in front of them. The threads that serve
// sockets never wait for the ledger, so a slow disk or a long check cannot make divvy deaf.
//
// In each queue the accounts take turns, and none can have all of its threads or all of its room.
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
    int64_t account; // Callers with no token share ACCOUNT_NOBODY.
    uint64_t turn;   // The pool sets this and `next`.
    PoolTask *next;
};

// A task of this account runs after all that are waiting in its queue.
enum { ACCOUNT_POOL_OWNER = -1 };

enum { POOL_THREADS = 16 };

// Threads of low priority yield the processor to the others.
typedef enum { POOL_NORMAL, POOL_LOW } PoolPriority;

typedef struct {
    PoolTask *first; // The tasks that wait are in the order of their turns.
    uint64_t turn;   // No task that has been started had a later turn than this.
    size_t waiting, running;
    int64_t running_for[POOL_THREADS]; // These are the accounts of the running tasks.
} PoolQueue;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    PoolQueue queues[QUEUE_COUNT];
    bool is_stopping;
    PoolPriority priority;
    pthread_t threads[POOL_THREADS];
    size_t thread_count;
} Pool;

// Starts up to POOL_THREADS threads. The caller stops the pool, whatever happens.
bool pool_start(Pool *pool, size_t threads, PoolPriority priority, Error *error);

void pool_count_waiting(Pool *pool, size_t waiting[QUEUE_COUNT]);

// Queues a task. Returns false if its account has no room in that queue, or the pool is stopping.
bool pool_offer(Pool *pool, CallQueue kind, PoolTask *task);

// Returns once every task that was taken has been run.
void pool_stop(Pool *pool);
