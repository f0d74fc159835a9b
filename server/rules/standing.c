// Keeping each source's standing, and picking the results that get a second run. Everything here is
// weighed by work and never by the count of units, since a worker chooses the size of its units.
#include "server/rules/standing.h"

#include <math.h>

#include "server/ledger/invites.h"
#include "server/rules/reopening.h"

// A volunteer's unit is run again while less than this many times its work has been. With units of
// one size, those are the first five.
static const double NEWCOMER_UNITS = 4.5;

// Whoever is quarantined can join again by the same link. So each quarantine among a link's
// accounts halves the share of its new accounts' work that goes unchecked. An account is new until
// this many times a unit's work has been run again.
static const double PROBATION_UNITS = 50;

// This many full units of accepted work make one wrong result lapse. If there is none, they show
// the work before them to be sound.
static const double SOUND_UNITS = 500;

// A worker that drops leases until it likes their tags chooses its own test. So a unit is run again
// if REDRAWS times its work has been dropped. Otherwise it makes up for a share of its work.
static const double REDRAWS = 3, REDRAW_LAPSE = 0.25;

// The shortfall is Page's cumulative sum of the log likelihood ratio of "it skips SKIPPED_SHARE"
// against "it is honest". With 100 chance matches in a unit, it falls by 0.54 for each honest unit
// and rises by 0.52 for each that skips that share. An honest source passes the limit about once in
// a million units.
static const double SKIPPED_SHARE = 0.1, SHORTFALL_LIMIT = 12;

bool standing_is_suspect(Ledger *ledger, Source source) {
    return ledger_source_wrong(ledger, source);
}

bool standing_has_dropped_much(Ledger *ledger, int64_t account, const Job *job, double work) {
    return ledger_standing_get(ledger, source_of(account, 0), job->search->name).dropped >=
           REDRAWS * work;
}

// A result may come in long after its lease was given, and is not sound merely because it is late.
static Standing standing_for(Ledger *ledger, const Job *job, const LeaseRecord *lease,
                             double work) {
    Standing standing =
        ledger_standing_get(ledger, source_of(lease->account, lease->worker), job->search->name);
    standing.full_unit = fmax(standing.full_unit, work);
    standing.sound_until = LESSER(standing.sound_until, lease->id - 1);
    standing.next_sound = LESSER(standing.next_sound, lease->id - 1);
    return standing;
}

int64_t standing_note_wrong(Coordinator *coordinator, const Job *job, const LeaseRecord *lease) {
    Standing standing = standing_for(coordinator->ledger, job, lease, job_work(job, lease->span));
    standing.wrong++;
    standing.clean = 0;
    ledger_standing_store(coordinator->ledger, &standing);
    return ledger_source_wrong(coordinator->ledger, standing.source);
}

static void note_clean_work(Ledger *ledger, Standing *standing, double work) {
    standing->clean += work;
    if (standing->clean < SOUND_UNITS * standing->full_unit) return;
    standing->clean = 0;
    if (standing->wrong)
        standing->wrong--;
    else if (standing->shortfall <= SHORTFALL_LIMIT)
        standing->sound_until = standing->next_sound;
    standing->next_sound = ledger_run_last(ledger);
}

// Returns true if the worker has dropped enough work to have picked this lease from several.
static bool note_dropped_work(Standing *standing, double work) {
    // The lease's own work was counted as dropped when the lease ended.
    double before = fmax(standing->dropped - work, 0);
    bool is_picked = before >= REDRAWS * work;
    standing->dropped = fmax(before - (is_picked ? REDRAWS : REDRAW_LAPSE) * work, 0);
    return is_picked;
}

// Returns true if the shortfall has just passed its limit.
static bool note_matches(Standing *standing, ChanceMatches matches, double work) {
    double before = standing->shortfall,
           ratio = matches.found * log1p(-SKIPPED_SHARE) + matches.expected * SKIPPED_SHARE;
    standing->shortfall =
        fmin(fmax(before + ratio * work / standing->full_unit, 0), 2 * SHORTFALL_LIMIT);
    return before <= SHORTFALL_LIMIT && standing->shortfall > SHORTFALL_LIMIT;
}

static double check_share(Coordinator *coordinator, const Standing *standing, double work) {
    int64_t quarantines =
        standing->sampled < PROBATION_UNITS * work
            ? ledger_invite_quarantines(coordinator->ledger, standing->source.account)
            : 0;
    double share = coordinator->config.check_share;
    return quarantines ? 1 - (1 - share) * pow(0.5, (double)quarantines) : share;
}

static bool needs_second_run(Coordinator *coordinator, const Standing *standing, bool is_weak,
                             double work) {
    bool is_volunteer = standing->source.account != ACCOUNT_OPERATOR;
    return (is_volunteer && (is_weak || standing->sampled < NEWCOMER_UNITS * work)) ||
           standing->shortfall > SHORTFALL_LIMIT ||
           standing_is_suspect(coordinator->ledger, standing->source) ||
           random_fraction(&coordinator->config.random) < check_share(coordinator, standing, work);
}

void standing_note_success(Coordinator *coordinator, const Job *job, const LeaseRecord *lease,
                           const Evidence *evidence) {
    Ledger *ledger = coordinator->ledger;
    const double work = lease->work;
    Standing standing = standing_for(ledger, job, lease, work);
    note_clean_work(ledger, &standing, work);
    bool is_picked = note_dropped_work(&standing, work),
         falls_short = note_matches(&standing, evidence->matches, work),
         has_others = ledger_accounts_have_volunteer(ledger);
    if (has_others && !lease->first_run && !lease->challenge.exhaustive &&
        needs_second_run(coordinator, &standing, evidence->is_weak || is_picked, work)) {
        ledger_second_run_add(ledger, lease->id, evidence->span);
        standing.sampled += work;
    }
    ledger_standing_store(ledger, &standing);
    if (!falls_short || !has_others) return;
    recall_order(coordinator, standing.source, standing.source.worker, false);
    log_line(&coordinator->config.log, LOG_WARNING,
             "the results of worker %lld have too few chance matches, so its work is run again",
             (long long)lease->worker);
}
