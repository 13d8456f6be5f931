collide_layer(surface HOT
  SOURCES algebraic.c algebraic_cell.c algebraic_ray.c bezier.c bezier_cell.c bezier_ray.c
          descent.c encounter.c polynomial.c
  BELOW collide_geometry)
