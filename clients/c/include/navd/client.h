// A blocking client for navd, over the stream protocol. Requests and replies are the schema's
// protobuf-c messages, so every method of the daemon is reached through the same few functions.
//
// One thread at a time may use a client. It connects on first use, and again after a failure.
#pragma once

#include <nav/geometry.h>
#include <navd/v1/nav.pb-c.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct navd_client navd_client;

// A zeroed definition reaches the default address.
typedef struct {
    const char *address; // HOST:PORT or unix:PATH; NULL for 127.0.0.1:7420
    const char *token;   // a bearer token, or NULL
    uint32_t timeout_ms; // the deadline of each request, and of connecting; 0 for 30 seconds
} navd_client_def;

typedef struct {
    char code[32]; // as in the API, such as "not_found"; "unavailable" if the daemon is not there
    char message[480];
} navd_error;

// `def` may be NULL, and is copied. Returns NULL when out of memory.
navd_client *navd_client_create(const navd_client_def *def);
// `client` may be NULL. Requests that were never flushed are dropped.
void navd_client_destroy(navd_client *client);

// Why the last function to fail on this client did.
const navd_error *navd_client_error(const navd_client *client);

// Makes one request, such as "FindPath" with a Navd__V1__FindPathRequest, and waits for it.
// Returns that method's reply, which the caller passes to navd_free, or NULL on failure.
void *navd_call(navd_client *client, const char *method, const ProtobufCMessage *request);

// `reply` may be NULL.
void navd_free(void *reply);

// Pipelining. Requests take effect in the order sent. Each has exactly one answer, even if the
// connection is lost. Once that answer has been taken its id is given out again, so ids never pass
// the most requests that were out at once, and can index an array.

// Queues a request and returns its id, or 0 on failure. The queue leaves in one write, on
// navd_flush or when the client has to wait.
uint32_t navd_send(navd_client *client, const char *method, const ProtobufCMessage *request);

// As navd_send with no deadline, for a method that pushes events until it is cancelled.
uint32_t navd_subscribe(navd_client *client, const char *method, const ProtobufCMessage *request);

// Queues a cancel. The request is still answered: with "canceled", or as usual if it was too late.
void navd_cancel(navd_client *client, uint32_t id);

bool navd_flush(navd_client *client);

// Waits for the answer to one request, keeping others for later, and returns as navd_call does.
void *navd_wait(navd_client *client, uint32_t id);

typedef struct {
    uint32_t id;
    bool is_event; // the request stays open
    void *reply;   // for navd_free; NULL if the request failed, and navd_client_error says why
} navd_answer;

// Takes the next answer or event in order of arrival. Waits up to `wait_ms` for one: 0 only looks,
// and -1 waits as long as any request is open. Returns false if there is none.
bool navd_receive(navd_client *client, int wait_ms, navd_answer *answer);

// A place as a message, such as navd_place(nav_place_cell(3, 4)).
Navd__V1__Place navd_place(nav_place place);

#ifdef __cplusplus
}
#endif
