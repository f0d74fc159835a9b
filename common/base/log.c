// Writes log messages to standard error, each as one line of text or of JSON.
#include "common/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/clock.h"

enum { LONGEST_MESSAGE = 1024 };

static const char *const LEVELS[LOG_NOTHING] = {"info", "warning", "error"};

bool log_read_options(Log *log, const Arguments *arguments, Error *error) {
    const char *format = arguments_get(arguments, "log-format", "text"),
               *level = arguments_get(arguments, "log-level", LEVELS[LOG_INFO]);
    *log = (Log){LOG_INFO, strcmp(format, "json") != 0 ? LOG_PLAIN : LOG_JSON};
    if (log->style == LOG_PLAIN && strcmp(format, "text") != 0)
        return FAIL(error, ERROR_INPUT, "--log-format must be text or json, not '%s'",
                    text_excerpt(format).text);
    for (LogLevel each = LOG_INFO; each < LOG_NOTHING; each++)
        if (!strcmp(level, LEVELS[each])) return log->least = each, true;
    return FAIL(error, ERROR_INPUT, "--log-level must be info, warning or error, not '%s'",
                text_excerpt(level).text);
}

// This allocates no memory, since the message may be that there is none. The message has been
// cleaned, so only two characters need an escape.
static void write_json(const char *stamp, const char *level, const char *message) {
    char quoted[2 * LONGEST_MESSAGE], *to = quoted;
    for (; *message; *to++ = *message++)
        if (*message == '"' || *message == '\\') *to++ = '\\';
    *to = '\0';
    fprintf(stderr, "{\"time\":\"%s\",\"level\":\"%s\",\"message\":\"%s\"}\n", stamp, level,
            quoted);
}

void log_line(const Log *log, LogLevel level, const char *format, ...) {
    if (level < log->least) return;
    char raw[LONGEST_MESSAGE], message[sizeof raw];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    text_copy_clean(message, sizeof message, raw);

    Text stamp = clock_text(clock_now().wall, ISO_8601);
    if (log->style == LOG_JSON)
        write_json(stamp.text, LEVELS[level], message);
    else
        fprintf(stderr, "%s%s %s %s\n", log->style == LOG_OVER_BAR ? "\r\033[K" : "", stamp.text,
                LEVELS[level], message);
}
