// Sharing a list of independent items among CPU threads.
#pragma once

#include "common/base/types.h"

// The cores that this process may use, which a batch system may have narrowed.
unsigned threads_cores(void);

// Hands out the numbers below `count`, each once.
typedef struct {
    size_t next, count;
} WorkCounter;

bool work_counter_take(WorkCounter *tickets, size_t *ticket);

// Runs `body` on up to `threads` threads, the caller's among them, and waits for all. So it runs at
// least once, even if no thread can be started.
void threads_run(size_t threads, void *(*body)(void *), void *argument);
