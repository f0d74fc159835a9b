// x
#include "worker/device_threads.h"

// The courier leaves an unsaved letter alone, but may move it up the outbox.
void *saver_thread_run(void *argument) {
    DeviceThreads *self = argument;
    WorkerShared *shared = self->shared;
    pthread_mutex_lock(&shared->lock);
    while (!self->stopping || self->is_scanning || device_threads_unsaved(self)) {
        if (!device_threads_unsaved(self)) {
            pthread_cond_wait(&shared->changed, &shared->lock);
            continue;
        }
        Result result = device_threads_unsaved(self)->result;
        pthread_mutex_unlock(&shared->lock);
        spool_save(&shared->spool, &result);
        pthread_mutex_lock(&shared->lock);
        device_threads_unsaved(self)->is_unsaved = false;
        pthread_cond_broadcast(&shared->changed);
    }
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}
