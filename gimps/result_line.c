// Writes a result line with its keys in mfaktc's order and spacing, and reads one back.
#include "gimps/result_line.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static uLong add_text(uLong sum, const char *text) {
    return crc32_z(sum, (const Bytef *)text, strlen(text));
}

static uLong add_list(uLong sum, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++)
        sum = add_text(add_text(sum, i ? "," : ""), json_string_value(json_array_get(list, i)));
    return sum;
}

// Version 1 of the checksum is the CRC-32 of 16 values joined by semicolons. Trial factoring has no
// FFT length and no error code, so those two values are empty.
static uLong checksum(const ResultLine *self) {
    const char *const labels[] = {self->name, self->version,      self->kernel,   self->details,
                                  self->os,   self->architecture, self->timestamp};
    uLong sum = add_text(0, text_of("%" PRIu64 ";TF;", self->levels.p).text);
    sum = add_list(add_text(add_list(sum, self->factors), ";"), self->known);
    sum = add_text(
        sum, text_of(";%u;%u;%d;;", self->levels.lo, self->levels.hi, self->is_complete).text);
    for (size_t i = 0; i < COUNT_OF(labels); i++) sum = add_text(add_text(sum, ";"), labels[i]);
    return sum;
}

static bool put(FILE *out, const char *before, const json_t *value) {
    fputs(before, out);
    return json_dumpf(value, out, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY) == 0;
}

static bool put_text(FILE *out, const char *before, const char *text) {
    json_t *value = json_string(text);
    bool ok = put(out, before, value);
    json_decref(value);
    return ok;
}

static bool put_line(FILE *out, const ResultLine *self) {
    bool has_factors = json_array_size(self->factors);
    fprintf(out,
            "{\"exponent\":%" PRIu64 ", \"worktype\":\"TF\", \"status\":\"%s\", \"bitlo\":%u, "
            "\"bithi\":%u, \"rangecomplete\":%s",
            self->levels.p, has_factors ? "F" : "NF", self->levels.lo, self->levels.hi,
            self->is_complete ? "true" : "false");
    return (!has_factors || put(out, ", \"factors\":", self->factors)) &&
           (!json_array_size(self->known) || put(out, ", \"known-factors\":", self->known)) &&
           put_text(out, ", \"program\":{\"name\":", self->name) &&
           put_text(out, ", \"version\":", self->version) &&
           put_text(out, ", \"kernel\":", self->kernel) &&
           put_text(out, ", \"details\":", self->details) &&
           put_text(out, "}, \"timestamp\":", self->timestamp) &&
           (!*self->user || put_text(out, ", \"user\":", self->user)) &&
           (!*self->computer || put_text(out, ", \"computer\":", self->computer)) &&
           (!*self->id || put_text(out, ", \"aid\":", self->id)) &&
           put_text(out, ", \"os\":{\"os\": ", self->os) &&
           put_text(out, ", \"architecture\": ", self->architecture) &&
           fprintf(out, "}, \"checksum\":{\"version\":1, \"checksum\":\"%08lX\"}}",
                   checksum(self)) > 0;
}

char *result_line_write(const ResultLine *self) {
    char *line = NULL;
    size_t size;
    FILE *out = open_memstream(&line, &size);
    if (!out) return NULL;
    bool ok = put_line(out, self);
    if (fclose(out) == 0 && ok) return line;
    free(line);
    return NULL;
}

json_t *result_line_read(ResultLine *self, const char *line, Error *error) {
    json_t *json = json_loads(line, 0, NULL), *factors = NULL;
    json_int_t p;
    int lo, hi, is_complete;
    const char *id = "";
    if (json_unpack(json, "{s:I, s:i, s:i, s:b, s?o, s?s}", "exponent", &p, "bitlo", &lo, "bithi",
                    &hi, "rangecomplete", &is_complete, "factors", &factors, "aid", &id) != 0) {
        json_decref(json);
        return FAIL_NULL(error, ERROR_SYSTEM, "the ledger holds a damaged result line: %s",
                         text_excerpt(line).text);
    }
    *self = (ResultLine){.levels = {(uint64_t)p, (unsigned)lo, (unsigned)hi},
                         .is_complete = is_complete,
                         .factors = factors,
                         .id = id};
    return json;
}
