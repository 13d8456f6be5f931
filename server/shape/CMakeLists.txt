pkg_check_modules(QHULL REQUIRED IMPORTED_TARGET GLOBAL qhull_r)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

collide_layer(shape HOT
  SOURCES build.c build_curved.c build_derived.c bvh_build.c check.c check_curved.c clearing.c
          clearing_survey.c contact.c curve.c curve_arc.c curve_bury.c curve_chain.c curve_curved.c
          curve_march.c curve_round.c curved_ball.c curved_contact.c curved_depth.c curved_escape.c
          curved_gap.c curved_impact.c curved_index.c curved_islands.c curved_locate.c curved_near.c
          curved_nodes.c curved_ray.c curved_rest.c curved_sheet.c curved_site.c curved_solve.c
          curved_sweep.c depth.c depth_convex.c depth_escape.c depth_meshes.c escape.c flock_mesh.c
          heightfield.c hull.c impact.c inner_edges.c joints.c manifold.c mesh.c patches.c raycast.c
          seam.c search_along.c search_meshes.c search_near.c search_parts.c site.c store.c sweep.c
          sweep_each.c weld.c
  WIDE bvh_pair_divide_wide.c bvh_pair_leaves_wide.c bvh_pair_wide.c bvh_search_wide.c
       clearing_wide.c flock_wide.c leaf_along_wide.c leaf_box_wide.c leaf_glide_wide.c
       leaf_near_wide.c leaf_ray_wide.c slabs_build_wide.c
  BELOW collide_surface
  USES PkgConfig::QHULL)
