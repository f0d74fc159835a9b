// One-line log messages on standard error.
#pragma once

#include "common/base.h"

typedef enum { LOG_INFO, LOG_WARNING, LOG_NOTHING } LogLevel;

typedef struct {
    LogLevel least; // quieter messages are dropped
    bool over_bar;  // a progress bar may be on the terminal's last line
} Log;

// Whatever the arguments hold, this writes one line with no control characters.
void log_line(const Log *log, LogLevel level, const char *format, ...) PRINTF_LIKE(3, 4);
