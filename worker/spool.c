// Saves results to the spool folder, posts them, and removes each once it is acknowledged.
#include "worker/spool.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "worker/summary.h"

static bool path_of(Path *path, const Spool *spool, const Key *lease, Error *error) {
    return spool->folder && path_format(path, error, "%s/%s.json", spool->folder, lease->text);
}

// Keeps a file for a person to look at, under a name that is never sent again.
static void set_aside(const Spool *spool, const Path *path, const char *why) {
    Path aside;
    Error error;
    if (path_format(&aside, &error, "%s.bad", path->text) && rename(path->text, aside.text) == 0)
        log_line(spool->log, LOG_WARNING, "set aside %s: %s", aside.text, why);
}

void spool_save(const Spool *spool, const Result *result) {
    if (!spool->folder) return;
    json_t *json = result_write(result);
    char *text = wire_dump(json);
    Path path;
    Error error;
    if (!(text || FAIL_MEMORY(&error)) || !path_of(&path, spool, &result->lease, &error) ||
        !file_write(path.text, text, FILE_PRIVATE, &error))
        log_line(spool->log, LOG_WARNING, "%s; the result is kept in memory only", error.message);
    free(text);
    json_decref(json);
}

// A reply counts only if it names the lease: a captive portal can say 200 too.
static Delivery read_reply(const Spool *spool, const json_t *reply, const Result *result,
                           Text *credit, Error *error) {
    Key lease;
    const char *outcome, *reason;
    if (!wire_key(reply, "lease", &lease, error) || !key_equal(&lease, &result->lease) ||
        !wire_string(reply, "outcome", &outcome, error) ||
        !wire_string(reply, "reason", &reason, error)) {
        error_set(error, ERROR_NETWORK, "the reply does not acknowledge the result");
        return DELIVERY_FAILED;
    }
    const json_t *summary = json_object_get(reply, "summary");
    summary_announce(summary, spool->log);
    if (summary) *credit = summary_credit(summary, spool->searches);
    if (!strcmp(outcome, "rejected")) {
        error_set(error, ERROR_SYSTEM, "the coordinator rejected a result: %s", reason);
        return DELIVERY_REJECTED;
    }
    if (!spool->is_brief || strcmp(outcome, "accepted") != 0)
        summary_log_unit(summary, spool->searches,
                         text_of("%s%s%s", outcome, *reason ? ": " : "", reason).text, result,
                         spool->log);
    return DELIVERY_DONE;
}

Delivery spool_deliver(const Spool *spool, const Result *result, const Flag *cancel, Text *credit,
                       Error *error) {
    Path path;
    bool on_disk = path_of(&path, spool, &result->lease, error);
    json_t *body = result_write(result);
    if (spool->log->least == LOG_INFO) json_object_set_new(body, "wants_summary", json_true());
    json_t *reply = link_post(spool->link, "/v1/results", body, cancel, error);
    if (reply) {
        Delivery delivery = read_reply(spool, reply, result, credit, error);
        json_decref(reply);
        if (delivery != DELIVERY_FAILED && on_disk) unlink(path.text);
        return delivery;
    }
    if (error->kind == ERROR_MISSING) {
        log_line(spool->log, LOG_WARNING,
                 "%s; the result stays in the spool, in case it is another's", error->message);
        return DELIVERY_DONE;
    }
    if (error->kind != ERROR_INPUT && error->kind != ERROR_CONFLICT) return DELIVERY_FAILED;
    if (on_disk) set_aside(spool, &path, error->message);
    return DELIVERY_REJECTED;
}

static bool deliver_file(const Spool *spool, const Path *path, const Flag *cancel, Error *error) {
    size_t size;
    char *text = file_read(path->text, MESSAGE_MAX_BYTES, &size, error);
    json_t *json = text ? wire_parse(text, size, error) : NULL;
    Result result = {0};
    Delivery delivery = DELIVERY_DONE;
    if (json && result_read(&result, json, error))
        delivery = spool_deliver(spool, &result, cancel, &(Text){""}, error);
    else
        set_aside(spool, path, error->message); // The unit will be done again.
    if (delivery == DELIVERY_REJECTED) log_line(spool->log, LOG_WARNING, "%s", error->message);
    result_clear(&result);
    json_decref(json);
    free(text);
    return delivery != DELIVERY_FAILED;
}

bool spool_deliver_all(const Spool *spool, const Flag *cancel, Error *error) {
    if (!spool->folder) return true;
    DIR *folder = opendir(spool->folder);
    if (!folder)
        return FAIL(error, ERROR_SYSTEM, "cannot read %s: %s", spool->folder, strerror(errno));
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(folder));) {
        const char *ending = strchr(entry->d_name, '.');
        Path path;
        if (!ending || !path_format(&path, error, "%s/%s", spool->folder, entry->d_name)) continue;
        if (!strcmp(ending, ".json.tmp")) unlink(path.text);
        if (!strcmp(ending, ".json")) ok = deliver_file(spool, &path, cancel, error);
    }
    closedir(folder);
    return ok;
}
