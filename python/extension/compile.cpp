#include "compile.hpp"

#include <nanobind/stl/string.h>

#include "convert.hpp"
#include "treadle/array/compile.hpp"

namespace treadle::python {
namespace {

table::List data_of(nb::handle arrays) {
  table::List data;
  for (const nb::handle array : arrays) data.push_back(ArrayObject::from(array).datum());
  return data;
}

/// Scalars become read-only references. The caller does not hold Python's lock.
std::vector<ArrayRef> references_in(table::List data) {
  std::vector<ArrayRef> references;
  for (table::Datum& datum : data) references.push_back(ArrayObject::reference_in(std::move(datum)));
  return references;
}

nb::list list_of(const std::vector<ArrayRef>& references) {
  nb::list objects;
  for (const ArrayRef& reference : references) objects.append(ArrayObject::wrap(reference));
  return objects;
}

/// `body` takes a list of arrays, and gives its own, a note and an obstacle.
TraceCache::Results run_body(const nb::callable& body, const std::vector<ArrayRef>& arguments) {
  TraceCache::Results results;
  table::List arrays;
  {
    const nb::gil_scoped_acquire with_python;
    const nb::object made = body(list_of(arguments));
    arrays = data_of(made[0]);
    results.note = std::shared_ptr<PyObject>(nb::object(made[1]).release().ptr(), drop_reference);
    results.obstacle = nb::cast<std::string>(made[2]);
  }
  results.arrays = references_in(std::move(arrays));
  return results;
}

nb::tuple call_through(const TraceCache& traces, std::uint64_t key, const nb::list& arrays, std::size_t captured,
                       const nb::callable& body) {
  table::List given = data_of(arrays);
  const TraceCache::Results results = released([&] {
    const auto run = [&](const std::vector<ArrayRef>& arguments) { return run_body(body, arguments); };
    return traces.call(Digest().add(key), references_in(std::move(given)), run, captured);
  });
  return nb::make_tuple(list_of(results.arrays), nb::handle(static_cast<PyObject*>(results.note.get())));
}

Array value_of(nb::handle array) {
  table::Datum held = ArrayObject::from(array).datum();
  return released([&] { return Array(std::move(*held.array())); });
}

}  // namespace

void bind_compile(nb::module_& module) {
  nb::class_<TraceCache>(module, "TraceCache")
      .def(nb::init<>())
      .def("call", call_through)
      .def("statistics", [](const TraceCache& traces) {
        const auto [traced, replays, plain_calls, obstacle] = released([&] { return traces.statistics(); });
        return nb::make_tuple(traced, replays, plain_calls, obstacle);
      });
  nb::class_<StreamPosition>(module, "StreamPosition")
      .def(nb::init<std::uint64_t>())
      .def_prop_rw("value", &StreamPosition::get, &StreamPosition::set)
      .def("belongs_to", [](const StreamPosition& position, nb::handle key) {
        const Array value = value_of(key);
        released([&] { position.belongs_to(value); });
      });
  module.def("has_same_value", [](nb::handle a, nb::handle b) { return value_of(a).node() == value_of(b).node(); });
}

}  // namespace treadle::python
