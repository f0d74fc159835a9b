// Writes and reads the JSON of each message between worker and coordinator. The readers ignore keys
// that they do not know, so that a newer peer may add some.
#include "common/protocol/message.h"

#include <stdlib.h>
#include <string.h>

#include "common/math/number.h"

enum { MOST_SEARCHES = 64 };

json_t *lease_request_write(const LeaseRequest *request) {
    return json_pack("{s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:O, s:o, s:o*}", "identity",
                     request->identity.text, "session", request->session.text, "name",
                     request->name.text, "device", request->device.text, "model",
                     request->model.text, "driver", request->driver.text, "build",
                     request->build.text, "rates", request->rates, "holding",
                     lease_keys_write(&request->holding), "job",
                     request->job ? json_integer(request->job) : NULL);
}

static bool optional_label(const json_t *json, const char *key, Text *value, Error *error) {
    return !json_object_get(json, key) || wire_label(json, key, value, error);
}

static bool rates_read(json_t **rates, const json_t *json, Error *error) {
    *rates = json_object_get(json, "rates");
    if (!json_is_object(*rates) || json_object_size(*rates) > MOST_SEARCHES)
        return FAIL(error, ERROR_INPUT, "\"rates\" must be an object of at most %d searches",
                    MOST_SEARCHES);
    const char *search;
    const json_t *value;
    double rate;
    json_object_foreach (*rates, search, value)
        if (!wire_amount(*rates, search, &rate, error)) return false;
    return true;
}

bool lease_request_read(LeaseRequest *request, const json_t *json, Error *error) {
    *request = (LeaseRequest){0};
    return wire_key(json, "identity", &request->identity, error) &&
           wire_key(json, "session", &request->session, error) &&
           wire_label(json, "name", &request->name, error) &&
           wire_label(json, "device", &request->device, error) &&
           wire_label(json, "model", &request->model, error) &&
           optional_label(json, "driver", &request->driver, error) &&
           wire_label(json, "build", &request->build, error) &&
           rates_read(&request->rates, json, error) &&
           lease_keys_read(&request->holding, json, "holding", error) &&
           (!json_object_get(json, "job") || wire_id(json, "job", &request->job, error));
}

json_t *lease_write(const Lease *lease) {
    return json_pack("{s:s, s:I, s:O, s:s, s:s, s:o, s:f}", "id", lease->key.text, "job",
                     (json_int_t)lease->job, "spec", lease->spec, "begin",
                     point_text(lease->span.begin).text, "end", point_text(lease->span.end).text,
                     "tags", wire_from_tags(&lease->tags), "heartbeat_seconds",
                     lease->heartbeat_seconds);
}

bool lease_read(Lease *lease, const json_t *json, Error *error) {
    *lease = (Lease){.spec = json_incref(json_object_get(json, "spec"))};
    return wire_key(json, "id", &lease->key, error) && wire_id(json, "job", &lease->job, error) &&
           wire_point(json, "begin", &lease->span.begin, error) &&
           wire_point(json, "end", &lease->span.end, error) &&
           wire_tags(json, "tags", &lease->tags, error) &&
           wire_amount(json, "heartbeat_seconds", &lease->heartbeat_seconds, error);
}

void lease_clear(Lease *lease) {
    json_decref(lease->spec);
    lease->spec = NULL;
}

json_t *heartbeat_write(const Heartbeat *heartbeat) {
    json_t *leases = json_array();
    for (size_t i = 0; i < heartbeat->count; i++) {
        const LeaseProgress *progress = &heartbeat->items[i];
        wire_append(&leases, json_pack("{s:s, s:f, s:f}", "id", progress->lease.text, "work",
                                       progress->work, "rate", progress->rate));
    }
    return json_pack("{s:o}", "leases", leases);
}

bool heartbeat_read(Heartbeat *heartbeat, const json_t *json, Error *error) {
    json_t *leases;
    if (!wire_array(json, "leases", WORKER_MAX_LEASES, &leases, error)) return false;
    heartbeat->count = json_array_size(leases);
    for (size_t i = 0; i < heartbeat->count; i++) {
        const json_t *item = json_array_get(leases, i);
        LeaseProgress *progress = &heartbeat->items[i];
        if (!wire_key(item, "id", &progress->lease, error) ||
            !wire_amount(item, "work", &progress->work, error) ||
            !wire_amount(item, "rate", &progress->rate, error))
            return false;
    }
    return true;
}

Result result_empty(const Lease *lease) {
    return (Result){.lease = lease->key, .reached = lease->span.begin};
}

json_t *result_write(const Result *result) {
    return json_pack("{s:s, s:s, s:s, s:o, s:f, s:s*}", "lease", result->lease.text, "reached",
                     point_text(result->reached).text, "canary",
                     number_text(result->tally.canary).text, "hits",
                     wire_from_hits(&result->tally.hits), "seconds", result->seconds, "failure",
                     *result->failure.text ? result->failure.text : NULL);
}

bool result_read(Result *result, const json_t *json, Error *error) {
    *result = (Result){.wants_summary = json_is_true(json_object_get(json, "wants_summary"))};
    return wire_key(json, "lease", &result->lease, error) &&
           wire_point(json, "reached", &result->reached, error) &&
           wire_decimal(json, "canary", &result->tally.canary, error) &&
           wire_hits(json, "hits", RESULT_MAX_HITS, &result->tally.hits, error) &&
           wire_amount(json, "seconds", &result->seconds, error) &&
           optional_label(json, "failure", &result->failure, error);
}

// Ledgers keep the digest of wire_dump's text. The hits are spliced into that, which is several
// times faster than passing them through jansson.
bool result_digest(const Result *result, Key *digest, Error *error) {
    static const char opening[] = "\"hits\":[";
    const HitList *hits = &result->tally.hits;
    Result bare = *result;
    bare.seconds = 0, bare.tally.hits = (HitList){0};
    json_t *json = result_write(&bare);
    char *frame = wire_dump(json);
    char *text = frame ? malloc(strlen(frame) + 1 + hits->count * (WIRE_HIT_BYTES + 3)) : NULL;
    json_decref(json);
    if (!text) return free(frame), FAIL_MEMORY(error);
    const char *rest = strstr(frame, opening) + strlen(opening);
    char *at = mempcpy(text, frame, (size_t)(rest - frame));
    for (size_t i = 0; i < hits->count; i++) {
        if (i) *at++ = ',';
        *at++ = '"', at = wire_write_hit(at, hits->items[i]), *at++ = '"';
    }
    stpcpy(at, rest);
    *digest = key_digest(text);
    free(text);
    free(frame);
    return true;
}

void result_clear(Result *result) {
    tally_clear(&result->tally);
}

json_t *lease_keys_write(const LeaseKeys *keys) {
    json_t *array = json_array();
    for (size_t i = 0; i < keys->count; i++) wire_append(&array, json_string(keys->items[i].text));
    return array;
}

bool lease_keys_read(LeaseKeys *keys, const json_t *object, const char *key, Error *error) {
    json_t *array;
    if (!wire_array(object, key, WORKER_MAX_LEASES, &array, error)) return false;
    keys->count = json_array_size(array);
    for (size_t i = 0; i < keys->count; i++)
        if (!key_read(&keys->items[i], json_string_value(json_array_get(array, i))))
            return FAIL(error, ERROR_INPUT, "\"%s\" must hold lease ids", key);
    return true;
}

bool lease_keys_contain(const LeaseKeys *keys, const Key *key) {
    for (size_t i = 0; i < keys->count; i++)
        if (key_equal(&keys->items[i], key)) return true;
    return false;
}
