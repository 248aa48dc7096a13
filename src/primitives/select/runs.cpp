#include "primitives/select/runs.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "treadle/base/error.hpp"

namespace treadle::primitives {

Source values_and_keys(std::string_view caller, const Source& values, const Source& keys) {
  check_unfiltered(caller, values);
  check_unfiltered(caller, keys);
  return Source::generate(common_count(caller, keys, values), [&](const Value<>& index) {
    Tuple item = values.reader()({index});
    return joined(std::move(item), keys.reader()({index}));
  });
}

NeighbourTest key_test(std::string_view caller, const Source& items, std::size_t first_key, const SameKey& same,
                       bool with_next) {
  check_unfiltered(caller, items);
  const std::vector<DType> types = items.types();
  const std::size_t keys = types.size() - first_key;
  const Function together(joined(types, types), [&](const Tuple& both) {
    const Tuple earlier = sublist(both, first_key, keys);
    const Tuple later = sublist(both, types.size() + first_key);
    if (same) return same->call()(joined(earlier, later));
    Value<bool> equal = true;
    for (std::size_t k = 0; k < keys; ++k) equal = equal && earlier[k] == later[k];
    return Tuple{equal};
  });
  if (together.result_types() != std::vector{DType::Bool}) {
    throw ArgumentError(
        concat(caller, ": the comparison of keys returns ", types_text(together.result_types()), ", not bool"));
  }
  return {with_next, together};
}

}  // namespace treadle::primitives
