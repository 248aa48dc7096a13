#include "ops/image/arguments.hpp"

namespace treadle::ndimage {

using image::Boundary;

Boundary boundary_named(std::string_view caller, std::string_view mode) {
  static const std::initializer_list<std::pair<std::string_view, Boundary>> names = {
      {"reflect", Boundary::Reflect},   {"grid-mirror", Boundary::Reflect},
      {"mirror", Boundary::Mirror},     {"nearest", Boundary::Nearest},
      {"wrap", Boundary::Wrap},         {"grid-wrap", Boundary::Wrap},
      {"constant", Boundary::Constant}, {"grid-constant", Boundary::Constant}};
  for (const auto& [name, boundary] : names) {
    if (name == mode) return boundary;
  }
  throw ArgumentError(concat(caller, ": the mode is reflect, mirror, nearest, wrap or constant, not '", mode, "'"));
}

image::FilterAxis filter_axis(std::string_view caller, std::int64_t items, std::int64_t weights, std::int64_t origin) {
  if (weights < 1) throw ArgumentError(concat(caller, ": there are no weights"));
  if (origin < -(weights / 2) || origin > (weights - 1) / 2) {
    throw ArgumentError(concat(caller, ": the origin ", origin, " is outside ", weights, " weights"));
  }
  return {static_cast<std::uint64_t>(items), static_cast<std::uint64_t>(weights),
          static_cast<std::uint64_t>(weights / 2 + origin)};
}

void require_real(std::string_view caller, const Array& x) {
  if (x.dtype().is_complex) throw TypeError(concat(caller, ": takes real numbers, not ", x.dtype().name()));
}

}  // namespace treadle::ndimage
