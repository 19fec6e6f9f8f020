frit_programs(bench)
target_link_libraries(bench_speedup_chart PRIVATE nlohmann_json::nlohmann_json)

# bench/race installs Eigen. The tests build without it.
find_package(Eigen3 QUIET NO_MODULE)
if(Eigen3_FOUND)
  target_link_libraries(bench_overhead PRIVATE Eigen3::Eigen)
  target_compile_definitions(bench_overhead PRIVATE FRIT_BESIDE_EIGEN)
  target_compile_options(bench_overhead PRIVATE -O3 -march=native)
endif()
