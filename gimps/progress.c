// How the work is coming along.
#include "gimps/progress.h"

#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "common/base/file.h"
#include "common/protocol/reply.h"

// A progress file has the shape of mfaktc's checkpoint, with a count of classes that mfaktc never
// has. So mfaktc will not resume from it, and AutoPrimeNet takes the class for a plain fraction.
#define CLASSES "1000000"
enum { CLASS_COUNT = 1000000, MOST_FACTORS_SHOWN = 10, FILE_SECONDS = 5 };

// Of a whole line of worktodo.txt, by credit.
typedef struct {
    Levels levels;
    double work_done, credit, fraction, rate;
} LineProgress;

static void remove_file(const Progress *progress, const char *name) {
    Path path;
    Error error;
    if (path_format(&path, &error, "%s/%s", progress->folder, name)) unlink(path.text);
}

Progress progress_begin(const char *folder, const Log *log) {
    Progress progress = {.folder = folder,
                         .log = log,
                         .files = json_object(),
                         .line_at = clock_seconds() + 2,
                         .line_seconds = isatty(STDERR_FILENO) ? 10 : 60};
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (!fnmatch("M[0-9]*_[0-9]*-[0-9]*_" CLASSES ".ckp*", entry->d_name, 0))
            remove_file(&progress, entry->d_name);
    if (listing) closedir(listing);
    return progress;
}

void progress_end(Progress *progress) {
    json_decref(progress->files);
}

// It is unfinished, and the first such stage of its line.
static bool is_current(const Stage *stage) {
    return stage->entry && !stage->row && stage->levels.lo == stage->entry->stored_to;
}

static LineProgress line_progress_of(const Stage *stage) {
    const Levels line = {stage->levels.p, stage->entry->appended_to,
                         stage->entry->assignment.levels.hi};
    double work_done = levels_work((Levels){line.p, line.lo, stage->levels.lo}) +
                       reply_number(stage->status, "progress") * levels_work(stage->levels);
    double credit = levels_credit(line, HUGE_VAL);
    return (LineProgress){line, work_done, credit, levels_credit(line, work_done) / credit,
                          reply_number(stage->status, "rate")};
}

// AutoPrimeNet divides the credit done by the time, to learn our speed. So the time is what that
// work takes at the present rate, whatever stops and changes of fleet there have been.
static void format_file(FILE *out, const Stage *stage, LineProgress line) {
    const json_t *factors = json_object_get(stage->status, LIST_FACTORS);
    size_t count = LESSER(json_array_size(factors), MOST_FACTORS_SHOWN);
    fprintf(out, "M%" PRIu64 " %u %u " CLASSES " divvy: %.0f %zu %s", line.levels.p, line.levels.lo,
            line.levels.hi, floor(line.fraction * CLASS_COUNT) - 1, count, count ? "" : "0");
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s%s", i ? "," : "", reply_text(json_array_get(factors, i), "factor").text);
    fprintf(out, " %.0f", fmax(1000 * line.work_done / line.rate, 1));
}

static bool write_file(const Progress *progress, const char *name, const Stage *stage,
                       Error *error) {
    Bytes text = {0};
    FILE *out = open_memstream(&text.bytes, &text.size);
    if (!out) return FAIL_MEMORY(error);
    format_file(out, stage, line_progress_of(stage));
    if (fflush(out) == 0) fprintf(out, " %08lX", crc32_z(0, (const Bytef *)text.bytes, text.size));
    Path path;
    TextFile old = {0}, next = {0};
    bool ok = (fclose(out) == 0 || FAIL_MEMORY(error)) &&
              path_format(&path, error, "%s/%s", progress->folder, name) &&
              textfile_read(&old, path.text, error) &&
              textfile_replace(&old, path.text, text, &next, error);
    textfile_clear(&old);
    textfile_clear(&next);
    free(text.bytes);
    return ok;
}

// A file is left alone while its work stands still, which is how AutoPrimeNet notices a stall.
static void update_file(Progress *progress, const Stage *stage, json_t *files) {
    LineProgress now = line_progress_of(stage);
    Text name =
        text_of("M%" PRIu64 "_%u-%u_" CLASSES ".ckp", now.levels.p, now.levels.lo, now.levels.hi);
    json_t *written = json_object_get(progress->files, name.text); // the fraction that it has
    if (written) json_object_set(files, name.text, written);
    if (clock_seconds() < progress->files_at || now.rate <= 0 || now.fraction * CLASS_COUNT < 1 ||
        now.fraction == json_number_value(written))
        return;
    Error error;
    bool ok = write_file(progress, name.text, stage, &error);
    if (!ok && !progress->has_failed) log_line(progress->log, LOG_WARNING, "%s", error.message);
    if (ok) json_object_set_new(files, name.text, json_real(now.fraction));
    progress->has_failed = !ok;
}

static void update_files(Progress *progress, const StageQueue *queue) {
    json_t *files = json_object(), *value;
    for (size_t i = 0; i < queue->stages.count; i++)
        if (is_current(&queue->stages.items[i]))
            update_file(progress, &queue->stages.items[i], files);
    if (!json_equal(files, progress->files) && clock_seconds() >= progress->files_at)
        progress->files_at = clock_seconds() + FILE_SECONDS;
    const char *name;
    json_object_foreach (progress->files, name, value)
        if (!json_object_get(files, name)) remove_file(progress, name);
    json_decref(progress->files);
    progress->files = files;
}

// Rounded down, so that 100% is never shown of unfinished work.
static Text line_progress_text(LineProgress line) {
    return text_of("%s: %.1f%% of %.4g GHz-days", levels_text(line.levels).text,
                   floor(1000 * line.fraction) / 10, line.credit);
}

static void show(Progress *progress, LineProgress line) {
    double work = levels_work(line.levels), per_day = line.credit / work * line.rate * 86400;
    log_line(progress->log, LOG_INFO, "%s, %.*f GHz-days/day, ETA %s",
             line_progress_text(line).text, per_day < 100, per_day,
             text_duration((work - line.work_done) / line.rate).text);
    progress->line_at = clock_seconds() + progress->line_seconds;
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
static void watch_for_stall(Progress *progress, const Stage *first, double mark, bool is_leased) {
    if (mark != progress->mark) {
        progress->mark = mark, progress->moved_at = clock_seconds();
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
    double mark = 0;
    for (const Stage *stage = queue->stages.items;
         stage < queue->stages.items + queue->stages.count; stage++) {
        if (!stage->entry || stage->row) continue;
        mark += (double)stage->job + reply_number(stage->status, "progress");
        if (!first) first = stage;
        if (!busy && stage_is_leased(stage)) busy = stage;
    }
    watch_for_stall(progress, first, mark, busy);
    if (busy && reply_number(busy->status, "rate") > 0 && clock_seconds() >= progress->line_at)
        show(progress, line_progress_of(busy));
    update_files(progress, queue);
}
