// Errors as values: a kind, which picks the exit status or HTTP status, and a one-line message.
#pragma once

#include "common/base/types.h"

typedef enum {
    ERROR_NONE,
    ERROR_INPUT,     // the user or the peer sent something wrong
    ERROR_DENIED,    // a missing or wrong token
    ERROR_FORBIDDEN, // a good token that may not do this
    ERROR_MISSING,   // no such job, lease or route
    ERROR_CONFLICT,  // at odds with what is already stored
    ERROR_NETWORK,   // no usable answer from the coordinator; trying again may help
    ERROR_SYSTEM,    // the disk, the memory or the GPU failed
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char message[512];
    double retry_seconds; // how long a busy coordinator asked to be left alone, or 0
} Error;

// The arguments may point into `error->message`, so that a caller can add context.
void error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3, 4);

// Sets the error and yields false: `return FAIL(error, ERROR_INPUT, "...")`.
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)
#define FAIL_MEMORY(error) FAIL(error, ERROR_SYSTEM, "out of memory")

// The same, for a function that returns a pointer.
#define FAIL_NULL(error, ...) (error_set(error, __VA_ARGS__), NULL)
#define NO_MEMORY(error) FAIL_NULL(error, ERROR_SYSTEM, "out of memory")
