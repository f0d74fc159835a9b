// The views of volunteers and their workers, and of whatever needs the operator.
#include <string.h>

#include "common/base/name.h"
#include "common/protocol/reply.h"
#include "server/ledger/credits.h"
#include "server/views/source.h"

enum { TROUBLES_OF_A_KIND = 3 };

json_t *make_volunteers(const Source *source) {
    return ledger_view_volunteers(source->ledger, &source->filter);
}

json_t *make_volunteer(const Source *source) {
    json_t *view =
        ledger_view_volunteer(source->ledger, source_filter_by_volunteer(source).account);
    source_add_units(source, json_object_get(view, "credits"));
    return view;
}

// It takes over `cause` and `command`. The command and the time may be NULL.
static json_t *advise(json_t *cause, json_t *since, const char *cure, json_t *command) {
    return json_pack("{s:o, s:O?, s:s, s:o?}", "cause", cause, "since", since, "cure", cure,
                     "command", command);
}

static json_t *advise_on_worker(const json_t *worker) {
    const Text standing = reply_text(worker, "standing"), owner = reply_text(worker, "volunteer");
    const char *failure = json_string_value(json_object_get(worker, "failure"));
    json_t *since = json_object_get(worker, "since");
    if (!strcmp(standing.text, "quarantined"))
        return advise(json_sprintf("%s%s%s", reply_text(worker, "quarantine").text,
                                   failure ? "; the last failure: " : "", failure ? failure : ""),
                      since, "Have its owner run divvy selftest. Once it passes:",
                      json_sprintf("divvy token pardon %s", name_quote(&owner).text));
    if (!strcmp(standing.text, "silent"))
        return advise(
            json_string("it stopped calling in the middle of a unit"), since,
            "Its unit goes to another worker by itself. To bring it back, restart it there:",
            json_string("divvy work"));
    if (!strcmp(standing.text, "revoked"))
        return advise(json_string("the operator revoked its token"), since,
                      "Its work still counts. To let it in again:",
                      json_sprintf("divvy token add %s", name_quote(&owner).text));
    return json_null();
}

static json_t *list_workers(const Source *source, const RowFilter *filter) {
    json_t *page = ledger_view_workers(source->ledger, filter), *row;
    source_add_units(source, json_object_get(page, "workers"));
    size_t i;
    json_array_foreach (json_object_get(page, "workers"), i, row) {
        json_object_set_new(row, "trouble", advise_on_worker(row));
        json_object_del(row, "since");
        json_object_del(row, "failure");
    }
    return page;
}

json_t *make_workers(const Source *source) {
    const RowFilter filter = source_filter_by_volunteer(source);
    return list_workers(source, &filter);
}

// It takes over `subject`, which says what the trouble is with, and `advice`.
static void add_trouble(json_t **list, const char *kind, json_t *subject, json_t *advice) {
    json_t *trouble = json_pack("{s:s}", "kind", kind);
    int failed = json_object_update_new(trouble, subject) | json_object_update_new(trouble, advice);
    wire_append(list, failed ? (json_decref(trouble), NULL) : trouble);
}

// The limits on free space are those of the alert DivvyDiskLow.
static void add_ledger_troubles(const Source *source, json_t **list) {
    json_t *since = json_string(clock_text(source->stats->trouble_since, ISO_8601).text);
    LedgerSpace space;
    if (source->stats->trouble)
        add_trouble(list, "ledger", json_object(),
                    advise(json_string(source->stats->trouble), since,
                           "Workers keep their results meanwhile. The coordinator's log has the "
                           "details: check the ledger's disk, and make room on it.",
                           NULL));
    else if (ledger_space(source->ledger, &space) &&
             space.disk_free < GREATER(1e9, space.disk / 20))
        add_trouble(list, "disk", json_object(),
                    advise(json_sprintf("%.1f GB of it is free", space.disk_free / 1e9), NULL,
                           "Move old backups away, or grow the disk.", NULL));
    json_decref(since);
}

static void add_job_troubles(const Source *source, json_t **list) {
    json_t *parked = ledger_view_parked(source->ledger, TROUBLES_OF_A_KIND), *row,
           *neglect = ledger_view_neglect(source->ledger);
    size_t i;
    json_array_foreach (parked, i, row)
        add_trouble(list, "parked",
                    json_pack("{s:O, s:O}", "job", json_object_get(row, "job"), "title",
                              json_object_get(row, "title")),
                    advise(json_sprintf("%s failed on several machines: %s",
                                        text_count(reply_number(row, "spans"), "span").text,
                                        reply_text(row, "reason").text),
                           json_object_get(row, "judged_at"), "If the machines were at fault:",
                           json_sprintf("divvy job resume %.0f", reply_number(row, "job"))));
    if (neglect)
        add_trouble(list, "no workers", json_object(),
                    advise(json_string("a job is open, and no worker is asking for work"),
                           json_object_get(neglect, "asked_at"),
                           "Start a worker, or make a link for volunteers:",
                           json_string("divvy token invite")));
    json_decref(parked);
    json_decref(neglect);
}

json_t *make_trouble(const Source *source) {
    json_t *list = json_array(), *row;
    add_ledger_troubles(source, &list);
    add_job_troubles(source, &list);
    json_t *page = list_workers(
               source,
               &(RowFilter){.match = "", .limit = TROUBLES_OF_A_KIND, .only_trouble = true}),
           *workers = json_object_get(page, "workers");
    size_t i;
    json_array_foreach (workers, i, row)
        add_trouble(&list, reply_text(row, "standing").text,
                    json_pack("{s:O, s:O, s:O}", "worker", json_object_get(row, "name"), "device",
                              json_object_get(row, "device"), "volunteer",
                              json_object_get(row, "volunteer")),
                    json_incref(json_object_get(row, "trouble")));
    json_int_t more =
        json_integer_value(json_object_get(page, "total")) - (json_int_t)json_array_size(workers);
    json_decref(page);
    return json_pack("{s:o, s:I}", "troubles", list, "more_workers", more);
}
