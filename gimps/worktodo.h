// worktodo.txt in memory: its assignments, how far each has come, and writing it back.
// Callers hold its lock to change it.
#pragma once

#include "common/base/log.h"
#include "gimps/assignment.h"

// The three levels rise toward the assignment's last, and appended_to <= stored_to <= queued_to.
typedef struct {
    Assignment assignment;
    TextLine line; // in `Worktodo.read`
    unsigned
        appended_to;    // results up to here are in the results file, so this is the line's LO now
    unsigned stored_to; // they are in the ledger
    unsigned queued_to; // jobs have been added
} WorktodoEntry;

// Zero it to start.
typedef struct {
    TextFile read;    // as someone else last wrote it
    TextFile written; // as divvy has since rewritten it; empty until then
    struct {
        WorktodoEntry *items;
        size_t count, capacity;
    } entries;
    bool is_edited;  // some `appended_to` has risen since the last write
    json_t *remarks; // the lines that have been remarked on, as keys
} Worktodo;

// Reads the file, and makes the entries anew if someone else has changed it. Each bad line is
// logged once.
bool worktodo_refresh(Worktodo *worktodo, const char *path, const Log *log, Error *error);

// Writes the file if it is edited: without finished lines, and with each LO brought up to date.
// ERROR_CONFLICT means that it must be refreshed first.
bool worktodo_save(Worktodo *worktodo, const char *path, Error *error);

// Moves the lines of one file to the end of another, but for those that are there already, so that
// doing it twice does no harm. ERROR_CONFLICT means that one of them changed meanwhile.
bool worktodo_merge(const char *path, const char *add_path, Error *error);

void worktodo_clear(Worktodo *worktodo);
