// The last few jobs whose input was costly to load, kept open for whoever needs them next.
#pragma once

#include <pthread.h>

#include "searches/search.h"

enum { JOB_CACHE_SIZE = 4 };

// Threads may share a cache.
typedef struct JobCache {
    pthread_mutex_t lock;
    Job *jobs[JOB_CACHE_SIZE]; // The job that was used last comes first.
} JobCache;

#define JOB_CACHE_EMPTY ((JobCache){.lock = PTHREAD_MUTEX_INITIALIZER})

// Returns a share of the job with this spec, which the caller closes, or NULL.
Job *job_cache_find(JobCache *job_cache, const json_t *spec);

// Keeps a share of a job. A job with no input is cheap to open, and is not kept.
void job_cache_keep(JobCache *job_cache, const Job *job);
void job_cache_clear(JobCache *job_cache);
