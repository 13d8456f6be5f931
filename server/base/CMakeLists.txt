collide_layer(base
  SOURCES arena.c budget.c deadline.c error.c list.c pool.c sort.c table.c wide.c
  BELOW Threads::Threads m)
