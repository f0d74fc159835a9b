// The honest and dishonest answers that the tests of trust share.
#include "tests/unit/misbehaviour.h"

#include <stdlib.h>

#include "searches/table.h"

Error refusal(Fixture *fixture, uint64_t worker) {
    TestWorker device = fixture_worker(worker, 1, 0);
    device.request.rates = json_pack("{s:f}", "mersenne", 1e5);
    Error error = {0};
    json_decref(fixture_post(fixture, "/v1/leases", lease_request_write(&device.request), &error));
    json_decref(device.request.rates);
    return error;
}

Text botch(Fixture *fixture, Lease lease) {
    Result result = fixture_scan(&lease, lease.span.end);
    hits_clear(&result.tally.hits);
    lease_clear(&lease);
    return fixture_report(fixture, &result);
}

Text hide(Fixture *fixture, Lease lease) {
    Result result = fixture_scan(&lease, lease.span.end);
    HitList *hits = &result.tally.hits;
    size_t kept = 0;
    for (size_t i = 0; i < hits->count; i++)
        if (hits->items[i].value) hits->items[kept++] = hits->items[i];
    hits->count = kept;
    Text outcome = fixture_report(fixture, &result);
    result_clear(&result);
    lease_clear(&lease);
    return outcome;
}

Text finish(Fixture *fixture, Lease lease) {
    return fixture_finish(fixture, &lease);
}

Text break_down(Fixture *fixture, Lease lease) {
    Result broken = result_empty(&lease);
    broken.failure = text_of("an illegal memory access");
    lease_clear(&lease);
    return fixture_report(fixture, &broken);
}

Text interrupt(Fixture *fixture, Lease lease, double share) {
    Job *job;
    OK(job = job_open(searches_all(), lease.spec, &error));
    lease.span.end = job_cut(job, lease.span, share * job_work(job, lease.span));
    job_close(job);
    return fixture_finish(fixture, &lease);
}

int work_until_idle(Fixture *fixture, uint64_t worker, double work) {
    for (int count = 0;; count++) {
        TestWorker device = fixture_worker(worker, 1, work);
        Lease lease;
        if (!fixture_lease(fixture, &device, &lease)) return count;
        assert_string_equal(finish(fixture, lease).text, "accepted");
    }
}

double status_number(Fixture *fixture, const char *key) {
    return strtod(fixture_status(fixture, key).text, NULL);
}
