// Lays out the table of jobs. Each column is as wide as its cells, and the title, which may be
// long, comes last.
#include "cli/output/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/protocol/reply.h"

enum { BAR_WIDTH = 10, COLUMNS = 5 };

typedef struct {
    Text cells[COLUMNS];
} TableRow;

// The percentage is rounded down, so that 100% means complete.
static Text progress_of(const json_t *job) {
    if (reply_is_complete(job)) return text_of("complete");
    double progress = fmin(fmax(reply_number(job, "progress"), 0), 1);
    int filled = (int)(progress * BAR_WIDTH);
    return text_of("[%.*s%.*s] %5.2f%%", filled, "##########", BAR_WIDTH - filled, "----------",
                   floor(10000 * progress) / 100);
}

// A newer coordinator may have a search that this program lacks. Its rate then has no unit of
// measure.
static TableRow row_of(SearchTable searches, const json_t *job) {
    Error unknown;
    const Search *search = search_find(searches, reply_text(job, "search").text, &unknown);
    double rate = reply_number(job, "rate");
    TableRow line = {
        {text_of("%.0f", reply_number(job, "id")), progress_of(job), {""}, {"-"}, {"-"}}};
    if (!search || !search->display.lists)
        line.cells[4] = text_of("%.0f", reply_number(job, "factor_count"));
    if (rate > 0) {
        line.cells[2] =
            text_of("%s %s/s", text_quantity(rate).text, search ? search->display.work_unit : "");
        line.cells[3] = text_duration(reply_number(job, "eta_seconds"));
    }
    return line;
}

static void print_cells(const TableRow *line, const int *widths) {
    for (size_t i = 0; i < COLUMNS; i++) printf("%*s  ", widths[i], line->cells[i].text);
}

static void print_title(const json_t *job) {
    Text state = reply_text(job, "state");
    fputs(reply_text(job, "title").text, stdout);
    if (strcmp(state.text, "active") != 0) printf("  [%s]", state.text);
    if (reply_number(job, "priority") != 0)
        printf("  [priority %.0f]", reply_number(job, "priority"));
    if (reply_number(job, "units_parked") > 0)
        printf("  [%.0f parked]", reply_number(job, "units_parked"));
    putchar('\n');
}

static void print_totals(const json_t *totals, size_t shown) {
    double jobs = reply_number(totals, "job_count");
    printf("\n%s", text_count(jobs, "job").text);
    if ((double)shown < jobs) printf(" (%zu shown)", shown);
    printf(", %.0f complete; %s working; %s done, %.0f leased; %s.\n",
           reply_number(totals, "jobs_complete"),
           text_count(reply_number(totals, "workers_busy"), "device").text,
           text_count(reply_number(totals, "units_done"), "unit").text,
           reply_number(totals, "units_leased"),
           text_count(reply_number(totals, "factor_count"), "factor").text);
}

void table_print(SearchTable searches, const json_t *jobs, size_t most, const json_t *totals) {
    static const TableRow heads = {{{"JOB"}, {"DONE"}, {"RATE"}, {"ETA"}, {"FACTORS"}}};
    size_t count = LESSER(json_array_size(jobs), most);
    if (!count) {
        puts("There are no jobs.");
        return;
    }
    int widths[COLUMNS] = {0};
    for (size_t row = 0; row <= count; row++) {
        TableRow line = row < count ? row_of(searches, json_array_get(jobs, row)) : heads;
        for (size_t i = 0; i < COLUMNS; i++)
            widths[i] = GREATER(widths[i], (int)strlen(line.cells[i].text));
    }
    print_cells(&heads, widths);
    puts("SEARCH");
    for (size_t row = 0; row < count; row++) {
        TableRow line = row_of(searches, json_array_get(jobs, row));
        print_cells(&line, widths);
        print_title(json_array_get(jobs, row));
    }
    if (totals) print_totals(totals, count);
}
