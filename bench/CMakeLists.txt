frit_programs(bench)
target_link_libraries(bench_speedup_chart PRIVATE nlohmann_json::nlohmann_json)

find_package(Eigen3 3.4 REQUIRED NO_MODULE)
target_link_libraries(bench_overhead PRIVATE Eigen3::Eigen)
target_compile_options(bench_overhead PRIVATE -O3 -march=native)
