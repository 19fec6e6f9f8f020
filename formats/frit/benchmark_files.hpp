#pragma once

#include <string>

#include <frit/benchmark_report.hpp>

// A benchmark's report as text and as files. These are in `frit::formats`.
namespace frit::bench {

/// All of the report, and the rates that follow from it.
std::string to_json(const Report& report);
/// A row for each measurement, or if there are none, for each of the machine's bandwidths.
std::string to_csv(const Report& report);

/// Refuses a path that does not end in .json, .csv, .svg or .txt, so that a run need not be wasted.
void check_report_path(const std::string& path);
void save_report(const std::string& path, const Report& report);
/// Reads a report that was saved as JSON.
Report load_report(const std::string& path);

}  // namespace frit::bench
