#include "treadle/ops/windows.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "treadle/algorithms/signal/windows.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::signal::windows {
namespace {

using Parameters = std::vector<double>;

struct Family {
  std::string_view name;
  std::size_t least_parameters;
  std::size_t most_parameters;
  Source (*make)(std::uint64_t length, const Parameters& parameters, DType type, Symmetry symmetry);
};

template <Source (*make)(std::uint64_t, DType, Symmetry)>
Source plain(std::uint64_t length, const Parameters& /*none*/, DType type, Symmetry symmetry) {
  return make(length, type, symmetry);
}

template <Source (*make)(std::uint64_t, double, DType, Symmetry)>
Source shaped(std::uint64_t length, const Parameters& parameters, DType type, Symmetry symmetry) {
  return make(length, parameters.empty() ? 0.5 : parameters[0], type, symmetry);
}

Source flat(std::uint64_t length, DType type, Symmetry symmetry) {
  return signal::general_cosine(length, {1}, type, symmetry);
}

constexpr auto families = std::to_array<Family>({
    {"boxcar", 0, 0, plain<flat>},
    {"hann", 0, 0, plain<signal::hann>},
    {"hamming", 0, 0, plain<signal::hamming>},
    {"blackman", 0, 0, plain<signal::blackman>},
    {"bartlett", 0, 0, plain<signal::bartlett>},
    {"kaiser", 1, 1, shaped<signal::kaiser>},
    {"tukey", 0, 1, shaped<signal::tukey>},
    {"general_cosine", 0, 128, signal::general_cosine},
});

Array named(std::string_view name, const Parameters& parameters, std::int64_t length, const Options& options) {
  return get_window(name, parameters, length, !options.symmetric, options.type, options.place);
}

}  // namespace

Array get_window(std::string_view name, const Parameters& parameters, std::int64_t length, bool periodic,
                 OptionalType type, const Place& place) {
  if (name.ends_with("_periodic") || name.ends_with("_symmetric")) {
    periodic = name.ends_with("_periodic");
    name = name.substr(0, name.rfind('_'));
  }
  const auto* family = std::ranges::find(families, name, &Family::name);
  if (family == families.end()) {
    throw ArgumentError(concat("get_window: the window '", name,
                               "' is not supported; use boxcar, hann, hamming, blackman, "
                               "bartlett, kaiser, tukey or general_cosine"));
  }
  if (parameters.size() < family->least_parameters || parameters.size() > family->most_parameters)
    throw ArgumentError(concat(name, ": this window does not take ", parameters.size(), " parameters"));
  if (length < 0) throw ArgumentError(concat(name, ": the length is negative: ", length));
  const ItemType item = type.value_or(place.default_float());
  if (item.is_complex || !is_float(item.part))
    throw TypeError(concat(name, ": a window holds real floats, not ", item.name()));
  const Source items = family->make(length, parameters, item.part, periodic ? Symmetry::Periodic : Symmetry::Symmetric);
  return run_stage(
      {.name = std::string(name),
       .outputs = {{{length}, item}},
       .work = [items](Stream& stream, const StageData& data) { transform(stream, items, data.sink.value()); },
       .writes_to_sink = true,
       .source_copies = 8,
       .own_bindings = 1,
       .place = place})[0];
}

Array boxcar(std::int64_t length, const Options& options) { return named("boxcar", {}, length, options); }
Array hann(std::int64_t length, const Options& options) { return named("hann", {}, length, options); }
Array hamming(std::int64_t length, const Options& options) { return named("hamming", {}, length, options); }
Array blackman(std::int64_t length, const Options& options) { return named("blackman", {}, length, options); }
Array bartlett(std::int64_t length, const Options& options) { return named("bartlett", {}, length, options); }
Array kaiser(std::int64_t length, double beta, const Options& options) {
  return named("kaiser", {beta}, length, options);
}
Array tukey(std::int64_t length, double alpha, const Options& options) {
  return named("tukey", {alpha}, length, options);
}
Array general_cosine(std::int64_t length, const Parameters& weights, const Options& options) {
  return named("general_cosine", weights, length, options);
}

}  // namespace treadle::signal::windows
