// Calling a request's route or view, and turning the outcome into a reply.
#include "server/http/answer.h"

#include "common/protocol/message.h"
#include "server/routes/table.h"

void request_set_reply(Request *request, unsigned status, json_t *json) {
    if (!request->status) request->reply = json_dumps(json, JSON_COMPACT), request->status = status;
    json_decref(json);
}

void request_set_document(Request *request, const char *type, char *text) {
    request->status = 200, request->type = type, request->reply = text;
}

void request_refuse(Request *request, unsigned status, const char *message) {
    request_set_reply(request, status, json_pack("{s:s}", "error", message));
}

static json_t *call_coordinator(const Request *request, Error *error) {
    const char *text = request->body ? request->body : "";
    json_t *body = NULL;
    if (request->is_post &&
        !(wire_check_shape(text, request->size, MESSAGE_MAX_DEPTH, MESSAGE_MAX_VALUES, error) &&
          (body = wire_parse(text, request->size, error))))
        return NULL;
    json_t *reply =
        routes_call(request->server->config.coordinator, (Call){request->path, body, NULL},
                    request->account, clock_now(), error);
    json_decref(body);
    return reply;
}

static bool answer_call(Request *request, Error *error) {
    json_t *reply = call_coordinator(request, error);
    if (reply) request_set_reply(request, 200, reply);
    return reply;
}

// A read can cost a thousand times as much as another, so its caller pays for the time that it
// took.
static bool answer_read(Request *request, Error *error) {
    Guard *guard = &request->server->guard;
    if (!request->account && !guard_allow_stranger(guard))
        return FAIL(error, ERROR_NETWORK, "the coordinator is busy with other readers");
    double before = clock_thread_seconds();
    bool ok = answer_call(request, error);
    guard_charge_read(guard, request->account, request->address, clock_thread_seconds() - before);
    return ok;
}

static bool make_reply(Request *request, Error *error) {
    if (!request->query.view) return (request->is_post ? answer_call : answer_read)(request, error);
    ProcessStats stats;
    http_process_stats(request->server, &stats);
    char *text = view_cache_get(request->server->views, &request->query, &stats, error);
    if (text) request_set_document(request, view_type(request->query.view), text);
    return text;
}

void request_answer(PoolTask *task, bool is_stopping) {
    Request *request = (Request *)task;
    Error error = {ERROR_NETWORK, "the coordinator is stopping", 0};
    if (is_stopping || !make_reply(request, &error)) {
        if (error.kind == ERROR_SYSTEM) {
            log_line(&request->server->config.log, LOG_ERROR, "%s", error.message);
            __atomic_add_fetch(&request->server->system_failures, 1, __ATOMIC_RELAXED);
        }
        request_refuse(request, link_status_of(error.kind), error.message);
    }
    MHD_resume_connection(request->connection);
}
