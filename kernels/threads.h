// Running one function on several CPU threads, which share a list of independent items of work.
// Every family's CPU kernels get their threads here.
#pragma once

#include "common/base/types.h"

// Counts the cores that this process may use. A batch system may allow fewer than the machine has.
unsigned threads_cores(void);

// Hands out the numbers below `count`, each to one thread. `next` starts at 0.
typedef struct {
    size_t next, count;
} WorkCounter;

// Takes the next number, or returns false if none is left.
bool work_counter_take(WorkCounter *counter, size_t *number);

// Runs `body` on up to `threads` threads, and waits for all of them. The caller's thread is one of
// those, so `body` runs at least once even if no thread can be started.
void threads_run(size_t threads, void *(*body)(void *), void *argument);
