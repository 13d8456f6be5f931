pkg_check_modules(ASSIMP REQUIRED IMPORTED_TARGET GLOBAL assimp)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET GLOBAL libpng)

collide_layer(import
  SOURCES assemble.c builder.c import.c isolate.c names.c patch.c patch_measure.c polygon.c scene.c
          sharing.c source.c text.c transfer.c welder.c
          bezier.c fbx.c geomdl.c heights.c obj.c obj_surfaces.c ply.c stl.c
          gltf_accessor.c gltf_buffer.c gltf_document.c gltf_primitive.c gltf_scene.c
  BELOW collide_base collide_static
  USES PkgConfig::ASSIMP PkgConfig::JANSSON PkgConfig::PNG PkgConfig::XXHASH)
