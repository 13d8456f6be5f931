/* How deep a part is in a mesh. Taken alone, a triangle offers ways out across its edges that its
 * neighbours block, so depth belongs to a whole region of contact. */
#pragma once
#include "shape/escape.h"

/* Turns the crossing pieces, and whatever is inside a solid, into regions. True if there were any.
 */
bool depth_resolve(findings *found);

/* A short translation of b that takes it clear of all of a. `deepest` is their contact. */
dvec3 shape_separation(const shape *a, const shape *b, const pose *b_in_a, const contact *deepest,
                       workspace *work);

bool pieces_within(const part_pair *pair, piece_pair pieces, double reach, workspace *work);

/* Whether any two of their pieces are, and if so which. */
bool parts_within(const part_pair *pair, double reach, workspace *work, piece_pair *first);

/* Whether one part starts inside the other, which is then a solid mesh or surface. */
bool parts_nested(const part_pair *pair);

/* The rest is shared by the files behind `depth_resolve`. */

/* The triangles of the host that a way out must clear. With neither kind of limit, all. */
typedef struct {
    bool has_box;   /* Those near the box, where "near" grows with the way out. */
    bool has_plane; /* Those that continue the plane, or fall away behind it. */
    bounds box;
    dvec3 normal, inside;
    double level;
} region_scope;

/* The triangle's unit normal on the side of `point`. For one in its plane, the winding decides, so
 * that rounding does not. */
dvec3 normal_toward(const dvec3 corners[3], dvec3 point);

bool scope_covers(const region_scope *scope, const part *host, uint32_t triangle, double range);

/* Finds a way out of the scope and adds it to the findings. */
void depth_escape(findings *found, const region_scope *scope, const piece_pair *crossing,
                  size_t count);

/* The depth between the convex hulls of the crossing pieces. It is the region's own depth if the
 * region is flat or convex. False if memory ran out. */
bool depth_of_hulls(const findings *found, const piece_pair *crossing, size_t count,
                    proximity *near);

contact depth_of_pieces(const findings *found, piece_pair pieces);

void depth_resolve_convex(findings *found);
void depth_resolve_meshes(findings *found);
