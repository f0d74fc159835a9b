// The files of an offline batch: NAME.unit holds a lease, and NAME.result what came of it.
// docs/clusters.md describes them. Every later release must read what this one writes.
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
    bool is_finished; // else it is a checkpoint
    Text model, driver, build;
} ResultFile;

// The lease's job must be loaded: its input goes into the file. `due` is a time, for people.
bool unit_file_write(const char *path, const Lease *lease, const Blob *input, const char *due,
                     Error *error);

// A reader's errors name the file, and its lease or result is to be cleared even then. With
// `searches`, which may be NULL, the lease's job is loaded too.
bool unit_file_read(const char *path, const SearchTable *searches, UnitFile *unit, Error *error);
void unit_file_clear(UnitFile *unit);

bool result_file_write(const char *path, const ResultFile *file, Error *error);
bool result_file_read(const char *path, ResultFile *file, Error *error);

// The body of POST /v1/offline-results.
json_t *result_file_message(const ResultFile *file);

// A unit and its result. Either file may be missing.
typedef struct {
    char *unit, *result;
} FilePair;

typedef struct {
    FilePair *items;
    size_t count, capacity;
} FilePairs;

// The pairs that some files and folders name, each once, in the order of their names. The caller
// clears them either way.
bool file_pairs_find(FilePairs *pairs, const char *const *paths, size_t count, Error *error);
void file_pairs_clear(FilePairs *pairs);
