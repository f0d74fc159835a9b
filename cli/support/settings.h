// Turns the options that several commands share into the things that they stand for, so that each
// option means the same everywhere.
#pragma once

#include "cli/command.h"
#include "worker/client.h"
#include "worker/worker.h"

// Opens and loads the job that the command's words and options describe.
Job *settings_job(const Context *context, Error *error);

// Refuses any search's options, for a command line that names no search.
bool settings_no_job(const Context *context, Error *error);

// Reads the token from --token-file or $DIVVY_TOKEN. It is left empty if there is neither.
bool settings_token(const Context *context, Token *token, Error *error);

// Sets up a client for --server or $DIVVY_SERVER, with its token. If no token is given and the
// coordinator is on this machine, this reads the one that `divvy serve` keeps in the current
// folder. Away from that folder, a command that needs no token uses the saved account.
bool settings_client(const Context *context, bool needs_token, Client *client, Error *error);

// Does the same for a volunteer's command. Whatever no option or variable gives comes from the
// account that `divvy join` saved.
bool settings_volunteer_client(const Context *context, Client *client, Error *error);

// Has a client trust only --ca-file or $DIVVY_CA_FILE, if one is given.
bool settings_ca_file(const Context *context, Client *client, Error *error);

// Fills in the searches, kernel and name of a worker.
bool settings_worker(const Context *context, WorkerConfig *config, Error *error);

// Chooses the devices from --device and --gentle.
bool settings_devices(const Context *context, DeviceList *devices, Error *error);
