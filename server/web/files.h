// The files of this folder that make up the inspector, as cmake/EmbedWeb.cmake compiles them in.
#pragma once

#include <stddef.h>

typedef struct web_file {
    const char *name, *content_type;
    const unsigned char *data;
    size_t size;
} web_file;

// Ends with one that has no name.
extern const web_file web_files[];
