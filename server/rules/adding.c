// The steps of adding a job. Each can be done twice without harm, and the job's own row comes last,
// so an addition that is cut short is made whole by the next.
#include "server/rules/adding.h"

#include <stdlib.h>
#include <string.h>

#include "server/ledger/blobs.h"
#include "server/ledger/numbers.h"
#include "server/rules/reuse.h"

enum { IMPORTED_AT_ONCE = 20000 };

// Each page is a transaction of its own, so that workers are served in between. A sample job makes
// up its own input, which is not stored.
static bool store_input(Coordinator *coordinator, const Job *job, Moment now, Error *error) {
    if (!json_object_get(job->spec, "input")) return true;
    for (size_t page = 0; page < blob_page_count(&job->input); page++) {
        ledger_begin(coordinator->ledger, now);
        ledger_blob_store(coordinator->ledger, blob_page(&job->input, page));
        if (!ledger_end(coordinator->ledger, error)) return false;
    }
    return true;
}

static void import_factors(Ledger *ledger, int64_t series, ListedNumber number) {
    if (number.factors.begin == number.factors.end) return;
    char *text = strndup(number.factors.begin, (size_t)(number.factors.end - number.factors.begin));
    Error error;
    if (!text) return (void)FAIL_MEMORY(&error), ledger_fail(ledger, &error);
    for (char *rest, *factor = strtok_r(text, " ", &rest); factor;
         factor = strtok_r(NULL, " ", &rest))
        ledger_factor_import(ledger, series, number.index, factor);
    free(text);
}

static bool import_list(Ledger *ledger, const Job *job, Moment now, Error *error) {
    const int64_t list = ledger_list_id(job);
    if (!list) return true;
    const int64_t series = job->search->coverage->range(job).series;
    size_t cursor = 0;
    for (size_t count = IMPORTED_AT_ONCE; count == IMPORTED_AT_ONCE;) {
        ledger_begin(ledger, now);
        ListedNumber number;
        for (count = 0; count < IMPORTED_AT_ONCE && job->search->lists->next(job, &cursor, &number);
             count++) {
            ledger_list_add(ledger, list, number);
            import_factors(ledger, series, number);
        }
        if (!ledger_end(ledger, error)) return false;
    }
    return true;
}

static void import_from_spec(Ledger *ledger, const Job *job) {
    const SearchCoverage *coverage = job->search->coverage;
    const char *factor;
    uint64_t index;
    for (size_t i = 0;
         coverage && coverage->imports && (factor = coverage->imports->factor(job, i, &index)); i++)
        ledger_factor_import(ledger, coverage->range(job).series, index, factor);
}

// Returns the id of the job if the ledger has it, and otherwise 0 and the spec to store it under.
// Each run of a job under --again has a number in its spec, and only an unfinished run counts as
// the same.
static int64_t find_job(Ledger *ledger, const Job *job, char **text) {
    json_t *spec = json_copy(job->spec);
    const bool needs_number = json_is_true(json_object_get(spec, "again"));
    int64_t id;
    *text = NULL;
    for (json_int_t run = 1;; run++) {
        free(*text);
        bool ok = !needs_number || json_object_set_new(spec, "again", json_integer(run)) == 0;
        *text = ok ? wire_dump(spec) : NULL;
        id = *text ? ledger_job_find(ledger, *text) : 0;
        if (!id || !needs_number || ledger_job_is_to_come(ledger, id)) break;
    }
    json_decref(spec);
    Error error;
    if (!*text) (void)FAIL_MEMORY(&error), ledger_fail(ledger, &error);
    return id;
}

static int64_t add_row(Ledger *ledger, const Job *job, Moment now, bool *is_new, Error *error) {
    double work = job_work(job, job->line);
    LevelCounts levels = {0};
    PendingSpan all = {job->line, 0};
    if (job_has_levels(job))
        job->search->lists->count_levels(job, job->line, &(PendingList){&all, 1, 1}, &(SpanList){0},
                                         &levels);
    ledger_begin(ledger, now);
    char *spec;
    int64_t id = find_job(ledger, job, &spec);
    *is_new = !id;
    if (*is_new && spec) {
        id = ledger_job_add(ledger, job, spec, work);
        ledger_levels_add(ledger, id, &levels);
        import_from_spec(ledger, job);
    }
    free(spec);
    return ledger_end(ledger, error) ? id : 0;
}

int64_t adding_store(Coordinator *coordinator, const Job *job, Moment now, bool *is_new,
                     Error *error) {
    Ledger *ledger = coordinator->ledger;
    ledger_begin(ledger, now);
    char *spec;
    int64_t id = find_job(ledger, job, &spec);
    free(spec);
    *is_new = false;
    if (!ledger_end(ledger, error)) return 0;
    if (!id && (!ledger_list_id(job) || job->search->lists->verify(job, error)) &&
        store_input(coordinator, job, now, error) && import_list(ledger, job, now, error))
        id = add_row(ledger, job, now, is_new, error);
    return id && (!*is_new || reuse_at_start(coordinator, job, id, now, error)) ? id : 0;
}
