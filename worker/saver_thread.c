// x
#include "worker/device_threads.h"

// The courier leaves an unsaved letter alone, but may move it up the outbox.
void *saver_thread_run(void *argument) {
    DeviceThreads *threads = argument;
    WorkerShared *shared = threads->shared;
    pthread_mutex_lock(&shared->lock);
    while (!threads->stopping || threads->is_scanning || device_threads_unsaved(threads)) {
        if (!device_threads_unsaved(threads)) {
            pthread_cond_wait(&shared->changed, &shared->lock);
            continue;
        }
        Result result = device_threads_unsaved(threads)->result;
        pthread_mutex_unlock(&shared->lock);
        spool_save(&shared->spool, &result);
        pthread_mutex_lock(&shared->lock);
        device_threads_unsaved(threads)->is_unsaved = false;
        pthread_cond_broadcast(&shared->changed);
    }
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}
