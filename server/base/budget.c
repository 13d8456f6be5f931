#include "base/budget.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

/* A sanitizer guards only what comes from malloc. */
#ifdef COLLIDE_SANITIZED
#define MAPS_LARGE_BLOCKS false
#else
#define MAPS_LARGE_BLOCKS true
#endif

typedef struct {
    budget *account;
    size_t bytes;
    bool is_mapped;
    char padding[BUDGET_ALIGNMENT - sizeof(budget *) - sizeof(size_t) - sizeof(bool)];
} header;

static void refund(budget *account, const budget *stop, size_t bytes) {
    for (; account != stop; account = account->parent) {
        account->used_bytes -= bytes;
    }
}

static bool charge(budget *account, size_t bytes) {
    for (budget *at = account; at != NULL; at = at->parent) {
        const size_t limit = at->limit_bytes;
        const size_t used = atomic_fetch_add(&at->used_bytes, bytes) + bytes;
        at->allocations++;
        if (limit != 0 && used > limit) {
            refund(account, at->parent, bytes);
            return false;
        }
    }
    return true;
}

/* A tick reads all over its large arrays, and with small pages much of it goes on TLB misses. For a
 * block that starts on a huge page, malloc would keep up to a whole one more. */
static void *map_huge_pages(size_t bytes) {
    const size_t page = (size_t)getpagesize();
    const size_t kept = (bytes + page - 1) / page * page;
    char *room = mmap(NULL, kept + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED) {
        return NULL;
    }
    const size_t skipped = -(uintptr_t)room % HUGE_PAGE_BYTES;
    if (skipped > 0) {
        munmap(room, skipped);
    }
    munmap(room + skipped + kept, HUGE_PAGE_BYTES - skipped);
    madvise(room + skipped, kept, MADV_HUGEPAGE);
    return room + skipped;
}

static void *take_from_heap(size_t bytes) {
    void *memory = NULL;
    return posix_memalign(&memory, BUDGET_ALIGNMENT, bytes) == 0 ? memory : NULL;
}

void *budget_alloc(budget *account, size_t count, size_t item_bytes) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > SIZE_MAX / 4) {
        return NULL;
    }
    bytes += sizeof(header);
    if (!charge(account, bytes)) {
        return NULL;
    }
    const bool is_mapped = MAPS_LARGE_BLOCKS && bytes >= HUGE_PAGE_BYTES;
    header *head = is_mapped ? map_huge_pages(bytes) : take_from_heap(bytes);
    if (head == NULL) {
        refund(account, NULL, bytes);
        return NULL;
    }
    head->account = account;
    head->bytes = bytes;
    head->is_mapped = is_mapped;
    return head + 1;
}

void *budget_alloc_zeroed(budget *account, size_t count, size_t item_bytes) {
    void *memory = budget_alloc(account, count, item_bytes);
    const bool needs_zeros = memory != NULL && !((header *)memory - 1)->is_mapped;
    return needs_zeros ? memset(memory, 0, count * item_bytes) : memory;
}

void *budget_extend(budget *account, void *memory, size_t bytes) {
    const size_t former_bytes = budget_bytes_of(memory);
    if (bytes > SIZE_MAX / 4 || !charge(account, sizeof(header) + bytes - former_bytes)) {
        return NULL;
    }
    bytes += sizeof(header);
    header *head = realloc(memory == NULL ? NULL : (header *)memory - 1, bytes);
    if (head == NULL) {
        refund(account, NULL, bytes - former_bytes);
        return NULL;
    }
    head->account = account;
    head->bytes = bytes;
    head->is_mapped = false;
    return head + 1;
}

void budget_free(void *memory) {
    if (memory == NULL) {
        return;
    }
    header *head = (header *)memory - 1;
    refund(head->account, NULL, head->bytes);
    if (head->is_mapped) {
        munmap(head, head->bytes);
    } else {
        free(head);
    }
}

size_t budget_bytes_of(const void *memory) {
    return memory == NULL ? 0 : ((const header *)memory - 1)->bytes;
}
