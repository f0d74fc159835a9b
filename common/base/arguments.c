// Parses a command line with getopt_long, and turns each mistake into an error that names the
// option.
#include "common/base/arguments.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/spelling.h"

// getopt_long returns 1 for a plain word, and FIRST_OPTION + i for known[i].
enum { PLAIN_WORD = 1, FIRST_OPTION = 256 };

static size_t find(const Arguments *arguments, const char *name) {
    size_t i = 0;
    while (i < arguments->known_count && strcmp(arguments->known[i]->name, name) != 0) i++;
    return i;
}

void arguments_allow(Arguments *arguments, const Option *options) {
    for (; options->name && arguments->known_count < ARGUMENTS_MAX_OPTIONS; options++)
        if (find(arguments, options->name) == arguments->known_count)
            arguments->known[arguments->known_count++] = options;
}

static bool refuse_unknown(const Arguments *arguments, const char *typed, Error *error) {
    if (typed[1] >= '0' && typed[1] <= '9')
        return FAIL(error, ERROR_INPUT, "negative number '%s' (try --help)",
                    text_excerpt(typed).text);
    const char *dashless = typed + strspn(typed, "-");
    Text name = slice_excerpt((Slice){dashless, strchrnul(dashless, '=')});
    Spelling spelling = {.typed = name.text};
    for (size_t i = 0; i < arguments->known_count; i++)
        spelling_offer(&spelling, arguments->known[i]->name);
    return FAIL(error, ERROR_INPUT, "unknown option '%s' (%s)", text_excerpt(typed).text,
                spelling_hint(&spelling, "--", "try --help").text);
}

// Records what getopt_long made of the word `typed`. A shortened name is refused, since a later
// release's new option could make it ambiguous.
static bool take_option(Arguments *arguments, int code, const char *typed, Error *error) {
    int index = (code >= FIRST_OPTION ? code : optopt) - FIRST_OPTION;
    const Option *option = index >= 0 ? arguments->known[index] : NULL;
    if (!option || strcspn(typed, "=") != strlen(option->name) + 2)
        return refuse_unknown(arguments, typed, error);
    if (!option->value && code < FIRST_OPTION)
        return FAIL(error, ERROR_INPUT, "--%s takes no value", option->name);
    if (option->value && (code < FIRST_OPTION || !*optarg || !strncmp(optarg, "--", 2)))
        return FAIL(error, ERROR_INPUT, "--%s needs a value: %s", option->name, option->value);
    if (arguments->given[index])
        return FAIL(error, ERROR_INPUT, "--%s is given twice", option->name);
    arguments->given[index] = option->value ? optarg : "";
    return true;
}

bool arguments_parse(Arguments *arguments, int argc, char **argv, Error *error) {
    struct option table[ARGUMENTS_MAX_OPTIONS + 1] = {{0}};
    for (size_t i = 0; i < arguments->known_count; i++) {
        const Option *option = arguments->known[i];
        table[i] = (struct option){option->name, option->value ? required_argument : no_argument,
                                   NULL, FIRST_OPTION + (int)i};
    }
    arguments->words = calloc((size_t)argc, sizeof *arguments->words);
    if (!arguments->words) return FAIL_MEMORY(error);
    optind = 0; // Zero makes getopt start afresh.
    for (int at = 1, code; (code = getopt_long(argc, argv, "-:", table, NULL)) != -1; at = optind) {
        if (code == PLAIN_WORD)
            arguments->words[arguments->word_count++] = optarg;
        else if (!take_option(arguments, code, argv[at], error))
            return false;
    }
    while (optind < argc) arguments->words[arguments->word_count++] = argv[optind++];
    return true;
}

const char *arguments_get(const Arguments *arguments, const char *name, const char *fallback) {
    size_t i = find(arguments, name);
    return i < arguments->known_count && arguments->given[i] ? arguments->given[i] : fallback;
}

bool arguments_has(const Arguments *arguments, const char *name) {
    return arguments_get(arguments, name, NULL) != NULL;
}

bool arguments_real(const Arguments *arguments, const char *name, Quantity quantity, double *value,
                    Error *error) {
    const char *text = arguments_get(arguments, name, NULL);
    if (!text) return true;
    char *end;
    *value = strtod(text, &end);
    return (end > text && (!*end || (quantity.suffix && !strcmp(end, quantity.suffix))) &&
            *value >= quantity.least && *value <= quantity.most) ||
           FAIL(error, ERROR_INPUT, "--%s must be %s, not '%s'", name, quantity.what,
                text_excerpt(text).text);
}

bool arguments_seconds(const Arguments *arguments, const char *name, double *value, Error *error) {
    const Quantity seconds = {"a number of seconds from 0.01 to 1e6", 0.01, 1e6, NULL};
    return arguments_real(arguments, name, seconds, value, error);
}

void arguments_clear(Arguments *arguments) {
    free(arguments->words);
}

const char *environment_value(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}
