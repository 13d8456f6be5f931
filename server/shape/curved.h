/* A curved surface in a hierarchy. The boxes that meshes use lead to its pieces, and each piece is
 * halved into cells under boxes that turn with it. Only a few hundred cells are stored: a query
 * halves them further where it must. */
#pragma once
#include "shape/site.h"
#include "surface/descent.h"

/* No cell of a part that reaches this far is halved once it is this thin. */
static inline double curved_finest(double extent) {
    return 1e-6 * real_max(1, extent / 50);
}

/* Another place must be nearer, or sooner, by this many times that to be worth a search. */
#define CURVED_SLACK 20

typedef struct {
    vec3s centre, half;
    vec3s axes[3];   /* The last is the normal, where the cell has one. */
    uint32_t second; /* The second child, and the first comes next after this; 0 in a leaf. */
    uint32_t leaf;
} curved_box;

typedef struct {
    surface_cell cell;
    double thickness;
} curved_leaf;

/* Where a piece of a NURBS surface came from. */
typedef struct {
    uint32_t element;
    double low[2], high[2]; /* Its knots. */
} patch_origin;

static inline double patch_parameter(const patch_origin *origin, dvec3 at, int k) {
    return origin->low[k] + (origin->high[k] - origin->low[k]) * at.raw[k];
}

typedef struct curved {
    surface_form form;
    const patch_origin *origins; /* By piece; NULL unless the client sent patches. */
    bool solid;
    bool is_torus;
    double ball_radius; /* 0 unless it is a solid ball. */
    torus_spec torus;
    bounds box;

    bvh_node *nodes;
    uint32_t *roots; /* By the hierarchy's items: a piece's first box. */
    curved_box *boxes;
    curved_leaf *leaves;
    dvec3 *islands; /* One point of each connected stretch of surface. */
    uint32_t leaf_count, island_count;
} curved;

/* Fills in the box and all after it but the islands. It has no leaves if no cell can hold any
 * surface. False if memory ran out, and then it is left for `curved_free`. */
bool curved_index(curved *built, budget *account, arena *scratch);

/* A NURBS surface is refused if it is said to be solid and is not closed. */
status curved_find_islands(curved *built, budget *account, arena *scratch, error *err);

void curved_free(curved *built);
size_t curved_bytes(const curved *built);

/* A part's surface in the part's frame. `map` is room for its stretch. */
static inline placed_surface curved_placed(const part *of, pose *map) {
    if (of->stretch != NULL) {
        *map = (pose){.rotation = of->stretch->map};
    }
    return (placed_surface){&of->curved->form, of->stretch == NULL ? NULL : map};
}

/* As `site_of`, in the part's frame. */
site curved_site(const part *of, uint32_t piece, dvec3 point, dvec3 outward);

enum { MAX_FEET = 12 };

/* The places within `reach` of a point of the part's frame, one for each piece there, or for each
 * side of a piece that meets itself. The place `known` is left out, unless that is NULL. */
int curved_feet_at(const part *of, dvec3 point, double reach, const surface_spot *known,
                   surface_foot feet[MAX_FEET]);

/* The same for patches alone, and slower. It also finds those on a shape so thin that a descent can
 * lose its way. */
int curved_feet_thoroughly(const part *of, dvec3 point, double reach, const surface_spot *known,
                           surface_foot feet[MAX_FEET]);

/* These two ignore any stretch. The cast meets only the surface of a NURBS solid. */
bool curved_holds(const curved *of, dvec3 point);
bool curved_raycast(const curved *of, const ray *line, double limit, ray_hit *hit, uint32_t *piece);
