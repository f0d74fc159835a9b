// Counting connections, bytes and requests against their limits.
#include "server/http/guard.h"

#include <math.h>
#include <sodium.h>
#include <stdlib.h>

#include "common/base/clock.h"

enum { MOST_BODY_BYTES = 64 << 20, VOLUNTEER_BODY_BYTES = 8 << 20, SMALL_BODY_BYTES = 16 << 10 };
enum { BURST_SECONDS = 5, SURPLUS_SECONDS = 2 };

// A read counts as one more request for each half millisecond that it takes. At the default rate,
// that leaves one caller a tenth of a core. All callers with no token share an eighth.
enum { REQUESTS_PER_SECOND_READ = 2000, STRANGERS_DEBT_PER_COST = 8 };

enum { JOINS_IN_A_BURST = 20, SECONDS_PER_JOIN = 60 };
enum { DOWNLOADS_OF_AN_ADDRESS = 4, SLOWEST_BYTES_A_SECOND = 20000 };

void guard_init(Guard *guard) {
    pthread_mutex_init(&guard->lock, NULL);
    randombytes_buf(guard->secret, sizeof guard->secret);
}

static void begin_turn(const Guard *guard, Connection *connection, Turn turn) {
    double seconds = connection->is_surplus ? SURPLUS_SECONDS : guard->patience;
    connection->due = turn == TURN_SERVER ? HUGE_VAL : clock_seconds() + seconds;
    connection->can_be_told = turn == TURN_REQUEST && !guard->is_encrypted;
}

Connection *guard_connect(Guard *guard, int socket) {
    Connection *connection = malloc(sizeof *connection);
    if (!connection) return NULL;
    pthread_mutex_lock(&guard->lock);
    *connection = (Connection){.socket = socket,
                               .is_surplus = guard->connections >= guard->most_connections,
                               .before = guard->newest};
    begin_turn(guard, connection, TURN_IDLE);
    if (guard->newest) guard->newest->after = connection;
    guard->newest = connection;
    guard->connections += !connection->is_surplus;
    pthread_mutex_unlock(&guard->lock);
    return connection;
}

void guard_disconnect(Guard *guard, Connection *connection) {
    pthread_mutex_lock(&guard->lock);
    if (connection->before) connection->before->after = connection->after;
    *(connection->after ? &connection->after->before : &guard->newest) = connection->before;
    guard->connections -= !connection->is_surplus;
    pthread_mutex_unlock(&guard->lock);
    free(connection);
}

size_t guard_count_connections(Guard *guard) {
    pthread_mutex_lock(&guard->lock);
    size_t count = guard->connections;
    pthread_mutex_unlock(&guard->lock);
    return count;
}

void guard_turn(Guard *guard, Connection *connection, Turn turn) {
    pthread_mutex_lock(&guard->lock);
    begin_turn(guard, connection, turn);
    pthread_mutex_unlock(&guard->lock);
}

// libmicrohttpd times out only on silence, so a client that trickles bytes would keep its slot, and
// it cannot reply in the middle of a request. So the sweep writes to the sockets itself.
// libmicrohttpd announces a connection's end before it closes the socket, so every socket in the
// list is still open. An idle connection is closed without a word, since its client would take a
// 408 for the reply to its next request.
void guard_sweep(Guard *guard) {
    static const char refusal[] = "HTTP/1.1 408 Request Timeout\r\nConnection: close\r\n"
                                  "Content-Type: application/json\r\n\r\n"
                                  "{\"error\":\"the request took too long to arrive\"}";
    double now = clock_seconds();
    pthread_mutex_lock(&guard->lock);
    for (Connection *at = guard->newest; at; at = at->before) {
        if (at->due > now) continue;
        if (at->can_be_told)
            send(at->socket, refusal, sizeof refusal - 1, MSG_DONTWAIT | MSG_NOSIGNAL);
        shutdown(at->socket, SHUT_RDWR);
        at->due = HUGE_VAL;
    }
    pthread_mutex_unlock(&guard->lock);
}

bool guard_resize_body(Guard *guard, int64_t volunteer, size_t from, size_t to) {
    from -= LESSER(from, SMALL_BODY_BYTES), to -= LESSER(to, SMALL_BODY_BYTES);
    if (from == to) return true;
    size_t nobody = from, *own = volunteer ? &guard->bytes_of[volunteer % RATE_BUCKETS] : &nobody;
    pthread_mutex_lock(&guard->lock);
    bool fits = guard->body_bytes - from + to <= MOST_BODY_BYTES &&
                *own - from + to <= VOLUNTEER_BODY_BYTES;
    if (fits) guard->body_bytes += to - from, *own += to - from;
    pthread_mutex_unlock(&guard->lock);
    return fits;
}

// Accounts and addresses each have half of the buckets, so strangers cannot use up a volunteer's.
// An IPv6 address counts by its network, which one machine may have all of.
static size_t bucket_of(const Guard *guard, int64_t account, Address address) {
    const size_t half = RATE_BUCKETS / 2;
    if (account) return half + (size_t)account % half;
    const unsigned char *name = address.s6_addr + (IN6_IS_ADDR_V4MAPPED(&address) ? 8 : 0);
    uint64_t hash;
    crypto_shorthash((unsigned char *)&hash, name, sizeof address / 2, guard->secret);
    return hash % half;
}

// Each request costs some time, and a caller may be a few seconds in debt.
bool guard_allow_request(Guard *guard, int64_t account, Address address, double scale) {
    double now = clock_seconds(),
           *paid_until = &guard->paid_until[bucket_of(guard, account, address)];
    pthread_mutex_lock(&guard->lock);
    bool is_allowed = *paid_until < now + BURST_SECONDS;
    if (is_allowed) *paid_until = fmax(*paid_until, now) + 1 / (guard->request_rate * scale);
    pthread_mutex_unlock(&guard->lock);
    return is_allowed;
}

static void charge(Guard *guard, int64_t account, Address address, double requests) {
    double *paid_until = &guard->paid_until[bucket_of(guard, account, address)];
    pthread_mutex_lock(&guard->lock);
    *paid_until = fmax(*paid_until, clock_seconds()) + requests / guard->request_rate;
    pthread_mutex_unlock(&guard->lock);
}

void guard_charge_body(Guard *guard, int64_t account, Address address, size_t size, double scale) {
    size_t requests = size / SMALL_BODY_BYTES;
    if (requests) charge(guard, account, address, (double)requests / scale);
}

void guard_charge_read(Guard *guard, int64_t account, Address address, double seconds) {
    charge(guard, account, address, floor(seconds * REQUESTS_PER_SECOND_READ));
    pthread_mutex_lock(&guard->lock);
    if (!account)
        guard->strangers_paid_until =
            fmax(guard->strangers_paid_until, clock_seconds()) + seconds * STRANGERS_DEBT_PER_COST;
    pthread_mutex_unlock(&guard->lock);
}

bool guard_allow_stranger(Guard *guard) {
    pthread_mutex_lock(&guard->lock);
    bool is_allowed = guard->strangers_paid_until < clock_seconds() + BURST_SECONDS;
    pthread_mutex_unlock(&guard->lock);
    return is_allowed;
}

bool guard_allow_join(Guard *guard, Address address) {
    double now = clock_seconds(),
           *paid_until = &guard->joins_paid_until[bucket_of(guard, 0, address)];
    pthread_mutex_lock(&guard->lock);
    bool is_allowed = *paid_until <= now + (JOINS_IN_A_BURST - 1) * SECONDS_PER_JOIN;
    if (is_allowed) *paid_until = fmax(*paid_until, now) + SECONDS_PER_JOIN;
    pthread_mutex_unlock(&guard->lock);
    return is_allowed;
}

bool guard_begin_download(Guard *guard, Address address) {
    unsigned *own = &guard->downloads_of[bucket_of(guard, 0, address)];
    pthread_mutex_lock(&guard->lock);
    bool fits = *own < DOWNLOADS_OF_AN_ADDRESS && guard->downloads < MOST_DOWNLOADS &&
                guard->downloads <= guard->most_connections / 4;
    if (fits) ++*own, guard->downloads++;
    pthread_mutex_unlock(&guard->lock);
    return fits;
}

void guard_end_download(Guard *guard, Address address) {
    pthread_mutex_lock(&guard->lock);
    guard->downloads_of[bucket_of(guard, 0, address)]--, guard->downloads--;
    pthread_mutex_unlock(&guard->lock);
}

void guard_allow_for_size(Guard *guard, Connection *connection, uint64_t bytes) {
    pthread_mutex_lock(&guard->lock);
    connection->due += (double)bytes / SLOWEST_BYTES_A_SECOND;
    pthread_mutex_unlock(&guard->lock);
}
