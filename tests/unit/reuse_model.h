// A coordinator with several jobs, beside a plain record of every result that it has accepted. The
// record says what has been searched, without any of the ledger's own bookkeeping.
#pragma once

#include "tests/unit/coordinator_fixture.h"

// The candidates of one number that a lease has scanned: values of k, or primes.
typedef struct {
    int64_t number;
    u128 begin, end;
} Scanned;

enum { MODEL_MOST_LEASES = 2000, MODEL_MOST_SCANNED = 64, MODEL_MOST_JOBS = 8 };

typedef struct {
    Lease lease;
    uint64_t worker;
    bool is_out, stands;
    Scanned scanned[MODEL_MOST_SCANNED];
    size_t count;
} ModelLease;

typedef struct {
    Fixture fixture;
    Random random;
    Job *jobs[MODEL_MOST_JOBS + 1]; // They are listed by id.
    ModelLease *leases;
    size_t job_count, lease_count;
} Model;

Model model_open(uint64_t seed);
void model_close(Model *model); // It requires a clean audit.

// Takes over the spec. `list` is the text of a list's file, or NULL.
Job *model_job(json_t *spec, const char *list);
int64_t model_add(Model *model, Job *job); // It takes over the job, and returns its id.
json_t *model_get(Model *model, const char *path);

// Takes a lease, and requires that nothing that it scans has been done in a way that could serve
// it.
ModelLease *model_lease(Model *model, double work, int64_t job);
void model_report(Model *model, ModelLease *lease);
void model_reopen(Model *model, int64_t job, uint64_t worker);
void model_finish(Model *model, double work);

// Returns the least candidate of a number, from `from` on, that no result that stands has scanned.
u128 model_first_unsearched(const Model *model, int64_t number, u128 from);
