// The spool keeps each result in a file LEASE.json until the coordinator has acknowledged it, so
// that neither a crash nor an outage loses finished work.
#pragma once

#include "common/base/log.h"
#include "common/protocol/link.h"
#include "common/protocol/message.h"
#include "searches/search.h"

typedef struct {
    // NULL keeps nothing on disk, which suits a coordinator in the same process.
    const char *folder;
    Link *link;
    const Log *log;
    SearchTable searches;
    bool is_brief; // An accepted result gets no line in the log, apart from its finds.
} Spool;

typedef enum {
    DELIVERY_DONE,     // Nothing more is to be done about the result.
    DELIVERY_REJECTED, // The coordinator found the result wrong.
    DELIVERY_FAILED,   // The caller should try again later, unless the token was refused.
} Delivery;

// Writes a result to the spool. If the disk fails, this logs a warning, and the result lives in
// memory alone.
void spool_save(const Spool *spool, const Result *result);

// Sends a result, and removes its file once the coordinator has it. The error is set unless this
// returns DELIVERY_DONE. If the coordinator gives the device's credit so far, that goes in
// `*credit`.
Delivery spool_deliver(const Spool *spool, const Result *result, const Flag *cancel, Text *credit,
                       Error *error);

// Delivers the results that an earlier run left. Returns false if it has to be called again.
bool spool_deliver_all(const Spool *spool, const Flag *cancel, Error *error);
