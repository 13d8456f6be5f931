set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE COLLIDE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wconversion -Wshadow)
# A fused multiply-add rounds differently, and results must be the same bits on every CPU.
add_compile_options(-ffp-contract=off -fno-math-errno)
# GCC 12 drops the rounding from (double)(float)x when it packs two of them.
add_compile_options(-fno-tree-slp-vectorize)
# Left alone, GCC keeps loops of three and calls small vector functions, where Clang does neither.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT COLLIDE_SANITIZE)
  set(COLLIDE_HOT_OPTIONS
      -fpeel-loops --param=max-inline-insns-single=400 --param=early-inlining-insns=30)
endif()

if(COLLIDE_WERROR)
  add_compile_options(-Werror)
endif()

if(COLLIDE_SANITIZE)
  add_compile_options(-fsanitize=${COLLIDE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -UNDEBUG -O1 -g1)
  add_link_options(-fsanitize=${COLLIDE_SANITIZE})
  add_compile_definitions(COLLIDE_SANITIZED)
endif()

if(COLLIDE_AVX2 AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(COLLIDE_WITH_AVX2 ON)
  add_compile_definitions(COLLIDE_WITH_AVX2)
endif()
