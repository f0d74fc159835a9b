// The program starts here. It finds the command that the first word names, parses that command's
// options, prints errors, and chooses the exit status.
#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "cli/help.h"
#include "common/base/spelling.h"
#include "searches/table.h"
#include "worker/worker.h"

static const Command *const COMMANDS[] = {
    &COMMAND_RUN,   &COMMAND_SERVE,   &COMMAND_ADD,      &COMMAND_JOIN,   &COMMAND_WORK,
    &COMMAND_GIMPS, &COMMAND_BATCH,   &COMMAND_STATUS,   &COMMAND_SHOW,   &COMMAND_JOB,
    &COMMAND_TOKEN, &COMMAND_AUDIT,   &COMMAND_BACKUP,   &COMMAND_EXPORT, &COMMAND_CHECK,
    &COMMAND_ORDER, &COMMAND_DEVICES, &COMMAND_SELFTEST, &COMMAND_BENCH,
};

static bool is_help(const char *word) {
    return !strcmp(word, "--help") || !strcmp(word, "-h");
}

// If one of the words names a search, the help is that search's.
static void print_help(const Command *command, SearchTable searches, int argc, char **argv) {
    const Search *search = NULL;
    Error unknown;
    for (int i = 1; command->takes_search && !search && i < argc; i++)
        search = search_find(searches, argv[i], &unknown);
    if (search)
        help_print_search(command, search, true);
    else
        help_print_command(command, searches);
}

static bool run_command(const Command *command, Context *context, int argc, char **argv,
                        Error *error) {
    for (int i = 1; i < argc; i++)
        if (is_help(argv[i])) return print_help(command, context->searches, argc, argv), true;
    Arguments *arguments = &context->arguments;
    if (command->options) arguments_allow(arguments, command->options);
    for (size_t i = 0; command->takes_search && i < context->searches.count; i++)
        arguments_allow(arguments, context->searches.items[i]->command.options);
    if (!arguments_parse(arguments, argc, argv, error) ||
        !log_read_options(&context->log, arguments, error))
        return false;
    if (arguments->word_count > command->most_words)
        return FAIL(error, ERROR_INPUT, "unexpected '%s' (usage: divvy %s %s)",
                    text_excerpt(arguments->words[command->most_words]).text, command->name,
                    command->usage);
    if (arguments->word_count < command->least_words)
        return FAIL(error, ERROR_INPUT, "too few arguments (usage: divvy %s %s)", command->name,
                    command->usage);
    return command->run(context, error);
}

// A search's name in the place of a command most likely lacks `run` before it.
static bool refuse_command(SearchTable searches, int argc, char **argv, Error *error) {
    Spelling spelling = {.typed = argv[0]};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) spelling_offer(&spelling, COMMANDS[i]->name);
    spelling_offer(&spelling, "help");
    spelling_offer(&spelling, "--help");
    spelling_offer(&spelling, "--version");
    const char *command = spelling.nearest;
    for (size_t i = 0; i < searches.count; i++) spelling_offer(&spelling, searches.items[i]->name);
    Text meant = text_of("run %s", spelling.nearest ? spelling.nearest : "");
    for (int i = 1; i < argc; i++) meant = text_of("%s %s", meant.text, text_excerpt(argv[i]).text);
    if (spelling.nearest != command) spelling.nearest = meant.text;
    Text hint = spelling_hint(&spelling, "divvy ", "try divvy --help");
    return FAIL(error, ERROR_INPUT, "unknown command '%s' (%s)", text_excerpt(argv[0]).text,
                hint.text);
}

static bool dispatch(Context *context, int argc, char **argv, Error *error) {
    bool wants_help = argc > 1 && (is_help(argv[1]) || !strcmp(argv[1], "help"));
    argc -= 1 + wants_help, argv += 1 + wants_help;
    if (argc < 1) {
        help_print_overview(wants_help ? stdout : stderr, COMMANDS, COUNT_OF(COMMANDS),
                            context->searches);
        context->exit_status = wants_help ? EXIT_DONE : EXIT_BAD_INPUT;
        return true;
    }
    if (!strcmp(*argv, "--version") || !strcmp(*argv, "-V") || !strcmp(*argv, "version"))
        return puts(worker_build().text), true;
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(COMMANDS[i]->name, *argv) != 0) continue;
        if (wants_help) return print_help(COMMANDS[i], context->searches, argc, argv), true;
        return run_command(COMMANDS[i], context, argc, argv, error);
    }
    const Search *search = search_find(context->searches, *argv, error);
    if (search && (wants_help || is_help(argv[argc - 1])))
        return help_print_search(&COMMAND_RUN, search, false), true;
    return refuse_command(context->searches, argc, argv, error);
}

int main(int argc, char **argv) {
    Context context = {.searches = searches_all()};
    Error error = {0};
    bool ok = (sodium_init() >= 0 || FAIL(&error, ERROR_SYSTEM, "cannot start libsodium")) &&
              dispatch(&context, argc, argv, &error) &&
              ((fflush(stdout) == 0 && !ferror(stdout)) ||
               FAIL(&error, ERROR_SYSTEM, "cannot write the output: %s", strerror(errno)));
    arguments_clear(&context.arguments);
    if (ok) return context.exit_status;
    if (context.log.style == LOG_JSON)
        log_line(&context.log, LOG_ERROR, "%s", error.message);
    else
        fprintf(stderr, "divvy: %s\n", error.message);
    if (context.exit_status) return context.exit_status;
    return error.kind == ERROR_NETWORK || error.kind == ERROR_SYSTEM ? EXIT_FAILED : EXIT_BAD_INPUT;
}
