// worktodo.txt is the list of assignments. This module holds it in memory, with how far each
// assignment has come. A caller must hold the file's lock to change it.
#pragma once

#include "common/base/log.h"
#include "gimps/assignment.h"

// An entry is one assignment's line. Its three levels rise toward the assignment's last, and
// appended_to <= stored_to <= queued_to.
typedef struct {
    Assignment assignment;
    TextLine line;        // The line points into `Worktodo.read`.
    unsigned appended_to; // Results up to here are in results.json.txt, so this is LO now.
    unsigned stored_to;   // Results up to here are stored in the ledger.
    unsigned queued_to;   // Jobs up to here have been added.
} WorktodoEntry;

// A Worktodo starts out zeroed.
typedef struct {
    TextFile read;    // This is the file as someone else last wrote it.
    TextFile written; // This is the file as divvy has since rewritten it, and is empty until then.
    struct {
        WorktodoEntry *items;
        size_t count, capacity;
    } entries;
    bool is_edited;  // Some `appended_to` has risen since the last write.
    json_t *remarks; // The keys are the lines that the log has remarked on.
} Worktodo;

// Reads the file, and makes the entries anew if someone else has changed it. Each bad line is
// logged once.
bool worktodo_refresh(Worktodo *worktodo, const char *path, const Log *log, Error *error);

// Writes the file if it is edited, without its finished lines and with each LO brought up to date.
// ERROR_CONFLICT means that the file must be refreshed first.
bool worktodo_save(Worktodo *worktodo, const char *path, Error *error);

// Moves the lines of one file to the end of another, except those that are there already, so that
// doing it twice does no harm. ERROR_CONFLICT means that one of the files changed meanwhile.
bool worktodo_merge(const char *path, const char *add_path, Error *error);

void worktodo_clear(Worktodo *worktodo);
