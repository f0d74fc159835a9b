// Reads a list of rows into a job's spec. The file has the forms that searches/progression/ reads,
// and a row's depth may be given as a value of k.
#include "searches/progression/list.h"

#include <string.h>

#include "common/math/number.h"
#include "common/protocol/wire.h"
#include "searches/wide/wide.h"

typedef struct {
    const WideFamily *family;
    bool is_listed[WIDE_ROWS];
    u128 depths[WIDE_ROWS];
    json_t *factors;
} Draft;

// A row with both kinds of depth takes the lesser, which claims less.
static bool read_depth(const WideFamily *family, uint64_t row, ListCells cells, u128 *depth,
                       Error *error) {
    const u128 most = (u128)1 << WIDE_K_BITS;
    const char *k = list_plain_number(cells.k);
    unsigned bits;
    *depth = 0;
    if (!list_read_bits(cells.bits, WIDE_BITS, &bits, error) ||
        !(list_is_blank(k) || number_parse_within(depth, k, "the depth of k", 0, most, error)))
        return false;
    const u128 at_level = LESSER(wide_k_at_level(family, row, bits), most);
    if (bits && (!*depth || at_level < *depth)) *depth = at_level;
    return true;
}

static bool add_factor(void *context, const char *text, Error *error) {
    Draft *draft = context;
    mpz_t factor;
    mpz_init(factor);
    uint64_t index;
    bool ok = wide_read_factor(draft->family, text, factor, &index, error);
    if (ok) wire_append(&draft->factors, json_string(text));
    if (!ok) list_explain_rounding(factor, error);
    mpz_clear(factor);
    return ok;
}

// Where a row is listed twice, the least depth that is given holds.
static bool add_cells(void *context, ListCells cells, Error *error) {
    Draft *draft = context;
    uint64_t row;
    u128 depth;
    if (!wide_read_row(draft->family, list_plain_number(cells.exponent), &row, error) ||
        !read_depth(draft->family, row, cells, &depth, error))
        return false;
    draft->is_listed[row] = true;
    if (depth && (!draft->depths[row] || depth < draft->depths[row])) draft->depths[row] = depth;
    return list_each_factor(cells.factors, add_factor, draft, error);
}

static bool write_draft(const Draft *draft, json_t *spec, Error *error) {
    json_t *rows = json_array(), *depths = json_object();
    bool ok = true;
    for (uint64_t row = 0; ok && row < WIDE_ROWS; row++) {
        if (!draft->is_listed[row]) continue;
        wire_append(&rows, json_string(number_text(row).text));
        ok = json_object_set_new(depths, number_text(row).text,
                                 json_string(number_text(draft->depths[row]).text)) == 0;
    }
    json_t *listed = json_pack("{s:o, s:o, s:O}", "exponents", rows, "depths", depths, "factors",
                               draft->factors);
    ok = ok && json_object_update(spec, listed) == 0;
    json_decref(listed);
    return ok || FAIL_MEMORY(error);
}

bool wide_list_read(const WideFamily *family, const char *path, json_t *spec, Error *error) {
    Draft draft = {.family = family, .factors = json_array()};
    const ListSink sink = {.add = add_cells,
                           .context = &draft,
                           .row_name = family->row_name,
                           .header = family->has_depth_in_k ? "N,k,factors" : "P,bits,factors",
                           .has_k = true,
                           .has_depth_in_k = family->has_depth_in_k};
    bool ok = list_read_cells(path, &sink, error) && write_draft(&draft, spec, error);
    json_decref(draft.factors);
    return ok;
}
