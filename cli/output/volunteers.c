// Prints the volunteers with their credit, and the links by which they may join.
#include "cli/output/volunteers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/protocol/reply.h"

static Text standing(const json_t *volunteer) {
    if (json_is_true(json_object_get(volunteer, "revoked"))) return text_of("revoked");
    if (json_is_string(json_object_get(volunteer, "quarantine"))) return text_of("quarantined");
    double devices = reply_number(volunteer, "workers_quarantined");
    return devices > 0 ? text_of("%.0f quarantined", devices) : text_of("good");
}

// An operator who has no worker has no rank.
static double rank_of(const json_t *volunteer) {
    return reply_number(volunteer, "rank") > 0 ? reply_number(volunteer, "rank") : HUGE_VAL;
}

static int by_rank(const void *left, const void *right) {
    const json_t *a = *(const json_t *const *)left, *b = *(const json_t *const *)right;
    if (rank_of(a) != rank_of(b)) return rank_of(a) < rank_of(b) ? -1 : 1;
    return reply_number(a, "id") < reply_number(b, "id") ? -1 : 1;
}

static Text figure_or_dash(double value) {
    return value > 0 ? text_of("%.0f", value) : text_of("-");
}

// `period` is "" or "week_".
static Text credit(const json_t *volunteer, const char *period, bool in_ghz_days) {
    double value =
        reply_number(volunteer, text_of("%s%s", period, in_ghz_days ? "ghz_days" : "work").text);
    Text work = !in_ghz_days ? text_quantity(value) : text_of(value < 100 ? "%.3g" : "%.0f", value);
    return text_of("%9s %6.0f", work.text,
                   reply_number(volunteer, text_of("%sfinds", period).text));
}

bool volunteers_print(const json_t *volunteers, Error *error) {
    const size_t count = json_array_size(volunteers);
    const json_t **ranked = calloc(count + 1, sizeof(const json_t *));
    if (!ranked) return FAIL_MEMORY(error);
    bool in_ghz_days = false;
    for (size_t i = 0; i < count; i++) {
        ranked[i] = json_array_get(volunteers, i);
        in_ghz_days |= reply_number(ranked[i], "ghz_days") > 0;
    }
    qsort(ranked, count, sizeof(const json_t *), by_rank);
    printf("%4s %9s %6s %9s %6s %8s %7s %6s %4s  %-13s  %s\n", "RANK",
           in_ghz_days ? "GHZ-DAYS" : "WORK", "FINDS", "THIS WEEK", "FINDS", "UNITS", "DEVICES",
           "LEASES", "CAP", "STANDING", "NAME");
    for (const json_t **each = ranked; *each; each++)
        printf("%4s %s %s %8.0f %7.0f %6.0f %4s  %-13s  %s\n",
               figure_or_dash(reply_number(*each, "rank")).text,
               credit(*each, "", in_ghz_days).text, credit(*each, "week_", in_ghz_days).text,
               reply_number(*each, "units_done"), reply_number(*each, "workers"),
               reply_number(*each, "units_leased"),
               figure_or_dash(reply_number(*each, "most_leases")).text, standing(*each).text,
               reply_text(*each, "name").text);
    free(ranked);
    return true;
}

bool invites_print(const json_t *invites, Error *error) {
    (void)error;
    if (!json_array_size(invites))
        return puts("There are no links. divvy token invite makes one."), true;
    printf("%4s  %-7s  %13s  %11s  %-20s  %s\n", "LINK", "STATE", "USED", "QUARANTINED", "MADE",
           "EXPIRES");
    size_t i;
    const json_t *each;
    json_array_foreach (invites, i, each)
        printf("%4.0f  %-7s  %13s  %11.0f  %-20s  %s\n", reply_number(each, "id"),
               reply_text(each, "state").text,
               text_of("%.0f of %.0f", reply_number(each, "used"), reply_number(each, "uses")).text,
               reply_number(each, "quarantines"), reply_text(each, "made_at").text,
               reply_text(each, "expires_at").text);
    return true;
}
