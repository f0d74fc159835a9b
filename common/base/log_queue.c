// The log's queue is two buffers. Lines are added to one while the thread writes the other.
#include "common/base/log_queue.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/file.h"

enum { BUFFER_BYTES = 128 << 10, FLUSH_SECONDS = 1 };

struct LogQueue {
    pthread_t thread;
    pthread_mutex_t lock; // The lock guards the members below, but not the buffer being written.
    pthread_cond_t changed;
    size_t filling, size; // Lines are added to this buffer, which holds this many bytes.
    size_t dropped;
    bool is_writing, is_stopping;
    char buffers[2][BUFFER_BYTES];
};

// A pipe keeps a write of up to PIPE_BUF bytes whole. So the lines go out in pieces of that size,
// and another process that shares standard error cannot break into one.
static void write_lines(char *lines, size_t size) {
    while (size) {
        const char *last = memrchr(lines, '\n', LESSER(size, (size_t)PIPE_BUF));
        size_t piece = last ? (size_t)(last + 1 - lines) : size;
        if (!file_write_all(STDERR_FILENO, (Bytes){lines, piece})) return;
        lines += piece, size -= piece;
    }
}

static void *write_queue(void *argument) {
    LogQueue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (!queue->is_stopping) {
        if (!queue->size) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        Bytes lines = {queue->buffers[queue->filling], queue->size};
        queue->filling ^= 1, queue->size = 0, queue->is_writing = true;
        pthread_mutex_unlock(&queue->lock);
        write_lines(lines.bytes, lines.size);
        pthread_mutex_lock(&queue->lock);
        queue->is_writing = false;
        pthread_cond_broadcast(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

LogQueue *log_queue_start(Error *error) {
    LogQueue *queue = calloc(1, sizeof *queue);
    if (!queue) return NO_MEMORY(error);
    pthread_mutex_init(&queue->lock, NULL);
    clock_condition_init(&queue->changed);
    if (pthread_create(&queue->thread, NULL, write_queue, queue) == 0) return queue;
    free(queue);
    return FAIL_NULL(error, ERROR_SYSTEM, "cannot start a thread");
}

void log_queue_add(LogQueue *queue, const char *line) {
    size_t size = strlen(line);
    pthread_mutex_lock(&queue->lock);
    bool fits = queue->size + size < BUFFER_BYTES;
    if (fits) {
        memcpy(queue->buffers[queue->filling] + queue->size, line, size + 1);
        queue->size += size;
        pthread_cond_broadcast(&queue->changed);
    }
    queue->dropped += !fits;
    pthread_mutex_unlock(&queue->lock);
}

size_t log_queue_take_dropped(LogQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    size_t dropped = queue->size < BUFFER_BYTES / 2 ? queue->dropped : 0;
    queue->dropped -= dropped;
    pthread_mutex_unlock(&queue->lock);
    return dropped;
}

bool log_queue_flush(LogQueue *queue) {
    double until = clock_seconds() + FLUSH_SECONDS;
    pthread_mutex_lock(&queue->lock);
    for (double left; (queue->size || queue->is_writing) && (left = until - clock_seconds()) > 0;)
        clock_condition_wait(&queue->changed, &queue->lock, left);
    bool is_empty = !queue->size && !queue->is_writing;
    pthread_mutex_unlock(&queue->lock);
    return is_empty;
}

// A thread that is stuck in a write keeps its queue, and ends with the process.
void log_queue_stop(LogQueue *queue) {
    if (!log_queue_flush(queue)) {
        pthread_detach(queue->thread);
        return;
    }
    pthread_mutex_lock(&queue->lock);
    queue->is_stopping = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    pthread_join(queue->thread, NULL);
    free(queue);
}
