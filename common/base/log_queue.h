// A bounded queue between the log and standard error, which a thread of its own empties. A process
// that logs through one never waits for whoever reads its log.
#pragma once

#include "common/base/error.h"

typedef struct LogQueue LogQueue;

LogQueue *log_queue_start(Error *error);

// Queues a line. If there is no room, it drops the line and counts it.
void log_queue_add(LogQueue *queue, const char *line);

// Returns how many lines have been dropped, and starts the count again. While the queue is still
// over half full, it returns 0 and keeps the count.
size_t log_queue_take_dropped(LogQueue *queue);

// Waits until all that is queued has been written, or for a second. Returns true in the first case.
bool log_queue_flush(LogQueue *queue);

// Flushes the queue and ends its thread.
void log_queue_stop(LogQueue *queue);
