// Puts the coordinator's reports on numbers into words, or into the rows of a CSV.
#include "cli/output/number.h"

#include <gmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/output/csv.h"
#include "common/protocol/reply.h"

// A factor or a bound may be longer than a Text. Whatever is not a decimal number reads as "?".
static const char *digits_of(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && *text && !text[strspn(text, "0123456789")] ? text : "?";
}

static bool has(const json_t *object, const char *key) {
    return json_is_string(json_object_get(object, key));
}

// A power of two is printed as one, since that is how bit levels are known.
static void print_bound(const char *digits) {
    mpz_t value;
    bool is_power = mpz_init_set_str(value, digits, 10) == 0 && mpz_popcount(value) == 1 &&
                    mpz_sizeinbase(value, 2) > 4;
    if (is_power)
        printf("2^%zu", mpz_sizeinbase(value, 2) - 1);
    else
        fputs(digits, stdout);
    mpz_clear(value);
}

void number_print_ranges(const json_t *ranges) {
    size_t i;
    const json_t *range;
    json_array_foreach (ranges, i, range) {
        const char *from = digits_of(range, "from");
        if (i) fputs(i + 1 < json_array_size(ranges) ? ", " : " and ", stdout);
        bool is_from_start = !from[1] && *from <= '2';
        if (!is_from_start) fputs("from ", stdout), print_bound(from);
        fputs(is_from_start ? "below " : " to ", stdout);
        print_bound(digits_of(range, "below"));
    }
}

// Prints a line for each row of the ranges that are given in k, and returns the other ranges.
static json_t *print_rows(const json_t *ranges, const char *words) {
    json_t *others = json_array();
    const json_t *row = NULL;
    size_t i;
    json_t *range;
    json_array_foreach (ranges, i, range) {
        if (!has(range, "k_from")) {
            json_array_append(others, range);
            continue;
        }
        if (!json_equal(row, json_object_get(range, "row")))
            printf("%s  %s %s = %.0f: k", row ? "\n" : "", words,
                   reply_text(range, "row_name").text, reply_number(range, "row"));
        printf(" %s:%s", digits_of(range, "k_from"), digits_of(range, "k_below"));
        row = json_object_get(range, "row");
    }
    if (row) putchar('\n');
    return others;
}

static void print_searched(const json_t *number) {
    json_t *ranges = print_rows(json_object_get(number, "searched"), "Searched for");
    const json_t *other = json_array_get(ranges, 0);
    if (json_array_size(ranges) > has(number, "searched_below") || has(other, "search")) {
        printf("  Ranges searched%s%s: ", has(other, "search") ? " by " : "",
               has(other, "search") ? reply_text(other, "search").text : "");
        number_print_ranges(ranges);
        putchar('\n');
    }
    json_decref(ranges);
}

static void print_depth(const json_t *number, const char *name, const char *words) {
    Text key = text_of("%s_below", name);
    if (has(number, key.text))
        printf("  %s below %s (%g bits)\n", words, digits_of(number, key.text),
               reply_number(number, text_of("%s_bits", name).text));
}

static void print_factor(const json_t *factor) {
    printf("  Factor %s, ", digits_of(factor, "factor"));
    if (json_is_true(json_object_get(factor, "imported")))
        fputs(has(factor, "found_at") ? "imported, and also " : "imported", stdout);
    if (has(factor, "found_at")) fputs("found ", stdout);
    if (has(factor, "volunteer"))
        printf("by %s on %s, ", reply_text(factor, "volunteer").text,
               reply_text(factor, "worker").text);
    puts(has(factor, "found_at") ? reply_text(factor, "found_at").text : "");
}

static Text headline(const json_t *number) {
    size_t factors = json_array_size(json_object_get(number, "factors"));
    bool is_searched = json_array_size(json_object_get(number, "searched"));
    if (json_is_true(json_object_get(number, "prime"))) return text_of("proved prime");
    if (!factors) return text_of(is_searched ? "searched, no factor" : "never searched");
    return text_of("%s%s", text_count((double)factors, "factor").text,
                   is_searched ? "" : ", never searched here");
}

void number_print(const json_t *number) {
    printf("%s: %s\n", reply_number_name(number).text, headline(number).text);
    size_t i;
    const json_t *item;
    json_array_foreach (json_object_get(number, "factors"), i, item) print_factor(item);
    print_depth(number, "searched", "Searched");
    print_searched(number);
    print_depth(number, "imported", "Imported as searched, and not checked,");
    json_decref(print_rows(json_object_get(number, "imported"), "Imported for"));
    const json_t *reached = json_object_get(number, "reached_below");
    if (!json_equal(reached, json_object_get(number, "searched_below")) &&
        !json_equal(reached, json_object_get(number, "imported_below")))
        print_depth(number, "reached", "With what was imported, done");
    json_array_foreach (json_object_get(number, "jobs_to_come"), i, item)
        printf("  To come: job %.0f (%s)%s\n", reply_number(item, "id"),
               reply_text(item, "title").text,
               strcmp(reply_text(item, "state").text, "paused") ? "" : ", which is paused");
}

// Writes all of the factors, or only those that were imported.
static void write_factors(FILE *cell, const json_t *number, bool imported) {
    size_t i, written = 0;
    const json_t *factor;
    json_array_foreach (json_object_get(number, "factors"), i, factor)
        if (!imported || json_is_true(json_object_get(factor, "imported")))
            fprintf(cell, "%s%s", written++ ? " " : "", digits_of(factor, "factor"));
}

static void write_ranges(FILE *cell, const json_t *number) {
    size_t i;
    const json_t *range;
    json_array_foreach (json_object_get(number, "searched"), i, range)
        if (has(range, "k_from"))
            fprintf(cell, "%s%s=%.0f;k=%s:%s", i ? " " : "", reply_text(range, "row_name").text,
                    reply_number(range, "row"), digits_of(range, "k_from"),
                    digits_of(range, "k_below"));
        else
            fprintf(cell, "%s%s:%s", i ? " " : "", digits_of(range, "from"),
                    digits_of(range, "below"));
}

static void write_bound(FILE *cell, const json_t *number, const char *key) {
    if (has(number, key)) fputs(digits_of(number, key), cell);
}

static bool print_row(const json_t *number, Error *error) {
    char *cells;
    size_t size;
    FILE *out = open_memstream(&cells, &size);
    if (!out) return FAIL_MEMORY(error);
    fputs(has(number, "number") ? json_string_value(json_object_get(number, "number")) : "?", out);
    fputc('\0', out), write_bound(out, number, "searched_below");
    fputc('\0', out), write_factors(out, number, false);
    fputc('\0', out), write_bound(out, number, "imported_below");
    fputc('\0', out), write_factors(out, number, true);
    fputc('\0', out), write_ranges(out, number);
    bool ok = fclose(out) == 0 || FAIL_MEMORY(error);
    for (const char *cell = cells; ok && cell <= cells + size; cell += strlen(cell) + 1)
        csv_print_cell(cell, cell + strlen(cell) < cells + size ? ',' : '\n');
    free(cells);
    return ok;
}

bool number_print_table(Link *link, int64_t job, Error *error) {
    Text path = job ? text_of("/v1/numbers?job=%lld&", (long long)job) : text_of("/v1/numbers?");
    for (Text from = {""};;) {
        json_t *page = link_get(link, text_of("%s%s", path.text, from.text).text, error);
        if (page && !*from.text)
            puts("number,searched_below,factors,imported_below,imported_factors,searched");
        const json_t *numbers = json_object_get(page, "numbers");
        bool ok = page, has_more = has(page, "next");
        for (size_t i = 0; ok && i < json_array_size(numbers); i++)
            ok = print_row(json_array_get(numbers, i), error);
        from = text_of("from=%s", reply_text(page, "next").text);
        json_decref(page);
        if (!ok || !has_more || ferror(stdout)) return ok;
    }
}
