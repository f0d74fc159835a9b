// A real coordinator on a scratch ledger.
#include "tests/unit/coordinator_fixture.h"

#include <stdlib.h>
#include <unistd.h>

#include "searches/table.h"
#include "server/audit/audit.h"

static void start(Desk *desk) {
    CoordinatorConfig config = {.ledger_path = desk->ledger.text,
                                .searches = searches_all(),
                                .unit_seconds = 1,
                                .lease_seconds = DESK_LEASE_SECONDS,
                                .check_share = desk->check_share,
                                .quarantines = true,
                                .random = random_seeded(++desk->opened),
                                .log = {LOG_NOTHING, false}};
    OK(desk->coordinator = coordinator_open(&config, desk->now, &error));
}

Desk desk_open(json_t *spec) {
    Desk desk = {.folder = {"/tmp/divvy-test-XXXXXX"},
                 .now = {1000, 1800000000},
                 .account = ACCOUNT_OPERATOR};
    assert_non_null(mkdtemp(desk.folder.text));
    OK(path_format(&desk.ledger, &error, "%s/test.db", desk.folder.text));
    start(&desk);
    json_t *reply;
    OK(reply = desk_post(&desk, "/v1/jobs", spec, &error));
    json_decref(reply);
    return desk;
}

void desk_restart(Desk *desk) {
    coordinator_close(desk->coordinator);
    start(desk);
}

static void print_fault(const char *fault) {
    print_error("the audit says: %s\n", fault);
}

void desk_close(Desk *desk) {
    coordinator_close(desk->coordinator);
    Audit *audit;
    OK(audit = audit_begin(searches_all(), print_fault, &error));
    OK(ledger_export(desk->ledger.text, searches_all(), true, (RecordSink){audit_take, audit},
                     &error));
    assert_int_equal(audit_end(audit, true).faults, 0);
    const char *const endings[] = {"", "-wal", "-shm"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        unlink(text_of("%s%s", desk->ledger.text, endings[i]).text);
    assert_int_equal(rmdir(desk->folder.text), 0);
}

void desk_wait(Desk *desk, double seconds) {
    desk->now.steady += seconds;
    coordinator_expire(desk->coordinator, desk->now);
}

json_t *desk_post(Desk *desk, const char *path, json_t *body, Error *error) {
    json_t *reply =
        routes_call(desk->coordinator, (Call){path, body, NULL}, desk->account, desk->now, error);
    json_decref(body);
    return reply;
}

void desk_order(Desk *desk, const char *path, json_t *body) {
    json_t *reply;
    OK(reply = routes_call(desk->coordinator, (Call){path, body, NULL}, ACCOUNT_OPERATOR, desk->now,
                           &error));
    json_decref(reply);
    json_decref(body);
}

int64_t desk_volunteer(Desk *desk, const char *name) {
    Key hash = key_digest(name);
    desk_order(desk, "/v1/volunteers",
               json_pack("{s:s, s:s}", "name", name, "token_hash", hash.text));
    return coordinator_identify(desk->coordinator, &hash).account;
}

Text desk_status(Desk *desk, const char *key) {
    json_t *status;
    OK(status = desk_post(desk, "/v1/jobs/1", NULL, &error));
    json_t *member = json_object_get(status, key);
    Text text = {""};
    for (size_t i = 0; i < json_array_size(member); i++) {
        json_t *entry = json_array_get(member, i);
        text = text_of(
            "%s%s%s", text.text, i ? " " : "",
            json_string_value(json_is_object(entry) ? json_object_get(entry, "factor") : entry));
    }
    if (!json_is_array(member)) {
        char *dumped = wire_dump(member);
        text = text_of("%s", json_is_string(member) ? json_string_value(member) : dumped);
        free(dumped);
    }
    json_decref(status);
    return text;
}

Asker desk_asker(uint64_t worker, uint64_t session, double work) {
    Random of_worker = random_seeded(1000 + worker),
           of_session = random_seeded(1000 * worker + session + 2000);
    return (Asker){{.identity = random_key(&of_worker),
                    .session = random_key(&of_session),
                    .model = text_of("model %d", (int)(worker % 3))},
                   work};
}

bool desk_lease(Desk *desk, Asker *asker, Lease *lease) {
    LeaseRequest *request = &asker->request;
    json_t *reply;
    request->rates = json_pack("{s:f, s:f, s:f}", "mersenne", asker->work, "trimod", asker->work,
                               "fibonacci-primes", asker->work);
    OK(reply = desk_post(desk, "/v1/leases", lease_request_write(request), &error));
    json_decref(request->rates);
    bool given = !json_is_null(json_object_get(reply, "lease"));
    if (given) {
        OK(lease_read(lease, json_object_get(reply, "lease"), &error));
        request->holding.items[request->holding.count++] = lease->key;
    }
    json_decref(reply);
    return given;
}

Lease desk_take(Desk *desk, uint64_t worker, uint64_t session, double work) {
    Asker asker = desk_asker(worker, session, work);
    Lease lease;
    assert_true(desk_lease(desk, &asker, &lease));
    return lease;
}

bool desk_heartbeat(Desk *desk, const Lease *lease) {
    json_t *reply;
    OK(reply = desk_post(desk, "/v1/heartbeats",
                         heartbeat_write(&(Heartbeat){{{.lease = lease->key}}, 1}), &error));
    bool holds = json_array_size(json_object_get(reply, "lost")) == 0;
    json_decref(reply);
    return holds;
}

Result desk_scan(const Lease *lease, Point reached) {
    Job *job;
    OK(job = job_open(searches_all(), lease->spec, &error));
    Result result = {.lease = lease->key, .reached = reached};
    result.tally =
        scan(job, (Span){lease->span.begin, reached}, (ScanOptions){.tags = lease->tags});
    job_close(job);
    return result;
}

Text desk_report(Desk *desk, const Result *result) {
    json_t *reply;
    Text outcome;
    OK(reply = desk_post(desk, "/v1/results", result_write(result), &error));
    OK(wire_label(reply, "outcome", &outcome, &error));
    json_decref(reply);
    return outcome;
}

Text desk_finish(Desk *desk, Lease *lease) {
    Result result = desk_scan(lease, lease->span.end);
    Text outcome = desk_report(desk, &result);
    result_clear(&result);
    lease_clear(lease);
    return outcome;
}

void desk_finish_job(Desk *desk, double work) {
    for (Lease lease;;) {
        Asker asker = desk_asker(99, 1, work);
        if (!desk_lease(desk, &asker, &lease)) break;
        assert_string_equal(desk_finish(desk, &lease).text, "accepted");
    }
    assert_string_equal(desk_status(desk, "complete").text, "true");
}
