// Redraws the table of jobs for `divvy status --watch`. It reads the coordinator's cached views, so
// that watching costs the coordinator nothing. A ledger or an older coordinator has no views, and
// is asked as plain `status` asks.
#include "cli/output/watch.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/output/pages.h"
#include "cli/output/table.h"
#include "common/base/clock.h"
#include "common/protocol/reply.h"

enum { PERIOD_SECONDS = 2, FINDINGS_SHOWN = 5, JOBS_OFF_SCREEN = 100 };
enum { OTHER_LINES = FINDINGS_SHOWN + 8 };

typedef struct {
    json_t *totals, *jobs, *findings; // The totals and the findings may be NULL.
} Frame;

static void frame_clear(Frame *frame) {
    json_decref(frame->totals);
    json_decref(frame->jobs);
    json_decref(frame->findings);
    *frame = (Frame){0};
}

// Adds the keys of /v1/status that a summary lacks.
static void add_totals(json_t *summary) {
    json_t *jobs = json_object_get(summary, "jobs"), *each;
    json_int_t count = 0;
    const char *state;
    json_object_foreach (jobs, state, each) count += json_integer_value(each);
    json_object_set_new(summary, "job_count", json_integer(count));
    json_object_set(summary, "jobs_complete", json_object_get(jobs, "complete"));
    json_object_set(summary, "workers_busy",
                    json_object_get(json_object_get(summary, "workers"), "working"));
}

static json_t *get_rows(Link *link, const char *view, int64_t job, size_t wanted, Error *error) {
    json_t *rows = json_array();
    for (bool has_more = true; has_more && json_array_size(rows) < wanted;) {
        Text path = text_of("/v1/views/%s?skip=%zu", view, json_array_size(rows));
        if (job) path = text_of("%s&job=%lld", path.text, (long long)job);
        json_t *page = link_get(link, path.text, error);
        if (!page) return json_decref(rows), NULL;
        const json_t *more = json_object_get(page, view);
        has_more = json_array_size(more) && json_array_extend(rows, (json_t *)more) == 0 &&
                   json_is_integer(json_object_get(page, "next"));
        json_decref(page);
    }
    return rows ? rows : NO_MEMORY(error);
}

static bool read_views(Link *link, int64_t job, size_t room, Frame *frame, Error *error) {
    if (!job && !(frame->totals = link_get(link, "/v1/views/summary", error))) return false;
    add_totals(frame->totals);
    frame->jobs = get_rows(link, "jobs", job, room, error);
    frame->findings = frame->jobs ? get_rows(link, "findings", job, FINDINGS_SHOWN, error) : NULL;
    return frame->findings;
}

static bool read_directly(Link *link, int64_t job, Frame *frame, Error *error) {
    json_t *status = job ? pages_job_status(link, job, error) : pages_all_jobs(link, error);
    frame->totals = job ? NULL : status;
    frame->jobs = job ? json_pack("[o]", status) : json_incref(json_object_get(status, "jobs"));
    return status;
}

static bool read_frame(Link *link, int64_t job, size_t room, Frame *frame, Error *error) {
    if (read_views(link, job, room, frame, error)) return true;
    frame_clear(frame);
    return error->kind == ERROR_MISSING && read_directly(link, job, frame, error);
}

static void print_findings(const json_t *findings) {
    for (size_t i = 0; i < LESSER(json_array_size(findings), FINDINGS_SHOWN); i++) {
        const json_t *finding = json_array_get(findings, i),
                     *entry = json_object_get(finding, "entry");
        printf("%s%s  ", i ? "" : "\n", reply_text(finding, "found_at").text);
        if (json_object_get(entry, "factor"))
            puts(reply_factor(entry).text);
        else
            printf("new in %s: %s\n", reply_text(finding, "list").text,
                   json_is_object(entry) ? reply_number_name(entry).text : reply_clean(entry).text);
    }
}

// Returns how many lines the terminal has, or 0 if the output goes elsewhere.
static size_t screen_lines(void) {
    const char *terminal = environment_value("TERM");
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || (terminal && !strcmp(terminal, "dumb")))
        return 0;
    return size.ws_row ? size.ws_row : 24;
}

// On a terminal a frame takes the place of the last one, and long lines are cut off, not wrapped.
static void print_frame(const Context *context, const Frame *frame, size_t room, bool on_screen,
                        const Error *trouble) {
    if (on_screen) fputs("\033[H\033[J\033[?7l", stdout);
    table_print(context->searches, frame->jobs, room, frame->totals);
    print_findings(frame->findings);
    if (trouble) printf("\nThis is out of date: %s\n", trouble->message);
    fputs(on_screen ? "\033[?7h" : "\n", stdout);
}

bool watch_run(const Context *context, Link *link, int64_t job, Error *error) {
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ); // With a full buffer, a frame arrives whole.
    Frame shown = {0};
    bool is_complete = false;
    for (;; clock_sleep(PERIOD_SECONDS)) {
        size_t lines = screen_lines(),
               room = lines ? GREATER(lines, OTHER_LINES + 1) - OTHER_LINES : JOBS_OFF_SCREEN;
        Frame frame = {0};
        bool ok = read_frame(link, job, room, &frame, error);
        frame_clear(ok ? &shown : &frame);
        if (ok) shown = frame;
        if (!ok && (!shown.jobs || error->kind != ERROR_NETWORK)) break;
        is_complete = job && reply_is_complete(json_array_get(shown.jobs, 0));
        print_frame(context, &shown, room, lines, ok ? NULL : error);
        if (is_complete) break;
        if (fflush(stdout) == 0) continue;
        error_set(error, ERROR_SYSTEM, "cannot write the output");
        break;
    }
    frame_clear(&shown);
    return is_complete;
}
