pkg_check_modules(ASSIMP REQUIRED IMPORTED_TARGET GLOBAL assimp)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

collide_layer(import
  SOURCES builder.c import.c isolate.c polygon.c scene.c source.c text.c
          fbx.c obj.c ply.c stl.c
          gltf_accessor.c gltf_buffer.c gltf_document.c gltf_primitive.c gltf_scene.c
  BELOW collide_base
  USES PkgConfig::ASSIMP PkgConfig::JANSSON)
