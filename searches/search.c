// Opening, sharing and scanning a job, in the ways that are the same for every search.
#include "searches/search.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/key.h"
#include "common/base/spelling.h"
#include "common/protocol/wire.h"

Text search_names(SearchTable searches) {
    Text names = {""};
    for (size_t i = 0; i < searches.count; i++)
        names = text_of("%s%s%s", names.text, i ? ", " : "", searches.items[i]->name);
    return names;
}

bool search_runs_on(const Search *search, const Device *device) {
    return !search->scan->runs_on || search->scan->runs_on(device);
}

bool search_check_device(const Search *search, const Device *device, Error *error) {
    return search_runs_on(search, device) ||
           FAIL(error, ERROR_INPUT, "%s has no kernels for the %s search: use --device cpu for it",
                device->name.text, search->name);
}

const Search *search_find(SearchTable searches, const char *name, Error *error) {
    for (size_t i = 0; i < searches.count; i++)
        if (!strcmp(searches.items[i]->name, name)) return searches.items[i];
    Spelling spelling = {.typed = name};
    for (size_t i = 0; i < searches.count; i++) spelling_offer(&spelling, searches.items[i]->name);
    Text known = text_of("this version has: %s", search_names(searches).text);
    return FAIL_NULL(error, ERROR_INPUT, "unknown search '%s' (%s)", text_excerpt(name).text,
                     spelling_hint(&spelling, "", known.text).text);
}

int64_t series_id(const char *description) {
    Key digest = key_digest(description);
    digest.text[12] = '\0'; // SQLite stores 47 bits in six bytes.
    return strtoll(digest.text, NULL, 16) / 2 + 1;
}

static Job *open_again(const Search *search, const json_t *spec, json_t *again, Error *error) {
    if (!json_is_true(again) && json_integer_value(again) < 1)
        return FAIL_NULL(error, ERROR_INPUT, "\"again\" must be true, or left out");
    json_t *rest = json_copy((json_t *)spec);
    json_object_del(rest, "again");
    Job *job = rest ? search->jobs->open(rest, error) : NO_MEMORY(error);
    json_decref(rest);
    if (!job) return NULL;
    job->is_again = true;
    if (json_object_set(job->spec, "again", again) == 0) return job;
    job_close(job);
    return NO_MEMORY(error);
}

Job *job_open(SearchTable searches, const json_t *spec, Error *error) {
    const char *name;
    if (!wire_string(spec, "search", &name, error)) return NULL;
    const Search *search = search_find(searches, name, error);
    if (!search) return NULL;
    json_t *again = search->reuse ? json_object_get(spec, "again") : NULL;
    Job *job = again ? open_again(search, spec, again, error) : search->jobs->open(spec, error);
    if (job && !search->reuse) job->scan_spec = json_incref(job->spec);
    return job;
}

Job *job_open_text(SearchTable searches, const char *spec, Error *error) {
    json_t *parsed = wire_parse(spec, strlen(spec), error);
    Job *job = parsed ? job_open(searches, parsed, error) : NULL;
    json_decref(parsed);
    return job;
}

void job_close(Job *job) {
    if (!job || __atomic_fetch_sub(&job->shares, 1, __ATOMIC_ACQ_REL)) return;
    blob_clear(&job->input);
    json_decref(job->scan_spec);
    job->search->jobs->close(job);
}

Job *job_share(const Job *job) {
    Job *shared = (Job *)job;
    __atomic_add_fetch(&shared->shares, 1, __ATOMIC_RELAXED);
    return shared;
}

bool job_lacks_input(const Job *job) {
    return *job->input.hash.text && !job->input.bytes;
}

bool job_load(Job *job, Blob *input, Error *error) {
    if (strcmp(job->input.hash.text, input->hash.text) != 0)
        return FAIL(error, ERROR_INPUT, "the job's input is %s, not %s", job->input.hash.text,
                    input->hash.text);
    job->input = *input;
    *input = (Blob){0};
    return (job->search->lists ? job->search->lists->load : job->search->input->load)(job, error);
}

Point job_convert_point(const Job *from, const Job *to, Point at) {
    const SearchReuse *reuse = to->search->reuse;
    return reuse && reuse->convert ? reuse->convert(from, to, at) : at;
}

Span job_convert(const Job *from, const Job *to, Span span) {
    return (Span){job_convert_point(from, to, span.begin), job_convert_point(from, to, span.end)};
}

bool job_has_candidate(const Job *job, Point at) {
    const SearchReuse *reuse = job->search->reuse;
    return !reuse || !reuse->is_candidate || reuse->is_candidate(job, at);
}

bool job_serves(const Job *scan, const Job *job) {
    const SearchReuse *reuse = job->search->reuse;
    return (job->keeps_smallest || !scan->keeps_smallest) &&
           (!reuse->serves || reuse->serves(scan, job));
}

bool job_halve(const Job *job, Span span, Point *middle) {
    double work = job_work(job, span);
    do {
        work /= 2;
        *middle = job_cut(job, span, work);
    } while (work >= 1 && point_equal(*middle, span.end));
    return point_before(*middle, span.end);
}

ScanStatus job_scan(const Job *job, Scanner *scanner, Span span, const ScanOptions *options,
                    Tally *tally, Error *error) {
    for (Span piece = span; !span_is_empty(piece);) {
        Tally part = {0};
        ScanStatus status = job->search->scan->scan(scanner, job, piece, options, &part, error);
        if (status == SCAN_DONE && !tally_add(tally, &part, error)) status = SCAN_FAILED;
        tally_clear(&part);
        if (status == SCAN_DONE) {
            piece = (Span){piece.end, span.end};
        } else if (status != SCAN_FULL) {
            return status;
        } else if (!job_halve(job, piece, &piece.end)) {
            error_set(error, ERROR_SYSTEM, "the hits at %s alone overflow the buffer",
                      point_text(piece.begin).text);
            return SCAN_FAILED;
        }
    }
    return SCAN_DONE;
}
