// The rows of the array layer itself.
#include "array/run/streams.hpp"
#include "base/lists.hpp"
#include "ops/table/row.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/ops/npy.hpp"

namespace treadle::table {
namespace {

List named_counters() {
  const ArrayCounters now = counters();
  const std::vector<std::pair<std::string_view, std::uint64_t>> totals = {{"launches", now.launches},
                                                                          {"compiles", now.compiles},
                                                                          {"disk_hits", now.disk_hits},
                                                                          {"readbacks", now.readbacks},
                                                                          {"readback_bytes", now.readback_bytes},
                                                                          {"copied_bytes", now.copied_bytes},
                                                                          {"fallbacks", now.fallbacks},
                                                                          {"bytes_in_use", now.bytes_in_use},
                                                                          {"peak_bytes", now.peak_bytes},
                                                                          {"pooled_bytes", now.pooled_bytes}};
  List list;
  for (const auto& total : totals) list.push_back(datum_of(total));
  return list;
}

auto launches_by_device() {
  return map_list(lazy::used_devices(),
                  [](const Device& device) { return std::pair(device.name(), device.counters().launches); });
}

std::vector<std::string> device_names() {
  std::vector<std::string> names;
  for (const DeviceInfo& device : list_devices().devices) names.push_back(device.name);
  return names;
}

/// The pass that makes a counted array also counts it, so this comes before asking for the shape of one that is wanted.
void eval_if_counted(const Array& array) {
  if (array.is_counted()) eval(array);
}

const Rows core_rows = {
    {"eval", [](const std::vector<Array>& arrays) { eval(arrays); }, "arrays"},
    {"eval_if_counted", eval_if_counted, "array"},
    {"explain", [](const std::vector<Array>& arrays) { return explain(arrays); }, "arrays"},
    {"synchronize", synchronize, ""},
    {"counters", named_counters, "-> (name, total)..."},
    {"launches_by_device", launches_by_device, "-> (device, total)..."},
    {"note_fallback", note_fallback, "reason"},
    {"reset_peak_bytes", reset_peak_bytes, ""},
    {"set_strict", set_strict, "strict"},
    {"set_fusion", set_fusion, "fuses"},
    {"set_eager_limit", set_eager_limit, "items"},
    {"set_relaxed_floats", set_relaxed_floats, "relaxes"},
    {"devices", device_names, "-> name..."},
    {"place", [](const Place& place) { return place; }, "place"},
    {"default_float", [](const Place& place) { return place.default_float(); }, "place"},
    {"save", save, "path, array"},
};

const Rows array_rows({.stays_array = true},
                      {
                          {"to_device", [](const Array& array, const Place& place) { return array.to_device(place); },
                           "array, place"},
                          {"detach", detach, "array"},
                          {"load", load, "path, place"},
                      });

const Rows copy_rows({.keeps_order = true, .stays_array = true}, {{"copy", detach, "array"}});

}  // namespace
}  // namespace treadle::table
