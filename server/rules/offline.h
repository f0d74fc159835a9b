// Leases for machines that cannot call the coordinator. Such a lease lasts for days without a
// heartbeat, within the allowance that the operator has given its account.
#pragma once

#include "server/rules/leasing.h"

enum { DAY = 86400, MOST_DAYS = 365 };

typedef struct {
    LeaseRequest worker;
    Key key; // The caller chooses the key, so that it can ask again if the reply is lost.
    double work, seconds;
} OfflineRequest;

json_t *offline_serve(Coordinator *coordinator, int64_t account, const OfflineRequest *request,
                      Moment now, Error *error);

// Call it before an offline result is judged. It records what the unit ran on, which is known only
// now. It fails if the worker is quarantined, since judging would then use up a lease that may
// stand for days of work.
bool offline_receive(Coordinator *coordinator, int64_t caller, const Key *key,
                     const LeaseRequest *labels, Moment now, Error *error);

// Call it inside a transaction. About once a minute, it notes how long each offline lease has left.
void offline_save_deadlines(Coordinator *coordinator, Moment now);
