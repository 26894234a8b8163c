// Circular, intrusive, doubly linked lists. A list's head and its links are the same type, and a
// link that is in no list points at itself.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct list {
    struct list *next, *previous;
} list;

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - (offsetof(type, member))))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// The body may remove `link`, but no other.
#define LIST_EACH(link, head)                                                                      \
    for (list * (link) = (head)->next, *link##_next = (link)->next; (link) != (head);              \
         (link) = link##_next, link##_next = (link)->next)

static inline void list_init(list *head) {
    head->next = head->previous = head;
}

static inline bool list_is_empty(const list *head) {
    return head->next == head;
}

static inline bool list_is_linked(const list *link) {
    return link->next != link;
}

static inline void list_insert_before(list *position, list *link) {
    link->next = position;
    link->previous = position->previous;
    link->previous->next = link;
    position->previous = link;
}

static inline void list_append(list *head, list *link) {
    list_insert_before(head, link);
}

// Does nothing to a link that is in no list.
static inline void list_remove(list *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
    list_init(link);
}

// Removes and returns the first link, or NULL.
static inline list *list_take(list *head) {
    if (list_is_empty(head)) return NULL;
    list *first = head->next;
    list_remove(first);
    return first;
}

// Moves every link of `from` to the end of `to`.
static inline void list_move_all(list *to, list *from) {
    if (list_is_empty(from)) return;
    from->next->previous = to->previous;
    to->previous->next = from->next;
    from->previous->next = to;
    to->previous = from->previous;
    list_init(from);
}
