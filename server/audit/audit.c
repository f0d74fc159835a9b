// Rechecking a ledger's records: reads the stream, and hands each job's part to job.c.
#include <stdlib.h>
#include <string.h>

#include "server/audit/methods.h"
#include "server/ledger/ledger.h"

struct Audit {
    SearchTable searches;
    void (*report)(const char *fault);
    UnitSink units;
    AuditCounts counts;
    bool has_begun, has_ended;
    JobAudit job;    // The records that are coming belong to this job.
    BlobDraft input; // This is the input of the next job.
};

Audit *audit_begin(SearchTable searches, void (*report)(const char *fault), Error *error) {
    Audit *audit = calloc(1, sizeof *audit);
    if (!audit) return NO_MEMORY(error);
    audit->searches = searches, audit->report = report;
    return audit;
}

void audit_send_units(Audit *audit, UnitSink sink) {
    audit->units = sink;
}

static bool finish_job(Audit *audit, Error *error) {
    bool ok = !audit->job.job || job_audit_finish(&audit->job, error);
    job_audit_clear(&audit->job);
    return ok;
}

static bool take_header(Audit *audit, const json_t *record, Error *error) {
    audit->has_begun = true;
    return export_check_header(record, error);
}

static bool take_fault(Audit *audit, const json_t *record, Error *error) {
    const char *what;
    if (!wire_string(record, "what", &what, error)) return false;
    Error line;
    error_set(&line, ERROR_INPUT, "%s", what);
    audit->report(line.message);
    audit->counts.faults++;
    return true;
}

static bool take_job(Audit *audit, const json_t *record, Error *error) {
    JobAudit *job = &audit->job;
    if (!finish_job(audit, error) || !wire_id(record, "id", &job->id, error) ||
        !wire_decimal(record, "canary", &job->claimed.canary, error) ||
        !(job->job = export_open_job(audit->searches, record, &audit->input, error)))
        return false;
    Error wrong;
    job->counts = &audit->counts, job->report = audit->report;
    if (job->job->search->lists && job->job->input.bytes &&
        !job->job->search->lists->verify(job->job, &wrong))
        job_audit_fault(job, "%s", wrong.message);
    job->random = random_secret();
    job->units = audit->units;
    job->claimed.is_complete = json_is_true(json_object_get(record, "complete"));
    job->claimed.units = json_integer_value(json_object_get(record, "units_done"));
    job->claimed.factors = json_integer_value(json_object_get(record, "factor_count"));
    job->found.is_complete = true;
    job->reached = job->job->line.begin;
    audit->counts.jobs++;
    return true;
}

static bool take_end(Audit *audit, const json_t *record, Error *error) {
    audit->has_ended = true;
    if (json_integer_value(json_object_get(record, "jobs")) != (json_int_t)audit->counts.jobs)
        audit->report("a job is missing"), audit->counts.faults++;
    return finish_job(audit, error);
}

bool audit_take(void *argument, const json_t *record, Error *error) {
    Audit *audit = argument;
    const char *type = json_string_value(json_object_get(record, "type"));
    if (!type || audit->has_begun == !strcmp(type, "divvy") || audit->has_ended)
        return FAIL(error, ERROR_INPUT, "this does not belong in an export of divvy's");
    if (!audit->has_begun) return take_header(audit, record, error);
    if (!strcmp(type, "fault")) return take_fault(audit, record, error);
    if (!strcmp(type, "blob")) return blob_draft_read(&audit->input, record, error);
    if (!strcmp(type, "job")) return take_job(audit, record, error);
    if (!strcmp(type, "end")) return take_end(audit, record, error);
    if (audit->job.job && !strcmp(type, "finding"))
        return job_audit_finding(&audit->job, record, error);
    if (audit->job.job && !strcmp(type, "result"))
        return job_audit_result(&audit->job, audit->searches, record, error);
    if (audit->job.job && !strcmp(type, "unit")) return job_audit_unit(&audit->job, record, error);
    return FAIL(error, ERROR_INPUT, "a record of the type '%s' does not belong here",
                text_excerpt(type).text);
}

AuditCounts audit_end(Audit *audit, bool is_whole) {
    if (is_whole && !audit->has_ended)
        audit->report("the records are cut short"), audit->counts.faults++;
    AuditCounts counts = audit->counts;
    job_audit_clear(&audit->job);
    blob_clear(&audit->input.blob);
    free(audit);
    return counts;
}
