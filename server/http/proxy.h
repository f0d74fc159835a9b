// Reverse proxies in front of the server: whose request it is, and which path it asks for.
#pragma once

#include <netinet/in.h>

#include "common/base/error.h"
#include "common/base/text.h"

// An IPv4 address is kept in its IPv6 form, ::ffff:A.B.C.D.
typedef struct in6_addr Address;

enum { MOST_PROXIES = 32 };

typedef struct {
    struct Network {
        Address address;
        unsigned bits;
    } trusted[MOST_PROXIES];
    size_t trusted_count;
    const char *prefix; // The proxy passes on paths that begin with this, as "/divvy".
    size_t prefix_length;
} Proxies;

// `trusted` lists addresses and networks with commas between. Both arguments may be NULL. `prefix`
// must outlive the proxies.
bool proxies_read(Proxies *proxies, const char *trusted, const char *prefix, Error *error);

Address address_of(const struct sockaddr *peer);

// Returns the address that a request from `peer` is counted against, given its X-Forwarded-For
// header.
Address proxies_caller(const Proxies *proxies, Address peer, const char *forwarded);

// Returns the prefix, with a slash after it.
Text proxies_home(const Proxies *proxies);

// Returns the path without the prefix, if it has that. The bare prefix gives an empty path.
const char *proxies_path(const Proxies *proxies, const char *path);
