// A worker's state folder holds what must outlast a restart: its identity, and the spool of results
// that the coordinator has not yet acknowledged. One worker at a time uses a folder.
#pragma once

#include "common/base/file.h"
#include "common/base/random.h"

typedef struct {
    Path spool; // This is the path of the spool's folder.
    Key identity;
    int lock; // This descriptor holds the folder's lock.
} StateFolder;

// Creates the folder if need be, and locks it. If `path` is NULL, this takes the first folder
// $XDG_STATE_HOME/divvy/worker-N that no other worker is using.
bool state_folder_open(StateFolder *state, const char *path, Error *error);
void state_folder_close(StateFolder *state);
