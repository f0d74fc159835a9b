// Reads the steady clock and the wall clock, and waits by the steady one.
#include "common/base/clock.h"

#include <time.h>

static struct timespec to_timespec(double seconds) {
    time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

Moment clock_now(void) {
    return (Moment){clock_seconds(), time(NULL)};
}

static double seconds_of(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double clock_seconds(void) {
    return seconds_of(CLOCK_MONOTONIC);
}

double clock_thread_seconds(void) {
    return seconds_of(CLOCK_THREAD_CPUTIME_ID);
}

void clock_sleep(double seconds) {
    struct timespec duration = to_timespec(seconds);
    nanosleep(&duration, NULL);
}

void clock_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void clock_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double seconds) {
    struct timespec until = to_timespec(clock_seconds() + seconds);
    pthread_cond_timedwait(condition, lock, &until);
}

Text clock_text(int64_t wall, const char *format) {
    struct tm parts = {0};
    gmtime_r(&(time_t){wall}, &parts);
    Text text = {""};
    strftime(text.text, sizeof text.text, format, &parts);
    return text;
}
