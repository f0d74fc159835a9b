// Storing the pages of a job's input, and joining them again to load the job.
#include "server/ledger/blobs.h"

#include "server/ledger/query.h"

void ledger_blob_store(Ledger *ledger, BlobPage page) {
    sqlite3_stmt *statement = SELECT_ALL(
        ledger,
        "INSERT INTO blobs (hash, page, size, bytes) VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE "
        "SET size = ?3, bytes = ?4 WHERE (size, bytes) != (?3, ?4) "
        "AND NOT EXISTS (SELECT 1 FROM jobs WHERE instr(spec, ?1))",
        TEXT(page.hash.text), INTEGER((int64_t)page.number), INTEGER((int64_t)page.blob_size));
    if (!statement) return;
    if (sqlite3_bind_blob(statement, 4, page.bytes, (int)page.size, SQLITE_STATIC) != SQLITE_OK)
        query_fail_memory(ledger);
    query_step(ledger, statement);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
}

bool ledger_blob_page(Ledger *ledger, const Hash *hash, size_t number, BlobPage *page) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger, "SELECT size, bytes FROM blobs WHERE hash = ? AND page = ?",
                   TEXT(hash->text), INTEGER((int64_t)number));
    if (!row) return false;
    *page = (BlobPage){.hash = *hash,
                       .blob_size = (size_t)sqlite3_column_int64(row, 0),
                       .number = number,
                       .bytes = sqlite3_column_blob(row, 1)};
    page->size = (size_t)sqlite3_column_bytes(row, 1);
    return true;
}

bool ledger_input_is_large(Ledger *ledger, const json_t *spec) {
    const char *hash = json_string_value(json_object_get(spec, "input"));
    return hash &&
           SELECT_INTEGER(ledger, "SELECT 1 FROM blobs WHERE hash = ? AND page = 1", TEXT(hash));
}

static bool load_input(Ledger *ledger, Job *job, Error *error) {
    BlobDraft draft = {0};
    bool ok = true;
    for (BlobPage page; ok && !blob_draft_is_whole(&draft);)
        ok = (ledger_blob_page(ledger, &job->input.hash, draft.pages, &page) ||
              FAIL(error, ERROR_MISSING, "page %zu of the input %s has not been sent", draft.pages,
                   job->input.hash.text)) &&
             blob_draft_add(&draft, page, error);
    ok = ok && job_load(job, &draft.blob, error);
    blob_clear(&draft.blob);
    return ok;
}

Job *ledger_job_open(Ledger *ledger, SearchTable searches, JobCache *job_cache, const json_t *spec,
                     Error *error) {
    Job *job = job_cache_find(job_cache, spec);
    if (job) return job;
    job = job_open(searches, spec, error);
    if (job && job_lacks_input(job) && !load_input(ledger, job, error)) return job_close(job), NULL;
    if (job) job_cache_keep(job_cache, job);
    return job;
}
