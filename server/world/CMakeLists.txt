collide_layer(world
  SOURCES bodies.c box_tree.c broadphase.c character.c contacts.c hits.c hits_along.c
          history.c moment.c snapshot.c track.c
          narrowphase.c
          narrowphase_batch.c pairs.c query.c query_rays.c query_shapes.c rows.c rows_merge.c
          transforms.c world.c
  BELOW collide_shape)
