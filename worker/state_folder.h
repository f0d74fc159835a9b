// A worker's folder: who it is, and the results that the coordinator has not yet acknowledged.
#pragma once

#include "common/base/file.h"
#include "common/base/random.h"

typedef struct {
    Path spool; // the folder of results
    Key identity;
    int lock; // a descriptor
} StateFolder;

// Creates the folder if need be, and locks it. With a NULL path, takes the first folder
// $XDG_STATE_HOME/divvy/worker-N that no other worker is using.
bool state_folder_open(StateFolder *state, const char *path, Error *error);
void state_folder_close(StateFolder *state);
