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

# For our own programs, which link the layers too. Games get one of the two below.
add_library(collide_static STATIC)
target_include_directories(collide_static PUBLIC include)
target_link_libraries(collide_static PRIVATE collide_client)

add_library(collide_shared SHARED)
add_library(collide::collide ALIAS collide_shared)
set_target_properties(collide_shared PROPERTIES EXPORT_NAME collide)
target_link_libraries(collide_shared PRIVATE collide_client)

collide_sealed_library(collide_sealed collide_client)
add_library(collide::collide_static ALIAS collide_sealed)
set_target_properties(collide_sealed PROPERTIES EXPORT_NAME collide_static)
# By path, since OpenSSL's targets are not seen from the project that fetches this one.
set(found_libraries
  ${OPENSSL_LIBRARIES} PkgConfig::PROTOBUF_C PkgConfig::QHULL PkgConfig::XXHASH pthread m)
target_link_libraries(collide_sealed INTERFACE
  "$<BUILD_INTERFACE:${found_libraries}>" "$<INSTALL_INTERFACE:${COLLIDE_SYSTEM_LIBRARIES}>")

foreach(target collide_shared collide_sealed)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME collide)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
endforeach()

# The public structs grow, so each minor version is a new binary interface.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(collide_shared PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${exports})
target_link_options(collide_shared PRIVATE LINKER:--version-script=${exports})
