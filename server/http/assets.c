// Finding a file of the dashboard by its path. The Makefile writes their table, dashboard.inc.
#include "server/http/assets.h"

#include <string.h>

static const struct {
    const char *path;
    const unsigned char *text;
} FILES[] = {
#include "dashboard.inc"
};

static const char *type_of(const char *path) {
    const char *ending = strrchr(path, '.');
    return !strcmp(ending, ".html")  ? "text/html; charset=utf-8"
           : !strcmp(ending, ".css") ? "text/css; charset=utf-8"
           : !strcmp(ending, ".svg") ? "image/svg+xml"
                                     : "text/javascript; charset=utf-8";
}

bool asset_find(const char *path, Asset *asset) {
    size_t length = strcspn(path, "?");
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        const char *served = strcmp(FILES[i].path, "/dashboard/index.html") ? FILES[i].path : "/";
        if (strncmp(served, path, length) != 0 || served[length]) continue;
        *asset = (Asset){type_of(FILES[i].path), (const char *)FILES[i].text};
        return true;
    }
    return false;
}
