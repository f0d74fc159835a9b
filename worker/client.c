// Calls a coordinator over HTTP or HTTPS, with libcurl.
//
// Each call has a connection of its own. Calls are seconds apart, and idle connections would use up
// the coordinator's slots.
#include "worker/client.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/version.h"
#include "common/protocol/wire.h"
#include "worker/backoff.h"

enum { CONNECT_SECONDS = 10, CALL_SECONDS = 30, MAX_REPLY_BYTES = 16 << 20 };
enum { LONGEST_RETRY_AFTER = 300, READ_TRIES = 5 };

typedef struct {
    CURL *curl;
    struct curl_slist *headers;
    char *sent, *received;
    size_t size;
    bool has_nosniff; // The reply has the header that a coordinator puts on every reply.
    char fault[CURL_ERROR_SIZE];
} Exchange;

static size_t receive(char *bytes, size_t one, size_t size, void *argument) {
    (void)one;
    Exchange *exchange = argument;
    if (!size || exchange->size + size > MAX_REPLY_BYTES) return 0;
    char *grown = realloc(exchange->received, exchange->size + size);
    if (!grown) return 0;
    memcpy(grown + exchange->size, bytes, size);
    exchange->received = grown;
    exchange->size += size;
    return size;
}

static size_t receive_header(char *line, size_t one, size_t size, void *argument) {
    (void)one;
    static const char sought[] = "X-Content-Type-Options: nosniff";
    Exchange *exchange = argument;
    exchange->has_nosniff |= size >= strlen(sought) && !strncasecmp(line, sought, strlen(sought));
    return size;
}

static bool add_header(Exchange *exchange, const char *header) {
    struct curl_slist *longer = curl_slist_append(exchange->headers, header);
    if (longer) exchange->headers = longer;
    return longer;
}

// libcurl knows where the system that it was built on keeps its trusted certificates. A copy of
// libcurl that was carried to another system has to look for them.
static void find_issuers(CURL *curl) {
#if CURL_AT_LEAST_VERSION(7, 84, 0)
    static const char *const places[] = {"/etc/ssl/certs/ca-certificates.crt", // Debian, Arch
                                         "/etc/pki/tls/certs/ca-bundle.crt",   // Red Hat
                                         "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                                         "/etc/ssl/ca-bundle.pem", // SUSE
                                         "/etc/ssl/cert.pem"};
    char *built_in = NULL;
    curl_easy_getinfo(curl, CURLINFO_CAINFO, &built_in);
    if (!built_in || access(built_in, R_OK) == 0) return;
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (access(places[i], R_OK) == 0) {
            curl_easy_setopt(curl, CURLOPT_CAINFO, places[i]);
            return;
        }
#else
    (void)curl;
#endif
}

static bool prepare(Exchange *exchange, const Client *client, Call call) {
    char url[sizeof client->url + sizeof(Text)], authorization[sizeof(Token) + 32];
    snprintf(url, sizeof url, "%s%s", client->url, call.path);
    snprintf(authorization, sizeof authorization, "Authorization: Bearer %s", client->token.text);
    CURL *curl = exchange->curl = curl_easy_init();
    if (!curl || (*client->token.text && !add_header(exchange, authorization))) return false;
    if (call.body) {
        exchange->sent = wire_dump(call.body);
        if (!exchange->sent || !add_header(exchange, "Content-Type: application/json"))
            return false;
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, exchange->sent);
    }
    if (client->is_loopback) curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (*client->ca_file.text) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, client->ca_file.text);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    } else {
        find_issuers(curl);
    }
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L); // Do not wait for a name lookup that hangs.
#endif
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, exchange->headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "divvy/" DIVVY_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)CALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, exchange->fault);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, exchange);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, receive_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, exchange);
    return curl_easy_setopt(curl, CURLOPT_URL, url) == CURLE_OK;
}

// Does what curl_easy_perform does, which would look at the cancel flag only once a second.
static CURLcode perform(CURL *curl, const Flag *cancel) {
    CURLM *multi = curl_multi_init();
    if (!multi) return CURLE_OUT_OF_MEMORY;
    int running = curl_multi_add_handle(multi, curl) == CURLM_OK, left;
    while (running && !flag_is_raised(cancel) && curl_multi_perform(multi, &running) == CURLM_OK)
        if (running) curl_multi_poll(multi, NULL, 0, 100, NULL);
    const CURLMsg *message = curl_multi_info_read(multi, &left);
    CURLcode code = message ? message->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(multi, curl);
    curl_multi_cleanup(multi);
    return code;
}

// Returns the host that an http or https URL names, or nothing if the URL is not of that kind.
static Text host_of(const char *url) {
    CURLU *parts = curl_url();
    char *scheme = NULL, *host = NULL;
    bool ok = parts && curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK &&
              curl_url_get(parts, CURLUPART_SCHEME, &scheme, 0) == CURLUE_OK &&
              curl_url_get(parts, CURLUPART_HOST, &host, 0) == CURLUE_OK &&
              (!strcmp(scheme, "http") || !strcmp(scheme, "https"));
    const Text found = text_of("%s", ok ? host : "");
    curl_free(scheme);
    curl_free(host);
    curl_url_cleanup(parts);
    return found;
}

// A redirect is never followed, since the token would go wherever it points. If it points to the
// same route at another address, the coordinator has moved. That is final for a client that has
// never had an answer, as its address was mistyped. A worker in mid-search outlasts a passing slip
// in the proxy's settings, and any client outlasts a captive portal.
static void explain_redirect(const Client *client, Call call, long status, const char *location,
                             Error *error) {
    char target[sizeof client->url];
    text_copy_clean(target, sizeof target, location);
    target[strcspn(target, "?#")] = '\0';
    const size_t length = strlen(target), route = strcspn(call.path, "?");
    const bool is_same_route =
        length > route && !strncmp(target + length - route, call.path, route);
    const bool is_same_host = !strcmp(host_of(target).text, host_of(client->url).text);
    if (is_same_route && (is_same_host || status == 301 || status == 308))
        error_set(error, flag_is_raised(&client->has_answered) ? ERROR_NETWORK : ERROR_DENIED,
                  "%s redirects to %.*s: if that is the coordinator, give it as --server",
                  client->url, (int)(length - route), target);
    else
        error_set(error, ERROR_NETWORK, "%s redirects to %s, which may be a page to log in on",
                  client->url, target);
}

// Only a coordinator's own refusal is final. Any other is a proxy's, and may clear up. Some proxies
// refuse in JSON too, so a refusal that would stop a worker must also have a coordinator's header.
static void explain_refusal(const Exchange *exchange, const Client *client, long status,
                            const json_t *reply, Error *error) {
    const char *message = json_string_value(json_object_get(reply, "error"));
    const bool is_about_access = status == 401 || status == 403;
    if (message && (exchange->has_nosniff || !is_about_access) && json_object_size(reply) == 1)
        error_set(error, link_error_of(status), "%s refused: %s", client->url, message);
    else
        error_set(error, ERROR_NETWORK, "%s did not answer as a coordinator does (HTTP %ld%s%s)",
                  client->url, status, message ? ": " : "",
                  message ? text_excerpt(message).text : "");
    if (error->kind == ERROR_DENIED && *client->token.text && client->token_source)
        error_set(error, ERROR_DENIED, "%s (the token came from %s)", error->message,
                  client->token_source);
}

static json_t *interpret(const Exchange *exchange, Client *client, Call call, Error *error) {
    long status = 0;
    curl_easy_getinfo(exchange->curl, CURLINFO_RESPONSE_CODE, &status);
    json_t *reply = exchange->size ? wire_parse(exchange->received, exchange->size, error) : NULL;
    if (reply && status == 200) return flag_set(&client->has_answered, true), reply;
    char *location = NULL;
    curl_easy_getinfo(exchange->curl, CURLINFO_REDIRECT_URL, &location);
    if (location)
        explain_redirect(client, call, status, location, error);
    else
        explain_refusal(exchange, client, status, reply, error);
    curl_off_t wait = 0;
    curl_easy_getinfo(exchange->curl, CURLINFO_RETRY_AFTER, &wait);
    if (wait > BACKOFF_SILENT_SECONDS)
        error_set(error, error->kind, "%s, and asks for a pause of %s", error->message,
                  text_duration((double)wait).text);
    error->retry_seconds = (double)LESSER(GREATER(wait, 0), LONGEST_RETRY_AFTER);
    json_decref(reply);
    return NULL;
}

static json_t *explain(const Exchange *exchange, const Client *client, CURLcode code,
                       Error *error) {
    const char *cause = *exchange->fault ? exchange->fault : curl_easy_strerror(code);
    if (code == CURLE_PEER_FAILED_VERIFICATION)
        return FAIL_NULL(error, ERROR_NETWORK,
                         "cannot trust the certificate of %s: %s (check this machine's date, or "
                         "name the issuer with --ca-file)",
                         client->url, cause);
    return FAIL_NULL(error, ERROR_NETWORK, "cannot reach the coordinator at %s: %s", client->url,
                     cause);
}

static json_t *call_once(Client *client, Call call, Error *error) {
    Exchange exchange = {0};
    CURLcode code = prepare(&exchange, client, call) ? perform(exchange.curl, call.cancel)
                                                     : CURLE_OUT_OF_MEMORY;
    json_t *reply = code == CURLE_OK ? interpret(&exchange, client, call, error)
                                     : explain(&exchange, client, code, error);
    curl_easy_cleanup(exchange.curl);
    curl_slist_free_all(exchange.headers);
    free(exchange.sent);
    free(exchange.received);
    return reply;
}

// A GET waits and tries again if it is asked for a brief pause, so that a long list is not cut
// short. A POST is left to its caller, who has other things to attend to meanwhile.
static json_t *call_over_http(Link *link, Call call, Error *error) {
    for (int tries = 1;; tries++) {
        json_t *reply = call_once((Client *)link, call, error);
        if (reply || call.body || error->retry_seconds == 0 || !backoff_is_brief(error) ||
            tries == READ_TRIES)
            return reply;
        clock_sleep(error->retry_seconds);
    }
}

static bool names_loopback(const char *host) {
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1) return ntohl(address.s_addr) >> 24 == 127;
    return !strcmp(host, "localhost") || !strcmp(host, "[::1]");
}

bool client_init(Client *client, const char *url, Error *error) {
    *client = (Client){.link.call = call_over_http};
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return FAIL(error, ERROR_SYSTEM, "cannot start libcurl");
    size_t length = (size_t)snprintf(client->url, sizeof client->url, "%s%s",
                                     strstr(url, "://") ? "" : "http://", url);
    const Text host = host_of(client->url);
    bool ok = *host.text && length < sizeof client->url && !strpbrk(url, "?#@");
    client->is_loopback = ok && names_loopback(host.text);
    while (ok && client->url[length - 1] == '/') client->url[--length] = '\0';
    // A URL with a query or a user may hold a secret, so the error does not quote it.
    return ok || FAIL(error, ERROR_INPUT, "the server '%s' is not a URL like http://HOST:8423",
                      strpbrk(url, "?@") ? "..." : text_excerpt(url).text);
}

bool client_trust(Client *client, const char *ca_file, Error *error) {
    return access(ca_file, R_OK) == 0 ? path_format(&client->ca_file, error, "%s", ca_file)
                                      : file_fail_to_read(ca_file, error);
}
