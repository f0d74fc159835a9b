// Reporting a fault in a job, and matching the findings of its results with those that it lists.
#include <stdarg.h>
#include <stdlib.h>

#include "common/protocol/wire.h"
#include "server/audit/methods.h"

void job_audit_fault(JobAudit *audit, const char *format, ...) {
    char what[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    Error line;
    error_set(&line, ERROR_INPUT, "job %lld: %s", (long long)audit->id, what);
    audit->report(line.message);
    audit->counts->faults++;
}

bool job_audit_digest(const json_t *entry, Key *digest, Error *error) {
    char *text = wire_dump(entry);
    if (!text) return FAIL(error, ERROR_INPUT, "\"entry\" is missing");
    *digest = key_digest(text);
    free(text);
    return true;
}

StoredFinding *job_audit_find(JobAudit *audit, const Finding *found, size_t *next) {
    StoredFinding *items = audit->findings.items;
    while (*next < audit->findings.count && point_before(items[*next].at, found->at)) ++*next;
    Key digest;
    Error ignored;
    bool is_there = *next < audit->findings.count && point_equal(items[*next].at, found->at) &&
                    job_audit_digest(found->entry, &digest, &ignored) &&
                    key_equal(&items[*next].entry, &digest);
    return is_there ? &items[*next] : NULL;
}
