// Finds a batch's unit and result files among the files and folders that a user names.
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/list.h"
#include "worker/offline/files.h"

// Returns the path's length without its ending .unit or .result, or 0 if it has neither.
static int stem_length(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && (!strcmp(ending, ".unit") || !strcmp(ending, ".result")) ? (int)(ending - path)
                                                                              : 0;
}

static bool add_pair(FilePairs *pairs, const char *path, Error *error) {
    Path unit, result;
    if (!path_format(&unit, error, "%.*s.unit", stem_length(path), path) ||
        !path_format(&result, error, "%.*s.result", stem_length(path), path))
        return false;
    FilePair pair = {strdup(unit.text), strdup(result.text)};
    if (pair.unit && pair.result && LIST_PUSH(pairs, pair)) return true;
    free(pair.unit);
    free(pair.result);
    return FAIL_MEMORY(error);
}

// Hidden files are passed over: macOS leaves a ._NAME beside each file that it copies to a stick.
static bool add_path(FilePairs *pairs, const char *path, Error *error) {
    DIR *folder = opendir(path);
    if (!folder && errno != ENOTDIR) return file_fail_to_read(path, error);
    if (!folder)
        return stem_length(path) ? add_pair(pairs, path, error)
                                 : FAIL(error, ERROR_INPUT,
                                        "the name %s ends in neither .unit nor .result", path);
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    bool ok = true;
    Path inside;
    for (const struct dirent *entry; ok && (entry = readdir(folder));)
        if (*entry->d_name != '.' && stem_length(entry->d_name))
            ok = path_format(&inside, error, "%s%s%s", path, slash, entry->d_name) &&
                 add_pair(pairs, inside.text, error);
    closedir(folder);
    return ok;
}

static int compare(const void *a, const void *b) {
    return strcmp(((const FilePair *)a)->unit, ((const FilePair *)b)->unit);
}

bool file_pairs_find(FilePairs *pairs, const char *const *paths, size_t count, Error *error) {
    *pairs = (FilePairs){0};
    for (size_t i = 0; i < count; i++)
        if (!add_path(pairs, paths[i], error)) return false;
    if (!pairs->count)
        return FAIL(error, ERROR_INPUT, "there is no .unit or .result file in %s", paths[0]);
    qsort(pairs->items, pairs->count, sizeof *pairs->items, compare);
    size_t kept = 1;
    for (FilePair *pair = pairs->items + 1; pair < pairs->items + pairs->count; pair++)
        if (compare(pair, &pairs->items[kept - 1]) != 0)
            pairs->items[kept++] = *pair;
        else
            free(pair->unit), free(pair->result);
    pairs->count = kept;
    return true;
}

void file_pairs_clear(FilePairs *pairs) {
    for (size_t i = 0; i < pairs->count; i++)
        free(pairs->items[i].unit), free(pairs->items[i].result);
    free(pairs->items);
}
