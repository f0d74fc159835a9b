// Adds a job to the coordinator for each stage, polls the jobs until they are finished, and cancels
// those that no line of worktodo.txt asks for any longer.
#include "gimps/queue.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/list.h"
#include "common/math/number.h"
#include "common/protocol/reply.h"
#include "searches/progression/job.h"

// Many short jobs are queued at once, so that no device runs out of work between two polls. The
// queue holds up to MOST_WAITING, or as many as make some seconds of a fast GPU's work.
enum { MOST_WAITING = 200 };
static const double ENOUGH_WORK = 1e13;

// Jobs are served in order, so those behind a waiting one need to be polled only this often.
static const double SLOW_POLL_SECONDS = 10;

static json_t *get(const StageQueue *queue, const char *path, Error *error) {
    return queue->link->call(queue->link, (Call){path, NULL, queue->interrupt}, error);
}

static bool set_state(const StageQueue *queue, const Stage *stage, const char *state,
                      Error *error) {
    json_t *reply = link_post(queue->link, text_of("/v1/jobs/%lld", (long long)stage->job).text,
                              json_pack("{s:s}", "state", state), queue->interrupt, error);
    json_decref(reply);
    return reply;
}

static json_t *spec_of(const Stage *stage) {
    const Levels levels = stage->levels;
    return json_pack(
        "{s:s, s:[s], s:s, s:b}", "search", "mersenne", "exponents", number_text(levels.p).text,
        "bits", text_of("%u:%u", levels.lo, levels.hi).text, "stop_after_factor", stage->stops);
}

static bool is_about(const json_t *report, const Stage *stage) {
    json_t *spec = spec_of(stage);
    bool is_same = json_equal(spec, json_object_get(report, "spec"));
    json_decref(spec);
    return is_same;
}

static bool has_state(const Stage *stage, const char *state) {
    return !strcmp(reply_text(stage->status, "state").text, state);
}

bool stage_is_leased(const Stage *stage) {
    return !stage->row && reply_number(stage->status, "units_leased") > 0;
}

bool stage_is_due(const Stage *stage) {
    return stage->row && stage->entry && stage->entry->stored_to == stage->levels.lo;
}

// Says whether a stage has work to give, and no worker has any of it. A job that the operator holds
// back does not count.
static bool is_waiting(const Stage *stage) {
    return !stage->row && !stage_is_leased(stage) &&
           (!stage->status ||
            (has_state(stage, "active") && reply_number(stage->status, "units_parked") == 0));
}

static void clear_stage(Stage *stage) {
    json_decref(stage->status);
    json_decref(stage->row);
}

// A known factor must not end the search.
static bool should_stop(const StageQueue *queue, const Assignment *assignment) {
    return queue->preferences->stop == STOP_AT_FACTOR && !assignment->known;
}

// A line whose last level has been raised keeps the work that was done on it.
static bool fits(const StageQueue *queue, const Stage *stage, const WorktodoEntry *entry) {
    const Assignment *assignment = &entry->assignment;
    return assignment->levels.p == stage->levels.p && entry->queued_to == stage->levels.lo &&
           stage->levels.hi <= assignment->levels.hi &&
           stage->stops == should_stop(queue, assignment);
}

// Stages are mostly in the order of their lines, so each search begins where the last one ended.
void queue_bind(StageQueue *queue, Worktodo *worktodo) {
    WorktodoEntry *entries = worktodo->entries.items;
    size_t count = worktodo->entries.count, from = 0;
    for (size_t i = 0; i < count; i++) entries[i].queued_to = entries[i].stored_to;
    for (size_t s = 0; s < queue->stages.count; s++) {
        Stage *stage = &queue->stages.items[s];
        stage->entry = NULL;
        for (size_t i = 0; stage->job && !stage->entry && i < count; i++)
            if (fits(queue, stage, &entries[(from + i) % count])) {
                from = (from + i) % count;
                stage->entry = &entries[from];
                stage->entry->queued_to = stage->levels.hi;
            }
    }
    queue->cursor = 0;
}

static void announce(const StageQueue *queue, Stage *stage) {
    const json_t *factors = json_object_get(stage->status, LIST_FACTORS);
    for (; stage->announced < json_array_size(factors); stage->announced++)
        log_line(queue->log, LOG_INFO, "found: %s",
                 reply_factor(json_array_get(factors, stage->announced)).text);
}

// A coordinator that was restored from a backup may lack the job, or have another under its id.
// The stage then loses its job, and the next queue_bind has its line queued again.
static bool refresh(StageQueue *queue, Stage *stage, Error *error) {
    long long job = stage->job;
    json_t *status = get(queue, text_of("/v1/jobs/%lld", job).text, error);
    if (!status && error->kind != ERROR_MISSING) return false;
    json_decref(stage->status);
    stage->status = status;
    stage->seen_at = clock_seconds();
    if (!is_about(status, stage)) return stage->job = 0, true;
    if (!reply_is_complete(status)) return announce(queue, stage), true;
    Text path = text_of("/v1/rows?job=%lld&row=%s", job, number_text(stage->levels.p).text);
    json_t *row = get(queue, path.text, error);
    if (!row)
        return error->kind == ERROR_MISSING &&
               FAIL(error, ERROR_SYSTEM, "%s; upgrade the coordinator", error->message);
    if (is_about(row, stage) && json_is_true(json_object_get(row, "settled")))
        stage->row = row;
    else
        json_decref(row);
    return true;
}

// Two lines may ask for the same job.
static bool is_shared(const StageQueue *queue, const Stage *stage) {
    for (size_t i = 0; i < queue->stages.count; i++)
        if (queue->stages.items[i].job == stage->job && queue->stages.items[i].entry) return true;
    return false;
}

static bool withdraw(StageQueue *queue, Stage *stage, Error *error) {
    if (!stage->job || is_shared(queue, stage)) return true;
    if (!stage->row && !refresh(queue, stage, error)) return false;
    if (stage->job && reply_number(stage->status, "factor_count") > 0)
        log_line(queue->log, LOG_WARNING,
                 "%s has a factor, but no line asks for it now; `divvy export --format gimps` "
                 "prints its result",
                 levels_text(stage->levels).text);
    if (!stage->job || stage->row) return true;
    log_line(queue->log, LOG_INFO, "%s is dropped, as no line asks for it now",
             levels_text(stage->levels).text);
    return set_state(queue, stage, "cancelled", error);
}

bool queue_poll(StageQueue *queue, Error *error) {
    int64_t first_waiting = INT64_MAX;
    bool ok = true;
    for (Stage *stage = queue->stages.items;
         ok && stage < queue->stages.items + queue->stages.count; stage++) {
        if (!stage->entry) {
            if ((ok = withdraw(queue, stage, error))) stage->job = 0;
        } else if (stage->job && !stage->row &&
                   (stage->job <= first_waiting || !is_waiting(stage) ||
                    clock_seconds() > stage->seen_at + SLOW_POLL_SECONDS)) {
            ok = refresh(queue, stage, error);
            if (is_waiting(stage)) first_waiting = LESSER(first_waiting, stage->job);
        }
    }
    return ok;
}

// Removes the stages that have no job. Returns true if a line still asked for one of them.
static bool remove_jobless(StageQueue *queue) {
    size_t kept = 0;
    bool has_lost = false;
    for (size_t i = 0; i < queue->stages.count; i++) {
        Stage stage = queue->stages.items[i];
        has_lost |= !stage.job && stage.entry;
        if (stage.job)
            queue->stages.items[kept++] = stage;
        else
            clear_stage(&stage);
    }
    queue->stages.count = kept;
    return has_lost;
}

// If a line comes back after its job was cancelled, the job is made active again. A job that is
// paused on a shared coordinator stays paused, since that was the operator's decision.
static bool reactivate(StageQueue *queue, Stage *stage, Error *error) {
    if (!refresh(queue, stage, error)) return false;
    if (!stage->job || stage->row || has_state(stage, "active")) return true;
    if (has_state(stage, "paused") && !queue->is_local) return true;
    return set_state(queue, stage, "active", error) && refresh(queue, stage, error);
}

static bool add_stage(StageQueue *queue, WorktodoEntry *entry, Error *error) {
    Levels rest = {entry->assignment.levels.p, entry->queued_to, entry->assignment.levels.hi};
    if (queue->preferences->has_stages) rest.hi = levels_stage_end(rest);
    Stage stage = {.levels = rest,
                   .stops = should_stop(queue, &entry->assignment),
                   .entry = entry,
                   .seen_at = clock_seconds()};
    json_t *reply = link_post(queue->link, "/v1/jobs", spec_of(&stage), queue->interrupt, error);
    bool ok =
        reply &&
        (wire_id(reply, "id", &stage.job, error) ||
         FAIL(error, ERROR_NETWORK, "the reply is not a coordinator's")) &&
        (json_is_true(json_object_get(reply, "created")) || reactivate(queue, &stage, error)) &&
        (LIST_PUSH(&queue->stages, stage) || FAIL_MEMORY(error));
    json_decref(reply);
    if (!ok) return clear_stage(&stage), false;
    entry->queued_to = rest.hi;
    return true;
}

// At least as many jobs wait as are being worked on, so the queue grows to suit a large fleet.
static bool fill(StageQueue *queue, Worktodo *worktodo, Error *error) {
    size_t counted = 0, waiting = 0, leased = 0;
    double work = 0;
    while (queue->cursor < worktodo->entries.count && !flag_is_raised(queue->interrupt)) {
        for (; counted < queue->stages.count; counted++) {
            const Stage *stage = &queue->stages.items[counted];
            leased += stage_is_leased(stage);
            if (is_waiting(stage)) waiting++, work += levels_work(stage->levels);
        }
        if (waiting >= GREATER(leased, 1) && (work >= ENOUGH_WORK || waiting >= MOST_WAITING))
            break;
        WorktodoEntry *entry = &worktodo->entries.items[queue->cursor];
        if (entry->queued_to >= entry->assignment.levels.hi)
            queue->cursor++;
        else if (!add_stage(queue, entry, error))
            return false;
    }
    return true;
}

bool queue_update(StageQueue *queue, Worktodo *worktodo, Error *error) {
    bool ok = queue_poll(queue, error);
    if (remove_jobless(queue)) queue_bind(queue, worktodo);
    return ok && fill(queue, worktodo, error);
}

static bool stage_of_job(Stage *stage, const Job *job) {
    const ProgressionJob *self = progression_of(job);
    const Exponents first = self->exponents.items[0];
    stage->levels = (Levels){first.first, (unsigned)self->from, (unsigned)self->to};
    stage->stops = self->stop_after_factor;
    return self->by_bits && self->exponents.count == 1 && first.first == first.last;
}

// This process has the ledger's lock, so no one else can hand in what is leased.
bool queue_adopt(StageQueue *queue, Ledger *ledger, SearchTable searches, Error *error) {
    ledger_begin(ledger, clock_now());
    for (int64_t id = 0; (id = ledger_job_next_live(ledger, "mersenne", id));) {
        Error failure;
        json_t *spec = ledger_job_spec(ledger, id);
        Job *job = job_open(searches, spec, &failure);
        Stage stage = {.job = id};
        ledger_leases_end_of_job(ledger, id);
        ledger_units_unpark(ledger, id);
        if (!job || !stage_of_job(&stage, job))
            ledger_job_control(ledger, id, "paused", NULL);
        else if (!(LIST_PUSH(&queue->stages, stage) || FAIL_MEMORY(&failure)))
            ledger_fail(ledger, &failure);
        job_close(job);
        json_decref(spec);
    }
    return ledger_end(ledger, error);
}

bool queue_has_unfinished(const StageQueue *queue) {
    for (size_t i = 0; i < queue->stages.count; i++)
        if (queue->stages.items[i].entry && !queue->stages.items[i].row) return true;
    return false;
}

bool queue_has_due(const StageQueue *queue) {
    for (size_t i = 0; i < queue->stages.count; i++)
        if (stage_is_due(&queue->stages.items[i])) return true;
    return false;
}

void queue_clear(StageQueue *queue) {
    for (size_t i = 0; i < queue->stages.count; i++) clear_stage(&queue->stages.items[i]);
    free(queue->stages.items);
}
