cmake_minimum_required(VERSION 3.22)
project(frit VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "NumPy-style array math for C++, fused and compiled at run time")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Release flags" FORCE)
endif()
option(FRIT_TESTS "Build the tests, examples and benchmarks" OFF)
option(FRIT_INSTALL "Add frit to cmake --install" ${PROJECT_IS_TOP_LEVEL})
option(FRIT_FORMATS "Build frit::formats and the command, which need more libraries"
       ${PROJECT_IS_TOP_LEVEL})
option(FRIT_THREAD_POOL "Build with threads; without them, all work runs on the caller" ON)
option(FRIT_FUZZERS "Build the fuzzers with the tests; needs clang" OFF)
option(FRIT_PRECOMPILE "Precompile other libraries' headers in a build with the tests" OFF)
option(FRIT_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# No contraction: host code must round as the kernels do.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
                    -fno-semantic-interposition $<$<BOOL:${FRIT_WERROR}>:-Werror>)
# Clang reports a deprecation inside libstdc++ 12's stable_sort.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

include(cmake/Dependencies.cmake)
include(cmake/Layer.cmake)
include(cmake/SharedLibrary.cmake)

if(FRIT_THREAD_POOL)
  frit_layer(runtime USES Threads::Threads)
  set_source_files_properties(runtime/no_threads.cpp PROPERTIES HEADER_FILE_ONLY ON)
else()
  frit_layer(runtime)
  set_source_files_properties(runtime/thread_pool.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
frit_layer(ir USES fmt::fmt)
frit_layer(codegen USES frit_ir PRIVATELY frit_llvm PkgConfig::SLEEF)
frit_layer(engine USES frit_codegen frit_ir frit_runtime PRIVATELY PkgConfig::HIGHWAY)

# LLVM is linked in statically and hidden: loading the shared LLVM takes longer than most programs.
frit_shared_library(frit AS frit FILE frit LAYERS engine codegen ir runtime)
target_link_options(frit PRIVATE LINKER:--wrap=__cxa_atexit)  # see engine/core/lasting_statics.cpp
target_include_directories(frit INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include/public>)
target_compile_features(frit INTERFACE cxx_std_20)

# A library of its own, so that a program which needs none of these formats links none of theirs.
if(FRIT_FORMATS OR FRIT_TESTS)
  include(cmake/FormatDependencies.cmake)
  frit_layer(formats USES frit_ir PRIVATELY frit_format_libraries)
  target_include_directories(frit_formats PRIVATE ${PROJECT_BINARY_DIR}/include/public)

  frit_shared_library(frit_formats_library AS formats FILE frit_formats LAYERS formats)
  target_link_libraries(frit_formats_library PUBLIC frit)

  add_subdirectory(tools)
endif()

if(FRIT_INSTALL)
  include(cmake/Install.cmake)
endif()

if(FRIT_TESTS)
  enable_testing()
  include(cmake/Programs.cmake)
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
  if(FRIT_PRECOMPILE)
    include(cmake/Precompile.cmake)
  endif()
endif()
