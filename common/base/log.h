// One-line log messages on standard error.
#pragma once

#include "common/base/arguments.h"

typedef enum { LOG_INFO, LOG_WARNING, LOG_ERROR, LOG_NOTHING } LogLevel;

typedef enum {
    LOG_PLAIN,
    LOG_OVER_BAR, // plain, where a progress bar may be on the terminal's last line
    LOG_JSON,
} LogStyle;

typedef struct {
    LogLevel least; // quieter messages are dropped
    LogStyle style;
} Log;

// From the options --log-level and --log-format, where a command has them.
bool log_read_options(Log *log, const Arguments *arguments, Error *error);

// Whatever the arguments hold, this writes one line with no control characters.
void log_line(const Log *log, LogLevel level, const char *format, ...) PRINTF_LIKE(3, 4);
