// HTTP in front of the coordinator, by libmicrohttpd.
#include "server/http.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/message.h"
#include "common/number.h"

enum {
    THREADS = 4,       // judging runs in parallel; only the ledger is taken in turns
    IDLE_SECONDS = 30, // before a silent connection is closed
    // A client that is still sending when it is refused sees a reset, not the reason. So the body
    // of a refused request is read and dropped, up to this size.
    MAX_DISCARDED = 64 << 20,
};

typedef struct {
    bool started;
    unsigned refusal; // a status code, once the request is known to fail
    Error error;
    char *body;
    size_t size;
    char path[]; // as it was sent, with its query
} Request;

static void *request_begin(void *server, const char *path, struct MHD_Connection *connection) {
    (void)server, (void)connection;
    size_t size = strlen(path) + 1;
    Request *request = calloc(1, sizeof *request + size);
    if (request) memcpy(request->path, path, size);
    return request;
}

static void request_end(void *server, struct MHD_Connection *connection, void **state,
                        enum MHD_RequestTerminationCode reason) {
    (void)server, (void)connection, (void)reason;
    Request *request = *state;
    if (request) free(request->body);
    free(request);
}

static void refuse(Request *request, unsigned status, const char *message) {
    if (request->refusal) return;
    request->refusal = status;
    error_set(&request->error, ERROR_INPUT, "%s", message);
}

static void refuse_size(Request *request) {
    refuse(request, 413, text_of("the body is over %d bytes", MESSAGE_MAX_BYTES).text);
}

// Takes over `json`.
static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, json_t *json) {
    char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    struct MHD_Response *response =
        text ? MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_COPY) : NULL;
    free(text);
    if (!response) return MHD_NO;
    MHD_add_response_header(response, "Content-Type", "application/json");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (status == 401) MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    if (status == 405) MHD_add_response_header(response, "Allow", "GET, HEAD, POST");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result respond_refusal(struct MHD_Connection *connection, const Request *request) {
    return respond(connection, request->refusal,
                   json_pack("{s:s}", "error", request->error.message));
}

static const char *header(struct MHD_Connection *connection, const char *name) {
    const char *value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
    return value ? value : "";
}

static enum MHD_Result take_headers(const HttpServer *server, struct MHD_Connection *connection,
                                    const char *method, Request *request) {
    static const char scheme[] = "Bearer ";
    const char *shown = header(connection, "Authorization"),
               *length = header(connection, "Content-Length");
    if (strcmp(method, "POST") != 0) {
        if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
            refuse(request, 405, "only GET, HEAD and POST are served");
    } else if (strncasecmp(shown, scheme, strlen(scheme)) != 0) {
        refuse(request, 401, "a token is needed, as \"Authorization: Bearer TOKEN\"");
    } else if (!token_matches(&server->token, shown + strlen(scheme))) {
        refuse(request, 401, "the token is wrong");
    }
    u128 size = 0;
    number_read_decimal(&length, &size);
    if (size > MESSAGE_MAX_BYTES) refuse_size(request);
    bool at_once = size > MAX_DISCARDED || *header(connection, "Expect");
    return request->refusal && at_once ? respond_refusal(connection, request) : MHD_YES;
}

static enum MHD_Result take_piece(Request *request, const char *piece, size_t size) {
    size_t before = request->size;
    request->size += size;
    if (request->size > MESSAGE_MAX_BYTES) refuse_size(request);
    if (request->refusal) return request->size > MAX_DISCARDED ? MHD_NO : MHD_YES;
    char *grown = realloc(request->body, request->size);
    if (!grown) return MHD_NO;
    memcpy(grown + before, piece, size);
    request->body = grown;
    return MHD_YES;
}

static enum MHD_Result answer(const HttpServer *server, struct MHD_Connection *connection,
                              bool is_post, Request *request) {
    if (request->refusal) return respond_refusal(connection, request);
    Error *error = &request->error;
    json_t *body =
        is_post ? wire_parse(request->body ? request->body : "", request->size, error) : NULL;
    json_t *reply = NULL;
    if (body || !is_post)
        reply = coordinator_call(server->coordinator, (Call){request->path, body, NULL},
                                 clock_now(), error);
    json_decref(body);
    if (reply) return respond(connection, 200, reply);
    request->refusal = link_status_of(error->kind);
    if (request->refusal >= 500) log_line(&server->log, LOG_WARNING, "%s", error->message);
    return respond_refusal(connection, request);
}

// Called once for the headers, once for each piece of the body, and once at the end.
static enum MHD_Result handle(void *server, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *piece,
                              size_t *piece_size, void **state) {
    (void)url, (void)version;
    Request *request = *state;
    if (!request) return MHD_NO;
    if (!request->started) {
        request->started = true;
        return take_headers(server, connection, method, request);
    }
    size_t size = *piece_size;
    *piece_size = 0;
    return size ? take_piece(request, piece, size)
                : answer(server, connection, !strcmp(method, "POST"), request);
}

bool http_start(HttpServer *server, Listener *listener, Error *error) {
    const struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener->socket, NULL},
        {MHD_OPTION_THREAD_POOL_SIZE, THREADS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)request_begin, NULL},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)request_end, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    server->daemon = MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
                                      handle, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    listener->socket = -1;
    return server->daemon || FAIL(error, ERROR_SYSTEM, "cannot start the HTTP server");
}

void http_stop(HttpServer *server) {
    MHD_stop_daemon(server->daemon);
}
