// Prints the help pages. The man page and bash completion are made from them, by the scripts in
// deploy/package/, which set $COLUMNS so high that no line is wrapped.
#include "cli/help.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_COLUMNS = 80, FEWEST_COLUMNS = 40, USAGE_INDENT = 13, OPTION_INDENT = 25 };

// Prints `head` and then `text`, which is broken between words and goes on at `indent`.
static void print_wrapped(FILE *file, const char *head, int indent, const char *text) {
    const char *setting = environment_value("COLUMNS");
    long columns = setting ? strtol(setting, NULL, 10) : 0, used = fprintf(file, "%s", head);
    if (columns < FEWEST_COLUMNS) columns = USUAL_COLUMNS;
    for (const char *gap = ""; *text; text += strspn(text, " "), gap = " ") {
        int length = (int)strcspn(text, " ");
        if (*gap && used + 1 + length > columns)
            used = fprintf(file, "\n%*s", indent, "") - 1, gap = "";
        used += fprintf(file, "%s%.*s", gap, length, text);
        text += length;
    }
    fputc('\n', file);
}

static void print_options(const Option *option) {
    for (; option && option->name; option++) {
        Text form = text_of("%s %s", option->name, option->value ? option->value : "");
        print_wrapped(stdout, text_of("  --%-20s ", form.text).text, OPTION_INDENT, option->help);
    }
}

void help_print_overview(FILE *file, const Command *const *commands, size_t count,
                         SearchTable searches) {
    fputs("divvy splits a search for divisors among GPUs, and checks every part.\n"
          "Usage: divvy COMMAND ... | divvy help COMMAND | divvy help SEARCH | divvy -V\n",
          file);
    for (size_t i = 0; i < count; i++)
        print_wrapped(file, text_of("  %-9s ", commands[i]->name).text, 12, commands[i]->summary);
    print_wrapped(file, "SEARCH: ", 8, search_names(searches).text);
    fprintf(file, "Example: divvy run %s\n", COMMAND_RUN.example);
}

void help_print_command(const Command *command, SearchTable searches) {
    print_wrapped(stdout, text_of("Usage: divvy %s ", command->name).text, USAGE_INDENT,
                  command->usage);
    print_wrapped(stdout, "", 0, command->summary);
    if (command->options) putchar('\n');
    print_options(command->options);
    if (command->takes_search)
        printf("\nSEARCH: one of these. For its arguments, see divvy %s SEARCH --help.\n",
               command->name);
    for (size_t i = 0; command->takes_search && i < searches.count; i++)
        print_wrapped(stdout, text_of("  %-17s ", searches.items[i]->name).text, 20,
                      searches.items[i]->command.summary);
    // The list of searches leaves no room on the screen for a blank line.
    if (command->example)
        printf("%sExample: divvy %s %s\n", command->takes_search ? "" : "\n", command->name,
               command->example);
}

void help_print_search(const Command *command, const Search *search, bool has_options) {
    print_wrapped(stdout, text_of("Usage: divvy %s %s ", command->name, search->name).text,
                  USAGE_INDENT, search->command.usage);
    print_wrapped(stdout, "", 0, search->command.summary);
    print_wrapped(stdout, "", 0, search->command.details);
    if (has_options || search->command.options->name) putchar('\n');
    print_options(search->command.options);
    if (has_options) print_options(command->options);
    printf("Example: divvy %s %s %s\n", command->name, search->name, search->command.example);
}
