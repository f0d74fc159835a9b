// Fetches the pages of a list one after another, and joins or streams their entries.
#include "cli/output/pages.h"

#include <string.h>

#include "common/base/text.h"

static void drain(json_t *page, const ListSink *sink, size_t *taken) {
    size_t i;
    const json_t *entry;
    json_array_foreach (json_object_get(page, sink->list), i, entry) sink->take(entry, (*taken)++);
    json_object_del(page, sink->list);
}

static bool join_lists(json_t *whole, json_t *page) {
    const char *key;
    json_t *value;
    json_object_foreach (page, key, value) {
        if (!json_is_array(value)) continue;
        json_t *list = json_object_get(whole, key);
        if ((list ? json_array_extend(list, value) : json_object_set(whole, key, value)) != 0)
            return false;
    }
    return true;
}

json_t *pages_join(Link *link, const char *path, const ListSink *sink, Error *error) {
    json_t *whole = NULL;
    size_t taken = 0;
    json_int_t next = 0;
    do {
        Text query = text_of("%s%cafter=%lld", path, strchr(path, '?') ? '&' : '?', next);
        json_t *page = link_get(link, query.text, error);
        if (sink) drain(page, sink, &taken);
        bool ok = page && (!whole || join_lists(whole, page) || FAIL_MEMORY(error));
        next = json_integer_value(json_object_get(page, "next"));
        if (!whole) whole = json_incref(page);
        json_decref(page);
        if (!ok) return json_decref(whole), NULL;
    } while (next);
    json_object_del(whole, "next");
    return whole;
}

json_t *pages_job_status(Link *link, int64_t job, Error *error) {
    return link_get(link, text_of("/v1/jobs/%lld?limit=1", (long long)job).text, error);
}

json_t *pages_all_jobs(Link *link, Error *error) {
    json_t *status = link_get(link, "/v1/status", error);
    json_t *jobs = status ? pages_join(link, "/v1/jobs", NULL, error) : NULL;
    if (jobs && (json_object_update_new(status, jobs) == 0 || FAIL_MEMORY(error))) return status;
    return json_decref(status), NULL;
}
