/* How many processors this process can really use. In a container that is often far fewer than the
 * machine has, and a worker for each of those would only get the whole process throttled. */
#pragma once

/* At least 1. */
unsigned cpus_available(void);

/* The tightest cpu.max from the cgroup `group`, such as "/a/b", up to the root of the hierarchy
 * mounted at `mount`, in processors and rounded up. UINT_MAX if there is none. */
unsigned cpus_quota(const char *mount, const char *group);
