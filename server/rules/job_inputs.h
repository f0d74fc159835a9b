// Loading a job's input outside the ledger's lock. An input may be 256 MiB, and take seconds.
//
// A transaction that needs a large input that is not loaded fails, and leaves a note of the job.
// The input is then loaded from a mirror, and the call is made again. Any call may be repeated,
// since a worker repeats those whose replies are lost.
#pragma once

#include "server/rules/state.h"

// The jobs that have been loaded for one call. The call holds them to its end, since it may need
// more than the cache keeps.
struct CallInputs {
    pthread_t thread;
    json_t *wanted; // This is the spec of a job that the call failed for lack of.
    struct {
        struct LoadedJob {
            Job *job;
        } * items;
        size_t count, capacity;
    } loaded;
    CallInputs *next;
};

// A thread calls these two before and after it answers a call.
void job_inputs_begin(Coordinator *coordinator, CallInputs *inputs);
void job_inputs_end(Coordinator *coordinator, CallInputs *inputs);

// Opens a job inside a transaction. If it returns NULL, the caller must fail the transaction.
// Outside a call, the input is loaded at once, whatever its size.
Job *job_inputs_open(Coordinator *coordinator, const json_t *spec, Error *error);

// Call it after a call has failed. Returns true if an input was lacking and is now loaded. If the
// loading fails, this replaces the call's error.
bool job_inputs_load_wanted(Coordinator *coordinator, CallInputs *inputs, Error *error);
