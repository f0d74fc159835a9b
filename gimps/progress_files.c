// Writes a progress file for each assignment that is under way, and removes it when that ends.
#include "gimps/progress_files.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "common/protocol/reply.h"

// A progress file has the shape of mfaktc's checkpoint, with a count of classes that mfaktc never
// has. So mfaktc will not resume from it, and AutoPrimeNet reads the class as a plain fraction.
#define CLASSES "1000000"
enum { CLASS_COUNT = 1000000, MOST_FACTORS_SHOWN = 10, FILE_SECONDS = 5 };

ProgressFiles progress_files_begin(const char *folder, const Log *log) {
    file_remove_matching(folder, "M[0-9]*_[0-9]*-[0-9]*_" CLASSES ".ckp*");
    return (ProgressFiles){.folder = folder, .log = log, .names = json_object()};
}

void progress_files_end(ProgressFiles *self) {
    json_decref(self->names);
}

// Says whether a stage is the first unfinished one of its line.
static bool is_current(const Stage *stage) {
    return stage->entry && !stage->row && stage->levels.lo == stage->entry->stored_to;
}

LineProgress line_progress_of(const Stage *stage) {
    const Levels line = {stage->levels.p, stage->entry->appended_to,
                         stage->entry->assignment.levels.hi};
    double work_done = levels_work((Levels){line.p, line.lo, stage->levels.lo}) +
                       reply_number(stage->status, "progress") * levels_work(stage->levels);
    double credit = levels_credit(line, HUGE_VAL);
    return (LineProgress){line, work_done, credit, levels_credit(line, work_done) / credit,
                          reply_number(stage->status, "rate")};
}

// AutoPrimeNet divides the credit done by the time, to learn the speed. So the time in the file is
// what that work takes at the present rate, whatever stops and changes of workers there have been.
static void format_file(FILE *out, const Stage *stage, LineProgress line) {
    const json_t *factors = json_object_get(stage->status, LIST_FACTORS);
    size_t count = LESSER(json_array_size(factors), MOST_FACTORS_SHOWN);
    fprintf(out, "M%" PRIu64 " %u %u " CLASSES " divvy: %.0f %zu %s", line.levels.p, line.levels.lo,
            line.levels.hi, floor(line.fraction * CLASS_COUNT) - 1, count, count ? "" : "0");
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s%s", i ? "," : "", reply_text(json_array_get(factors, i), "factor").text);
    fprintf(out, " %.0f", fmax(1000 * line.work_done / line.rate, 1));
}

static bool write_file(const ProgressFiles *self, const char *name, const Stage *stage,
                       Error *error) {
    Bytes text = {0};
    FILE *out = open_memstream(&text.bytes, &text.size);
    if (!out) return FAIL_MEMORY(error);
    format_file(out, stage, line_progress_of(stage));
    if (fflush(out) == 0) fprintf(out, " %08lX", crc32_z(0, (const Bytef *)text.bytes, text.size));
    Path path;
    TextFile old = {0};
    bool ok = (fclose(out) == 0 || FAIL_MEMORY(error)) &&
              path_format(&path, error, "%s/%s", self->folder, name) &&
              textfile_read(&old, path.text, error) &&
              textfile_replace(&old, path.text, text, NULL, error);
    textfile_clear(&old);
    free(text.bytes);
    return ok;
}

// A file is left alone while its work stands still, which is how AutoPrimeNet notices a stall.
static void update_file(ProgressFiles *self, const Stage *stage, json_t *names) {
    LineProgress now = line_progress_of(stage);
    Text name =
        text_of("M%" PRIu64 "_%u-%u_" CLASSES ".ckp", now.levels.p, now.levels.lo, now.levels.hi);
    json_t *written = json_object_get(self->names, name.text); // The file states this fraction.
    if (written) json_object_set(names, name.text, written);
    if (clock_seconds() < self->write_at || now.rate <= 0 || now.fraction * CLASS_COUNT < 1 ||
        now.fraction == json_number_value(written))
        return;
    Error error;
    bool ok = write_file(self, name.text, stage, &error);
    if (!ok && !self->has_failed) log_line(self->log, LOG_WARNING, "%s", error.message);
    if (ok) json_object_set_new(names, name.text, json_real(now.fraction));
    self->has_failed = !ok;
}

void progress_files_update(ProgressFiles *self, const StageQueue *queue) {
    json_t *names = json_object(), *value;
    for (size_t i = 0; i < queue->stages.count; i++)
        if (is_current(&queue->stages.items[i])) update_file(self, &queue->stages.items[i], names);
    if (!json_equal(names, self->names) && clock_seconds() >= self->write_at)
        self->write_at = clock_seconds() + FILE_SECONDS;
    const char *name;
    json_object_foreach (self->names, name, value)
        if (!json_object_get(names, name)) file_remove_matching(self->folder, name);
    json_decref(self->names);
    self->names = names;
}
