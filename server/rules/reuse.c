// Asking a search for a plan, and carrying out the plans that need no worker.
#include "server/rules/reuse.h"

#include <float.h>
#include <stdlib.h>

#include "server/ledger/coverage.h"
#include "server/ledger/numbers.h"
#include "server/rules/job_progress.h"
#include "server/rules/reopening.h"

// These keep a transaction short. A window is narrowed until it has few enough donors, and steps go
// on only while they have been light.
enum { MOST_DONORS = 256, MOST_HALVINGS = 24, MOST_STEPS = 64, MOST_HITS = 10000 };

typedef enum { STEP_LEASE, STEP_MOVED, STEP_STUCK } StepOutcome;

typedef struct {
    JobProgress progress;
    WantedCanary *wanted; // It is NULL if the caller cannot leave the lock.
    DonorList donors;
    SpanList tails;
    PlanRequest request;
    Plan plan;
    size_t hits;        // This many hits of donors have been read.
    int64_t weak_donor; // The plan rests on this lease, which is a weak prefix.
} Planner;

static bool find_donors(Planner *self, Span window, size_t most) {
    const JobProgress *progress = &self->progress;
    return ledger_donors_find(progress->ledger, progress->job, progress->id, window,
                              DONORS_OWN | (progress->job->is_again ? 0 : DONORS_FOREIGN), most,
                              &self->donors);
}

// Many donors may lie on top of each other, and then no narrowing helps.
static Span narrow_to_few_donors(Planner *self, Span window) {
    for (size_t most = MOST_DONORS;; most *= 4) {
        Span part = window;
        for (int i = 0; i < MOST_HALVINGS; i++) {
            if (find_donors(self, part, most)) return part;
            if (!job_halve(self->progress.job, part, &part.end)) break;
        }
    }
}

// Ends the rows of the window whose numbers have a factor, from whichever job or list.
static void leave_factored(Planner *self, Span window) {
    JobProgress *progress = &self->progress;
    const Job *job = progress->job;
    NumberRange numbers = job->search->coverage->range(job);
    numbers.first = window.begin.row, numbers.last = span_whole_rows(window).end.row - 1;
    FindingList known = {0};
    Error error;
    for (json_t *factor; (factor = ledger_factor_next(progress->ledger, &numbers));
         numbers.first++) {
        const Span row = span_of_row(numbers.first);
        uint64_t index;
        Point ending;
        if (!ledger_first_ending(progress->ledger, progress->id, row, &ending) &&
            job->search->coverage->list(job, numbers.first, &index, 1) && index == numbers.first) {
            json_t *entry = json_pack("{s:o, s:O}", "number",
                                      job->search->coverage->name(job, index), "factor", factor);
            if (!findings_add(&known, (Finding){LIST_KNOWN_FACTORS, entry, row.begin, true},
                              &error))
                ledger_fail(progress->ledger, &error);
        }
        json_decref(factor);
    }
    progress_add_provisional(progress, &known);
    findings_clear(&known);
}

// Most jobs share nothing, and their search need not be asked.
static void plan_window(Planner *self, Span window) {
    JobProgress *progress = &self->progress;
    const Job *job = progress->job;
    if (job->skips_factored) leave_factored(self, window);
    ledger_tails(progress->ledger, progress->id, window, &self->tails);
    self->request.window = window;
    json_decref(self->plan.spec);
    self->plan = (Plan){.kind = self->request.work > 0 ? PLAN_WHOLE : PLAN_NOTHING, .span = window};
    Error error;
    if ((self->donors.count || self->tails.count || job_has_levels(job)) &&
        !job->search->reuse->plan(job, &self->request, &self->plan, &error))
        ledger_fail(progress->ledger, &error);
}

static void make_plan(Planner *self, Unit unit, double work) {
    const Job *job = self->progress.job;
    const SearchReuse *reuse = job->search->reuse;
    self->request =
        (PlanRequest){unit.span, unit.span, &self->donors, &self->tails, unit.level, work};
    double reach = work > 0 ? work : reuse->widen ? DBL_MAX / 64 : job->search->first_work;
    Span window = {unit.span.begin, job_cut(job, unit.span, reach)};
    plan_window(self, narrow_to_few_donors(self, window));
    while (self->plan.wants_more && reuse->widen &&
           point_equal(window.end, self->request.window.end)) {
        window.end = reuse->widen(job, unit.span, window.end);
        if (point_equal(window.end, self->request.window.end)) break;
        plan_window(self, narrow_to_few_donors(self, window));
    }
}

// Stores what a donor's hits in a span show, as if the job had scanned them. Each keeps its finder.
static void adopt(Planner *self, const Donor *donor, Span span) {
    JobProgress *progress = &self->progress;
    const Job *job = progress->job;
    HitList hits = {0};
    FindingList findings = {0};
    ledger_lease_hits(progress->ledger, donor->lease, job_convert(job, donor->scan, span), &hits);
    self->hits += hits.count;
    Error error;
    for (const Hit *hit = hits.items; hit < hits.items + hits.count; hit++)
        if (job_has_candidate(job, job_convert_point(donor->scan, job, hit->at)) &&
            !job->search->reuse->adopt(job, donor->scan, *hit, &findings, &error))
            ledger_fail(progress->ledger, &error);
    progress->finder = ledger_lease_finder(progress->ledger, donor->lease);
    progress_add_provisional(progress, &findings);
    progress->finder = (Finder){0};
    findings_clear(&findings);
    hits_clear(&hits);
}

// Returns true if a row has been ended by it.
static bool adopt_all(Planner *self) {
    JobProgress *progress = &self->progress;
    size_t endings = progress->endings_added;
    for (const Donor *donor = self->donors.items; donor < self->donors.items + self->donors.count;
         donor++)
        if (donor->is_used && !donor->is_own) adopt(self, donor, self->plan.span);
    return progress->endings_added > endings;
}

// No job may be complete while it rests on a weak prefix, so another job's is given up instead.
static bool rely_on_donors(Planner *self) {
    const JobProgress *progress = &self->progress;
    for (const Donor *donor = self->donors.items; donor < self->donors.items + self->donors.count;
         donor++) {
        if (!donor->is_used || donor->is_own ||
            span_is_empty(span_overlap(donor->span, self->plan.span)))
            continue;
        if (ledger_donor_is_weak(progress->ledger, donor->lease))
            return self->weak_donor = donor->lease, false;
        ledger_reliance_add(progress->ledger, progress->id, donor->lease, donor->span.begin);
    }
    return true;
}

static bool find_canary(Planner *self) {
    Plan *plan = &self->plan;
    WantedCanary *wanted = self->wanted;
    const Job *job = self->progress.job;
    if (plan->has_canary) return true;
    if (!wanted) return false;
    if (wanted->is_known && json_equal(wanted->job->spec, job->spec) &&
        point_equal(wanted->span.begin, plan->span.begin) &&
        point_equal(wanted->span.end, plan->span.end))
        return plan->canary = wanted->canary, true;
    wanted_canary_clear(wanted);
    *wanted = (WantedCanary){.job = job_share(job), .span = plan->span};
    return false;
}

static StepOutcome take_step(Planner *self, Unit unit, double work) {
    JobProgress *progress = &self->progress;
    const Plan *plan = &self->plan;
    make_plan(self, unit, work);
    if (plan->kind == PLAN_NOTHING || (plan->kind == PLAN_COVERED && !find_canary(self)))
        return STEP_STUCK;
    // A factor that another job has found may leave less to do.
    if ((plan->kind == PLAN_COVERED || progress->job->stops_at_factor) && adopt_all(self))
        return STEP_MOVED;
    if (plan->kind == PLAN_WHOLE || plan->kind == PLAN_PART) return STEP_LEASE;
    if (!rely_on_donors(self)) return STEP_MOVED;
    if (plan->kind == PLAN_COVERED)
        progress_cover(progress, plan->span, plan->canary, plan->reused_share);
    else
        progress_set_level(progress, plan->span, plan->level);
    return STEP_MOVED;
}

// Steps along an open unit for as long as that is quick. If `work` is above 0, it may plan a lease.
static StepOutcome advance(Coordinator *coordinator, const Job *job, Unit unit, double work,
                           WantedCanary *wanted, LeaseRecord *lease) {
    Planner self = {.progress = progress_open(coordinator->ledger, job, unit.job),
                    .wanted = wanted};
    self.progress.leaves_tails_open = true;
    StepOutcome outcome = take_step(&self, unit, work);
    if (outcome == STEP_LEASE) {
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no lease is planned for no work
        lease->span = self.plan.span;
        lease->scan = self.plan.spec ? ledger_scan_add(coordinator->ledger, self.plan.spec) : 0;
    }
    for (int steps = 1; outcome == STEP_MOVED && !job->search->reuse->widen && !self.weak_donor &&
                        steps < MOST_STEPS && self.hits < MOST_HITS;
         steps++) {
        unit.span.begin = self.plan.span.end;
        if (span_is_empty(unit.span) || take_step(&self, unit, 0) != STEP_MOVED) break;
    }
    if (outcome == STEP_MOVED || self.hits || self.progress.endings_added)
        progress_close(&self.progress);
    if (self.weak_donor)
        reopen_lease(coordinator, self.weak_donor,
                     "it was part of a unit, and no one confirmed it");
    reliances_follow_up(coordinator);
    findings_clear(&self.progress.news);
    json_decref(self.plan.spec);
    donors_clear(&self.donors);
    free(self.tails.items);
    return outcome;
}

bool reuse_plan_lease(Coordinator *coordinator, const Job *job, Unit unit, double work,
                      WantedCanary *wanted, LeaseRecord *lease) {
    return advance(coordinator, job, unit, GREATER(work, 1e-9), wanted, lease) == STEP_LEASE;
}

void reuse_after_result(Coordinator *coordinator, const Job *job, int64_t id, Span span) {
    const int most_steps = 8;
    Span rest = span;
    Unit unit;
    for (int steps = 0;
         steps < most_steps && ledger_unit_next(coordinator->ledger, id, &rest, &unit); steps++) {
        unit.span = span_overlap(unit.span, span);
        if (unit.state == UNIT_OPEN && advance(coordinator, job, unit, 0, NULL, NULL) == STEP_MOVED)
            rest.begin = unit.span.begin;
    }
}

bool reuse_is_done_already(Ledger *ledger, const Job *job, const Job *scan, int64_t id, Span span) {
    const SearchReuse *reuse = job->search->reuse;
    if (!reuse) return false;
    DonorList donors = {0};
    ledger_donors_find(ledger, job, id, span, DONORS_OWN, SIZE_MAX, &donors);
    const PlanRequest request = {span, span, &donors, &(SpanList){0}, LEVEL_COUNT, 0};
    Plan plan = {0};
    Error error;
    if (donors.count && !reuse->plan(scan, &request, &plan, &error)) ledger_fail(ledger, &error);
    bool is_done = false;
    for (size_t i = 0; i < donors.count; i++) is_done |= donors.items[i].is_used;
    donors_clear(&donors);
    return is_done;
}

bool reuse_at_start(Coordinator *coordinator, const Job *job, int64_t id, Moment now,
                    Error *error) {
    WantedCanary wanted = {0};
    bool ok = true, goes_on = job->search->reuse;
    for (double until = clock_seconds() + REUSE_SECONDS;
         ok && goes_on && clock_seconds() < until;) {
        ledger_begin(coordinator->ledger, now);
        Unit unit = {0};
        goes_on = ledger_unit_next_open(coordinator->ledger, id, &unit) &&
                  (advance(coordinator, job, unit, 0, &wanted, NULL) == STEP_MOVED ||
                   (wanted.job && !wanted.is_known));
        ok = ledger_end(coordinator->ledger, error) && wanted_canary_find(&wanted, error);
    }
    wanted_canary_clear(&wanted);
    return ok;
}

bool wanted_canary_find(WantedCanary *wanted, Error *error) {
    if (!wanted->job || wanted->is_known) return true;
    return wanted->is_known = job_canary(wanted->job, wanted->span, &wanted->canary, error);
}

void wanted_canary_clear(WantedCanary *wanted) {
    job_close(wanted->job);
    *wanted = (WantedCanary){0};
}
