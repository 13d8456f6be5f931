foreach(name algebraic bezier)
  collide_test(surface_${name} SOURCES test_${name}.c USES collide_surface)
endforeach()
