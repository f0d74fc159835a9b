// Reads a list of exponents from a file as people save it: one exponent a line, a CSV with a
// header, or a worktodo.txt. A line that cannot be read is an error, since a number that was passed
// over would never be searched.
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/encoding.h"
#include "searches/progression/list.h"

enum { MOST_CELLS = 256, MOST_TITLE_LINES = 20, NO_COLUMN = MOST_CELLS };

typedef enum { COLUMN_EXPONENT, COLUMN_BITS, COLUMN_K, COLUMN_FACTORS, COLUMN_OTHER } ColumnKind;

typedef struct {
    char *items[MOST_CELLS];
    size_t count;
} Cells;

typedef struct {
    const ListSink *sink;
    char *at;           // The next line begins here.
    uint32_t line;      // This is the number of the line that is being read.
    uint32_t next_line; // A quoted cell may hold line breaks, so this may be more than one higher.
    char separator;     // It is 0 in a file with no header.
    size_t columns[COLUMN_OTHER], column_count;
} Reader;

// Every line break becomes "\n".
static void unify_line_breaks(char *text) {
    char *to = text;
    for (; *text; text++)
        if (*text != '\r' || text[1] != '\n') *to++ = (char)(*text == '\r' ? '\n' : *text);
    *to = '\0';
}

static char *take_line(Reader *reader) {
    char *line = reader->at, *end = strchrnul(line, '\n');
    reader->at = end + (*end == '\n');
    *end = '\0';
    return line;
}

// Splits the record at `*at` in place, by the rules of CSV. Returns false if a quote is left open,
// or there are too many cells. A blank as the separator stands for any run of blanks.
static bool split(char **at, char separator, Cells *cells, uint32_t *line) {
    char *from = *at;
    cells->count = 0;
    for (char end = separator; end == separator && cells->count < MOST_CELLS;) {
        from += strspn(from, " ");
        char *to = cells->items[cells->count++] = from;
        bool is_quoted = *from == '"';
        for (from += is_quoted; *from && (is_quoted || (*from != separator && *from != '\n'));) {
            *line += *from == '\n';
            if (is_quoted && *from == '"' && *++from != '"')
                is_quoted = false;
            else
                *to++ = *from++;
        }
        if (is_quoted) return false;
        end = *from;
        from += end != '\0';
        *to = '\0';
        *at = from;
        if (end != separator) return true;
    }
    return false;
}

// The heading is in lower case, with only its letters and digits.
static bool names_k(const ListSink *sink, const char *heading) {
    static const char *const with_k[] = {"maxk", "lastk", "tok", "depthk", "limitk"};
    static const char *const depths[] = {"depth", "limit", "searched", "done", "factoredto"};
    if (!sink->has_k || strstr(heading, "bit") || !strncmp(heading, "known", 5)) return false;
    bool is_k = *heading == 'k';
    for (size_t i = 0; i < COUNT_OF(with_k); i++) is_k |= strstr(heading, with_k[i]) != NULL;
    for (size_t i = 0; i < COUNT_OF(depths); i++)
        is_k |= sink->has_depth_in_k && strstr(heading, depths[i]);
    return is_k;
}

static ColumnKind column_kind(const ListSink *sink, const char *heading) {
    static const char *const exponents[] = {"p", "n", "index", "number", "mersenne", "prime"};
    Text name = {""};
    for (size_t used = 0; *heading && used + 1 < sizeof name.text; heading++)
        if (isalnum((unsigned char)*heading))
            name.text[used++] = (char)tolower((unsigned char)*heading);
    for (size_t i = 0; i < COUNT_OF(exponents); i++)
        if (!strcmp(name.text, exponents[i])) return COLUMN_EXPONENT;
    const char *text = name.text;
    if (!strcmp(text, "exp") || !strncmp(text, "exponent", 8)) return COLUMN_EXPONENT;
    if (strstr(text, "count") || strstr(text, "date")) return COLUMN_OTHER;
    if (names_k(sink, text)) return COLUMN_K;
    if (strstr(text, "bit") || strstr(text, "depth") || strstr(text, "level") ||
        strstr(text, "factoredto") || !strcmp(text, "tf"))
        return COLUMN_BITS;
    return strstr(text, "factor") ? COLUMN_FACTORS : COLUMN_OTHER;
}

// Takes the line as the header if one of its cells, parted by `separator`, names the exponents.
// Returns false only if it is a header that cannot be used.
static bool try_header(Reader *reader, Slice line, char separator, Error *error) {
    char *copy = strndup(line.begin, (size_t)(line.end - line.begin)), *at = copy;
    if (!copy) return FAIL_MEMORY(error);
    Cells cells;
    uint32_t ignored = 0;
    size_t found[COLUMN_OTHER + 1] = {NO_COLUMN, NO_COLUMN, NO_COLUMN, NO_COLUMN, NO_COLUMN};
    bool ok = true, is_split = split(&at, separator, &cells, &ignored);
    for (size_t i = 0; is_split && i < cells.count; i++) {
        ColumnKind kind = column_kind(reader->sink, cells.items[i]);
        if (kind != COLUMN_OTHER && found[kind] != NO_COLUMN)
            ok = FAIL(error, ERROR_INPUT, "the columns '%s' and '%s' mean the same: remove one",
                      text_excerpt(cells.items[found[kind]]).text,
                      text_excerpt(cells.items[i]).text);
        found[kind] = i;
    }
    free(copy);
    // With blanks between its cells, a sentence could pass for a header.
    if (found[COLUMN_EXPONENT] == NO_COLUMN ||
        (separator == ' ' && found[COLUMN_OTHER] != NO_COLUMN))
        return true;
    reader->separator = separator, reader->column_count = cells.count;
    memcpy(reader->columns, found, sizeof reader->columns);
    return ok;
}

static bool is_assignment(const char *line) {
    return !strncasecmp(line, "Factor", 6) && line[6 + strspn(line + 6, " \t")] == '=';
}

static bool begins_with_number(const char *line) {
    line += strspn(line, " \t\"',;");
    return isdigit((unsigned char)line[isalpha((unsigned char)*line) ? 1 : 0]) ||
           is_assignment(line);
}

// Looks for a header, which may have a title above it. If there is one, the reader goes on below
// it.
static bool find_header(Reader *reader, Error *error) {
    const char *text = reader->at;
    Slice line;
    for (size_t number = 0; number < MOST_TITLE_LINES && text_next_line(&text, &line, &number) &&
                            !begins_with_number(line.begin);) {
        reader->line = (uint32_t)number;
        size_t length = (size_t)(line.end - line.begin);
        const char *separators = "\t;,| ";
        while (separators[1] && !memchr(line.begin, *separators, length)) separators++;
        bool is_one_word = !memchr(line.begin, *separators, length);
        if (!try_header(reader, line, (char)(is_one_word ? '\t' : *separators), error))
            return false;
        if (!reader->separator) continue;
        reader->at += text - reader->at;
        reader->next_line = reader->line + 1;
        break;
    }
    return true;
}

// A spreadsheet's #N/A or #DIV/0! stands where a number was, and must not pass for a comment.
static bool is_comment(const char *line) {
    if (*line != '#') return !strncmp(line, "//", 2);
    size_t letters = strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return !letters || !line[1 + letters] || !strchr("/!?", line[1 + letters]);
}

// Blank lines, comments and a worktodo.txt's "[Worker #1]" hold no number.
static bool is_quiet(const char *line) {
    line += strspn(line, " \t\r\f\x1a");
    const char *end = line + strspn(line, " \t,;\"");
    return !*end || *end == '\n' || is_comment(line) || !strncasecmp(line, "[Worker", 7);
}

static bool read_record(Reader *reader, ListCells *read, Error *error) {
    Cells cells;
    if (!split(&reader->at, reader->separator, &cells, &reader->next_line))
        return FAIL(error, ERROR_INPUT, "a quote is not closed, or there are over %d cells",
                    MOST_CELLS);
    char **wanted[] = {&read->exponent, &read->bits, &read->k, &read->factors};
    for (size_t kind = 0; kind < COLUMN_OTHER; kind++)
        if (reader->columns[kind] < cells.count) *wanted[kind] = cells.items[reader->columns[kind]];
    // Factors in the last column may run on without quotes.
    bool runs_on = reader->columns[COLUMN_FACTORS] + 1 == reader->column_count;
    for (size_t i = reader->column_count; i < cells.count; i++) {
        const char *cell = list_trim(cells.items[i]);
        if (!*cell) continue;
        if (!runs_on)
            return FAIL(error, ERROR_INPUT, "the cell '%s' lies past the header's last column",
                        text_excerpt(cell).text);
        char *end = strchr(read->factors, '\0');
        *end = ' ';
        memmove(end + 1, cell, strlen(cell) + 1);
    }
    return true;
}

// An assignment is Factor=[ID,]EXPONENT,FROM,TO[,"FACTORS"]. The job's range takes the place of TO.
static bool read_assignment(char *line, ListCells *read, Error *error) {
    char *at = strchr(line, '=') + 1;
    Cells cells;
    uint32_t ignored = 0;
    bool ok = split(&at, ',', &cells, &ignored);
    const char *key = ok ? list_trim(cells.items[0]) : "";
    size_t first = strlen(key) == 32 || !*key || !strcasecmp(key, "N/A") || !strcmp(key, "0");
    const char *to = ok && cells.count >= first + 3 ? list_trim(cells.items[first + 2]) : "";
    if (!*to || to[strspn(to, "0123456789.")] || cells.count > first + 4)
        return FAIL(error, ERROR_INPUT, "an assignment is written Factor=[ID,]EXPONENT,FROM,TO");
    read->exponent = cells.items[first], read->bits = cells.items[first + 1];
    if (cells.count > first + 3) read->factors = cells.items[first + 3];
    return true;
}

static bool read_bare_line(Reader *reader, ListCells *read, Error *error) {
    char *line = take_line(reader), *comment = strstr(line, "//");
    if (comment) *comment = '\0';
    if (*line != '#') *strchrnul(line, '#') = '\0';
    line = list_trim(line);
    if (is_assignment(line)) return read_assignment(line, read, error);
    if (strchr(line, '='))
        return FAIL(error, ERROR_INPUT, "'%s' is not trial factoring: keep only the Factor= lines",
                    text_excerpt(line).text);
    for (char *end = strchr(line, '\0'); end > line && strchr(",;\t\"", end[-1]);) *--end = '\0';
    read->exponent = line + strspn(line, ",;\t\"");
    return true;
}

static bool read_lines(Reader *reader, Error *error) {
    size_t numbers = 0;
    while (*reader->at) {
        reader->line = reader->next_line++;
        if (is_quiet(reader->at)) {
            take_line(reader);
            continue;
        }
        if (++numbers > LIST_MOST_NUMBERS)
            return FAIL(error, ERROR_INPUT, "a list may have %d numbers at most: split it",
                        LIST_MOST_NUMBERS);
        char none[] = "";
        ListCells cells = {none, none, none, none, reader->line};
        if (!(reader->separator ? read_record : read_bare_line)(reader, &cells, error))
            return false;
        bool has_columns = !reader->separator && strpbrk(cells.exponent, ",;\t ");
        if (reader->sink->add(reader->sink->context, cells, error)) continue;
        if (has_columns)
            error_set(error, error->kind, "%s. A file with columns needs a header, such as %s",
                      error->message, reader->sink->header);
        return false;
    }
    reader->line = 0;
    return numbers || FAIL(error, ERROR_INPUT, "it lists no %s", reader->sink->row_name);
}

static bool parse_cells(Bytes text, const ListSink *sink, Error *error) {
    if (strlen(text.bytes) != text.size)
        return FAIL(error, ERROR_INPUT, "it is not text: unpack it, or save it as CSV");
    unify_line_breaks(text.bytes);
    Reader reader = {.sink = sink, .at = text.bytes, .next_line = 1};
    bool ok = find_header(&reader, error) && read_lines(&reader, error);
    if (!ok && reader.line)
        error_set(error, error->kind, "line %" PRIu32 ": %s", reader.line, error->message);
    return ok;
}

static const char *name_of_file(const char *path) {
    return strcmp(path, "-") ? path : "standard input";
}

static bool blame_file(const char *path, Error *error) {
    return FAIL(error, error->kind, "%s%s %s", name_of_file(path),
                strncmp(error->message, "line", 4) ? ":" : ",", error->message);
}

bool list_read_cells(const char *path, const ListSink *sink, Error *error) {
    const char *name = name_of_file(path);
    Bytes text = {0};
    text.bytes = name != path ? file_read_stream(stdin, name, LIST_MOST_BYTES, &text.size, error)
                              : file_read(path, LIST_MOST_BYTES, &text.size, error);
    bool ok = text.bytes && encoding_decode(&text, name, error) &&
              (parse_cells(text, sink, error) || blame_file(path, error));
    free(text.bytes);
    return ok;
}

typedef struct {
    const Search *search;
    ListDraft draft;
} SearchDraft;

static bool add_to_draft(void *context, ListCells cells, Error *error) {
    SearchDraft *list = context;
    return list_add_cells(list->search, &list->draft, cells, error);
}

static ListSink sink_of(SearchDraft *list) {
    return (ListSink){.add = add_to_draft,
                      .context = list,
                      .row_name = list->search->family->row_name,
                      .header = "exponent,bits,factors"};
}

bool list_parse(const Search *search, Bytes text, Blob *input, Error *error) {
    SearchDraft list = {.search = search};
    const ListSink sink = sink_of(&list);
    bool ok =
        parse_cells(text, &sink, error) && list_write(search->family, &list.draft, input, error);
    list_draft_clear(&list.draft);
    return ok;
}

bool list_read(const Search *search, const char *path, Blob *input, Error *error) {
    SearchDraft list = {.search = search};
    const ListSink sink = sink_of(&list);
    bool ok = list_read_cells(path, &sink, error) &&
              (list_write(search->family, &list.draft, input, error) || blame_file(path, error));
    list_draft_clear(&list.draft);
    return ok;
}
