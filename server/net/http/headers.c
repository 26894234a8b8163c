// The request headers that mean something to the daemon.
#include "net/http/http.h"

static media_type read_media_type(text value) {
    text type = text_trim(text_cut(&value, ';'));
    if (text_is_any_case(type, "application/json")) return MEDIA_JSON;
    if (text_is_any_case(type, "application/proto")) return MEDIA_PROTO;
    return text_is_any_case(type, "application/x-protobuf") ? MEDIA_X_PROTOBUF : MEDIA_OTHER;
}

static void read_content_type(call *request, text value) {
    exchange_of(request)->content_type = read_media_type(value);
    text parameters = value;
    if (text_is_any_case(text_trim(text_cut(&parameters, ';')), "multipart/form-data"))
        request->input.form_type = call_keep_text(request, value).data;
}

static void read_accept(call *request, text value) {
    exchange_of(request)->accept = read_media_type(text_cut(&value, ','));
}

static void read_expect(call *request, text value) {
    exchange_of(request)->awaits_continue = text_is_any_case(value, "100-continue");
}

static void read_content_encoding(call *request, text value) {
    bool is_first_gzip = text_is_any_case(value, "gzip") && !request->input.is_gzipped;
    request->input.is_gzipped |= is_first_gzip;
    if (is_first_gzip || text_is_any_case(value, "identity")) return;
    exchange_of(request)->status = 415;
    fail(&request->error, CODE_UNIMPLEMENTED,
         "Content-Encoding: \"%.*s\" is not supported; use gzip or none", TEXT_QUOTE(value));
}

static void read_timeout(call *request, text value) {
    uint64_t *timeout_ms = &exchange_of(request)->timeout_ms;
    if (value.size > 10 || !text_to_unsigned(value, timeout_ms))
        fail_invalid(&request->error, "Connect-Timeout-Ms: expected 1 to 10 digits, got \"%.*s\"",
                     TEXT_QUOTE(value));
    else if (!*timeout_ms)
        fail(&request->error, CODE_DEADLINE_EXCEEDED, "the request's deadline passed");
}

static void read_authorization(call *request, text value) {
    exchange_of(request)->token = access_read_authorization(request->service->settings, value);
}

static void read_host(call *request, text value) {
    exchange_of(request)->page.host = call_keep_text(request, value);
}

static void read_origin(call *request, text value) {
    exchange_of(request)->page.origin = call_keep_text(request, value);
}

static void read_fetch_site(call *request, text value) {
    exchange_of(request)->page.is_from_another_site =
        !text_is(value, "same-origin") && !text_is(value, "none");
}

static void read_fetch_destination(call *request, text value) {
    exchange_of(request)->page.opens_a_tab = text_is(value, "document");
}

static void read_observer(call *request, text value) {
    request->is_observer = text_is_any_case(value, "true");
}

static void read_upgrade(call *request, text value) {
    while (value.size)
        exchange_of(request)->handshake.is_offered |=
            text_is_any_case(text_trim(text_cut(&value, ',')), "websocket");
}

static void read_websocket_key(call *request, text value) {
    exchange_of(request)->handshake.key = call_keep_text(request, value);
}

static void read_websocket_version(call *request, text value) {
    exchange_of(request)->handshake.has_known_version = text_is(value, "13");
}

static const http_header headers[] = {
    {"host", read_host},
    {"content-type", read_content_type},
    {"accept", read_accept},
    {"expect", read_expect},
    {"content-encoding", read_content_encoding},
    {"connect-timeout-ms", read_timeout},
    {"authorization", read_authorization},
    {"origin", read_origin},
    {"sec-fetch-site", read_fetch_site},
    {"sec-fetch-dest", read_fetch_destination},
    {"navd-observer", read_observer},
    {"upgrade", read_upgrade},
    {"sec-websocket-key", read_websocket_key},
    {"sec-websocket-version", read_websocket_version},
};

const http_header *http_find_header(text name) {
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (text_is_any_case(name, headers[i].name)) return &headers[i];
    return NULL;
}
