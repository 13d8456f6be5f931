#include "import/names.h"

#include <string.h>

#include <xxhash.h>

uint32_t names_number(name_list *names, const char *name, size_t length) {
    length = strnlen(name, length);
    if (!LIST_RESERVE(NULL, &names->text, length + 1) || !LIST_RESERVE(NULL, &names->starts, 1) ||
        !table_reserve(&names->numbers, 1)) {
        return 0;
    }
    /* Two names can share a hash, so the later one takes the next free key. */
    uint64_t key = XXH3_64bits(name, length) | 1;
    for (uint32_t number; (number = table_get(&names->numbers, key)) != TABLE_MISSING; key += 2) {
        const char *known = names->text.items + names->starts.items[number - 1];
        if (strncmp(known, name, length) == 0 && known[length] == '\0') {
            return number;
        }
    }
    LIST_PUSH(&names->starts, names->text.count);
    memcpy(names->text.items + names->text.count, name, length);
    names->text.count += length;
    LIST_PUSH(&names->text, '\0');
    table_put(&names->numbers, key, (uint32_t)names->starts.count);
    return (uint32_t)names->starts.count;
}
