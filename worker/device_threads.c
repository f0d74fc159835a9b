// x
#include "worker/device_threads.h"

void device_threads_stop(DeviceThreads *threads, const Error *failure) {
    const WorkerConfig *config = &threads->shared->config;
    if (failure && !threads->failure.kind) {
        threads->failure = *failure;
        // With other devices still at work, it may be long before the worker ends and reports this.
        if (config->devices->count > 1 && failure->kind != ERROR_DENIED)
            log_line(&config->log, LOG_WARNING, "%s stops: %s", threads->runner.device.name.text,
                     failure->message);
    }
    threads->stopping = true;
    flag_set(&threads->cancel, true);
    pthread_cond_broadcast(&threads->shared->changed);
}

PendingResult *device_threads_unsaved(DeviceThreads *threads) {
    for (size_t i = 0; i < threads->outbox_count; i++)
        if (threads->outbox[i].is_unsaved) return &threads->outbox[i];
    return NULL;
}
