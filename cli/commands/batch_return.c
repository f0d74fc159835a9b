// `divvy batch return` sends result files to the coordinator. It changes no file, so it is safe to
// run again.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands/batch.h"
#include "cli/support/settings.h"
#include "common/protocol/reply.h"
#include "worker/backoff.h"
#include "worker/offline/files.h"

typedef struct {
    Client client;
    bool gives_back;
    size_t returned, unfinished, faulty;
} ReturnedFiles;

// For a unit that was never begun, the result is an empty one.
static bool read_result(const FilePair *pair, bool is_begun, ResultFile *file, Error *error) {
    if (is_begun) return result_file_read(pair->result, file, error);
    UnitFile unit;
    bool ok = unit_file_read(pair->unit, NULL, &unit, error);
    *file = (ResultFile){
        .result = result_empty(&unit.lease), .model = {"offline"}, .build = worker_build()};
    unit_file_clear(&unit);
    return ok;
}

// A reply counts only if it names the lease: a captive portal can say 200 too.
static bool hand_in(ReturnedFiles *returns, const char *path, const ResultFile *file,
                    Error *error) {
    json_t *reply = backoff_post(&returns->client.link, "/v1/offline-results",
                                 result_file_message(file), error);
    if (!reply) return FAIL(error, error->kind, "%s: %s", path, error->message);
    Text lease = reply_text(reply, "lease"), outcome = reply_text(reply, "outcome"),
         reason = reply_text(reply, "reason");
    json_decref(reply);
    if (strcmp(lease.text, file->result.lease.text) != 0)
        return FAIL(error, ERROR_NETWORK, "%s: the reply does not acknowledge it", path);
    Path shown;
    text_copy_clean(shown.text, sizeof shown.text, path);
    printf("%s: %s%s%s\n", shown.text, outcome.text, *reason.text ? ": " : "", reason.text);
    returns->returned++;
    returns->faulty += !strcmp(outcome.text, "rejected");
    return true;
}

// Returns false only for trouble that every other file would meet too.
static bool return_pair(ReturnedFiles *returns, const FilePair *pair, Error *error) {
    bool is_begun = access(pair->result, F_OK) == 0;
    ResultFile file = {0};
    bool ok = (!is_begun && !returns->gives_back) || read_result(pair, is_begun, &file, error);
    if (ok && (file.is_finished || returns->gives_back))
        ok = hand_in(returns, is_begun ? pair->result : pair->unit, &file, error);
    else
        returns->unfinished += ok;
    result_clear(&file.result);
    if (ok || error->kind == ERROR_NETWORK || error->kind == ERROR_DENIED) return ok;
    log_line(&(Log){0}, LOG_WARNING, "%s", error->message);
    returns->faulty++;
    return true;
}

bool batch_return(Context *context, Error *error) {
    const Arguments *arguments = &context->arguments;
    ReturnedFiles returns = {.gives_back = arguments_has(arguments, "give-back")};
    FilePairs pairs;
    bool ok = file_pairs_find(&pairs, arguments->words + 1, arguments->word_count - 1, error) &&
              settings_volunteer_client(context, &returns.client, error);
    for (size_t i = 0; ok && i < pairs.count; i++)
        ok = return_pair(&returns, &pairs.items[i], error);
    file_pairs_clear(&pairs);
    if (!ok) return false;
    fflush(stdout);
    fprintf(stderr, "The coordinator has %s.\n",
            text_count((double)returns.returned, "result").text);
    if (returns.unfinished)
        fprintf(stderr, "Not finished, and so kept back: %zu. --give-back hands those in too.\n",
                returns.unfinished);
    return !returns.faulty || FAIL(error, ERROR_SYSTEM, "%s could not be used",
                                   text_count((double)returns.faulty, "file").text);
}
