// Fuzzes the searches' parsers. The input is a search's name, and then a word or an option's value
// on each line. A job that opens must have a line that can be cut, and a spec that gives it again.
#include <stdlib.h>
#include <string.h>

#include "searches/names.h"
#include "searches/table.h"

enum { MOST_WORDS = 8 };

static void check_job(const Job *job) {
    Error error;
    Job *again = job_open(searches_all(), job->spec, &error);
    if (!again || !json_equal(job->spec, again->spec) || !(job_work(job, job->line) > 0)) abort();
    Point end = job_cut(job, job->line, 1000);
    if (!point_before(job->line.begin, end) || point_before(job->line.end, end)) abort();
    job_close(again);
}

static void parse(const Search *search, char *text) {
    Arguments arguments = {0};
    arguments_allow(&arguments, search->command.options);
    for (size_t i = 0; text && i < arguments.known_count; i++) {
        const char *value = strsep(&text, "\n");
        arguments.given[i] = *value ? value : NULL;
    }
    const char *words[MOST_WORDS];
    size_t count = 0;
    while (text && count < MOST_WORDS) words[count++] = strsep(&text, "\n");
    Error error;
    json_t *spec = search->command.parse(words, count, &arguments, &error);
    json_object_set_new(spec, "search", json_string(search->name));
    Job *job = spec ? search->jobs->open(spec, &error) : NULL;
    if (job) check_job(job);
    job_close(job);
    json_decref(spec);
}

// A number's usual name must read as itself.
static void check_name(const char *typed) {
    NumberName name, again = {0};
    Error error;
    mpz_t divisor;
    mpz_init_set_ui(divisor, 139);
    bool divides;
    if (number_name_read(&name, searches_all(), typed, &error)) {
        if (!number_name_read(&again, searches_all(), name.text, &error)) abort();
        if (again.search == name.search && strcmp(again.text, name.text) != 0) abort();
        name.search->numbers->divides(name.text, divisor, &divides, &error);
    }
    number_name_clear(&name);
    number_name_clear(&again);
    mpz_clear(divisor);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *copy = strndup((const char *)bytes, size), *text = copy;
    const char *name = strsep(&text, "\n");
    Error error;
    const Search *search = search_find(searches_all(), name, &error);
    if (search && search->command.parse) parse(search, text);
    if (!search) check_name(name);
    free(copy);
    return 0;
}
