// The routes for offline batches, and the operator's route that allows a volunteer to hold them.
#include "server/rules/offline.h"
#include "server/ledger/offline.h"
#include "server/routes/handlers.h"

static bool read_within(const json_t *body, const char *key, double least, double most,
                        double *value, Error *error) {
    return wire_amount(body, key, value, error) &&
           ((*value >= least && *value <= most) ||
            FAIL(error, ERROR_INPUT, "\"%s\" must be from %g to %g", key, least, most));
}

json_t *handle_offline_lease(Coordinator *coordinator, const Post *post, Error *error) {
    OfflineRequest request;
    bool is_read =
        wire_key(post->body, "lease", &request.key, error) &&
        read_within(post->body, "work", 1, 1e38, &request.work, error) &&
        read_within(post->body, "seconds", 0.01, MOST_DAYS * DAY, &request.seconds, error) &&
        lease_request_read(&request.worker, post->body, error);
    return is_read ? offline_serve(coordinator, post->account, &request, post->now, error) : NULL;
}

json_t *handle_offline_result(Coordinator *coordinator, const Post *post, Error *error) {
    Key key;
    LeaseRequest labels;
    return wire_key(post->body, "lease", &key, error) &&
                   wire_label(post->body, "model", &labels.model, error) &&
                   wire_label(post->body, "driver", &labels.driver, error) &&
                   wire_label(post->body, "build", &labels.build, error) &&
                   offline_receive(coordinator, post->account, &key, &labels, post->now, error)
               ? handle_result(coordinator, post, error)
               : NULL;
}

json_t *handle_allowance(Coordinator *coordinator, const Post *post, Error *error) {
    Text name;
    Allowance wanted = {-1, -1};
    if (!wire_label(post->body, "name", &name, error) ||
        (json_object_get(post->body, "days") &&
         !read_within(post->body, "days", 0, MOST_DAYS, &wanted.days, error)) ||
        (json_object_get(post->body, "share") &&
         !read_within(post->body, "share", 1e-12, 1, &wanted.share, error)))
        return NULL;
    ledger_begin(coordinator->ledger, post->now);
    Account account;
    if (coordinator_account(coordinator, name.text, &account) && account.id == ACCOUNT_OPERATOR)
        coordinator_refuse(coordinator, ERROR_INPUT, "the operator needs no allowance");
    Allowance allowance = ledger_allowance_get(coordinator->ledger, account.id);
    if (wanted.days >= 0) allowance.days = wanted.days;
    if (wanted.share >= 0) allowance.share = wanted.share;
    ledger_allowance_set(coordinator->ledger, account.id, allowance);
    ledger_offline_shorten(coordinator->ledger, account.id, allowance.days * DAY);
    return coordinator_commit(coordinator,
                              json_pack("{s:s, s:f, s:f}", "name", account.name.text, "days",
                                        allowance.days, "share", allowance.share),
                              error);
}
