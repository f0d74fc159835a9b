// Downloads a copy of the ledger, page by page, to a temporary file.
#include "cli/support/snapshot.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"

static bool fetch_page(Link *link, const Key *key, int descriptor, int64_t *offset, Error *error) {
    json_t *reply = connection_post(
        link, "/v1/snapshot-reads",
        json_pack("{s:s, s:I}", "snapshot", key->text, "offset", (json_int_t)*offset), error);
    BlobDraft page = {0};
    bool ok = reply && blob_draft_read(&page, reply, error) &&
              (blob_draft_is_whole(&page) ||
               FAIL(error, ERROR_NETWORK, "the reply is not a coordinator's")) &&
              (file_write_all(descriptor, (Bytes){(char *)page.blob.bytes, page.blob.size}) ||
               FAIL(error, ERROR_SYSTEM, "cannot keep a copy of the ledger in $TMPDIR: %s",
                    strerror(errno)));
    *offset += (int64_t)page.blob.size;
    blob_clear(&page.blob);
    json_decref(reply);
    return ok;
}

static bool fetch(Link *link, int descriptor, Error *error) {
    json_t *reply = connection_post(link, "/v1/snapshots", json_object(), error);
    Key key;
    int64_t size = 0;
    bool ok =
        reply && wire_key(reply, "snapshot", &key, error) && wire_id(reply, "size", &size, error);
    json_decref(reply);
    for (int64_t offset = 0; ok && offset < size;)
        ok = fetch_page(link, &key, descriptor, &offset, error);
    return ok;
}

Ledger *snapshot_open(const Context *context, Error *error) {
    const char *folder = environment_value("TMPDIR");
    Path path;
    Connection connection;
    if (!path_format(&path, error, "%s/divvy-XXXXXX", folder ? folder : "/tmp") ||
        !connection_open(&connection, context, true, error))
        return NULL;
    int descriptor = mkstemp(path.text);
    bool ok = descriptor >= 0
                  ? fetch(connection.link, descriptor, error)
                  : FAIL(error, ERROR_SYSTEM, "cannot make %s: %s", path.text, strerror(errno));
    connection_close(&connection);
    if (descriptor < 0) return NULL;
    close(descriptor);
    Ledger *ledger = ok ? ledger_open(path.text, false, context->searches, error) : NULL;
    unlink(path.text);
    return ledger;
}
