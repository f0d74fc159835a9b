// Looks up each setting on the command line, and then in mfaktc.ini.
#include "gimps/preferences.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gimps/textfile.h"

// A lookup holds the last value that was found, and the place where it was found.
typedef struct {
    const TextFile *ini;
    const char *ini_path;
    const Arguments *arguments;
    Error place; // Only the message is used. It names the option, or the file and line.
    char value[2 * sizeof(Text)];
} Lookup;

// A comment needs a blank before it, since a name may hold "#".
static void copy_value(Lookup *self, const char *begin, const char *end) {
    for (const char *at = begin; at + 1 < end; at++)
        if ((*at == ' ' || *at == '\t') &&
            (at[1] == '#' || at[1] == ';' || !strncmp(at + 1, "//", 2)))
            end = at;
    Slice value = slice_trim((Slice){begin, end});
    if (value.end - value.begin >= 2 && *value.begin == '"' && value.end[-1] == '"')
        value.begin++, value.end--;
    snprintf(self->value, sizeof self->value, "%.*s", (int)(value.end - value.begin), value.begin);
}

// As in mfaktc, the first line that gives the key a value counts.
static bool find_in_ini(Lookup *self, const char *key) {
    bool has_key = false;
    for (TextLine line = {0}; textfile_next_line(self->ini, &line);) {
        const char *equals = memchr(line.content, '=', line.length);
        if (!equals) continue;
        Slice name = slice_trim((Slice){line.content, equals});
        if ((size_t)(name.end - name.begin) != strlen(key) ||
            strncasecmp(name.begin, key, strlen(key)) != 0)
            continue;
        copy_value(self, equals + 1, line.content + line.length);
        error_set(&self->place, ERROR_NONE, "%s, line %zu: %s", self->ini_path, line.number, key);
        if (*self->value) return true;
        has_key = true;
    }
    return has_key;
}

static bool look_up(Lookup *self, const char *option, const char *key) {
    const char *given = arguments_get(self->arguments, option, NULL);
    if (!given) return find_in_ini(self, key);
    snprintf(self->value, sizeof self->value, "%s", given);
    error_set(&self->place, ERROR_NONE, "--%s", option);
    return true;
}

static bool read_name(Lookup *self, const char *option, const char *key, Text *name, Error *error) {
    if (!look_up(self, option, key)) return true;
    text_copy_clean(name->text, sizeof name->text, self->value);
    return !strcmp(name->text, self->value) ||
           FAIL(error, ERROR_INPUT, "%s must be printable UTF-8, under %zu bytes",
                self->place.message, sizeof name->text);
}

static bool read_choice(Lookup *self, const char *option, const char *key, long most, long *choice,
                        Error *error) {
    if (!look_up(self, option, key)) return true;
    char *end;
    *choice = strtol(self->value, &end, 10);
    return (end > self->value && !*end && *choice >= 0 && *choice <= most) ||
           FAIL(error, ERROR_INPUT, "%s must be %s, not '%s'", self->place.message,
                most == 1 ? "0 or 1" : "0, 1 or 2", text_excerpt(self->value).text);
}

// mfaktc ships with Stages=0, but takes 1 if its file lacks the key.
bool preferences_read(Preferences *preferences, const Arguments *arguments, const char *ini_path,
                      Error *error) {
    *preferences = (Preferences){0};
    TextFile ini = {0};
    Lookup lookup = {.ini = &ini, .ini_path = ini_path, .arguments = arguments};
    bool has_ini = ini_path && access(ini_path, F_OK) == 0;
    long stages = has_ini, stop = STOP_AFTER_STAGE;
    bool ok = (!has_ini || textfile_read(&ini, ini_path, error)) &&
              (!ini.text.size || strlen(ini.text.bytes) == ini.text.size ||
               FAIL(error, ERROR_INPUT, "%s holds NUL bytes: save it as UTF-8", ini_path)) &&
              read_name(&lookup, "user", "V5UserID", &preferences->user, error) &&
              read_name(&lookup, "computer", "ComputerID", &preferences->computer, error) &&
              read_choice(&lookup, "stages", "Stages", 1, &stages, error) &&
              read_choice(&lookup, "stop-after-factor", "StopAfterFactor", 2, &stop, error);
    preferences->has_stages = stages;
    preferences->stop = (StopAfterFactor)stop;
    textfile_clear(&ini);
    return ok;
}
