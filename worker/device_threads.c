// The two operations that a device's scan, saver and network threads have in common.
#include "worker/device_threads.h"

void device_threads_stop(DeviceThreads *self, const Error *failure) {
    const WorkerConfig *config = &self->shared->config;
    if (failure && !self->failure.kind) {
        self->failure = *failure;
        // With other devices still at work, the worker may not end and report this for a long time.
        if (config->devices->count > 1 && failure->kind != ERROR_DENIED)
            log_line(&config->log, LOG_WARNING, "%s stops: %s", self->runner.device.name.text,
                     failure->message);
    }
    self->stopping = true;
    flag_set(&self->cancel, true);
    pthread_cond_broadcast(&self->shared->changed);
}

PendingResult *device_threads_unsaved(DeviceThreads *self) {
    for (size_t i = 0; i < self->outbox_count; i++)
        if (self->outbox[i].is_unsaved) return &self->outbox[i];
    return NULL;
}
