// Exponential backoff with jitter, for calls to a coordinator that is busy or cannot be reached.
#include "worker/backoff.h"

#include <math.h>

#include "common/base/clock.h"

enum { LONGEST_SECONDS = 30, POST_TRIES = 5 };

double backoff_seconds(unsigned failures, double longest, Random *random) {
    double ceiling = fmin(ldexp(0.25, (int)LESSER(failures, 30)), longest);
    return ceiling * (1 + random_fraction(random)) / 2;
}

double backoff_after_failure(const Error *error, unsigned failures, Random *random,
                             const Log *log) {
    double delay = error->retry_seconds * (1 + random_fraction(random)) +
                   backoff_seconds(failures, LONGEST_SECONDS, random);
    log_line(log, LOG_WARNING, "%s; trying again in %.1f s", error->message, delay);
    return delay;
}

bool backoff_is_brief(const Error *error) {
    return error->kind == ERROR_NETWORK && error->retry_seconds <= BACKOFF_SILENT_SECONDS;
}

json_t *backoff_post(Link *link, const char *path, json_t *body, Error *error) {
    Random random = random_secret();
    json_t *reply = NULL;
    for (unsigned tries = 1;; tries++) {
        reply = link_post(link, path, json_incref(body), NULL, error);
        if (reply || !backoff_is_brief(error) || tries == POST_TRIES) break;
        clock_sleep(error->retry_seconds + backoff_seconds(tries - 1, 2, &random));
    }
    json_decref(body);
    return reply;
}
