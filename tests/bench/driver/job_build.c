/* From a level's arrays to a shape that is ready for queries. */
#include <malloc.h>
#include <math.h>

#include "jobs.h"
#include "measure.h"

static double heap_bytes(void) {
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

/* Each run has a store of its own, since a store would find the last run's shape. */
static void build_once(void *context, int run, fields *times, fields *checksums) {
    (void)run;
    const shape_spec *level = context;
    engine host;
    engine_start(&host);
    const double heap_before = heap_bytes();
    const size_t charged_before = host.account.used_bytes;
    const double start = thread_seconds();
    engine_shape(&host, level);
    fields_add(times, "median", 1e3 * (thread_seconds() - start));
    /* The heap's count misses mapped pages, and the budget's misses the allocator's overhead. */
    const double bytes =
        fmax(heap_bytes() - heap_before, (double)(host.account.used_bytes - charged_before));
    fields_add(checksums, "bytes_per_triangle", bytes / (double)level->mesh.triangle_count);
    engine_stop(&host);
}

void job_build(workload *work, engine *host) {
    (void)host;
    shape_spec level = workload_mesh(work, "");
    job_measure(&(job){work, "build", "default", "ms", false}, build_once, &level);
}
