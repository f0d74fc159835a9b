// Reads worktodo.txt into entries, and writes it back. Only a finished line or a raised LO changes,
// and every other byte stays as its author left it.
#include "gimps/worktodo.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/key.h"
#include "common/base/list.h"

static void clear_entries(Worktodo *worktodo) {
    for (size_t i = 0; i < worktodo->entries.count; i++)
        assignment_clear(&worktodo->entries.items[i].assignment);
    worktodo->entries.count = 0;
}

static bool set_has(const json_t *set, const TextLine *line) {
    return json_object_get(set, key_digest_bytes(line->content, line->length).text);
}

static bool set_add(json_t *set, const TextLine *line, Error *error) {
    const Key key = key_digest_bytes(line->content, line->length);
    return json_object_set_new(set, key.text, json_null()) == 0 || FAIL_MEMORY(error);
}

static void remark_on(const Log *log, const char *path, const TextLine *line, LineKind kind,
                      const Error *remark) {
    if (kind == LINE_FOREIGN)
        log_line(log, LOG_INFO, "%s, line %zu is left alone: it does not begin with Factor=", path,
                 line->number);
    else
        log_line(log, LOG_WARNING, "%s, line %zu%s: %s", path, line->number,
                 kind == LINE_BAD ? " is skipped" : "", remark->message);
}

static bool read_entries(Worktodo *worktodo, const char *path, const Log *log, Error *error) {
    json_t *remarks = json_object();
    bool ok = remarks || FAIL_MEMORY(error);
    for (TextLine line = {0}; ok && textfile_next_line(&worktodo->read, &line);) {
        WorktodoEntry entry = {.line = line};
        Error remark;
        LineKind kind = assignment_read(&entry.assignment, &line, &remark);
        if (kind != LINE_QUIET && kind != LINE_GOOD) {
            if (!set_has(worktodo->remarks, &line)) remark_on(log, path, &line, kind, &remark);
            ok = set_add(remarks, &line, error);
        }
        entry.appended_to = entry.stored_to = entry.queued_to = entry.assignment.levels.lo;
        if (ok && (kind == LINE_GOOD || kind == LINE_ODD)) {
            if (LIST_PUSH(&worktodo->entries, entry)) continue;
            ok = FAIL_MEMORY(error);
        }
        assignment_clear(&entry.assignment);
    }
    json_decref(worktodo->remarks);
    worktodo->remarks = remarks;
    return ok;
}

static const TextFile *last_seen(const Worktodo *worktodo) {
    return worktodo->written.raw.bytes ? &worktodo->written : &worktodo->read;
}

bool worktodo_refresh(Worktodo *worktodo, const char *path, const Log *log, Error *error) {
    TextFile now;
    bool ok = textfile_read(&now, path, error);
    if (!ok || textfile_equal(&now, last_seen(worktodo))) return textfile_clear(&now), ok;
    clear_entries(worktodo);
    textfile_clear(&worktodo->read);
    textfile_clear(&worktodo->written);
    worktodo->read = now;
    worktodo->is_edited = false;
    return read_entries(worktodo, path, log, error);
}

static void copy(FILE *out, const char *begin, const char *end) {
    fwrite(begin, 1, (size_t)(end - begin), out);
}

// A byte order mark outlives the first line, since the rest cannot be read without it.
static void write_edited(FILE *out, const Worktodo *worktodo) {
    const Bytes text = worktodo->read.text;
    const char *done = text.bytes;
    if (!strncmp(done, UTF8_MARK, strlen(UTF8_MARK)))
        fputs(UTF8_MARK, out), done += strlen(UTF8_MARK);
    for (size_t i = 0; i < worktodo->entries.count; i++) {
        const WorktodoEntry *entry = &worktodo->entries.items[i];
        const Assignment *assignment = &entry->assignment;
        if (entry->appended_to >= assignment->levels.hi) {
            copy(out, done, GREATER(entry->line.begin, done));
            done = entry->line.end;
        } else if (entry->appended_to != assignment->levels.lo) {
            copy(out, done, entry->line.begin + assignment->lo_begin);
            fprintf(out, "%u", entry->appended_to);
            done = entry->line.begin + assignment->lo_end;
        }
    }
    copy(out, done, text.bytes + text.size);
}

bool worktodo_save(Worktodo *worktodo, const char *path, Error *error) {
    if (!worktodo->is_edited) return true;
    Bytes text = {0};
    FILE *out = open_memstream(&text.bytes, &text.size);
    if (!out) return FAIL_MEMORY(error);
    write_edited(out, worktodo);
    bool ok = (fclose(out) == 0 || FAIL_MEMORY(error)) &&
              textfile_replace(last_seen(worktodo), path, text, &worktodo->written, error);
    free(text.bytes);
    if (ok) worktodo->is_edited = false;
    return ok;
}

// New lines get the same ending as the lines that the file has.
static bool write_merged(FILE *out, const TextFile *work, const TextFile *add, Error *error) {
    const char *ending = memmem(work->text.bytes, work->text.size, "\r\n", 2) ? "\r\n" : "\n";
    json_t *present = json_object();
    bool ok = present || FAIL_MEMORY(error);
    TextLine last = {0};
    while (ok && textfile_next_line(work, &last)) ok = set_add(present, &last, error);
    copy(out, work->text.bytes, work->text.bytes + work->text.size);
    if (last.length && last.end[-1] != '\n' && last.end[-1] != '\r') fputs(ending, out);
    for (TextLine line = {0}; ok && textfile_next_line(add, &line);) {
        if (!line.length || set_has(present, &line)) continue;
        copy(out, line.content, line.content + line.length);
        fputs(ending, out);
    }
    json_decref(present);
    return ok;
}

static bool append_lines(const TextFile *work, const char *path, const TextFile *add,
                         Error *error) {
    Bytes text = {0};
    FILE *out = open_memstream(&text.bytes, &text.size);
    if (!out) return FAIL_MEMORY(error);
    bool ok = write_merged(out, work, add, error);
    ok = (fclose(out) == 0 || FAIL_MEMORY(error)) && ok &&
         textfile_replace(work, path, text, NULL, error);
    free(text.bytes);
    return ok;
}

bool worktodo_merge(const char *path, const char *add_path, Error *error) {
    TextFile work = {0}, add = {0};
    bool ok = textfile_read(&work, path, error) && textfile_read(&add, add_path, error) &&
              append_lines(&work, path, &add, error) &&
              textfile_is_current(&add, add_path, error) &&
              (unlink(add_path) == 0 || errno == ENOENT ||
               FAIL(error, ERROR_SYSTEM, "cannot remove %s: %s", add_path, strerror(errno)));
    textfile_clear(&work);
    textfile_clear(&add);
    return ok;
}

void worktodo_clear(Worktodo *worktodo) {
    clear_entries(worktodo);
    free(worktodo->entries.items);
    textfile_clear(&worktodo->read);
    textfile_clear(&worktodo->written);
    json_decref(worktodo->remarks);
}
