// Running one function on several CPU threads, which share a list of independent items of work.
#include "kernels/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

unsigned threads_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

bool work_counter_take(WorkCounter *counter, size_t *number) {
    *number = __atomic_fetch_add(&counter->next, 1, __ATOMIC_RELAXED);
    return *number < counter->count;
}

void threads_run(size_t threads, void *(*body)(void *), void *argument) {
    pthread_t *others = threads > 1 ? calloc(threads - 1, sizeof *others) : NULL;
    size_t started = 0;
    while (others && started < threads - 1 &&
           !pthread_create(&others[started], NULL, body, argument))
        started++;
    body(argument);
    while (started) pthread_join(others[--started], NULL);
    free(others);
}
