// The last few jobs that were costly to load.
#include "searches/job_cache.h"

// Where the job with this spec is, or else the last place.
static size_t place_of(const Shelf *shelf, const json_t *spec) {
    size_t place = 0;
    while (place < SHELF_JOBS - 1 &&
           !(shelf->jobs[place] && json_equal(shelf->jobs[place]->spec, spec)))
        place++;
    return place;
}

// Puts a job first, and returns the one that was at `place`.
static Job *push(Shelf *shelf, size_t place, Job *job) {
    Job *displaced = shelf->jobs[place];
    for (; place; place--) shelf->jobs[place] = shelf->jobs[place - 1];
    shelf->jobs[0] = job;
    return displaced;
}

Job *shelf_find(Shelf *shelf, const json_t *spec) {
    pthread_mutex_lock(&shelf->lock);
    size_t place = place_of(shelf, spec);
    Job *job = shelf->jobs[place];
    job = job && json_equal(job->spec, spec) ? job_share(push(shelf, place, job)) : NULL;
    pthread_mutex_unlock(&shelf->lock);
    return job;
}

void shelf_keep(Shelf *shelf, const Job *job) {
    if (!job->search->host->load) return;
    pthread_mutex_lock(&shelf->lock);
    Job *displaced = push(shelf, place_of(shelf, job->spec), job_share(job));
    pthread_mutex_unlock(&shelf->lock);
    job_close(displaced);
}

void shelf_clear(Shelf *shelf) {
    for (size_t place = 0; place < SHELF_JOBS; place++) job_close(shelf->jobs[place]);
    *shelf = SHELF_EMPTY;
}
