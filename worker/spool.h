// Getting results to the coordinator. Each stays in a file LEASE.json until it is acknowledged.
#pragma once

#include "common/base/log.h"
#include "common/protocol/link.h"
#include "common/protocol/message.h"

typedef struct {
    const char *folder; // NULL keeps nothing on disk, for a coordinator in the same process
    Link *link;
    const Log *log;
} Spool;

typedef enum {
    DELIVERY_DONE,     // nothing more is to be done about it
    DELIVERY_REJECTED, // the coordinator found it wrong
    DELIVERY_FAILED,   // try again later, unless the token was refused
} Delivery;

// If the disk fails, this warns and the result lives in memory alone.
void spool_save(const Spool *spool, const Result *result);

// Sends a result, and removes its file once the coordinator has it. Sets the error unless it is
// done.
Delivery spool_deliver(const Spool *spool, const Result *result, const Flag *cancel, Error *error);

// Delivers what an earlier run left. False if it has to be called again.
bool spool_deliver_all(const Spool *spool, const Flag *cancel, Error *error);
