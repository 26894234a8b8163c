// Requests to frames, and frames to answers.
#include "client.h"

#include <navd/v1/stream.pb-c.h>
#include <stdlib.h>
#include <string.h>

static const char PREAMBLE[] = "\0navd/1\n";

enum { PREAMBLE_SIZE = sizeof PREAMBLE - 1, LENGTH_SIZE = sizeof(uint32_t) };
enum { DEFAULT_TIMEOUT_MS = 30000, LONGEST_TIMEOUT_MS = 1 << 30 };
// The daemon reports a missed deadline itself. One that is silent this much longer is given up.
enum { GRACE_MS = 1000 };

navd_client *navd_client_create(const navd_client_def *def) {
    navd_client_def given = def ? *def : (navd_client_def){0};
    navd_client *client = calloc(1, sizeof *client);
    if (!client) return NULL;
    client->channel.socket = -1;
    client->arrived_end = &client->arrived;
    if (given.timeout_ms > LONGEST_TIMEOUT_MS) given.timeout_ms = LONGEST_TIMEOUT_MS;
    client->timeout_ms = given.timeout_ms ? (int)given.timeout_ms : DEFAULT_TIMEOUT_MS;
    client->address = strdup(given.address ? given.address : "127.0.0.1:7420");
    client->token = strdup(given.token ? given.token : "");
    if (client->address && client->token) return client;
    navd_client_destroy(client);
    return NULL;
}

const navd_error *navd_client_error(const navd_client *client) {
    return &client->error;
}

void navd_free(void *reply) {
    protobuf_c_message_free_unpacked(reply, NULL);
}

static void queue_answer(navd_client *client, pending_call *done) {
    if (!done->answer.is_event) {
        id_slot *slot = &client->slots[done->answer.id];
        slot->open = NULL;
        client->open_count--;
        client->deadline_count -= slot->has_deadline;
    }
    done->next = NULL;
    *client->arrived_end = done;
    client->arrived_end = &done->next;
}

// Answers every open request with the client's error.
static void disconnect(navd_client *client) {
    navd_channel_close(&client->channel);
    client->has_preamble = false;
    for (uint32_t id = 1; id < client->slot_count; id++) {
        pending_call *open = client->slots[id].open;
        if (!open) continue;
        open->error = client->error;
        queue_answer(client, open);
    }
}

static void release_id(navd_client *client, uint32_t id) {
    client->slots[id] = (id_slot){.next_id = client->unused_id};
    client->unused_id = id;
}

// Removes the arrival that `link` points to.
static navd_answer take(navd_client *client, pending_call **link) {
    pending_call *done = *link;
    navd_answer answer = done->answer;
    *link = done->next;
    if (!done->next) client->arrived_end = link;
    if (!answer.is_event) release_id(client, answer.id);
    if (!answer.reply) client->error = done->error;
    free(done);
    return answer;
}

void navd_client_destroy(navd_client *client) {
    if (!client) return;
    disconnect(client);
    while (client->arrived) navd_free(take(client, &client->arrived).reply);
    free(client->slots);
    free(client->address);
    free(client->token);
    free(client);
}

static bool fail_protocol(navd_client *client) {
    return navd_fail(&client->error, "unavailable", "%s does not speak navd's stream protocol",
                     client->address);
}

static pending_call *find_open(const navd_client *client, uint32_t id) {
    return id < client->slot_count ? client->slots[id].open : NULL;
}

static bool accept_frame(navd_client *client, const Navd__V1__ServerFrame *frame) {
    pending_call *done = find_open(client, frame->id);
    if (frame->kind_case == NAVD__V1__SERVER_FRAME__KIND_ERROR) {
        navd_fail(done ? &done->error : &client->error, frame->error->code, "%s",
                  frame->error->message);
        if (done) queue_answer(client, done);
        return done != NULL;
    }
    if (!done) return fail_protocol(client);
    bool is_event = frame->kind_case == NAVD__V1__SERVER_FRAME__KIND_EVENT;
    ProtobufCBinaryData bytes = is_event ? frame->event : frame->reply;
    void *reply = protobuf_c_message_unpack(done->reply_type, NULL, bytes.len, bytes.data);
    if (!reply) return fail_protocol(client);
    if (is_event && !(done = malloc(sizeof *done))) {
        navd_free(reply);
        return navd_fail_memory(&client->error);
    }
    done->answer = (navd_answer){frame->id, is_event, reply};
    queue_answer(client, done);
    return true;
}

static bool accept_input(navd_client *client) {
    byte_queue *in = &client->channel.input;
    if (!client->has_preamble) {
        if (in->end - in->start < PREAMBLE_SIZE) return true;
        if (memcmp(in->data + in->start, PREAMBLE, PREAMBLE_SIZE) != 0)
            return fail_protocol(client);
        in->start += PREAMBLE_SIZE;
        client->has_preamble = true;
    }
    while (in->end - in->start >= LENGTH_SIZE) {
        uint32_t size;
        memcpy(&size, in->data + in->start, LENGTH_SIZE);
        if (in->end - in->start - LENGTH_SIZE < size) break;
        Navd__V1__ServerFrame *frame =
            navd__v1__server_frame__unpack(NULL, size, in->data + in->start + LENGTH_SIZE);
        in->start += LENGTH_SIZE + size;
        bool ok = frame ? accept_frame(client, frame) : fail_protocol(client);
        navd_free(frame);
        if (!ok) return false;
    }
    return true;
}

// Writes what it can, and waits up to `wait_ms` (-1: no limit) for something to happen.
static bool try_transfer(navd_client *client, int64_t wait_ms) {
    if (!navd_channel_write(&client->channel, &client->error)) return false;
    int64_t give_up_at = client->channel.last_activity_ms + client->timeout_ms + GRACE_MS;
    int64_t time_left = give_up_at - navd_now_ms();
    if (client->deadline_count && (wait_ms < 0 || time_left < wait_ms))
        wait_ms = time_left < 0 ? 0 : time_left;
    channel_result result = navd_channel_read(&client->channel, (int)wait_ms, &client->error);
    if (result == CHANNEL_LOST) return false;
    if (result == CHANNEL_QUIET)
        return !client->deadline_count || navd_now_ms() < give_up_at ||
               navd_fail(&client->error, "unavailable", "navd at %s has been silent for %d ms",
                         client->address, client->timeout_ms + GRACE_MS);
    return accept_input(client);
}

static bool transfer_bytes(navd_client *client, int64_t wait_ms) {
    if (try_transfer(client, wait_ms)) return true;
    disconnect(client);
    return false;
}

static bool queue_frame(navd_client *client, const Navd__V1__ClientFrame *frame) {
    size_t size = navd__v1__client_frame__get_packed_size(frame);
    byte_queue *out = &client->channel.output;
    uint8_t *space = size <= INT32_MAX ? navd_queue_reserve(out, LENGTH_SIZE + size) : NULL;
    if (!space) return navd_fail_memory(&client->error);
    memcpy(space, &(uint32_t){(uint32_t)size}, LENGTH_SIZE);
    out->end += LENGTH_SIZE + navd__v1__client_frame__pack(frame, space + LENGTH_SIZE);
    return true;
}

static bool queue_request(navd_client *client, Navd__V1__ClientFrame *frame,
                          const ProtobufCMessage *request) {
    uint8_t small[512];
    size_t size = protobuf_c_message_get_packed_size(request);
    uint8_t *bytes = size <= sizeof small ? small : malloc(size);
    if (!bytes) return navd_fail_memory(&client->error);
    frame->request = (ProtobufCBinaryData){protobuf_c_message_pack(request, bytes), bytes};
    bool ok = queue_frame(client, frame);
    frame->request = (ProtobufCBinaryData){0};
    if (bytes != small) free(bytes);
    return ok;
}

// The token goes in a frame that cancels no request, because such a frame is small and has no
// answer.
static bool queue_token(navd_client *client) {
    Navd__V1__ClientFrame frame = NAVD__V1__CLIENT_FRAME__INIT;
    frame.id = 1;
    frame.cancel = true;
    frame.token = client->token;
    return queue_frame(client, &frame);
}

static bool open_stream(navd_client *client) {
    channel *c = &client->channel;
    uint8_t *space = navd_queue_reserve(&c->output, PREAMBLE_SIZE);
    if (!space) return navd_fail_memory(&client->error);
    if (!navd_channel_open(c, client->address, client->timeout_ms, &client->error)) return false;
    memcpy(space, PREAMBLE, PREAMBLE_SIZE);
    c->output.end += PREAMBLE_SIZE;
    if (!*client->token || queue_token(client)) return true;
    navd_channel_close(c);
    return false;
}

static bool have_unused_id(navd_client *client) {
    if (client->unused_id) return true;
    uint32_t first = client->slot_count ? client->slot_count : 1, count = 2 * first;
    id_slot *slots = realloc(client->slots, count * sizeof *slots);
    if (!slots) return false;
    slots[0] = (id_slot){0};
    client->slots = slots;
    client->slot_count = count;
    for (uint32_t id = count - 1; id >= first; id--) release_id(client, id);
    return true;
}

static const ProtobufCMethodDescriptor *find_method(navd_client *client, const char *name,
                                                    const ProtobufCMessage *request) {
    const ProtobufCMethodDescriptor *method =
        protobuf_c_service_descriptor_get_method_by_name(&navd__v1__nav__descriptor, name);
    if (method && method->input == request->descriptor) return method;
    if (method)
        navd_fail(&client->error, "invalid_argument", "%s takes an initialised %s", name,
                  method->input->c_name);
    else
        navd_fail(&client->error, "unimplemented", "unknown method \"%s\"", name);
    return NULL;
}

static uint32_t open_request(navd_client *client, pending_call *open, bool has_deadline) {
    uint32_t id = client->unused_id;
    client->unused_id = client->slots[id].next_id;
    client->slots[id] = (id_slot){.open = open, .is_used = true, .has_deadline = has_deadline};
    open->answer = (navd_answer){.id = id};
    client->open_count++;
    if (has_deadline && !client->deadline_count) navd_channel_expect(&client->channel);
    client->deadline_count += has_deadline;
    return id;
}

static uint32_t send_request(navd_client *client, const char *name, const ProtobufCMessage *request,
                             int timeout_ms) {
    const ProtobufCMethodDescriptor *method = find_method(client, name, request);
    if (!method || (client->channel.socket < 0 && !open_stream(client))) return 0;
    pending_call *open = have_unused_id(client) ? malloc(sizeof *open) : NULL;
    Navd__V1__ClientFrame frame = NAVD__V1__CLIENT_FRAME__INIT;
    frame.id = client->unused_id;
    frame.method = (char *)name;
    frame.timeout_ms = (uint32_t)timeout_ms;
    if (open && queue_request(client, &frame, request)) {
        open->reply_type = method->output;
        return open_request(client, open, timeout_ms > 0);
    }
    free(open);
    navd_fail_memory(&client->error);
    return 0;
}

uint32_t navd_send(navd_client *client, const char *method, const ProtobufCMessage *request) {
    return send_request(client, method, request, client->timeout_ms);
}

uint32_t navd_subscribe(navd_client *client, const char *method, const ProtobufCMessage *request) {
    return send_request(client, method, request, 0);
}

void navd_cancel(navd_client *client, uint32_t id) {
    Navd__V1__ClientFrame frame = NAVD__V1__CLIENT_FRAME__INIT;
    frame.id = id;
    frame.cancel = true;
    if (find_open(client, id)) queue_frame(client, &frame);
}

bool navd_flush(navd_client *client) {
    const byte_queue *out = &client->channel.output;
    while (out->start < out->end) {
        if (!navd_channel_write(&client->channel, &client->error)) {
            disconnect(client);
            return false;
        }
        if (out->start < out->end && !transfer_bytes(client, -1)) return false;
    }
    return true;
}

void *navd_wait(navd_client *client, uint32_t id) {
    if (id >= client->slot_count || !client->slots[id].is_used) {
        // An id of 0 comes from a send that failed, and has left its error.
        if (id) navd_fail(&client->error, "invalid_argument", "no request has the id %u", id);
        return NULL;
    }
    while (find_open(client, id)) transfer_bytes(client, -1);
    pending_call **link = &client->arrived;
    while ((*link)->answer.id != id || (*link)->answer.is_event) link = &(*link)->next;
    return take(client, link).reply;
}

bool navd_receive(navd_client *client, int wait_ms, navd_answer *answer) {
    int64_t left = wait_ms, until = wait_ms > 0 ? navd_now_ms() + wait_ms : 0;
    while (!client->arrived && client->open_count) {
        transfer_bytes(client, left);
        if (wait_ms >= 0 && (left = until - navd_now_ms()) <= 0) break;
    }
    if (!client->arrived) return false;
    *answer = take(client, &client->arrived);
    return true;
}

void *navd_call(navd_client *client, const char *method, const ProtobufCMessage *request) {
    return navd_wait(client, navd_send(client, method, request));
}

Navd__V1__Place navd_place(nav_place place) {
    Navd__V1__Place message = NAVD__V1__PLACE__INIT;
    if (place.is_cell) {
        message.has_col_case = NAVD__V1__PLACE__HAS_COL_COL;
        message.has_row_case = NAVD__V1__PLACE__HAS_ROW_ROW;
        message.col = place.cell.col;
        message.row = place.cell.row;
    } else {
        message.has_x_case = NAVD__V1__PLACE__HAS_X_X;
        message.has_y_case = NAVD__V1__PLACE__HAS_Y_Y;
        message.x = place.point.x;
        message.y = place.point.y;
    }
    return message;
}
