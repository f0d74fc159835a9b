// One-line log messages on standard error.
#include "common/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "common/text.h"

void log_line(const Log *log, LogLevel level, const char *format, ...) {
    if (level < log->least) return;
    char raw[1024], message[sizeof raw], stamp[32];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    text_copy_clean(message, sizeof message, raw);

    time_t now = time(NULL);
    struct tm parts;
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    fprintf(stderr, "%s%s %s %s\n", log->over_bar ? "\r\033[K" : "", stamp,
            level == LOG_INFO ? "info" : "warning", message);
}
