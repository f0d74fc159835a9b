// An offline batch carries work to a machine that cannot call the coordinator. NAME.unit holds a
// lease, and NAME.result holds what came of it. docs/clusters.md describes both. Every later
// release must read what this one writes.
#pragma once

#include "common/base/file.h"
#include "common/protocol/message.h"
#include "searches/search.h"

enum { OFFLINE_FORMAT = 1 };

typedef struct {
    Lease lease;
    Job *job; // The lease's job with its input loaded, or NULL if it was not asked for.
} UnitFile;

typedef struct {
    Result result;
    bool is_finished; // A result that is not finished is a checkpoint.
    Text model, driver, build;
} ResultFile;

// The job's input goes into the file, if it has any bytes. `due` is the deadline, for people to
// read.
bool unit_file_write(const char *path, const Lease *lease, const Blob *input, const char *due,
                     Error *error);

// A reader's errors name the file, and the caller clears the unit or result even after one. Unless
// `searches` is NULL, the unit's job is opened and loaded too.
bool unit_file_read(const char *path, const SearchTable *searches, UnitFile *unit, Error *error);
void unit_file_clear(UnitFile *unit);

bool result_file_write(const char *path, const ResultFile *file, Error *error);
bool result_file_read(const char *path, ResultFile *file, Error *error);

// Returns the body of POST /v1/offline-results.
json_t *result_file_message(const ResultFile *file);

// A pair is the paths of a unit file and of its result file. Either file may be missing.
typedef struct {
    char *unit, *result;
} FilePair;

typedef struct {
    FilePair *items;
    size_t count, capacity;
} FilePairs;

// Finds the pairs that some files and folders name, each once and in the order of their names. The
// caller clears them either way.
bool file_pairs_find(FilePairs *pairs, const char *const *paths, size_t count, Error *error);
void file_pairs_clear(FilePairs *pairs);
