// The last few jobs that were costly to load, kept for whoever needs them next.
#pragma once

#include <pthread.h>

#include "searches/search.h"

enum { JOB_CACHE_SIZE = 4 };

// Threads may share it.
typedef struct JobCache {
    pthread_mutex_t lock;
    Job *jobs[JOB_CACHE_SIZE]; // the one used last comes first
} JobCache;

#define JOB_CACHE_EMPTY ((JobCache){.lock = PTHREAD_MUTEX_INITIALIZER})

// A share of the job with this spec, for the caller to close; or NULL.
Job *job_cache_find(JobCache *job_cache, const json_t *spec);

// Takes a share of a job, unless its search has no input to load.
void job_cache_keep(JobCache *job_cache, const Job *job);
void job_cache_clear(JobCache *job_cache);
