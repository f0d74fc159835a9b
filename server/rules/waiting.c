// Remembering, for each search, the last two accounts that had to wait for work.
#include "server/rules/waiting.h"

#include <math.h>

#include "server/rules/standing.h"

// A worker with nothing to do asks again every 5 seconds.
static const double WAITING_SECONDS = 15;

void waiting_note(Coordinator *coordinator, int64_t account, const json_t *rates, Moment now) {
    const SearchTable searches = coordinator->config.searches;
    for (size_t i = 0; i < searches.count; i++) {
        if (!json_object_get(rates, searches.items[i]->name)) continue;
        Waiter *last = coordinator->waiters[i];
        if (last[0].account != account) last[1] = last[0];
        last[0] = (Waiter){account, now.steady + WAITING_SECONDS};
    }
}

bool waiting_goes_first(Coordinator *coordinator, int64_t account, const Job *job, Span span,
                        double work, Moment now) {
    const SearchTable searches = coordinator->config.searches;
    size_t i = 0;
    while (searches.items[i] != job->search) i++;
    const Waiter *last = coordinator->waiters[i], *other = &last[last[0].account == account];
    return account != ACCOUNT_OPERATOR && other->account && other->until > now.steady &&
           standing_has_dropped_much(coordinator->ledger, account, job,
                                     fmin(work, job_work(job, span)));
}
