// Errors travel up as values. Each has a kind, which picks the exit status or the HTTP status, and
// a one-line message that names the cause.
#pragma once

#include "common/base/types.h"

typedef enum {
    ERROR_NONE,
    ERROR_INPUT,     // The user or the peer sent something wrong.
    ERROR_DENIED,    // The token is missing or wrong, or the coordinator is at another address.
    ERROR_FORBIDDEN, // The token is good, but may not do this.
    ERROR_MISSING,   // There is no such job, lease or route.
    ERROR_CONFLICT,  // The request is at odds with what is already stored.
    ERROR_NETWORK,   // The coordinator gave no usable answer. Trying again may help.
    ERROR_SYSTEM,    // The disk, the memory or the GPU failed.
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char message[512];
    double retry_seconds; // A busy coordinator asked for a pause this long. Otherwise it is 0.
} Error;

// The arguments may point into `error->message`, so that a caller can add context.
void error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3, 4);

// These set the error and yield false, as in `return FAIL(error, ERROR_INPUT, "...")`.
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)
#define FAIL_MEMORY(error) FAIL(error, ERROR_SYSTEM, "out of memory")

// These do the same for a function that returns a pointer, and yield NULL.
#define FAIL_NULL(error, ...) (error_set(error, __VA_ARGS__), NULL)
#define NO_MEMORY(error) FAIL_NULL(error, ERROR_SYSTEM, "out of memory")
