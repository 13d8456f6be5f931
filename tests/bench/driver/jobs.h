/* Each runs the jobs of its own that PEERS_ONLY leaves, on one workload. */
#pragma once
#include "engine.h"
#include "workload.h"

typedef void job_family(workload *work, engine *host);

job_family job_build, job_tick, job_track, job_concave, job_curved, job_rays, job_sweeps,
    job_shooter;

/* No peer does these. */
job_family job_daemon, job_one_world, job_many_worlds, job_switched, job_served;
