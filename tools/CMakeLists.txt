find_package(CLI11 REQUIRED)
pkg_check_modules(EDITLINE REQUIRED IMPORTED_TARGET libedit)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(frit_command ${sources})
target_link_libraries(frit_command PRIVATE frit::frit frit::formats CLI11::CLI11 fmt::fmt
                      PkgConfig::EDITLINE)
target_compile_definitions(frit_command PRIVATE FRIT_VERSION="${PROJECT_VERSION}")
set_target_properties(frit_command PROPERTIES OUTPUT_NAME frit
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
