// Logs the progress of the assignment that is being worked on, and the likely cause of a stall.
#include "gimps/progress.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "common/protocol/reply.h"

Progress progress_begin(const Log *log) {
    return (Progress){.log = log, .line_at = clock_seconds() + 2};
}

// The percentage is rounded down, so that unfinished work never shows 100%.
static Text line_progress_text(LineProgress line) {
    return text_of("%s: %.1f%% of %.4g GHz-days", levels_text(line.levels).text,
                   floor(1000 * line.fraction) / 10, line.credit);
}

static void show(Progress *progress, LineProgress line) {
    double work = levels_work(line.levels), per_day = line.credit / work * line.rate * 86400;
    log_line(progress->log, LOG_INFO, "%s, %.*f GHz-days/day, ETA %s",
             line_progress_text(line).text, per_day < 100, per_day,
             text_duration((work - line.work_done) / line.rate).text);
    progress->line_at = clock_seconds() + (isatty(STDERR_FILENO) ? 10 : 60);
}

static Text cause_of_stall(const Stage *stage) {
    Text state = reply_text(stage->status, "state");
    if (strcmp(state.text, "active") != 0)
        return text_of("job %lld is %s", (long long)stage->job, state.text);
    if (reply_number(stage->status, "units_parked") > 0)
        return text_of("job %lld has parked units", (long long)stage->job);
    return text_of(stage_is_leased(stage) ? "its workers report no progress"
                                          : "no worker is on it");
}

// An idle worker asks for work every five seconds, and a busy one may be silent for half a minute.
static void watch_for_stall(Progress *progress, const Stage *first, double done, bool is_leased) {
    if (done != progress->done) {
        progress->done = done, progress->moved_at = clock_seconds();
        progress->is_stalled = false;
    }
    if (!first || !first->status || progress->is_stalled) return;
    double patience = is_leased ? 300 : reply_number(first->status, "progress") > 0 ? 2 : 10;
    progress->is_stalled = clock_seconds() > progress->moved_at + patience;
    if (progress->is_stalled)
        log_line(progress->log, LOG_WARNING, "%s, stalled: %s",
                 line_progress_text(line_progress_of(first)).text, cause_of_stall(first).text);
}

void progress_update(Progress *progress, const StageQueue *queue) {
    const Stage *first = NULL, *busy = NULL;
    double done = 0;
    for (const Stage *stage = queue->stages.items;
         stage < queue->stages.items + queue->stages.count; stage++) {
        if (!stage->entry || stage->row) continue;
        done += (double)stage->job + reply_number(stage->status, "progress");
        if (!first) first = stage;
        if (!busy && stage_is_leased(stage)) busy = stage;
    }
    watch_for_stall(progress, first, done, busy);
    if (busy && reply_number(busy->status, "rate") > 0 && clock_seconds() >= progress->line_at)
        show(progress, line_progress_of(busy));
}
