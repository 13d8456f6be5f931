find_path(CGLM_INCLUDE_DIR cglm/struct.h REQUIRED)

collide_layer(geometry HOT
  SOURCES advance.c axes.c clip.c closed_form.c convex.c epa.c gjk.c glide.c halfspaces.c motion.c
          parting.c polytope.c proximity.c ray.c rotation.c walk.c
  WIDE axes_wide.c
  BELOW collide_base)
target_include_directories(collide_geometry SYSTEM PUBLIC ${CGLM_INCLUDE_DIR})
