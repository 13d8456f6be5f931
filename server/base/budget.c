#include "base/budget.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

typedef struct {
    budget *account;
    size_t bytes;
    char padding[BUDGET_ALIGNMENT - sizeof(budget *) - sizeof(size_t)];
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

/* A tick reads all over its large arrays, and with small pages much of it goes on TLB misses. */
static void *allocate(size_t bytes) {
    const size_t huge_bytes = bytes - bytes % HUGE_PAGE_BYTES;
    void *memory = NULL;
    if (posix_memalign(&memory, huge_bytes > 0 ? HUGE_PAGE_BYTES : BUDGET_ALIGNMENT, bytes) != 0) {
        return NULL;
    }
    if (huge_bytes > 0) {
        madvise(memory, huge_bytes, MADV_HUGEPAGE);
    }
    return memory;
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
    header *head = allocate(bytes);
    if (head == NULL) {
        refund(account, NULL, bytes);
        return NULL;
    }
    head->account = account;
    head->bytes = bytes;
    return head + 1;
}

void *budget_alloc_zeroed(budget *account, size_t count, size_t item_bytes) {
    void *memory = budget_alloc(account, count, item_bytes);
    return memory == NULL ? NULL : memset(memory, 0, count * item_bytes);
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
    return head + 1;
}

void budget_free(void *memory) {
    if (memory != NULL) {
        header *head = (header *)memory - 1;
        refund(head->account, NULL, head->bytes);
        free(head);
    }
}

size_t budget_bytes_of(const void *memory) {
    return memory == NULL ? 0 : ((const header *)memory - 1)->bytes;
}
