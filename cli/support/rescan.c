// Scans a unit again and compares the two lists of hits. GMP settles each difference, so that a
// faulty device here is never taken for a fault in the records.
#include "cli/support/rescan.h"

#include <stdio.h>

#include "common/base/clock.h"
#include "common/protocol/reply.h"
#include "kernels/backends.h"

enum { PROGRESS_SECONDS = 30 };

void rescan_close(Rescan *rescan) {
    if (rescan->scanner) rescan->search->scan->close(rescan->scanner);
    rescan->scanner = NULL;
}

static bool open_scanner(Rescan *rescan, const Search *search, Error *error) {
    if (rescan->scanner && rescan->search == search) return true;
    rescan_close(rescan);
    rescan->search = search;
    rescan->device = rescan->chosen;
    if (!search_runs_on(search, &rescan->chosen)) {
        backend_list(&BACKENDS[BACKEND_CPU], &rescan->device, 1, error);
        fprintf(stderr, "Scanning on the CPU, as %s has no kernels for the %s search.\n",
                rescan->chosen.name.text, search->name);
    }
    rescan->scanner = search->scan->open(&rescan->device, error);
    return rescan->scanner;
}

static void report(Rescan *rescan, const AuditedUnit *unit, const char *what, const char *which) {
    Error line;
    error_set(&line, ERROR_INPUT, "job %lld: the unit %s, by %s, %s%s", (long long)unit->job_id,
              span_text(unit->span).text, unit->volunteer.text, what, which);
    rescan->report(line.message);
    rescan->differences++;
}

static bool blame_device(const Rescan *rescan, Point at, Error *error) {
    return FAIL(error, ERROR_SYSTEM, "%s scanned %s wrongly: run divvy selftest",
                rescan->device.name.text, point_text(at).text);
}

// Reports a hit of the new scan that the unit lacks.
static bool name_missing(Rescan *rescan, const AuditedUnit *unit, Hit hit, Error *error) {
    const Search *search = unit->job->search;
    FindingList findings = {0};
    bool ok = search->ringers
                  ? search->ringers->verify(unit->job, unit->tags, hit, &findings, error)
                  : search->review->recompute(unit->job, hit, error);
    if (ok && !search->ringers)
        report(rescan, unit, "has another value at ", point_text(hit.at).text);
    else if (ok && search->ringers->is_always_tested(unit->job, hit.at))
        report(rescan, unit, findings.count ? "left out a factor: " : "left out the match at ",
               (findings.count ? reply_factor(findings.items[0].entry) : point_text(hit.at)).text);
    findings_clear(&findings);
    return ok || (error->kind == ERROR_INPUT && blame_device(rescan, hit.at, error));
}

// The audit has recomputed a sound unit's matches, so a prime that the new scan lacks is its loss.
static bool compare(Rescan *rescan, const AuditedUnit *unit, const HitList *scanned, Error *error) {
    const HitList *stored = &unit->tally->hits;
    const SearchRingers *ringers = unit->job->search->ringers;
    for (size_t i = 0; ringers && unit->is_sound && i < stored->count; i++)
        if (!hits_contain(scanned, stored->items[i]) &&
            ringers->is_always_tested(unit->job, stored->items[i].at))
            return blame_device(rescan, stored->items[i].at, error);
    for (size_t i = 0; i < scanned->count; i++)
        if (!hits_contain(stored, scanned->items[i]) &&
            !name_missing(rescan, unit, scanned->items[i], error))
            return false;
    return true;
}

static void show_progress(Rescan *rescan, const AuditedUnit *unit) {
    double now = clock_seconds();
    if (now < rescan->progress_due) return;
    if (rescan->units)
        fprintf(stderr, "Scanned %s again so far; now at job %lld, %s.\n",
                text_count((double)rescan->units, "unit").text, (long long)unit->job_id,
                point_text(unit->span.begin).text);
    rescan->progress_due = now + PROGRESS_SECONDS;
}

bool rescan_unit(Rescan *rescan, const AuditedUnit *unit, Error *error) {
    if (random_fraction(&rescan->random) >= rescan->share) return true;
    show_progress(rescan, unit);
    const ScanOptions options = {.tags = *unit->tags, .gentle = rescan->device.gentle};
    Tally tally = {0};
    bool ok =
        open_scanner(rescan, unit->job->search, error) &&
        job_scan(unit->job, rescan->scanner, unit->span, &options, &tally, error) == SCAN_DONE &&
        compare(rescan, unit, &tally.hits, error);
    tally_clear(&tally);
    rescan->units++;
    return ok;
}
