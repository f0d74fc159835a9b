// divvy has two clocks. Deadlines and durations use the steady one, which never jumps. The wall
// clock, which someone may set, only dates records.
#pragma once

#include <pthread.h>

#include "common/base/text.h"

typedef struct {
    double steady; // This counts seconds from some moment before the process began.
    int64_t wall;  // This is Unix time.
} Moment;

Moment clock_now(void);
double clock_seconds(void);

// Returns the processor time that this thread has used, which a busy machine does not stretch.
double clock_thread_seconds(void);

// Sleeps, but returns early if a signal arrives.
void clock_sleep(double seconds);

// These set up and wait on a condition variable whose timed waits follow the steady clock.
void clock_condition_init(pthread_cond_t *condition);
void clock_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double seconds);

// Writes a Unix time in UTC, in one of strftime's formats.
#define ISO_8601 "%Y-%m-%dT%H:%M:%SZ"
Text clock_text(int64_t wall, const char *format);
