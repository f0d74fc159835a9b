// Writes log messages to standard error, each as one line of text or of JSON.
#include "common/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/clock.h"

enum { LONGEST_MESSAGE = 1024, LONGEST_LINE = 2 * LONGEST_MESSAGE + 256 };

static const char *const LEVELS[LOG_NOTHING] = {"info", "warning", "error"};

bool log_read_options(Log *log, const Arguments *arguments, Error *error) {
    LogLevel usual = arguments_has(arguments, "quiet") ? LOG_WARNING : LOG_INFO;
    const char *format = arguments_get(arguments, "log-format", "text"),
               *level = arguments_get(arguments, "log-level", LEVELS[usual]);
    *log = (Log){.least = LOG_INFO, .style = strcmp(format, "json") != 0 ? LOG_PLAIN : LOG_JSON};
    if (log->style == LOG_PLAIN && strcmp(format, "text") != 0)
        return FAIL(error, ERROR_INPUT, "--log-format must be text or json, not '%s'",
                    text_excerpt(format).text);
    for (LogLevel each = LOG_INFO; each < LOG_NOTHING; each++)
        if (!strcmp(level, LEVELS[each])) return log->least = each, true;
    return FAIL(error, ERROR_INPUT, "--log-level must be info, warning or error, not '%s'",
                text_excerpt(level).text);
}

// The message has been cleaned, so only two characters need an escape.
static void format_json(char *line, const char *stamp, const char *level, const char *message) {
    char quoted[2 * LONGEST_MESSAGE], *to = quoted;
    for (; *message; *to++ = *message++)
        if (*message == '"' || *message == '\\') *to++ = '\\';
    *to = '\0';
    snprintf(line, LONGEST_LINE, "{\"time\":\"%s\",\"level\":\"%s\",\"message\":\"%s\"}\n", stamp,
             level, quoted);
}

// This allocates no memory, since the message may be that there is none.
static void write_message(const Log *log, LogLevel level, const char *message) {
    char line[LONGEST_LINE];
    Text stamp = clock_text(clock_now().wall, ISO_8601);
    if (log->style == LOG_JSON)
        format_json(line, stamp.text, LEVELS[level], message);
    else
        snprintf(line, sizeof line, "%s%s %s %s\n",
                 log->style == LOG_OVER_BAR     ? "\r\033[K"
                 : log->style == LOG_OVER_LINES ? "\r\033[J"
                                                : "",
                 stamp.text, LEVELS[level], message);
    if (log->queue)
        log_queue_add(log->queue, line);
    else
        fputs(line, stderr);
}

static void report_dropped(const Log *log) {
    size_t dropped = log_queue_take_dropped(log->queue);
    if (!dropped) return;
    Text lines = text_count((double)dropped, "line");
    write_message(log, GREATER(log->least, LOG_WARNING),
                  text_of("the log was not read in time, and lost %s", lines.text).text);
}

void log_stop_queue(Log *log) {
    if (!log->queue) return;
    if (log_queue_flush(log->queue)) report_dropped(log);
    log_queue_stop(log->queue);
    log->queue = NULL;
}

PRINTF_LIKE(2, 0)
static void format_clean(char message[LONGEST_MESSAGE], const char *format, va_list arguments) {
    char raw[LONGEST_MESSAGE];
    vsnprintf(raw, sizeof raw, format, arguments);
    text_copy_clean(message, LONGEST_MESSAGE, raw);
}

void log_note(const Log *log, LogLevel level, const char *format, ...) {
    if (level < log->least) return;
    char message[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    format_clean(message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s%s\n", level == LOG_INFO ? "" : "Warning: ", message);
}

void log_line(const Log *log, LogLevel level, const char *format, ...) {
    if (level < log->least) return;
    char message[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    format_clean(message, format, arguments);
    va_end(arguments);

    if (log->queue) report_dropped(log);
    write_message(log, level, message);
}
