// Draws each device's job, rate, temperature and credit.
//
// The cursor is left at the start of the first line. So a line of the log, which erases all below
// the cursor, takes the place of the lines, and they are drawn again under it.
#include "cli/output/device_lines.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/base/clock.h"

enum { SHORTEST_JOB = 12, LONGEST_LINE = 3 * sizeof(Text) + 16 };

void device_lines_begin(DeviceLines *lines, const DeviceList *devices) {
    *lines = (DeviceLines){.devices = devices};
    Error ignored; // A device that has no thermometer is shown without a temperature.
    for (size_t i = 0; i < devices->count; i++)
        lines->thermometers[i] = thermometer_open(&devices->items[i], &ignored);
}

static Text figures_of(const DeviceStatus *status, const Thermometer *thermometer) {
    const double credit = status->rate * 86400 * status->ghz_days_per_work;
    Text rate = credit > 0
                    ? text_of("  %.*f GHz-d/day", credit < 100, credit)
                    : text_of("  %s %s/s", text_quantity(status->rate).text, status->work_unit);
    unsigned celsius;
    return text_of("%s%s%s%s", status->rate > 0 && *status->job.text ? rate.text : "",
                   thermometer_read(thermometer, &celsius) ? text_of("  %u C", celsius).text : "",
                   *status->credit.text ? "  " : "", status->credit.text);
}

// A line must not wrap, or the cursor would not find its way back. The job's title gives way first.
static void format_line(char *line, int columns, const Device *device, const char *job,
                        const char *figures) {
    int room =
        GREATER(columns - 3 - (int)(strlen(device->name.text) + strlen(figures)), SHORTEST_JOB);
    Text title = (int)strlen(job) > room ? text_of("%.*s...", room - 3, job) : text_of("%s", job);
    char whole[LONGEST_LINE];
    snprintf(whole, sizeof whole, "%s  %s%s", device->name.text, title.text, figures);
    text_copy_clean(line, (size_t)LESSER(columns, LONGEST_LINE), whole);
}

// The lines go out in one call, so that no line of the log lands among them.
void device_lines_draw(DeviceLines *lines, Worker *worker) {
    if (clock_seconds() < lines->due) return;
    lines->due = clock_seconds() + 0.5;
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    const size_t count = LESSER(lines->devices->count, size.ws_row > 1 ? size.ws_row - 1U : 23);
    char screen[MAX_DEVICES * (LONGEST_LINE + 1) + 32], *end = stpcpy(screen, "\r\033[J");
    for (size_t i = 0; i < count; i++) {
        DeviceStatus status = worker_device_status(worker, i);
        format_line(end, size.ws_col ? size.ws_col : 80, &lines->devices->items[i],
                    *status.job.text ? status.job.text : "waiting for work",
                    figures_of(&status, lines->thermometers[i]).text);
        end = stpcpy(end + strlen(end), "\n");
    }
    sprintf(end, "\033[%zuA", count);
    fputs(screen, stderr);
}

void device_lines_end(DeviceLines *lines) {
    fputs("\r\033[J", stderr);
    for (size_t i = 0; i < lines->devices->count; i++) thermometer_close(lines->thermometers[i]);
}
