// Runs a search's known jobs on a scanner, and checks the tallies and the factors that come back.
#include "worker/selftest.h"

#include <string.h>

#include "searches/judge.h"

// Checks that the expected factors appear in order. Other entries are passed over, since a factor
// may be listed again as part of a composite divisor.
static bool has_factors(const FindingList *findings, const char *expected, Error *error) {
    const char *rest = expected;
    for (size_t i = 0; *rest && i < findings->count; i++) {
        const json_t *entry = findings->items[i].entry;
        const char *factor =
            json_string_value(json_is_string(entry) ? entry : json_object_get(entry, "factor"));
        size_t length = strcspn(rest, " ");
        if (factor && strlen(factor) == length && !strncmp(factor, rest, length))
            rest += length + (rest[length] == ' ');
    }
    return !*rest || FAIL(error, ERROR_SYSTEM, "it missed %.*s", (int)strcspn(rest, " "), rest);
}

static bool test_job(const Job *job, Scanner *scanner, const char *kernel, const char *expected,
                     Error *error) {
    Random random = random_secret();
    Challenge challenge = {0};
    Tally tally = {0};
    Judgement judgement = {0};
    bool ok = job_challenge(job, job->line, &random, &challenge, error);
    ScanOptions options = {.tags = challenge.tags, .kernel = kernel};
    ok = ok && job_scan(job, scanner, job->line, &options, &tally, error) == SCAN_DONE &&
         judge_tally(job, job->line, &challenge, &tally, &judgement, error) &&
         (!judgement.fault.kind || FAIL(error, ERROR_SYSTEM, "%s", judgement.fault.message)) &&
         has_factors(judgement.provisional.count ? &judgement.provisional : &judgement.findings,
                     expected, error);
    judgement_clear(&judgement);
    tally_clear(&tally);
    challenge_clear(&challenge);
    return ok;
}

bool selftest_run(const Search *search, Scanner *scanner, const Device *device, const char *kernel,
                  unsigned *jobs, Error *error) {
    *jobs = 0;
    if (!search->scan->has_kernel(scanner, kernel)) return true;
    for (const KnownJob *known = search->scan->known; known->spec; known++) {
        if (known->gpu_only && !device->is_gpu) continue;
        Job *job = job_open_text((SearchTable){&search, 1}, known->spec, error);
        if (!job) return false;
        bool ok =
            test_job(job, scanner, kernel, known->expect, error) ||
            FAIL(error, ERROR_SYSTEM, "the self-test of the %s kernel failed on %s, at %s: %s",
                 kernel, device->name.text, job->title.text, error->message);
        job_close(job);
        if (!ok) return false;
        ++*jobs;
    }
    return true;
}
