// Reading --trusted-proxy and --prefix, and applying them to a request.
#include "server/http/proxy.h"

#include <arpa/inet.h>
#include <string.h>

#include "common/math/number.h"

enum { MAPPED_BITS = 96 }; // This many bits come before an IPv4 address in its IPv6 form.

static Address map_four(struct in_addr four) {
    Address address = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(address.s6_addr + MAPPED_BITS / 8, &four, sizeof four);
    return address;
}

Address address_of(const struct sockaddr *peer) {
    if (peer->sa_family == AF_INET) return map_four(((const struct sockaddr_in *)peer)->sin_addr);
    return peer->sa_family == AF_INET6 ? ((const struct sockaddr_in6 *)peer)->sin6_addr
                                       : in6addr_any;
}

// Returns how many bits the address was written with, or 0 if the text is none.
static unsigned read_address(Address *address, const char *begin, const char *end) {
    while (begin < end && (*begin == ' ' || *begin == '\t')) begin++;
    while (end > begin && (end[-1] == ' ' || end[-1] == '\t')) end--;
    Text text = text_of("%.*s", (int)(end - begin), begin);
    struct in_addr four;
    if (inet_pton(AF_INET, text.text, &four) == 1) return *address = map_four(four), 32;
    return inet_pton(AF_INET6, text.text, address) == 1 ? 128 : 0;
}

static bool read_network(struct Network *network, const char *begin, const char *end) {
    const char *slash = memchr(begin, '/', (size_t)(end - begin));
    unsigned width = read_address(&network->address, begin, slash ? slash : end);
    u128 bits = width;
    const char *rest = slash ? slash + 1 : end;
    if (!width || (slash && !number_read_decimal(&rest, &bits)) || bits > width) return false;
    network->bits = 128 - width + (unsigned)bits;
    return rest + strspn(rest, " ") == end;
}

bool proxies_read(Proxies *proxies, const char *trusted, const char *prefix, Error *error) {
    *proxies = (Proxies){.prefix = prefix ? prefix : ""};
    for (const char *at = trusted, *end; at; at = *end ? end + 1 : NULL) {
        end = strchrnul(at, ',');
        if (proxies->trusted_count == MOST_PROXIES)
            return FAIL(error, ERROR_INPUT, "--trusted-proxy takes %d networks at most",
                        MOST_PROXIES);
        if (!read_network(&proxies->trusted[proxies->trusted_count++], at, end))
            return FAIL(error, ERROR_INPUT,
                        "--trusted-proxy '%s' is not a list of addresses, as in "
                        "127.0.0.1,::1,10.0.0.0/8",
                        text_excerpt(trusted).text);
    }
    if (!prefix) return true;
    size_t length = strspn(prefix, "/-._~0123456789abcdefghijklmnopqrstuvwxyz"
                                   "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (*prefix != '/' || prefix[length] || strstr(prefix, "//") || length > 100)
        return FAIL(error, ERROR_INPUT, "--prefix '%s' is not a short, plain path, as in /divvy",
                    text_excerpt(prefix).text);
    proxies->prefix_length = length - (prefix[length - 1] == '/');
    return true;
}

static bool is_trusted(const Proxies *proxies, const Address *address) {
    for (size_t i = 0; i < proxies->trusted_count; i++) {
        const struct Network *network = &proxies->trusted[i];
        const uint8_t *ours = network->address.s6_addr, *theirs = address->s6_addr;
        unsigned whole = network->bits / 8, odd = network->bits % 8;
        if (!memcmp(ours, theirs, whole) && (!odd || !((ours[whole] ^ theirs[whole]) >> (8 - odd))))
            return true;
    }
    return false;
}

// Each proxy appends the address that it was called from. So the header is read from its end, and
// only for as long as its writer is trusted: the rest is the caller's own invention.
Address proxies_caller(const Proxies *proxies, Address peer, const char *forwarded) {
    const char *end = forwarded + strlen(forwarded);
    while (end > forwarded && is_trusted(proxies, &peer)) {
        const char *comma = memrchr(forwarded, ',', (size_t)(end - forwarded));
        Address earlier;
        if (!read_address(&earlier, comma ? comma + 1 : forwarded, end)) break;
        peer = earlier;
        end = comma ? comma : forwarded;
    }
    return peer;
}

Text proxies_home(const Proxies *proxies) {
    return text_of("%.*s/", (int)proxies->prefix_length, proxies->prefix);
}

const char *proxies_path(const Proxies *proxies, const char *path) {
    size_t length = proxies->prefix_length;
    bool has_prefix =
        length && !strncmp(path, proxies->prefix, length) && (!path[length] || path[length] == '/');
    return has_prefix ? path + length : path;
}
