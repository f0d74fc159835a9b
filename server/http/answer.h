// A request, and the making of its reply once it has been let in and its body has arrived.
#pragma once

#include "server/http/request.h"

typedef struct {
    PoolTask task;
    HttpServer *server;
    struct MHD_Connection *connection;
    Connection *guarded;
    bool is_started, is_post;
    int64_t account;
    Address address;
    double rate_scale; // The caller may make this many times the usual number of requests.
    CallQueue queue;
    ViewQuery query; // The query is set if the request asks for a view.
    char *body;
    size_t size, received; // These are the bytes of the body that are kept, and all that came.
    unsigned status;       // The status is 0 until the reply is known.
    char *reply;
    const char *type; // This is the Content-Type of a reply that is a page or a view.
    bool is_download; // The reply is a package. It has `file_size` bytes, and is open as `file`.
    int file;         // This is -1 once libmicrohttpd has taken it over.
    uint64_t file_size;
    char path[]; // The path is as it was sent, with its query but without a proxy's prefix.
} Request;

// Takes over `json`. If the request has a reply already, that one stands.
void request_set_reply(Request *request, unsigned status, json_t *json);
void request_set_document(Request *request, const char *type, char *text); // It takes over `text`.
void request_refuse(Request *request, unsigned status, const char *message);

// Runs on a thread of one of the pools, while the connection is suspended. `task` is a Request.
void request_answer(PoolTask *task, bool is_stopping);
