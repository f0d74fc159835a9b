// `divvy job` pauses, resumes, cancels or ranks a job, or reopens work that is no longer trusted.
#include <stdio.h>
#include <string.h>

#include "cli/output/pages.h"
#include "cli/support/connection.h"
#include "common/math/number.h"
#include "common/protocol/reply.h"

// These options say whose work is to be reopened.
static const char *const FILTERS[] = {"volunteer", "model", "driver", "build"};

// A finished job has nothing to cancel, unless some of its second runs are still to come.
static bool say_if_finished(Link *link, int64_t job) {
    Error error; // The request that follows meets the same fault, and reports it.
    json_t *status = pages_job_status(link, job, &error);
    bool is_finished = reply_is_complete(status) && reply_number(status, "checks_waiting") == 0 &&
                       reply_number(status, "units_leased") == 0;
    if (is_finished)
        printf("Job %lld (%s) is finished, so there is nothing to cancel.\n", (long long)job,
               reply_text(status, "title").text);
    json_decref(status);
    return is_finished;
}

static bool control(Link *link, int64_t job, const char *verb, json_t *body, Error *error) {
    if (!strcmp(verb, "cancel") && say_if_finished(link, job)) return json_decref(body), true;
    json_t *status =
        connection_post(link, text_of("/v1/jobs/%lld", (long long)job).text, body, error);
    if (!status) return false;
    printf("Job %lld (%s) is %s, at priority %.0f.\n", (long long)job,
           reply_text(status, "title").text, reply_text(status, "state").text,
           reply_number(status, "priority"));
    json_decref(status);
    return true;
}

// The coordinator reopens a limited number of units in each call, and says where to go on.
static bool reopen(Link *link, json_t *body, Error *error) {
    double count = 0;
    bool ok = true;
    for (bool goes_on = true; ok && goes_on;) {
        json_t *reply = connection_post(link, "/v1/reopenings", json_incref(body), error);
        json_t *next = json_object_get(reply, "next");
        count += reply_number(reply, "reopened");
        goes_on = json_is_integer(next);
        ok = reply && (!goes_on ||
                       (json_object_set(body, "after", next) == 0 &&
                        json_object_set(body, "last", json_object_get(reply, "last")) == 0) ||
                       FAIL(error, ERROR_NETWORK, "the reply is not a coordinator's"));
        json_decref(reply);
    }
    if (ok || count > 0) printf("Reopened %s.\n", text_count(count, "unit").text);
    json_decref(body);
    return ok;
}

static json_t *reopen_request(const Arguments *arguments, int64_t job, Error *error) {
    json_t *body = json_pack("{s:o*}", "job", job ? json_integer(job) : NULL);
    for (size_t i = 0; i < COUNT_OF(FILTERS); i++) {
        const char *value = arguments_get(arguments, FILTERS[i], NULL);
        if (!value || json_object_set_new(body, FILTERS[i], json_string(value)) == 0) continue;
        json_decref(body);
        return FAIL_NULL(error, ERROR_INPUT, "--%s is not valid UTF-8", FILTERS[i]);
    }
    return body ? body : NO_MEMORY(error);
}

static json_t *priority(const char *text, Error *error) {
    mpz_t value;
    mpz_init(value);
    bool ok = number_parse_signed(value, text, "the priority", error) &&
              (mpz_fits_sint_p(value) || FAIL(error, ERROR_INPUT, "the priority is too large"));
    json_t *body = ok ? json_pack("{s:i}", "priority", (int)mpz_get_si(value)) : NULL;
    mpz_clear(value);
    return body || !ok ? body : NO_MEMORY(error);
}

static json_t *control_request(const Arguments *arguments, Error *error) {
    static const char *const states[][2] = {
        {"pause", "paused"}, {"resume", "active"}, {"cancel", "cancelled"}};
    const char *verb = arguments->words[0];
    for (size_t i = 0; i < COUNT_OF(FILTERS); i++)
        if (arguments_has(arguments, FILTERS[i]))
            return FAIL_NULL(error, ERROR_INPUT, "--%s goes with: job reopen", FILTERS[i]);
    if (arguments->word_count == 3 && !strcmp(verb, "priority"))
        return priority(arguments->words[2], error);
    for (size_t i = 0; arguments->word_count == 2 && i < COUNT_OF(states); i++) {
        if (strcmp(verb, states[i][0]) != 0) continue;
        json_t *body = json_pack("{s:s}", "state", states[i][1]);
        return body ? body : NO_MEMORY(error);
    }
    return FAIL_NULL(error, ERROR_INPUT, "usage: divvy job %s", COMMAND_JOB.usage);
}

static bool run(Context *context, Error *error) {
    const Arguments *arguments = &context->arguments;
    u128 job = 0;
    if (arguments->word_count > 1 &&
        !number_parse_within(&job, arguments->words[1], "the job's id", 1, INT64_MAX, error))
        return false;
    bool reopens = arguments->word_count < 3 && !strcmp(arguments->words[0], "reopen");
    json_t *body = reopens ? reopen_request(arguments, (int64_t)job, error)
                           : control_request(arguments, error);
    Connection connection;
    if (!body || !connection_open(&connection, context, true, error))
        return json_decref(body), false;
    bool ok = reopens ? reopen(connection.link, body, error)
                      : control(connection.link, (int64_t)job, arguments->words[0], body, error);
    connection_close(&connection);
    return ok;
}

static const Option OPTIONS[] = {
    {"volunteer", "NAME", "reopen what this volunteer did"},
    {"model", "MODEL", "reopen what this model of GPU or CPU did"},
    {"driver", "DRIVER", "reopen what was done with this driver"},
    {"build", "BUILD", "reopen what this build of divvy did"},
    OPTION_SERVER,
    OPTION_TOKEN_FILE,
    OPTION_CA_FILE,
    OPTION_LEDGER_DIRECTLY,
    OPTIONS_END,
};

const Command COMMAND_JOB = {
    .name = "job",
    .usage = "pause|resume|cancel JOB | priority JOB N | reopen [JOB] "
             "--volunteer|--model|--driver|--build NAME",
    .summary = "Pause, resume, cancel or rank a job, or have work done again.",
    .example = "priority 2 10",
    .options = OPTIONS,
    .least_words = 1,
    .most_words = 3,
    .run = run,
};
