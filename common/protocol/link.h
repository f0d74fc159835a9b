// A link is a way to call the coordinator: over HTTP (worker/client.h), or directly when it is in
// the same process (server/coordinator.h). Callers need not know which they have.
#pragma once

#include <jansson.h>

#include "common/base/error.h"
#include "common/base/flag.h"

typedef struct {
    const char *path;   // The path includes any query.
    const json_t *body; // A body makes the call a POST. It is NULL for a GET.
    const Flag *cancel; // The call gives up soon after this is raised. It may be NULL.
} Call;

// Threads may share a link. A link's own struct begins with this one.
typedef struct Link Link;
struct Link {
    // Returns the reply, for the caller to release. On failure it returns NULL, with the
    // coordinator's own error if that gave one.
    json_t *(*call)(Link *link, Call call, Error *error);

    // If the coordinator is in this process, this is its cache of jobs, so that a job's input need
    // not travel. Otherwise it is NULL.
    struct JobCache *job_cache;
};

json_t *link_get(Link *link, const char *path, Error *error);

// Posts `body` and takes it over. The body may be the NULL of a failed allocation.
json_t *link_post(Link *link, const char *path, json_t *body, const Flag *cancel, Error *error);

// These two say how an error crosses HTTP.
unsigned link_status_of(ErrorKind kind);
ErrorKind link_error_of(long status);
