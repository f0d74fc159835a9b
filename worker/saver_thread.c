// A device's saver thread writes each result to the spool before the network thread sends it. A
// crash then loses no finished work, and a slow disk holds up neither the scan nor the heartbeats.
#include "worker/device_threads.h"

// The network thread does not send or free an unsaved result, but may move it up the outbox. So the
// result is looked up again after the write.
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
