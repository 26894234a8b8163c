#include "net/access.h"

#include <netinet/in.h>
#include <strings.h>

#include "base/list.h"

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == 127;
    const struct in6_addr *six = &((const struct sockaddr_in6 *)address)->sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(six) || (IN6_IS_ADDR_V4MAPPED(six) && six->s6_addr[12] == 127);
}

bool access_check_address(const settings *s, const struct sockaddr *address, failure *error) {
    return s->token.size || s->allow_anonymous || is_loopback(address) ||
           fail_invalid(error, "other machines could reach it, so it needs a token; give "
                               "--token-file or NAVD_TOKEN, or --allow-anonymous on a network "
                               "that you trust");
}

credential access_compare_token(const settings *s, text given) {
    if (!given.size) return TOKEN_NONE;
    if (given.size > MAX_TOKEN_SIZE) return TOKEN_WRONG;
    volatile size_t difference = given.size ^ s->token.size;
    for (size_t i = 0; i < given.size; i++)
        difference |= (uint8_t)(given.data[i] ^ s->token.bytes[i]);
    return difference ? TOKEN_WRONG : TOKEN_RIGHT;
}

credential access_read_authorization(const settings *s, text value) {
    if (!text_is_any_case(text_cut(&value, ' '), "bearer")) return TOKEN_NONE;
    return access_compare_token(s, text_trim(value));
}

bool access_check_token(const settings *s, credential token, const method *m, failure *error) {
    if (access_is_granted(s, token) || (m && m->is_public)) return true;
    error->code = CODE_OK;
    return fail(error, CODE_UNAUTHENTICATED, "%s",
                token == TOKEN_WRONG ? "the bearer token is wrong"
                                     : "this daemon needs a bearer token");
}

static bool ends_with(text t, text end) {
    return t.size >= end.size && strncasecmp(t.data + t.size - end.size, end.data, end.size) == 0;
}

static bool is_same_name(text a, text b) {
    return a.size == b.size && ends_with(a, b);
}

// A browser reads a name that ends in a number as an IPv4 address, and never looks it up.
static bool ends_in_number(text name) {
    size_t at = name.size;
    while (at && name.data[at - 1] >= '0' && name.data[at - 1] <= '9') at--;
    return at && at < name.size && name.data[at - 1] == '.';
}

// DNS rebinding needs a name that a stranger can own.
static bool is_private_name(text name) {
    static const char *const endings[] = {".localhost", ".internal", ".local", ".svc"};
    if (ends_in_number(name) || !memchr(name.data, '.', name.size)) return true;
    if (name.data[name.size - 1] == '.') name.size--;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (ends_with(name, text_of(endings[i]))) return true;
    return text_is_any_case(name, "localhost");
}

static bool is_allowed_host(const settings *s, text host) {
    if (!host.size || host.data[0] == '[') return true;
    text name = text_cut(&host, ':');
    for (size_t i = 0; i < s->allow_host.count; i++) {
        text allowed = s->allow_host.items[i];
        if (is_same_name(name, text_cut(&allowed, ':'))) return true;
    }
    return is_private_name(name);
}

static bool is_own_origin(const page_headers *page) {
    text origin = page->origin;
    if (!origin.size) return !page->is_from_another_site || page->opens_a_tab;
    return (text_skip(&origin, "http://") || text_skip(&origin, "https://")) &&
           is_same_name(origin, page->host);
}

bool access_check_page(const settings *s, const page_headers *page, failure *error) {
    if (s->token.size) return true;
    bool is_known = is_allowed_host(s, page->host);
    if (is_known && is_own_origin(page)) return true;
    error->code = CODE_OK;
    if (is_known)
        return fail(error, CODE_PERMISSION_DENIED,
                    "a page from another origin may not use this daemon");
    return fail(error, CODE_PERMISSION_DENIED,
                "Host: \"%.*s\" is not known as this daemon's name; list it in --allow-host, or "
                "set a token",
                TEXT_QUOTE(page->host));
}
