// Fuzzes the reading of wire messages. What is read must be written in a form that reads again.
#include <stdlib.h>

#include "common/protocol/message.h"

static void try_result(const json_t *json) {
    Result result, again;
    Error error;
    if (result_read(&result, json, &error)) {
        json_t *written = result_write(&result);
        if (!result_read(&again, written, &error) || again.tally.canary != result.tally.canary ||
            again.tally.hits.count != result.tally.hits.count ||
            !point_equal(again.reached, result.reached))
            abort();
        result_clear(&again);
        json_decref(written);
    }
    result_clear(&result);
}

static void try_others(const json_t *json) {
    Error error;
    LeaseRequest request;
    Heartbeat heartbeat;
    Lease lease;
    if (lease_request_read(&request, json, &error)) {
        json_t *written = lease_request_write(&request);
        if (!lease_request_read(&request, written, &error)) abort();
        json_decref(written);
    }
    if (heartbeat_read(&heartbeat, json, &error)) {
        json_t *written = heartbeat_write(&heartbeat);
        if (!heartbeat_read(&heartbeat, written, &error)) abort();
        json_decref(written);
    }
    if (lease_read(&lease, json, &error) && lease.tags.slots[0]) abort();
    lease_clear(&lease);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Error error;
    const char *text = (const char *)bytes;
    json_t *json = wire_check_shape(text, size, MESSAGE_MAX_DEPTH, MESSAGE_MAX_VALUES, &error)
                       ? wire_parse(text, size, &error)
                       : NULL;
    if (json) try_result(json), try_others(json);
    json_decref(json);
    return 0;
}
