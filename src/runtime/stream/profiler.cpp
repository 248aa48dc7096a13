#include "treadle/runtime/profiler.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/lists.hpp"
#include "base/system.hpp"
#include "base/system/path.hpp"
#include "base/text.hpp"
#include "runtime/stream/profile_log.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

std::string naming_event(std::string_view what, std::size_t device, std::uint64_t stream, const std::string& name) {
  return concat(R"({"ph":"M","name":")", what, R"(","pid":)", device + 1, R"(,"tid":)", stream, R"(,"args":{"name":)",
                json_string(name), "}}");
}

std::string span_event(const ProfiledSpan& span) {
  constexpr std::array categories = {"kernel", "plan", "upload", "download", "copy", "compile"};
  const auto microseconds = [](double seconds) { return Scalar(std::round(seconds * 1e9) / 1e3).text(); };
  return concat(R"({"ph":"X","name":)", json_string(span.name), R"(,"cat":")",
                categories.at(static_cast<std::size_t>(span.activity)), R"(","pid":)", span.device + 1, R"(,"tid":)",
                span.stream, R"(,"ts":)", microseconds(span.start), R"(,"dur":)", microseconds(span.seconds),
                R"(,"args":{"size":)", span.size, "}}");
}

}  // namespace

Profiler::Profiler(const std::vector<Device>& devices) {
  const auto start = ProfileLog::Clock::now();
  try {
    for (const Device& device : devices) {
      const auto log = std::make_shared<ProfileLog>(*device.state()->driver, start);
      if (!device.state()->profile.set_if_null(log)) {
        throw ArgumentError(concat("Profiler: ", device.name(), " is being profiled already"));
      }
      devices_.push_back(device);
    }
  } catch (const Error&) {
    detach();
    throw;
  }
}

Profiler::~Profiler() { detach(); }

void Profiler::detach() {
  for (const Device& device : devices_) device.state()->profile.reset();
}

std::vector<ProfiledSpan> Profiler::spans() const {
  std::vector<ProfiledSpan> all;
  for (std::size_t k = 0; k < devices_.size(); ++k) {
    for (ProfiledSpan& span : devices_[k].state()->profile.load()->spans()) {
      span.device = k;
      all.push_back(std::move(span));
    }
  }
  std::ranges::stable_sort(all, {}, &ProfiledSpan::start);
  return all;
}

void Profiler::write_chrome_trace(const std::string& path) const {
  std::vector<std::string> events = make_list(devices_.size(), [&](std::size_t k) {
    return naming_event("process_name", k, 0, concat(devices_[k].name(), ", ", devices_[k].properties().description));
  });
  std::set<std::pair<std::size_t, std::uint64_t>> rows;
  for (const ProfiledSpan& span : spans()) {
    if (rows.emplace(span.device, span.stream).second) {
      events.push_back(naming_event("thread_name", span.device, span.stream,
                                    span.stream == 0 ? "compiles" : concat("stream ", span.stream)));
    }
    events.push_back(span_event(span));
  }
  try {
    system::replace_file(system::path_of(path), concat("{\"traceEvents\":[\n", join(events, ",\n"), "\n]}\n"));
  } catch (const std::system_error& error) {
    throw ArgumentError(concat("write_chrome_trace: ", error.what()));
  }
}

}  // namespace treadle
