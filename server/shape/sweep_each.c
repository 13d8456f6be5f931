/* Spheres and capsules that do not turn, and start clear of a mesh, go through it as a flock and
 * meet its triangles in closed form. All other casts take the general way. */
#include "shape/sweep_each.h"

#include "shape/leaf_glide.h"
#include "shape/raycast.h"

/* They stop as far short as advancement does, so that both ways agree on what grazes. */
#define SHORT_BY (ADVANCE_TOLERANCE / 2)

typedef struct {
    const part *mover;
    shape_sweep *casts;
    workspace *work;
    uint64_t general; /* A bit for each cast that must take the general way. */
    glider gliders[FLOCK_SIZE];
    leaf_glider wide[FLOCK_SIZE];
    mesh_flock search;
} glide_flock;

static bool starts_touching(const glide_flock *self, const motion *move, const dvec3 corners[3]) {
    const convex triangle = convex_triangle(corners);
    const pose start = motion_pose(move, 0);
    proximity near;
    bool cores_meet = false;
    return convex_gap(&triangle, &self->mover->piece, &start, SWEEP_TOUCHING, &(feature_cache){0},
                      self->work, &near, &cores_meet);
}

static void glide_into_leaf(glide_flock *self, const leaf_approach *leaf) {
    const uint32_t i = leaf->at.member;
    flock_member *member = &self->search.group.members[i];
    shape_sweep *cast = &self->casts[i];
    touch_time touch = {.time = cast->hit ? cast->first.time : cast->until};
    for (uint32_t lanes = leaf->lanes; lanes != 0;) {
        const uint32_t lane = take_least_lane(&lanes, leaf->times);
        if (leaf->times[lane] > touch.time) {
            break;
        }
        const uint32_t triangle = bvh_leaf_first(leaf->at.leaf) + lane;
        dvec3 corners[3];
        mesh_corners(self->search.meshes[i], triangle, corners);
        if (leaf->times[lane] == 0 && starts_touching(self, &cast->move, corners)) {
            self->general |= UINT64_C(1) << i;
            flock_stop(member);
            return;
        }
        if (glide_first_touch(&self->gliders[i], corners, &touch)) {
            touch.near.distance = SHORT_BY;
            cast->hit = true;
            cast->first = (timed_contact){
                touch.time, {touch.near, cast->target->parts, self->mover, triangle, 0}};
            __builtin_prefetch(&self->search.meshes[i]->uploaded[triangle]); /* For the site. */
        }
    }
    if ((float)touch.time < member->limit) {
        flock_shorten(member, (float)touch.time);
    }
}

static void visit_leaves(mesh_flock *search, const flock_visits *leaves) {
    glide_flock *self = CONTAINER_OF(search, glide_flock, search);
    leaf_approach approaches[FLOCK_SIZE];
    const size_t count = leaves_approached(search, leaves, self->wide,
                                           self->mover->piece.kind == CONVEX_SEGMENT, approaches);
    for (size_t i = 0; i < count; i++) {
        glide_into_leaf(self, &approaches[i]);
    }
}

/* False if the cast must take the general way. */
static bool launch(glide_flock *self, uint32_t i) {
    shape_sweep *cast = &self->casts[i];
    const part *host = cast->target->parts;
    if (!cast->target->plain || host->mesh == NULL || host->stretch != NULL || cast->move.a_turns ||
        cast->move.b_turns) {
        return false;
    }
    const convex *piece = &self->mover->piece;
    const pose start = motion_pose(&cast->move, 0);
    const glider mover = {{pose_apply(&start, piece->vertices[0]),
                           pose_apply(&start, piece->vertices[piece->vertex_count - 1])},
                          cast->move.travel,
                          piece->radius + SHORT_BY};
    if (host->mesh->solid && part_holds(host, mover.ends[0])) {
        return false;
    }
    /* With this margin, the search also comes to whatever the start is touching. */
    const bounds box = bounds_grown(bounds_between(dvec3_min(mover.ends[0], mover.ends[1]),
                                                   dvec3_max(mover.ends[0], mover.ends[1])),
                                    mover.radius + SWEEP_TOUCHING);
    cast->hit = false;
    self->gliders[i] = mover;
    self->wide[i] = leaf_glider_of(&mover, SWEEP_TOUCHING);
    self->search.group.members[i].beam = bvh_beam_of(&box, mover.travel);
    mesh_flock_launch(&self->search, i, host->mesh, (float)cast->until);
    return true;
}

static bool can_glide(const shape *mover) {
    const convex *piece = &mover->parts->piece;
    return mover->plain && mover->convex && piece->kind <= CONVEX_SEGMENT &&
           piece->radius >= SWEEP_TOUCHING;
}

void shape_cast_each(const shape *mover, shape_sweep *casts, uint32_t count, workspace *work) {
    glide_flock self;
    self.mover = mover->parts;
    self.casts = casts;
    self.work = work;
    self.general = 0;
    self.search.visit = visit_leaves;
    flock_clear(&self.search.group);
    for (uint32_t i = 0; i < count; i++) {
        self.general |= (uint64_t) !(can_glide(mover) && launch(&self, i)) << i;
    }
    mesh_flock_run(&self.search);
    for (uint64_t rest = self.general; rest != 0; rest &= rest - 1) {
        shape_sweep *cast = &casts[__builtin_ctzll(rest)];
        cast->hit = shape_cast(cast->target, mover, &cast->move, cast->until, work, &cast->first);
    }
}
