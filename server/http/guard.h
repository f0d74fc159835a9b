// The limits that keep one caller from using up the server's connections, time, memory or request
// rate. Threads may share a guard.
#pragma once

#include <pthread.h>

#include "common/base/random.h"
#include "server/http/proxy.h"

typedef struct Connection Connection;
struct Connection {
    int socket;
    bool is_surplus;  // The server was full, and keeps the connection only to say so.
    bool can_be_told; // A request has begun and has no reply yet, so a 408 can be its reply.
    double due;
    Connection *before, *after;
};

enum { RATE_BUCKETS = 4096, MOST_DOWNLOADS = 64 };

typedef struct {
    size_t most_connections;
    double patience;     // A request has this many seconds to arrive, and a reply to be taken.
    double request_rate; // Each caller may make this many requests a second.
    bool is_encrypted;

    pthread_mutex_t lock; // The lock guards the members below, and the connections.
    Connection *newest;
    size_t connections, body_bytes;
    unsigned char secret[16];
    double paid_until[RATE_BUCKETS];
    double strangers_paid_until; // Callers with no token share this allowance for their reads.
    size_t bytes_of[RATE_BUCKETS];
    double joins_paid_until[RATE_BUCKETS];
    unsigned downloads, downloads_of[RATE_BUCKETS];
} Guard;

// The caller has filled in the first four members, and zeroed the rest.
void guard_init(Guard *guard);

Connection *guard_connect(Guard *guard, int socket); // It returns NULL if memory ran out.
void guard_disconnect(Guard *guard, Connection *connection);
size_t guard_count_connections(Guard *guard);

// Starts the clock for the client's next step. No clock runs during the server's turn.
typedef enum { TURN_IDLE, TURN_REQUEST, TURN_SERVER, TURN_REPLY } Turn;
void guard_turn(Guard *guard, Connection *connection, Turn turn);

// Ends the connections whose time is up.
void guard_sweep(Guard *guard);

// Accounts for a body that grows or shrinks, and returns false if there is no room. A small body is
// free. Large ones share an allowance, of which each volunteer may use a part. `volunteer` is 0 for
// the operator.
bool guard_resize_body(Guard *guard, int64_t volunteer, size_t from, size_t to);

// Counts a request against an account or, if that is 0, an address. `scale` multiplies the rate.
bool guard_allow_request(Guard *guard, int64_t account, Address address, double scale);

// Counts a large body against its sender, as so many more requests.
void guard_charge_body(Guard *guard, int64_t account, Address address, size_t size, double scale);

// Counts the processor time of a read against its caller, as so many more requests.
void guard_charge_read(Guard *guard, int64_t account, Address address, double seconds);

// Says whether callers with no token have left any of the processor time that they share.
bool guard_allow_stranger(Guard *guard);

// Counts a try at joining against an address, and returns false if it has had too many.
bool guard_allow_join(Guard *guard, Address address);

// Counts a download against the few that may go on at once, and returns false if there is no room.
bool guard_begin_download(Guard *guard, Address address);
void guard_end_download(Guard *guard, Address address);

// Gives the client time to take a long reply, at the speed of a slow line.
void guard_allow_for_size(Guard *guard, Connection *connection, uint64_t bytes);
