#include "capi/arguments.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "capi/handles.hpp"
#include "capi/status.hpp"
#include "capi/type_codes.hpp"

namespace treadle::capi {
namespace {

std::optional<std::int64_t> slice_bound(std::int64_t bound) {
  return bound == TREADLE_OPEN ? std::nullopt : std::optional(bound);
}

table::List list_from(const treadle_value* items, std::size_t count, std::string_view caller, unsigned depth) {
  // A list may hold itself.
  constexpr unsigned deepest = 8;
  if (depth == deepest) throw ArgumentError(concat(caller, ": lists are nested more than ", deepest, " deep"));
  require(items, caller, "a list's items", count);
  return map_list(std::span(items, count), [&](const auto& item) { return datum_from(item, caller, depth + 1); });
}

}  // namespace

table::Datum datum_from(const treadle_value& value, std::string_view caller, unsigned depth) {
  const auto& as = value.as;
  switch (value.kind) {
    case TREADLE_NONE: return {};
    case TREADLE_TRUTH: return {Scalar(as.integer != 0)};
    case TREADLE_INTEGER: return {Scalar(as.integer)};
    case TREADLE_UNSIGNED:
      return {as.large > INT64_MAX ? Scalar(as.large) : Scalar(static_cast<std::int64_t>(as.large))};
    case TREADLE_REAL: return {Scalar(as.real)};
    case TREADLE_COMPLEX: return {HostNumber{as.parts[0], as.parts[1]}};
    case TREADLE_TEXT:
      require(as.text.bytes, caller, "a text's bytes", as.text.size);
      return {std::string(std::string_view(as.text.bytes, as.text.size))};
    case TREADLE_DTYPE: return {type_of_code(as.dtype, caller)};
    case TREADLE_ARRAY: return {array_of(as.array, caller)};
    case TREADLE_LIST: return {list_from(as.list.items, as.list.count, caller, depth)};
    case TREADLE_SLICE:
      return {Slice{slice_bound(as.slice.start), slice_bound(as.slice.stop), std::max(as.slice.step, -INT64_MAX)}};
    case TREADLE_ELLIPSIS: return {ellipsis};
    default: throw TypeError(concat(caller, ": ", value.kind, " is not a treadle_kind"));
  }
}

}  // namespace treadle::capi
