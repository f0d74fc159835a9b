// Turning the options that several commands share into the things that they stand for.
#pragma once

#include "cli/command.h"
#include "worker/client.h"
#include "worker/worker.h"

// The job that the command's words and options describe.
Job *settings_job(const Context *context, Error *error);

// For a command line with no search: refuses the options of one.
bool settings_no_job(const Context *context, Error *error);

// From --token-file or $DIVVY_TOKEN. The token is left empty if there is neither.
bool settings_token(const Context *context, Token *token, Error *error);

// From --server or $DIVVY_SERVER, with the token. If none is given, a coordinator on this machine
// is shown the one that `divvy serve` keeps in the current folder.
bool settings_client(const Context *context, bool needs_token, Client *client, Error *error);

// Fills in the searches, kernel and name of a worker.
bool settings_worker(const Context *context, WorkerConfig *config, Error *error);

bool settings_devices(const Context *context, DeviceList *devices, Error *error);
