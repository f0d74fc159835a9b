// The cache of loaded jobs, which drops the one that was used longest ago.
#include "searches/job_cache.h"

// Returns the place of the job with this spec, or else the last place.
static size_t place_of(const JobCache *job_cache, const json_t *spec) {
    size_t place = 0;
    while (place < JOB_CACHE_SIZE - 1 &&
           !(job_cache->jobs[place] && json_equal(job_cache->jobs[place]->spec, spec)))
        place++;
    return place;
}

// Puts a job first, and returns the one that was at `place`.
static Job *push(JobCache *job_cache, size_t place, Job *job) {
    Job *displaced = job_cache->jobs[place];
    for (; place; place--) job_cache->jobs[place] = job_cache->jobs[place - 1];
    job_cache->jobs[0] = job;
    return displaced;
}

Job *job_cache_find(JobCache *job_cache, const json_t *spec) {
    pthread_mutex_lock(&job_cache->lock);
    size_t place = place_of(job_cache, spec);
    Job *job = job_cache->jobs[place];
    job = job && json_equal(job->spec, spec) ? job_share(push(job_cache, place, job)) : NULL;
    pthread_mutex_unlock(&job_cache->lock);
    return job;
}

void job_cache_keep(JobCache *job_cache, const Job *job) {
    if (!job->input.bytes) return;
    pthread_mutex_lock(&job_cache->lock);
    Job *displaced = push(job_cache, place_of(job_cache, job->spec), job_share(job));
    pthread_mutex_unlock(&job_cache->lock);
    job_close(displaced);
}

void job_cache_clear(JobCache *job_cache) {
    for (size_t place = 0; place < JOB_CACHE_SIZE; place++) job_close(job_cache->jobs[place]);
    *job_cache = JOB_CACHE_EMPTY;
}
