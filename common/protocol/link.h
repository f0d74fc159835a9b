// A way to call the coordinator: over HTTP, or directly when it is in the same process.
#pragma once

#include <jansson.h>

#include "common/base/error.h"
#include "common/base/flag.h"

typedef struct {
    const char *path;   // with its query, if any
    const json_t *body; // makes it a POST; NULL for a GET
    const Flag *cancel; // gives up soon after this is raised; may be NULL
} Call;

// Threads may share a link. A link's own struct begins with this one.
typedef struct Link Link;
struct Link {
    // The reply, for the caller to release; or NULL, with the coordinator's own error if it gave
    // one.
    json_t *(*call)(Link *link, Call call, Error *error);

    // The coordinator's own, if it is in this process. A job's input then need not travel.
    struct JobCache *job_cache;
};

json_t *link_get(Link *link, const char *path, Error *error);

// Takes over `body`, which may be the NULL of a failed allocation.
json_t *link_post(Link *link, const char *path, json_t *body, const Flag *cancel, Error *error);

// How errors cross HTTP.
unsigned link_status_of(ErrorKind kind);
ErrorKind link_error_of(long status);
