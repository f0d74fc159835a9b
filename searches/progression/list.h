// A job's list of exponents, each with the depth that it has reached and its known factors.
//
// As a job's input, a list is text with a line for each exponent, in ascending order. A line holds
// the exponent; "+" if it is the next prime after the line before, and otherwise "/"; the depth in
// bits, or 0; and each known factor after a space. So "67/0 193707721\n71+40\n" is a list.
#pragma once

#include "common/base/file.h"
#include "searches/progression/job.h"

enum { LIST_MOST_NUMBERS = 2000000, LIST_MOST_BYTES = 128 << 20, LIST_MOST_DIGITS = 1000 };

// A list as it is gathered from a file, in any order and with repeats. Zero it to start.
typedef struct {
    struct ListEntry {
        uint64_t p;
        uint32_t line;
        unsigned bits;
        char *factor; // An exponent with several factors has an entry for each. It may be NULL.
    } * items;
    size_t count, capacity;
} ListDraft;

// list.c writes and loads the input. An error of list_write names the file's line.
bool list_write(const Family *family, ListDraft *draft, Blob *input, Error *error);
void list_draft_clear(ListDraft *draft);
bool list_check_factor(const Search *search, uint64_t p, const mpz_t factor, Error *error);
extern const SearchLists PROGRESSION_LISTS;

// list_file.c reads what people save. list_parse overwrites the text, which must be UTF-8.
bool list_read(const Search *search, const char *path, Blob *input, Error *error);
bool list_parse(const Search *search, Bytes text, Blob *input, Error *error);

// list_cells.c reads the cells of one line into the draft. `bits` and `factors` may be empty.
typedef struct {
    char *exponent, *bits, *factors;
    uint32_t line;
} ListCells;
bool list_add_cells(const Search *search, ListDraft *draft, ListCells cells, Error *error);
char *list_trim(char *cell); // It drops the blanks at both ends.
