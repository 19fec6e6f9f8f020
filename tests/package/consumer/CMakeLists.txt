# A project outside frit. It fetches frit if it is given a URL, and otherwise finds it installed.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(FRIT_URL)
  include(FetchContent)
  FetchContent_Declare(frit GIT_REPOSITORY ${FRIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(frit)
else()
  find_package(frit 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE frit::frit)
if(TARGET frit::formats)
  target_link_libraries(consumer PRIVATE frit::formats)
  target_compile_definitions(consumer PRIVATE WITH_FORMATS)
endif()
