// The routes that only read: the status of the search, and its jobs, factors and volunteers.
#include "server/ledger/credits.h"
#include "server/routes/handlers.h"

json_t *get_health(Ledger *ledger, Query query) {
    (void)ledger, (void)query;
    return json_pack("{s:b}", "ok", true);
}

json_t *get_status(Ledger *ledger, Query query) {
    (void)query;
    return ledger_report_status(ledger);
}

json_t *get_jobs(Ledger *ledger, Query query) {
    return ledger_report_jobs(ledger, query.page);
}

// Fails the transaction if the report is NULL, which means that there is no such job.
static json_t *of_job(Ledger *ledger, Query query, json_t *report) {
    if (report) return report;
    Error error;
    error_set(&error, ERROR_MISSING, "there is no job %lld", (long long)query.job);
    ledger_fail(ledger, &error);
    return NULL;
}

json_t *get_job(Ledger *ledger, Query query) {
    return of_job(ledger, query, ledger_report_job(ledger, query.job, query.page));
}

json_t *get_row(Ledger *ledger, Query query) {
    if (query.job && query.row)
        return of_job(ledger, query, ledger_report_row(ledger, query.job, (uint64_t)query.row));
    Error error;
    error_set(&error, ERROR_INPUT, "name the job and the row: ?job=ID&row=N");
    ledger_fail(ledger, &error);
    return NULL;
}

json_t *get_factors(Ledger *ledger, Query query) {
    return ledger_report_factors(ledger, query.job, query.page);
}

json_t *get_smallest(Ledger *ledger, Query query) {
    if (query.job) return ledger_report_smallest(ledger, query.job, query.page);
    Error error;
    error_set(&error, ERROR_INPUT, "name the job: ?job=ID");
    ledger_fail(ledger, &error);
    return NULL;
}

json_t *get_workers(Ledger *ledger, Query query) {
    return ledger_report_workers(ledger, query.page);
}

json_t *get_volunteers(Ledger *ledger, Query query) {
    return ledger_report_volunteers(ledger, query.page);
}
