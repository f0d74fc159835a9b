// The last few jobs that were costly to load, kept for whoever needs them next.
#pragma once

#include <pthread.h>

#include "searches/search.h"

enum { SHELF_JOBS = 4 };

// Threads may share it.
typedef struct Shelf {
    pthread_mutex_t lock;
    Job *jobs[SHELF_JOBS]; // the one used last comes first
} Shelf;

#define SHELF_EMPTY ((Shelf){.lock = PTHREAD_MUTEX_INITIALIZER})

// A share of the job with this spec, for the caller to close; or NULL.
Job *shelf_find(Shelf *shelf, const json_t *spec);

// Takes a share of a job, unless its search has no input to load.
void shelf_keep(Shelf *shelf, const Job *job);
void shelf_clear(Shelf *shelf);
