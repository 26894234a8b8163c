// Who may use the daemon: see docs/operations.md.
#pragma once

#include <sys/socket.h>

#include "config/settings.h"
#include "rpc/method.h"

typedef enum credential { TOKEN_NONE, TOKEN_WRONG, TOKEN_RIGHT } credential;

// What a request's headers say of the web page, if any, that sent it. Absent ones are empty.
typedef struct page_headers {
    text host, origin;
    bool is_from_another_site; // by Sec-Fetch-Site
    bool opens_a_tab;          // by Sec-Fetch-Dest: what comes back is the user's alone to see
} page_headers;

// Fails for an address beyond loopback, unless there is a token or an opt-out.
bool access_check_address(const settings *s, const struct sockaddr *address, failure *error);

// Its time depends on the length of `given` alone.
credential access_compare_token(const settings *s, text given);

// For the value of an Authorization header.
credential access_read_authorization(const settings *s, text value);

static inline bool access_is_granted(const settings *s, credential token) {
    return !s->token.size || token == TOKEN_RIGHT;
}

// `m` is NULL for an unknown method. A refusal replaces any other failure.
bool access_check_token(const settings *s, credential token, const method *m, failure *error);

// Keeps other sites' pages away from a daemon that has no token to do so.
bool access_check_page(const settings *s, const page_headers *page, failure *error);
