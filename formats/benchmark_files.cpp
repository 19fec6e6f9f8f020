#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include <frit/benchmark_files.hpp>
#include <frit/creation.hpp>
#include <frit/file_format.hpp>
#include <frit/formats.hpp>

#include "ir/error.hpp"

namespace frit::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr int report_version = 1;

// Each calls `visit(key, field)` for what is saved of a record, be it const or not.

void visit_measurement(auto& each, const auto& visit) {
  visit("variant", each.variant);
  visit("size", each.size);
  visit("threads", each.threads);
  visit("compile_seconds", each.compile_seconds);
  visit("median_seconds", each.median_seconds);
  visit("lower_quartile_seconds", each.lower_quartile_seconds);
  visit("upper_quartile_seconds", each.upper_quartile_seconds);
  visit("calls", each.calls);
  visit("kernels", each.kernels);
  visit("temporary_bytes", each.temporary_bytes);
  visit("bytes", each.bytes);
  visit("operations", each.operations);
  visit("memory_seconds", each.memory_seconds);
  visit("arithmetic_seconds", each.arithmetic_seconds);
}

void visit_bandwidth(auto& each, const auto& visit) {
  visit("bytes", each.bytes);
  visit("read_bytes_per_second", each.read);
  visit("write_bytes_per_second", each.write);
  visit("copy_bytes_per_second", each.copy);
}

void visit_roofline(auto& each, const auto& visit) {
  visit("threads", each.threads);
  visit("float32_operations_per_second", each.float32_operations_per_second);
}

auto writing_to(Json& object) {
  return [&object](const char* key, const auto& field) { object[key] = field; };
}

auto reading_from(const Json& object) {
  return [&object](const char* key, auto& field) { object.at(key).get_to(field); };
}

Json measurements_of(const Report& report) {
  Json records = Json::array();
  for (const Measurement& each : report.measurements) {
    Json& record = records.emplace_back();
    visit_measurement(each, writing_to(record));
    record["bytes_per_second"] = each.bytes_per_second();
    record["operations_per_second"] = each.operations_per_second();
    record["roofline_share"] = each.roofline_share();
  }
  return records;
}

Json bandwidths_of(const Report& report) {
  Json records = Json::array();
  for (const Roofline& roofline : report.rooflines) {
    for (const Bandwidth& each : roofline.bandwidths) {
      Json& record = records.emplace_back();
      visit_roofline(roofline, writing_to(record));
      visit_bandwidth(each, writing_to(record));
    }
  }
  return records;
}

template <class T>
std::vector<T> values_of(const Json& records, const std::string& key) {
  std::vector<T> values;
  for (const Json& record : records) {
    values.push_back(record.at(key).get<T>());
  }
  return values;
}

Report read_report(const Json& object) {
  if (object.at("version") != report_version) {
    fail("it is not a report of version {}", report_version);
  }
  Report report{object.at("cpu"), object.at("caches") == "cold" ? Caches::cold : Caches::warm};
  for (const Json& record : object.at("measurements")) {
    visit_measurement(report.measurements.emplace_back(), reading_from(record));
    if (report.measurements.back().median_seconds <= 0) {
      fail("a median time is not above 0");
    }
  }
  for (const Json& record : object.at("rooflines")) {
    Roofline& roofline = report.rooflines.emplace_back();
    visit_roofline(roofline, reading_from(record));
    for (const Json& bandwidth : record.at("bandwidths")) {
      visit_bandwidth(roofline.bandwidths.emplace_back(), reading_from(bandwidth));
    }
  }
  object.at("notes").get_to(report.notes);
  return report;
}

struct Writer {
  std::string_view extension;
  std::string (*write)(const Report&);
};

const Writer& writer_for(const std::string& path) {
  static constexpr std::array writers{
      Writer{".json", to_json}, Writer{".csv", to_csv}, Writer{".txt", to_table},
      Writer{".svg", [](const Report& report) { return to_svg(to_chart(report)); }}};
  const auto* writer = std::ranges::find_if(
      writers, [&](const Writer& each) { return path.ends_with(each.extension); });
  if (writer == writers.end()) {
    fail("a report is saved as .json, .csv, .txt or .svg, and not as '{}'", path);
  }
  return *writer;
}

}  // namespace

std::string to_json(const Report& report) {
  Json object{{"version", report_version},
              {"cpu", report.cpu},
              {"caches", report.caches == Caches::cold ? "cold" : "warm"},
              {"measurements", measurements_of(report)},
              {"rooflines", Json::array()},
              {"notes", report.notes}};
  for (const Roofline& roofline : report.rooflines) {
    Json& record = object["rooflines"].emplace_back();
    visit_roofline(roofline, writing_to(record));
    record["bandwidths"] = Json::array();
    for (const Bandwidth& each : roofline.bandwidths) {
      visit_bandwidth(each, writing_to(record["bandwidths"].emplace_back()));
    }
  }
  return object.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string to_csv(const Report& report) {
  const Json records =
      report.measurements.empty() ? bandwidths_of(report) : measurements_of(report);
  if (records.empty()) {
    return "";
  }
  Table table;
  for (const auto& [key, first] : records.front().items()) {
    if (first.is_string()) {
      table.set(key, TextColumn(values_of<std::string>(records, key)));
    } else if (first.is_number_integer()) {
      table.set(key, array(values_of<std::int64_t>(records, key)));
    } else {
      table.set(key, array(values_of<double>(records, key)));
    }
  }
  add_common_formats();
  StringSink sink;
  encode(sink, table, {.format = "csv"});
  return std::move(sink.bytes);
}

void check_report_path(const std::string& path) {
  writer_for(path);
}

void save_report(const std::string& path, const Report& report) {
  save_bytes(path, writer_for(path).write(report));
}

Report load_report(const std::string& path) {
  std::ifstream file(path);
  if (!file) {
    fail("cannot load '{}': {}", path, std::strerror(errno));
  }
  try {
    return read_report(Json::parse(file));
  } catch (const std::exception& error) {
    fail("cannot load '{}' as a benchmark's report: {}", path, error.what());
  }
}

}  // namespace frit::bench
