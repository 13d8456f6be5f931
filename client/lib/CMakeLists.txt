# Frames to and from any address. The CLI uses it too, for requests that it builds by itself.
add_library(collide_link STATIC
  fifo.c dial.c failure.c link.c resolve.c stream_embedded.c stream_socket.c stream_tls.c)
target_include_directories(collide_link PUBLIC include ..)
target_link_libraries(collide_link PRIVATE collide_service OpenSSL::SSL)

add_library(collide_client OBJECT
  calls.c client.c pending.c values.c
  journal.c keeper.c redial.c replica.c restore.c roster.c shelf.c unpack.c
  unmarshal.c unmarshal_columns.c unmarshal_shape.c unmarshal_update.c unmarshaller.c
  marshal.c marshal_query.c marshal_shape.c marshaller.c)
target_link_libraries(collide_client PRIVATE collide_link collide_proto collide_base)

add_library(collide_static STATIC)
add_library(collide_shared SHARED)
foreach(target collide_static collide_shared)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME collide)
  target_include_directories(${target} PUBLIC include)
  target_link_libraries(${target} PRIVATE collide_client)
endforeach()

# The public structs grow, so before 1.0 each minor version is a new binary interface.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(collide_shared PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${exports})
target_link_options(collide_shared PRIVATE LINKER:--version-script=${exports})
