#include "capi/results.hpp"

#include <cstring>
#include <list>
#include <unordered_map>

#include "base/fork.hpp"
#include "capi/handles.hpp"
#include "capi/status.hpp"
#include "capi/type_codes.hpp"

namespace treadle::capi {
namespace {

/// What one result points to.
class ResultMemory {
 public:
  ResultMemory() = default;
  ResultMemory(const ResultMemory&) = delete;
  ResultMemory& operator=(const ResultMemory&) = delete;
  ~ResultMemory() {
    for (const treadle_array array : arrays_) end_handle(array);
  }

  treadle_value hold(table::Datum& datum) {
    if (Array* array = datum.array()) {
      return {TREADLE_ARRAY, {.array = arrays_.emplace_back(make_handle(std::move(*array)))}};
    }
    if (auto* text = datum.get_if<std::string>()) return hold_text(std::move(*text));
    if (const Place* place = datum.get_if<Place>()) return hold_text(place->name());
    if (auto* list = datum.get_if<table::List>()) return hold_list(*list);
    if (const ItemType* type = datum.get_if<ItemType>()) return {TREADLE_DTYPE, {.dtype = code_of_type(*type)}};
    if (const Scalar* number = datum.get_if<Scalar>()) return number_value(*number);
    if (const HostNumber* z = datum.get_if<HostNumber>()) {
      return {TREADLE_COMPLEX, {.parts = {z->real.as_double(), z->imag.as_double()}}};
    }
    return {};
  }

 private:
  static treadle_value number_value(Scalar number) {
    if (number.type == DType::Bool) return {TREADLE_TRUTH, {.integer = number.bits != 0 ? 1 : 0}};
    if (is_float(number.type)) return {TREADLE_REAL, {.real = number.as_double()}};
    if (is_signed(number.type)) return {TREADLE_INTEGER, {.integer = number.as_signed()}};
    return {number.bits > INT64_MAX ? TREADLE_UNSIGNED : TREADLE_INTEGER, {.large = number.bits}};
  }

  static treadle_value without_id(treadle_kind kind) { return {kind, {.slice = {}}}; }

  treadle_value hold_text(std::string text) {
    const std::string& held = texts_.emplace_back(std::move(text));
    treadle_value value = without_id(TREADLE_TEXT);
    value.as.text = {held.c_str(), held.size()};
    return value;
  }

  treadle_value hold_list(table::List& list) {
    std::vector<treadle_value>& items = lists_.emplace_back(list.size());
    for (std::size_t k = 0; k < list.size(); ++k) items[k] = hold(list[k]);
    treadle_value value = without_id(TREADLE_LIST);
    value.as.list = {items.data(), list.size()};
    return value;
  }

  std::vector<treadle_array> arrays_;
  std::list<std::string> texts_;
  std::list<std::vector<treadle_value>> lists_;
};

struct Results {
  Mutex mutex;
  std::int64_t last_id = 0;
  std::unordered_map<std::int64_t, std::unique_ptr<ResultMemory>> by_id;
};

Results& results() {
  static auto& all = *new Results();
  return all;
}

bool has_memory(const treadle_value& value) { return value.kind == TREADLE_TEXT || value.kind == TREADLE_LIST; }

// The id lies in the word that a text or a list leaves free. An address would not do, since the next result may get it.
constexpr std::size_t id_offset = sizeof(treadle_value) - sizeof(std::int64_t);
static_assert(offsetof(treadle_value, as) + sizeof(treadle_value{}.as.list) <= id_offset);

std::byte* id_in(treadle_value& value) { return reinterpret_cast<std::byte*>(&value) + id_offset; }

void free_memory(treadle_value& value) {
  std::int64_t id = 0;
  std::memcpy(&id, id_in(value), sizeof id);
  std::unique_lock lock(results().mutex);
  const auto freed = results().by_id.extract(id);
  lock.unlock();
  if (freed.empty()) throw HandleError("treadle_release_result: this has been released, or is not a whole result");
}

}  // namespace

treadle_value result_from(table::Datum datum) {
  if (Array* array = datum.array()) return {TREADLE_ARRAY, {.array = make_handle(std::move(*array))}};
  auto memory = std::make_unique<ResultMemory>();
  treadle_value value = memory->hold(datum);
  if (has_memory(value)) {
    const std::scoped_lock lock(results().mutex);
    const std::int64_t id = ++results().last_id;
    results().by_id.emplace(id, std::move(memory));
    std::memcpy(id_in(value), &id, sizeof id);
  }
  return value;
}

extern "C" treadle_status treadle_release_result(treadle_value* result) {
  return guarded([&] {
    require(result, "treadle_release_result", "the result");
    if (result->kind == TREADLE_ARRAY) end_handle(result->as.array);
    if (has_memory(*result)) free_memory(*result);
    *result = {};
  });
}

}  // namespace treadle::capi
