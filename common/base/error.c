// Formats an error's message, and cleans it so that it is always one printable line.
#include "common/base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/base/text.h"

void error_set(Error *error, ErrorKind kind, const char *format, ...) {
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error->kind = kind;
    error->retry_seconds = 0;
    text_copy_clean(error->message, sizeof error->message, message);
}
