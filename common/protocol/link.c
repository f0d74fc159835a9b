// Makes calls over a link, and maps kinds of error to HTTP statuses and back.
#include "common/protocol/link.h"

static const struct {
    ErrorKind kind;
    unsigned status;
} STATUSES[] = {{ERROR_INPUT, 400},    {ERROR_DENIED, 401}, {ERROR_MISSING, 404},
                {ERROR_CONFLICT, 409}, {ERROR_INPUT, 405},  {ERROR_INPUT, 413},
                {ERROR_FORBIDDEN, 403}};

json_t *link_get(Link *link, const char *path, Error *error) {
    return link->call(link, (Call){.path = path}, error);
}

json_t *link_post(Link *link, const char *path, json_t *body, const Flag *cancel, Error *error) {
    if (!body) return NO_MEMORY(error);
    json_t *reply = link->call(link, (Call){path, body, cancel}, error);
    json_decref(body);
    return reply;
}

unsigned link_status_of(ErrorKind kind) {
    for (size_t i = 0; i < COUNT_OF(STATUSES); i++)
        if (STATUSES[i].kind == kind) return STATUSES[i].status;
    return 503;
}

ErrorKind link_error_of(long status) {
    for (size_t i = 0; i < COUNT_OF(STATUSES); i++)
        if (STATUSES[i].status == status) return STATUSES[i].kind;
    return ERROR_NETWORK;
}
