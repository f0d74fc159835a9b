// The assignments that the coordinator has been given, as one job for each stage. It is kept a
// little ahead of the workers, and needs no file or lock to go on.
#pragma once

#include "common/protocol/link.h"
#include "gimps/preferences.h"
#include "gimps/worktodo.h"
#include "server/ledger/ledger.h"

// What one result line will cover.
typedef struct {
    Levels levels;
    bool stops; // at its first factor
    int64_t job;
    WorktodoEntry *entry; // NULL once no line asks for it
    json_t *status;       // the job's, as last seen; NULL until then
    json_t *row;          // its report, once the stage is finished
    double seen_at;
    size_t announced; // of its factors
} Stage;

// Fill in the first five members, and zero the rest.
typedef struct {
    Link *link;
    bool is_local; // the coordinator is this process
    const Preferences *preferences;
    const Flag *interrupt;
    const Log *log;
    struct {
        Stage *items; // in the order that they were added
        size_t count, capacity;
    } stages;
    size_t cursor; // every entry before this one is queued whole
} StageQueue;

// Takes up the jobs that were left unfinished in a local ledger, so that those which are no longer
// asked for get cancelled. Any that cannot be an assignment is paused.
bool queue_adopt(StageQueue *queue, Ledger *ledger, SearchTable searches, Error *error);

// Pairs stages with entries. Call it whenever those have been made anew, or claimed further.
void queue_bind(StageQueue *queue, Worktodo *worktodo);

// Sees how the jobs stand, cancels those that no line asks for, and adds the next ones.
bool queue_update(StageQueue *queue, Worktodo *worktodo, Error *error);
bool queue_poll(StageQueue *queue, Error *error); // the same, but adds none

bool queue_has_unfinished(const StageQueue *queue);
bool queue_has_due(const StageQueue *queue);
bool stage_is_due(const Stage *stage); // it is finished, and the next of its line to be claimed
bool stage_is_leased(const Stage *stage);
void queue_clear(StageQueue *queue);
