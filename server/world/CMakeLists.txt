collide_layer(world HOT
  SOURCES bodies.c box_tree.c broadphase.c character.c contacts.c history.c hits.c hits_along.c
          moment.c narrowphase.c narrowphase_batch.c narrowphase_path.c
          pairs.c query.c query_rays.c query_shapes.c
          rows.c rows_merge.c snapshot.c track.c transforms.c world.c move/bumps.c move/cast.c
          move/extricate.c move/moves.c move/obstacle.c move/ride.c move/stance.c move/stride.c
          move/touch.c move/vicinity.c
  BELOW collide_shape)
