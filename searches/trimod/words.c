// Reads what people type for a trimod job besides its options: a whole number such as 3^^4+2, which
// stands for --tower and --offset. It also rewrites a tower that only people should have to read.
#include <string.h>

#include "common/math/number.h"
#include "searches/trimod/trimod.h"

bool trimod_add_number(json_t *spec, const char *word, Error *error) {
    Tower tower;
    const char *offset;
    if (!tower_parse(&tower, word, &offset, error)) return false;
    const char *repeated = json_object_get(spec, "tower")               ? "tower"
                           : *offset && json_object_get(spec, "offset") ? "offset"
                                                                        : NULL;
    if (repeated)
        return FAIL(error, ERROR_INPUT, "'%s' has its own %s, so leave out --%s",
                    text_excerpt(word).text, repeated, repeated);
    return (json_object_set_new(spec, "tower", json_string(tower.text)) == 0 &&
            (!*offset || json_object_set_new(spec, "offset", json_string(offset)) == 0)) ||
           FAIL(error, ERROR_INPUT, "the offset is not valid UTF-8");
}

const char *trimod_remark(const json_t *spec) {
    if (!json_object_get(spec, "tower") || json_object_get(spec, "offset")) return NULL;
    return "The offset is " DEFAULT_OFFSET ", which is the default. Choose another with --offset.";
}

// A worker of release 0.2.0 reads only ^ and ^^, up to a height of 100. It is given the tower's
// entries, which have the same residues.
bool trimod_simplify_scan_spec(TrimodJob *job) {
    const Tower *tower = &job->tower;
    if (tower->height < TOWER_MAX_HEIGHT && !strstr(tower->text, "^^^")) return true;
    size_t top = tower->height - 1;
    while (top && tower->entries[top - 1] == tower->entries[top]) top--;
    char text[TOWER_TEXT_SIZE], *to = text;
    for (size_t i = 0; i <= top; i++)
        to = stpcpy(number_write(to, tower->entries[i]), i < top ? "^" : "^^");
    *number_write(to, tower->height - top) = '\0';
    return json_object_set_new(job->base.scan_spec, "tower", json_string(text)) == 0;
}
