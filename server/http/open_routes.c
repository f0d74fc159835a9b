// Answering the requests that need no token.
#include "server/http/open_routes.h"

#include <microhttpd.h>
#include <string.h>

#include "common/base/version.h"
#include "server/http/assets.h"

#define DOWNLOADS "/downloads/"

// A monitor must not be kept waiting by the very trouble that it looks for.
static void answer_health(Request *request) {
    const char *trouble = http_trouble(request->server);
    if (trouble) request_refuse(request, 503, trouble);
    request_set_reply(request, 200, json_pack("{s:b}", "ok", true));
}

static void answer_about(Request *request) {
    const HttpConfig *config = &request->server->config;
    json_t *about =
        json_pack("{s:s?, s:s?, s:s?, s:s, s:b, s:o}", "title", config->title, "about",
                  config->about, "contact", config->contact, "version", DIVVY_VERSION, "private",
                  config->is_private, "downloads", downloads_list(config->downloads));
    request_set_document(request, "application/json", json_dumps(about, JSON_COMPACT));
    json_decref(about);
}

static void answer_download(Request *request) {
    const char *rest = request->path + strlen(DOWNLOADS);
    Text name = text_of("%.*s", (int)strcspn(rest, "?"), rest);
    MHD_http_unescape(name.text);
    Downloads *downloads = request->server->config.downloads;
    Guard *guard = &request->server->guard;
    Error error;
    if (!strcmp(name.text, "SHA256SUMS")) {
        request_set_document(request, "text/plain; charset=utf-8", downloads_checksums(downloads));
    } else if (!guard_begin_download(guard, request->address)) {
        request_refuse(request, 503, "too many downloads at once: try again soon");
    } else if ((request->file = downloads_open(downloads, name.text, &request->file_size, &error)) <
               0) {
        guard_end_download(guard, request->address);
        request_refuse(request, link_status_of(error.kind), error.message);
    } else {
        request->is_download = true;
        request_set_document(request, "application/octet-stream", NULL);
    }
}

bool request_answer_openly(Request *request) {
    Asset asset;
    if (!strcmp(request->path, "/healthz"))
        answer_health(request);
    else if (!strcmp(request->path, "/v1/about"))
        answer_about(request);
    else if (!strncmp(request->path, DOWNLOADS, strlen(DOWNLOADS)))
        answer_download(request);
    else if (!*request->path)
        request_refuse(request, 308, "the dashboard's address ends in a slash");
    else if (asset_find(request->path, &asset))
        request_set_document(request, asset.type, strdup(asset.text));
    return request->status;
}
