// Polls a job's status, announces its new factors, and draws its progress on standard error.
#include "cli/output/progress_bar.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/output/pages.h"
#include "cli/output/report.h"
#include "common/base/clock.h"

enum { LINE_SECONDS = 10, FACTORS_AT_ONCE = 5, WIDEST_BAR = 30, ROOM_FOR_FIGURES = 68 };

bool terminal_is_live(void) {
    const char *terminal = environment_value("TERM");
    return isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
}

ProgressBar progress_bar_begin(Link *link, const Job *job, int64_t id, bool is_quiet) {
    bool on_terminal = terminal_is_live();
    return (ProgressBar){link,     job, id, on_terminal && !is_quiet,
                         is_quiet, 0,   0,  clock_seconds() + 2};
}

void progress_bar_end(const ProgressBar *progress) {
    if (progress->on_terminal) fputs("\r\033[K", stderr);
}

// Only a few factors are named at once, since a wide job finds thousands a second. The full list is
// printed at the end.
static void announce_factors(ProgressBar *progress, const json_t *status) {
    int64_t newest = (int64_t)reply_number(status, "last_factor_id");
    if (newest <= progress->last_factor) return;
    Error error;
    Text path = text_of("/v1/factors?job=%lld&after=%lld&limit=%d", (long long)progress->id,
                        (long long)progress->last_factor, FACTORS_AT_ONCE);
    json_t *reply = link_get(progress->link, path.text, &error);
    progress_bar_end(progress);
    size_t i;
    const json_t *entry;
    json_array_foreach (json_object_get(reply, "factors"), i, entry) {
        if (reply_number(entry, "id") > (double)newest) break;
        fprintf(stderr, "Found: %s\n", reply_factor(entry).text);
    }
    double count = reply_number(status, "factor_count"),
           more = count - progress->announced - (double)i;
    if (more > 0) fprintf(stderr, "Found: %.0f more\n", more);
    progress->last_factor = newest, progress->announced = count;
    json_decref(reply);
}

// The line must not wrap, or the carriage return would not reach its start.
static void draw_bar(double fraction, const char *figures) {
    struct winsize size = {0};
    int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
    int width = LESSER(GREATER(columns - ROOM_FOR_FIGURES, 5), WIDEST_BAR);
    char bar[WIDEST_BAR + 1] = "";
    for (int i = 0; i < width; i++) bar[i] = i + 1 <= fraction * width ? '#' : '-';
    fprintf(stderr, "\r%.*s\033[K", columns - 1, text_of("[%s] %s", bar, figures).text);
}

bool progress_bar_show(ProgressBar *progress) {
    Error error;
    json_t *status = pages_job_status(progress->link, progress->id, &error);
    if (!status) return false; // The worker meets the same fault, and reports it.
    bool complete = reply_is_complete(status);
    if (progress->is_quiet) return json_decref(status), complete;
    if (!complete) announce_factors(progress, status);
    Text figures = report_progress(status, progress->job);
    if (progress->on_terminal) {
        draw_bar(reply_number(status, "progress"), figures.text);
    } else if (!complete && clock_seconds() >= progress->line_at) {
        fprintf(stderr, "%s\n", figures.text);
        progress->line_at = clock_seconds() + LINE_SECONDS;
    }
    json_decref(status);
    return complete;
}
