// The help pages. Each is printed from the tables of commands, searches and options, and is meant
// to fit a screen of 80 columns and 24 lines.
#pragma once

#include "cli/command.h"

void help_print_overview(FILE *file, const Command *const *commands, size_t count,
                         SearchTable searches);
void help_print_command(const Command *command, SearchTable searches);

// Prints the search's arguments for `command`, and the command's own options if `has_options`.
void help_print_search(const Command *command, const Search *search, bool has_options);
