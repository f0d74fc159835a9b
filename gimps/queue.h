// The queue holds the assignments that the coordinator has been given, as one job for each stage.
// It is kept a little ahead of the workers, and needs no file or lock to go on.
#pragma once

#include "common/protocol/link.h"
#include "gimps/preferences.h"
#include "gimps/worktodo.h"
#include "server/ledger/ledger.h"

// A stage is the part of an assignment that one job searches and one result line covers.
typedef struct {
    Levels levels;
    bool stops; // The job stops at its first factor.
    int64_t job;
    WorktodoEntry *entry; // This is NULL once no line asks for the stage.
    json_t *status;       // This is the job's status as last seen, or NULL before the first poll.
    json_t *row; // This is the coordinator's report on the exponent, once the stage is finished.
    double seen_at;
    size_t announced; // This many of the job's factors have been logged.
} Stage;

// The caller fills in the first five members, and zeroes the rest.
typedef struct {
    Link *link;
    bool is_local; // The coordinator is in this process.
    const Preferences *preferences;
    const Flag *interrupt;
    const Log *log;
    struct {
        Stage *items; // The stages are in the order that they were added.
        size_t count, capacity;
    } stages;
    size_t cursor; // Every entry of worktodo.txt before this index is wholly queued.
} StageQueue;

// Takes up the jobs that were left unfinished in a local ledger, so that those which are no longer
// asked for get cancelled. A job that cannot be an assignment is paused.
bool queue_adopt(StageQueue *queue, Ledger *ledger, SearchTable searches, Error *error);

// Pairs each stage with its entry. Call this whenever the entries have been read again, or their
// `stored_to` has risen.
void queue_bind(StageQueue *queue, Worktodo *worktodo);

// Polls the jobs, cancels those that no line asks for, and adds the next ones.
bool queue_update(StageQueue *queue, Worktodo *worktodo, Error *error);
bool queue_poll(StageQueue *queue, Error *error); // This does the same, but adds no job.

bool queue_has_unfinished(const StageQueue *queue);
bool queue_has_due(const StageQueue *queue);
// A stage is due when it is finished, and is the next of its line to be stored in the ledger.
bool stage_is_due(const Stage *stage);
bool stage_is_leased(const Stage *stage);
void queue_clear(StageQueue *queue);
