// The program starts here. It finds the command that the first word names, parses that command's
// options, prints help and errors, and chooses the exit status.
#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "searches/table.h"
#include "worker/worker.h"

static const Command *const COMMANDS[] = {
    &COMMAND_RUN,      &COMMAND_SERVE,  &COMMAND_ADD,   &COMMAND_WORK,  &COMMAND_GIMPS,
    &COMMAND_BATCH,    &COMMAND_STATUS, &COMMAND_JOB,   &COMMAND_TOKEN, &COMMAND_AUDIT,
    &COMMAND_BACKUP,   &COMMAND_EXPORT, &COMMAND_CHECK, &COMMAND_ORDER, &COMMAND_DEVICES,
    &COMMAND_SELFTEST, &COMMAND_BENCH,
};

static void print_options(const Option *option) {
    for (; option && option->name; option++)
        printf("  --%-20s %s\n",
               text_of("%s %s", option->name, option->value ? option->value : "").text,
               option->help);
}

static void print_searches(SearchTable searches) {
    for (size_t i = 0; i < searches.count; i++) {
        const Search *search = searches.items[i];
        printf("\nSEARCH: %s %s\n  %s\n", search->name, search->command.usage,
               search->command.summary);
        print_options(search->command.options);
    }
    puts("\nRanges A:B include A and stop short of B. Numbers may be typed 1000000, 1,000,000,\n"
         "1_000_000, 1e6, 10^6 or 2^20.");
}

static void print_overview(SearchTable searches) {
    puts("divvy splits a search for divisors among GPUs, and checks that every part was "
         "searched.\n\n"
         "Usage: divvy COMMAND [--help]\n       divvy --version\n");
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        printf("  %-9s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    print_searches(searches);
    puts("\nTry: divvy run mersenne 67 --bits 1:40");
}

static void print_help(const Command *command, SearchTable searches) {
    printf("Usage: divvy %s %s\n\n%s\n\n", command->name, command->usage, command->summary);
    print_options(command->options);
    if (command->takes_search) print_searches(searches);
}

static bool is_help(const char *word) {
    return !strcmp(word, "--help") || !strcmp(word, "-h");
}

static bool run_command(const Command *command, Context *context, int argc, char **argv,
                        Error *error) {
    for (int i = 1; i < argc; i++)
        if (is_help(argv[i])) return print_help(command, context->searches), true;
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

static bool dispatch(Context *context, int argc, char **argv, Error *error) {
    if (argc < 2) return FAIL(error, ERROR_INPUT, "no command given (try divvy --help)");
    if (!strcmp(argv[1], "--version")) return puts(worker_build().text), true;
    bool wants_help = is_help(argv[1]) || !strcmp(argv[1], "help");
    if (wants_help && argc == 2) return print_overview(context->searches), true;
    const char *name = argv[1 + wants_help];
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(COMMANDS[i]->name, name) != 0) continue;
        if (wants_help) return print_help(COMMANDS[i], context->searches), true;
        return run_command(COMMANDS[i], context, argc - 1, argv + 1, error);
    }
    return FAIL(error, ERROR_INPUT, "unknown command '%s' (try divvy --help)",
                text_excerpt(name).text);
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
