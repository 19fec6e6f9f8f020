find_package(FastFloat REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET libzip spng libtiff-4>=4.5)
find_library(CSV_LIBRARY csv REQUIRED)

add_library(frit_format_libraries INTERFACE)
target_link_libraries(frit_format_libraries INTERFACE FastFloat::fast_float
                      nlohmann_json::nlohmann_json PkgConfig::FORMATS ${CSV_LIBRARY})
