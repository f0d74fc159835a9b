// The calls that carry a job's spec, and its input page by page.
#include "searches/transfer.h"

#include "common/base/clock.h"
#include "searches/job_cache.h"

// A call that gets no answer is tried again for a moment, since the coordinator may just be
// starting. A pause that the coordinator asks for is taken, since an input's pages come faster than
// a volunteer is allowed to call.
enum { PATIENCE_SECONDS = 2, MOST_PAUSES = 30 };

// Posts a call, and tries again as described above. It takes over `body`.
static json_t *post(Link *link, const char *path, json_t *body, const Flag *cancel, Error *error) {
    double gives_up = clock_seconds() + PATIENCE_SECONDS;
    json_t *reply;
    for (int pauses = 0; !(reply = link_post(link, path, json_incref(body), cancel, error));) {
        bool may_pass =
            error->retry_seconds > 0 ? pauses++ < MOST_PAUSES : clock_seconds() < gives_up;
        if (error->kind != ERROR_NETWORK || !may_pass) break;
        double until = clock_seconds() + GREATER(error->retry_seconds, 0.1);
        while (clock_seconds() < until && !flag_is_raised(cancel)) clock_sleep(0.05);
        if (flag_is_raised(cancel)) break;
    }
    json_decref(body);
    return reply;
}

json_t *link_add_job(Link *link, const Job *job, Error *error) {
    if (link->job_cache) job_cache_keep(link->job_cache, job);
    json_t *reply = post(link, "/v1/jobs", json_incref(job->spec), NULL, error);
    if (reply || error->kind != ERROR_MISSING || !job->input.bytes) return reply;
    for (size_t page = 0; page < blob_page_count(&job->input); page++) {
        reply = post(link, "/v1/blobs", blob_page_write(blob_page(&job->input, page)), NULL, error);
        if (!reply) return NULL;
        json_decref(reply);
    }
    return post(link, "/v1/jobs", json_incref(job->spec), NULL, error);
}

static bool fetch(Link *link, const Hash *hash, const Flag *cancel, BlobDraft *draft,
                  Error *error) {
    while (!blob_draft_is_whole(draft)) {
        json_t *reply =
            post(link, "/v1/blob-reads",
                 json_pack("{s:s, s:I}", "hash", hash->text, "page", (json_int_t)draft->pages),
                 cancel, error);
        bool ok = reply && blob_draft_read(draft, reply, error);
        json_decref(reply);
        if (!ok) return false;
    }
    return true;
}

Job *link_open_job(Link *link, SearchTable searches, const json_t *spec, const Flag *cancel,
                   Error *error) {
    Job *job = link->job_cache ? job_cache_find(link->job_cache, spec) : NULL;
    if (!job) job = job_open(searches, spec, error);
    if (!job || !job_lacks_input(job)) return job;
    BlobDraft draft = {0};
    bool ok =
        fetch(link, &job->input.hash, cancel, &draft, error) && job_load(job, &draft.blob, error);
    blob_clear(&draft.blob);
    return ok ? job : (job_close(job), NULL);
}
