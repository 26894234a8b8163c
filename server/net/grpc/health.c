// grpc.health.v1. As with /healthz, the daemon is serving for as long as it answers.
#include <grpc/health/v1/health.pb-c.h>

#include "codec/codec.h"
#include "net/grpc/grpc.h"

#define STATUS(name) GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__SERVING_STATUS__##name

static void report_status(call *c) {
    const char *name = ((Grpc__Health__V1__HealthCheckRequest *)c->request)->service;
    Grpc__Health__V1__HealthCheckResponse *reply = c->reply;
    bool is_known = !*name || strcmp(name, navd__v1__nav__descriptor.name) == 0;
    reply->status = is_known ? STATUS(SERVING) : STATUS(SERVICE_UNKNOWN);
    if (!is_known && c->method == &grpc_health_check)
        fail(&c->error, CODE_NOT_FOUND, "there is no service \"%.64s\"", name);
}

const method grpc_health_check = {
    "Health.Check",
    "",
    NO_RESOURCE,
    .start = report_status,
    .is_public = true,
    .uses_reserve = true,
    .request_type = &grpc__health__v1__health_check_request__descriptor,
    .reply_type = &grpc__health__v1__health_check_response__descriptor};

const method grpc_health_watch = {
    "Health.Watch",
    "",
    NO_RESOURCE,
    .start = report_status,
    .is_public = true,
    .uses_reserve = true,
    .request_type = &grpc__health__v1__health_check_request__descriptor,
    .reply_type = &grpc__health__v1__health_check_response__descriptor};

void grpc_end_watch(grpc_stream *s, bool is_stopping) {
    Grpc__Health__V1__HealthCheckResponse last = GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__INIT;
    last.status = STATUS(NOT_SERVING);
    buffer encoded = {.memory = s->unsent.memory};
    encode_protobuf(&encoded, &last.base);
    if (is_stopping) grpc_send_message(s, &encoded, true);
    buffer_free(&encoded);
    failure error = {0};
    fail(&error, CODE_UNAVAILABLE, "%s",
         is_stopping ? "the daemon is stopping" : "the connection is closing");
    grpc_finish(s, &error);
}
