// The inspector's files. They are no part of the API, so their method is not in the table.
#include <navd/v1/nav.pb-c.h>

#include "net/http/http.h"
#include "web/files.h"

const char http_page_headers[] =
    "\r\nContent-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'"
    "\r\nX-Content-Type-Options: nosniff\r\nReferrer-Policy: same-origin\r\nCache-Control: "
    "no-cache";

static const web_file *find_file(text target) {
    text name = text_cut(&target, '?');
    if (text_is(name, "/"))
        name = text_of("index.html");
    else if (!text_skip(&name, "/web/") || text_is(name, "index.html"))
        return NULL;
    for (const web_file *file = web_files; file->name; file++)
        if (text_is(name, file->name)) return file;
    return NULL;
}

static void serve_file(call *c) {
    const web_file *file = find_file(((http_exchange *)c->envelope)->target);
    Navd__V1__GetOpenApiResponse *reply = c->reply;
    reply->content_type = (char *)file->content_type;
    reply->data = (ProtobufCBinaryData){file->size, (uint8_t *)file->data};
}

// It borrows GetOpenApi's messages: nothing in, and a typed file out.
const method http_page_method = {"Inspector",
                                 "GET /",
                                 NO_RESOURCE,
                                 .start = serve_file,
                                 .reply_file = "data",
                                 .is_public = true,
                                 .request_type = &navd__v1__get_open_api_request__descriptor,
                                 .reply_type = &navd__v1__get_open_api_response__descriptor};

bool http_route_page(call *request) {
    const http_exchange *exchange = request->envelope;
    if ((exchange->verb != HTTP_GET && exchange->verb != HTTP_HEAD) || !find_file(exchange->target))
        return false;
    request->method = &http_page_method;
    request->input.encoding = ENCODING_JSON;
    request->output_encoding = ENCODING_FILE;
    return true;
}
