// Start here for cli/, the command line. A new command is one file in commands/, its name in the
// `extern` list below, and a row in the table in main.c.
//
//     main.c      finds the command, parses its options, and chooses the exit status
//     help.c      prints the help pages
//     commands/   one small file for each command
//     support/    what commands set up with: shared options, a link to a coordinator, signals
//     output/     what commands print with: answers, tables, the progress bar and CSV
#pragma once

#include "common/base/log.h"
#include "searches/search.h"

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_BAD_INPUT = 2, EXIT_UNDECIDED = 3 };

#define DEFAULT_LEDGER "divvy.db"
#define DEFAULT_ADDRESS "127.0.0.1:8423"

typedef struct {
    Arguments arguments;
    SearchTable searches;
    Log log;
    int exit_status; // A command sets this if it has more to say than success or failure.
} Context;

typedef struct {
    const char *name, *usage;
    const char *summary; // This has up to 68 characters, so that the list of commands fits.
    const char *example; // These are the words after the command's name.
    // The table ends with OPTIONS_END, or is NULL if the command has no options.
    const Option *options;
    size_t least_words, most_words;
    bool takes_search; // The command's words name a search, which brings options of its own.
    bool (*run)(Context *context, Error *error);
} Command;

extern const Command COMMAND_RUN, COMMAND_SERVE, COMMAND_ADD, COMMAND_WORK, COMMAND_STATUS,
    COMMAND_SHOW, COMMAND_CHECK, COMMAND_ORDER, COMMAND_DEVICES, COMMAND_SELFTEST, COMMAND_BENCH,
    COMMAND_JOB, COMMAND_TOKEN, COMMAND_JOIN, COMMAND_AUDIT, COMMAND_BACKUP, COMMAND_EXPORT,
    COMMAND_BATCH, COMMAND_GIMPS;

// These are the options that several commands have.
// clang-format off
#define OPTION_DEVICE {"device", "D", "auto (GPUs, else cores), gpu[:N], opencl[:N] or cpu[:N]"}
#define OPTION_KERNEL {"kernel", "NAME", "use this kernel where it applies (default: the fastest)"}
#define OPTION_MAX_TEMPERATURE {"max-temperature", "CELSIUS", "rest a GPU while it is hotter than this"}
#define OPTION_GENTLE {"gentle", NULL, "leave room for a desktop: rest the GPU, yield the CPU"}
#define OPTION_JSON {"json", NULL, "print one JSON object"}
#define OPTION_SERVER {"server", "URL", "the coordinator ($DIVVY_SERVER, or else " DEFAULT_ADDRESS ")"}
#define OPTION_TOKEN_FILE {"token-file", "FILE", "a file that holds the token (default: $DIVVY_TOKEN)"}
#define OPTION_CA_FILE {"ca-file", "FILE", "trust only this PEM file (default: $DIVVY_CA_FILE)"}
#define OPTION_LEDGER_TO_READ {"ledger", "FILE", "the ledger, in use or not (default: " DEFAULT_LEDGER ")"}
#define OPTION_LEDGER_DIRECTLY {"ledger", "FILE", "use this ledger directly, with no coordinator"}
#define OPTION_ON_FACTOR {"on-factor", "PROGRAM", "run PROGRAM NUMBER FACTOR for each new factor"}
#define OPTION_ON_FACTOR_SECONDS {"on-factor-seconds", "S", "how long one such run may take (default: 60)"}
#define OPTION_LOG_LEVEL {"log-level", "LEVEL", "the least to log: info (default), warning or error"}
#define OPTION_LOG_FORMAT {"log-format", "FORMAT", "text (default), or json for one object a line"}
#define OPTION_USER {"user", "NAME", "the PrimeNet user to name in result lines"}
#define OPTION_COMPUTER {"computer", "NAME", "the computer to name in them"}
#define OPTIONS_END {NULL, NULL, NULL}
// clang-format on
