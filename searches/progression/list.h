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

// list_cells.c reads the cells of one line into the draft. Any but the first may be empty.
typedef struct {
    char *exponent, *bits, *k, *factors;
    uint32_t line;
} ListCells;
bool list_add_cells(const Search *search, ListDraft *draft, ListCells cells, Error *error);
char *list_trim(char *cell); // It drops the blanks at both ends.

// Takes the lines of a list, one at a time.
typedef struct {
    bool (*add)(void *context, ListCells cells, Error *error);
    void *context;
    const char *row_name, *header; // Messages use these, as "exponent" and "exponent,bits,factors".
    bool has_k;                    // A column may give the depth as a value of k.
    bool has_depth_in_k;           // A heading such as "depth", which names no unit, means k.
} ListSink;

// The rest serves any search whose lists are saved in the same forms. list_read_cells is in
// list_file.c, and its errors name the file and the line. The others are in list_cells.c.
bool list_read_cells(const char *path, const ListSink *sink, Error *error);
char *list_plain_number(char *cell); // It undoes what a spreadsheet does to a whole number.
bool list_is_blank(const char *cell);
bool list_read_bits(char *cell, unsigned most, unsigned *bits, Error *error);

// Calls `add` for each factor in a cell. It must fail for a text that is not a true factor.
bool list_each_factor(char *cell, bool (*add)(void *context, const char *text, Error *error),
                      void *context, Error *error);

// Adds to the error about a wrong factor, if a spreadsheet seems to have rounded it.
void list_explain_rounding(const mpz_t factor, Error *error);
