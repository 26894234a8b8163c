#include "import/import.h"

#include <stdio.h>

#include "base/list.h"

static const map_format *const formats[] = {&moving_ai_format};

static bool fail_unknown_format(text file, failure *error) {
    char known[200];
    for (size_t i = 0, used = 0; i < COUNT_OF(formats) && used < sizeof known; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "",
                                 formats[i]->name);
    return fail_invalid(error, "the file is %s; the formats are: %s",
                        file.size ? "not a map" : "empty", known);
}

bool import_map(text file, arena *a, imported_map *map, failure *error) {
    *map = (imported_map){.cell_size = 1};
    if (file.size) text_skip(&file, "\xef\xbb\xbf");
    for (size_t i = 0; i < COUNT_OF(formats) && file.size; i++)
        if (formats[i]->recognises(file))
            return formats[i]->read(file, a, map, error) ||
                   failure_prefix(error, "%s map: ", formats[i]->name);
    return fail_unknown_format(file, error);
}

bool is_map_extension(text extension) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        for (text rest = text_of(formats[i]->extensions); rest.size;) {
            text known = text_cut(&rest, ' ');
            if (known.size == extension.size &&
                strncasecmp(known.data, extension.data, known.size) == 0)
                return true;
        }
    }
    return false;
}
