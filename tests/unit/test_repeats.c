// What the copies of a result cost the coordinator, where checking one is slow.
#include "searches/fibonacci_primes/fibonacci_primes.h"
#include "server/rules/state.h"
#include "tests/unit/coordinator_fixture.h"

// The fibonacci-primes search, watched. A copy of the result arrives during its first review.
static struct {
    Search search;
    SearchJobs jobs;
    SearchReview review;
    Fixture fixture;
    Result result;
    int openings, reviews;
    Error refusal;
} watched;

static Job *open_job(const json_t *spec, Error *error) {
    Job *job = FIBONACCI_PRIMES_JOBS.open(spec, error);
    job->search = &watched.search;
    watched.openings++;
    return job;
}

static bool review_job(const Job *job, const Claim *claim, Judgement *judgement, Error *error) {
    if (!watched.reviews++)
        json_decref(fixture_post(&watched.fixture, "/v1/results", result_write(&watched.result),
                                 &watched.refusal));
    return FIBONACCI_PRIMES_REVIEW.check(job, claim, judgement, error);
}

TEST(a_result_is_reviewed_once_however_often_it_is_sent) {
    static const Search *const searches[] = {&watched.search};
    watched.search = FIBONACCI_PRIMES;
    watched.search.jobs = &watched.jobs, watched.search.review = &watched.review;
    watched.jobs = FIBONACCI_PRIMES_JOBS, watched.review = FIBONACCI_PRIMES_REVIEW;
    watched.jobs.open = open_job, watched.review.check = review_job;
    Fixture *fixture = &watched.fixture;
    *fixture = fixture_open(json_loads(FIBONACCI_PRIMES_SPEC("0:100"), 0, NULL));
    fixture->coordinator->config.searches = (SearchTable){searches, 1};
    Lease lease = fixture_take(fixture, 1, 1, 1e12);
    watched.result = fixture_scan(&lease, lease.span.end);

    assert_string_equal(fixture_report(fixture, &watched.result).text, "accepted");
    assert_int_equal(watched.refusal.kind, ERROR_NETWORK); // which a worker waits out
    int openings = watched.openings;
    assert_string_equal(fixture_report(fixture, &watched.result).text, "accepted");
    assert_int_equal(watched.reviews, 1);
    assert_int_equal(watched.openings, openings);

    result_clear(&watched.result);
    lease_clear(&lease);
    fixture_close(fixture);
}
