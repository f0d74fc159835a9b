// One request: who sends it, whether it is let in, its body, and its way through the pool.
#include "server/http/request.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "common/math/number.h"
#include "common/protocol/message.h"
#include "server/http/answer.h"
#include "server/http/assets.h"
#include "server/http/open_routes.h"
#include "server/routes/table.h"

enum {
    // A client that is still sending when it is refused sees a reset, not the reason. So the body
    // of a refused request is read and dropped, up to this size.
    MAX_DISCARDED = 64 << 20,
    STRANGERS_BODY_BYTES = 4096,
    LEASES_AT_PLAIN_RATE = 32, // A volunteer who may hold more may call more often.
};

static void refuse_size(Request *request) {
    request_refuse(request, 413, text_of("the body is over %d bytes", MESSAGE_MAX_BYTES).text);
}

// A browser keeps several connections for as long as the page is open. It may, while half of them
// are left for the workers.
static bool must_close(const Request *request) {
    Guard *guard = &request->server->guard;
    return request->guarded->is_surplus || request->is_download ||
           (request->type && guard_count_connections(guard) > guard->most_connections / 2);
}

// A download may take long, but not stand still.
static struct MHD_Response *take_reply(Request *request) {
    Guard *guard = &request->server->guard;
    struct MHD_Response *response = NULL;
    if (request->is_download) {
        guard_allow_for_size(guard, request->guarded, request->file_size);
        MHD_set_connection_option(request->connection, MHD_CONNECTION_OPTION_TIMEOUT,
                                  (unsigned)guard->patience + 1);
        response = MHD_create_response_from_fd64(request->file_size, request->file);
    } else if (request->reply) {
        response = MHD_create_response_from_buffer(strlen(request->reply), request->reply,
                                                   MHD_RESPMEM_MUST_FREE);
    }
    if (response) request->reply = NULL, request->file = -1;
    return response;
}

static enum MHD_Result respond(Request *request) {
    guard_turn(&request->server->guard, request->guarded, TURN_REPLY);
    struct MHD_Response *response = take_reply(request);
    if (!response) return MHD_NO;
    unsigned status = request->status;
    __atomic_add_fetch(&request->server->responses[status], 1, __ATOMIC_RELAXED);
    MHD_add_response_header(response, "Content-Type",
                            request->type ? request->type : "application/json");
    if (request->type) {
        MHD_add_response_header(response, "Content-Security-Policy", ASSETS_POLICY);
        MHD_add_response_header(response, "Cache-Control", "no-store");
    }
    if (status == 308)
        MHD_add_response_header(response, "Location",
                                proxies_home(&request->server->config.proxies).text);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (status == 401) MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    if (status == 405) MHD_add_response_header(response, "Allow", "GET, HEAD, POST");
    if (status == 429 || status == 503) MHD_add_response_header(response, "Retry-After", "1");
    if (must_close(request)) MHD_add_response_header(response, "Connection", "close");
    enum MHD_Result result = MHD_queue_response(request->connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static const char *header(const Request *request, const char *name) {
    const char *value = MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
    return value ? value : "";
}

// Finds the owner of the request's token. `*problem` is what to tell a caller who has none.
static Caller identify(const Request *request, const char **problem) {
    static const char scheme[] = "Bearer ";
    const HttpConfig *config = &request->server->config;
    const char *shown = header(request, "Authorization");
    *problem = "a token is needed, as \"Authorization: Bearer TOKEN\"";
    if (strncasecmp(shown, scheme, strlen(scheme)) != 0) return (Caller){ACCOUNT_NOBODY, 0};
    *problem = "the token is wrong, or has been revoked";
    Key hash = key_digest(shown + strlen(scheme));
    if (sodium_memcmp(&hash, &config->operator_hash, sizeof hash) == 0)
        return (Caller){ACCOUNT_OPERATOR, 0};
    return coordinator_identify(config->coordinator, &hash);
}

static enum MHD_Result note_forwarded(void *last, enum MHD_ValueKind kind, const char *name,
                                      const char *value) {
    (void)kind;
    if (value && !strcasecmp(name, "X-Forwarded-For")) *(const char **)last = value;
    return MHD_YES;
}

// Some proxies add a line of their own after the caller's, so the last line is the one to read.
static Address caller_address(const Request *request) {
    const char *forwarded = "";
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, note_forwarded, &forwarded);
    const struct sockaddr *peer =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
            ->client_addr;
    return proxies_caller(&request->server->config.proxies, address_of(peer), forwarded);
}

static bool is_over_rate(const Request *request) {
    return request->account != ACCOUNT_OPERATOR &&
           !guard_allow_request(&request->server->guard, request->account, request->address,
                                request->rate_scale);
}

static bool admit(Request *request, Error *error) {
    const HttpConfig *config = &request->server->config;
    const View *view = request->is_post ? NULL : view_find(request->path);
    if (!view)
        return routes_admit(request->path, request->is_post, request->account, &request->queue,
                            error);
    if (!view_query_read(&request->query, view, request->path, config->searches, error))
        return false;
    request->queue = QUEUE_READS;
    char *fresh = view_cache_peek(request->server->views, &request->query);
    if (fresh) request_set_document(request, view_type(view), fresh);
    return true;
}

static enum MHD_Result add_header_bytes(void *total, enum MHD_ValueKind kind, const char *name,
                                        const char *value) {
    (void)kind;
    *(size_t *)total += strlen(name) + strlen(": \r\n") + (value ? strlen(value) : 0);
    return MHD_YES;
}

// libmicrohttpd has a figure for this, but version 0.9.72 gives a wrong one.
static size_t header_bytes(const Request *request) {
    size_t total = 0;
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, add_header_bytes, &total);
    return total;
}

static void check_access(Request *request, const char *method) {
    const char *problem;
    Caller caller = identify(request, &problem);
    request->account = request->task.account = caller.account;
    request->address = caller_address(request);
    request->rate_scale = GREATER((double)caller.most_leases / LEASES_AT_PLAIN_RATE, 1);
    request->is_post = !strcmp(method, "POST");
    const InviteUse invite = request->is_post ? routes_invite_use(request->path) : INVITE_UNUSED;
    Error error;
    if (request->guarded->is_surplus)
        request_refuse(request, 503, "the coordinator has too many connections");
    else if (header_bytes(request) > MOST_HEADER_BYTES)
        request_refuse(request, 431, "the headers are over 16 KiB: clear this site's cookies");
    else if (is_over_rate(request))
        request_refuse(request, 429, "too many requests: slow down");
    else if (!request->is_post && strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        request_refuse(request, 405, "only GET, HEAD and POST are served");
    else if (!request->is_post && request_answer_openly(request))
        return;
    else if (invite == INVITE_JOINS && !guard_allow_join(&request->server->guard, request->address))
        request_refuse(request, 429, "too many tries at joining from this address: wait a minute");
    else if (!caller.account && !invite && (request->is_post || request->server->config.is_private))
        request_refuse(request, 401, problem);
    else if (!admit(request, &error))
        request_refuse(request, link_status_of(error.kind), error.message);
}

static enum MHD_Result take_headers(Request *request, const char *method) {
    check_access(request, method);
    const char *length = header(request, "Content-Length");
    u128 size = 0;
    number_read_decimal(&length, &size);
    if (size > MESSAGE_MAX_BYTES) refuse_size(request);
    bool at_once = size > MAX_DISCARDED || *header(request, "Expect");
    return request->status && at_once ? respond(request) : MHD_YES;
}

static bool resize_body(Request *request, size_t size) {
    int64_t volunteer = request->account == ACCOUNT_OPERATOR ? 0 : request->account;
    if (!guard_resize_body(&request->server->guard, volunteer, request->size, size)) return false;
    request->size = size;
    return true;
}

static enum MHD_Result take_piece(Request *request, const char *piece, size_t size) {
    request->received += size;
    if (request->received > MESSAGE_MAX_BYTES) refuse_size(request);
    if (request->is_post && !request->account && request->received > STRANGERS_BODY_BYTES)
        request_refuse(request, 413, "the body is too large for a call without a token");
    if (request->status || !request->is_post)
        return request->received > MAX_DISCARDED ? MHD_NO : MHD_YES;
    if (!resize_body(request, request->size + size))
        return request_refuse(request, 503, "the coordinator is busy with other large requests"),
               MHD_YES;
    char *grown = realloc(request->body, request->size);
    if (!grown) return MHD_NO;
    memcpy(grown + request->size - size, piece, size);
    request->body = grown;
    return MHD_YES;
}

static void suspend(PoolTask *task) {
    Request *request = (Request *)task;
    Guard *guard = &request->server->guard;
    guard_turn(guard, request->guarded, TURN_SERVER);
    guard_charge_body(guard, request->account, request->address, request->size,
                      request->rate_scale);
    MHD_suspend_connection(request->connection);
}

void *request_begin(void *server, const char *path, struct MHD_Connection *connection) {
    Connection *guarded =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    path = proxies_path(&((HttpServer *)server)->config.proxies, path);
    size_t size = strlen(path) + 1;
    Request *request = guarded ? malloc(sizeof *request + size) : NULL;
    if (!request) return NULL;
    *request = (Request){.task = {.on_queued = suspend, .run = request_answer},
                         .server = server,
                         .connection = connection,
                         .guarded = guarded};
    memcpy(request->path, path, size);
    guard_turn(&request->server->guard, guarded, TURN_REQUEST);
    return request;
}

static Pool *pool_for(const Request *request) {
    HttpServer *server = request->server;
    if (request->query.view) return &server->viewer;
    return request->is_post || request->account == ACCOUNT_OPERATOR ? &server->pool
                                                                    : &server->reader;
}

// libmicrohttpd calls this for the headers, for each piece of the body, at the body's end, and once
// more after the pool has answered.
enum MHD_Result request_step(void *server, struct MHD_Connection *connection, const char *url,
                             const char *method, const char *version, const char *piece,
                             size_t *piece_size, void **state) {
    (void)server, (void)connection, (void)url, (void)version;
    Request *request = *state;
    if (!request) return MHD_NO;
    if (!request->is_started) {
        request->is_started = true;
        return take_headers(request, method);
    }
    size_t size = *piece_size;
    *piece_size = 0;
    if (size) return take_piece(request, piece, size);
    if (!request->status && pool_offer(pool_for(request), request->queue, &request->task))
        return MHD_YES;
    if (!request->status) request_refuse(request, 503, "the coordinator is busy");
    return respond(request);
}

void request_end(void *server, struct MHD_Connection *connection, void **state,
                 enum MHD_RequestTerminationCode reason) {
    (void)server, (void)connection, (void)reason;
    Request *request = *state;
    if (!request) return;
    guard_turn(&request->server->guard, request->guarded, TURN_IDLE);
    resize_body(request, 0);
    if (request->is_download) guard_end_download(&request->server->guard, request->address);
    if (request->is_download && request->file >= 0) close(request->file);
    free(request->body);
    free(request->reply);
    free(request);
}
