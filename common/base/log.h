// The log goes to standard error, one line for each message, with its time and level.
#pragma once

#include "common/base/arguments.h"
#include "common/base/log_queue.h"

typedef enum { LOG_INFO, LOG_WARNING, LOG_ERROR, LOG_NOTHING } LogLevel;

typedef enum {
    LOG_PLAIN,
    LOG_OVER_BAR,   // This is plain, but first erases a progress bar on the terminal's last line.
    LOG_OVER_LINES, // This first erases all below the cursor, where `divvy work` keeps live lines.
    LOG_JSON,
} LogStyle;

typedef struct {
    LogLevel least; // Messages below this level are dropped.
    LogStyle style;
    LogQueue *queue; // If this is NULL, each line is written at once.
} Log;

// Sets up the log from --log-level, --log-format and --quiet, where a command has those options.
bool log_read_options(Log *log, const Arguments *arguments, Error *error);

// Gives the log's queue a moment to empty, and stops it. Later lines are written at once.
void log_stop_queue(Log *log);

// Whatever the arguments hold, this writes one line with no control characters.
void log_line(const Log *log, LogLevel level, const char *format, ...) PRINTF_LIKE(3, 4);

// Writes a sentence for the person at the terminal, cleaned in the same way but with no time.
void log_note(const Log *log, LogLevel level, const char *format, ...) PRINTF_LIKE(3, 4);
