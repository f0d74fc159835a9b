// A real coordinator on a scratch ledger.
#include "tests/unit/coordinator_fixture.h"

#include <stdlib.h>
#include <unistd.h>

#include "searches/table.h"
#include "server/audit/audit.h"

static void start(Fixture *fixture) {
    CoordinatorConfig config = {.ledger_path = fixture->ledger.text,
                                .searches = searches_all(),
                                .unit_seconds = 1,
                                .lease_seconds = FIXTURE_LEASE_SECONDS,
                                .check_share = fixture->check_share,
                                .quarantines = true,
                                .random = random_seeded(++fixture->opened),
                                .log = {.least = LOG_NOTHING}};
    OK(fixture->coordinator = coordinator_open(&config, fixture->now, &error));
}

Fixture fixture_open(json_t *spec) {
    Fixture fixture = {.folder = {"/tmp/divvy-test-XXXXXX"},
                       .now = {1000, 1800000000},
                       .account = ACCOUNT_OPERATOR};
    assert_non_null(mkdtemp(fixture.folder.text));
    OK(path_format(&fixture.ledger, &error, "%s/test.db", fixture.folder.text));
    start(&fixture);
    if (spec) fixture_order(&fixture, "/v1/jobs", spec);
    return fixture;
}

void fixture_restart(Fixture *fixture) {
    coordinator_close(fixture->coordinator);
    start(fixture);
}

static void print_fault(const char *fault) {
    print_error("the audit says: %s\n", fault);
}

void fixture_close(Fixture *fixture) {
    coordinator_close(fixture->coordinator);
    Audit *audit;
    OK(audit = audit_begin(searches_all(), print_fault, &error));
    OK(ledger_export(fixture->ledger.text, searches_all(), true, (RecordSink){audit_take, audit},
                     &error));
    assert_int_equal(audit_end(audit, true).faults, 0);
    const char *const endings[] = {"", "-wal", "-shm"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        unlink(text_of("%s%s", fixture->ledger.text, endings[i]).text);
    assert_int_equal(rmdir(fixture->folder.text), 0);
}

void fixture_wait(Fixture *fixture, double seconds) {
    fixture->now.steady += seconds;
    coordinator_expire(fixture->coordinator, fixture->now);
}

json_t *fixture_post(Fixture *fixture, const char *path, json_t *body, Error *error) {
    json_t *reply = routes_call(fixture->coordinator, (Call){path, body, NULL}, fixture->account,
                                fixture->now, error);
    json_decref(body);
    return reply;
}

void fixture_order(Fixture *fixture, const char *path, json_t *body) {
    json_t *reply;
    OK(reply = routes_call(fixture->coordinator, (Call){path, body, NULL}, ACCOUNT_OPERATOR,
                           fixture->now, &error));
    json_decref(reply);
    json_decref(body);
}

int64_t fixture_volunteer(Fixture *fixture, const char *name) {
    Key hash = key_digest(name);
    fixture_order(fixture, "/v1/volunteers",
                  json_pack("{s:s, s:s}", "name", name, "token_hash", hash.text));
    return coordinator_identify(fixture->coordinator, &hash).account;
}

Text fixture_status(Fixture *fixture, const char *key) {
    json_t *status;
    // Only the operator is sure to see the leases as they are at this moment.
    OK(status = routes_call(fixture->coordinator, (Call){"/v1/jobs/1", NULL, NULL},
                            ACCOUNT_OPERATOR, fixture->now, &error));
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

TestWorker fixture_worker(uint64_t worker, uint64_t session, double work) {
    Random of_worker = random_seeded(1000 + worker),
           of_session = random_seeded(1000 * worker + session + 2000);
    return (TestWorker){{.identity = random_key(&of_worker),
                         .session = random_key(&of_session),
                         .model = text_of("model %d", (int)(worker % 3))},
                        work};
}

bool fixture_lease(Fixture *fixture, TestWorker *device, Lease *lease) {
    LeaseRequest *request = &device->request;
    json_t *reply;
    request->rates = json_object();
    const SearchTable searches = searches_all();
    for (size_t i = 0; i < searches.count; i++)
        json_object_set_new(request->rates, searches.items[i]->name, json_real(device->work));
    OK(reply = fixture_post(fixture, "/v1/leases", lease_request_write(request), &error));
    json_decref(request->rates);
    bool given = !json_is_null(json_object_get(reply, "lease"));
    if (given) {
        OK(lease_read(lease, json_object_get(reply, "lease"), &error));
        request->holding.items[request->holding.count++] = lease->key;
    }
    json_decref(reply);
    return given;
}

Lease fixture_take(Fixture *fixture, uint64_t worker, uint64_t session, double work) {
    TestWorker device = fixture_worker(worker, session, work);
    Lease lease;
    assert_true(fixture_lease(fixture, &device, &lease));
    return lease;
}

bool fixture_heartbeat(Fixture *fixture, const Lease *lease) {
    json_t *reply;
    OK(reply = fixture_post(fixture, "/v1/heartbeats",
                            heartbeat_write(&(Heartbeat){{{.lease = lease->key}}, 1}), &error));
    bool holds = json_array_size(json_object_get(reply, "lost")) == 0;
    json_decref(reply);
    return holds;
}

Result fixture_scan(const Lease *lease, Point reached) {
    Job *job;
    OK(job = job_open(searches_all(), lease->spec, &error));
    Result result = {.lease = lease->key, .reached = reached};
    result.tally =
        scan(job, (Span){lease->span.begin, reached}, (ScanOptions){.tags = lease->tags});
    job_close(job);
    return result;
}

Text fixture_report(Fixture *fixture, const Result *result) {
    json_t *reply;
    Text outcome;
    OK(reply = fixture_post(fixture, "/v1/results", result_write(result), &error));
    OK(wire_label(reply, "outcome", &outcome, &error));
    json_decref(reply);
    return outcome;
}

Text fixture_finish(Fixture *fixture, Lease *lease) {
    Result result = fixture_scan(lease, lease->span.end);
    Text outcome = fixture_report(fixture, &result);
    result_clear(&result);
    lease_clear(lease);
    return outcome;
}

void fixture_finish_job(Fixture *fixture, double work) {
    for (Lease lease;;) {
        TestWorker device = fixture_worker(99, 1, work);
        if (!fixture_lease(fixture, &device, &lease)) break;
        assert_string_equal(fixture_finish(fixture, &lease).text, "accepted");
    }
    assert_string_equal(fixture_status(fixture, "complete").text, "true");
}
