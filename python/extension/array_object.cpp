#include "array_object.hpp"

#include <algorithm>
#include <chrono>
#include <list>
#include <thread>

#include "dlpack.hpp"

namespace treadle::python {

ArrayObject::~ArrayObject() {
  released([this] { value_ = Array(); });
  dlpack::release_borrowed();
}

nb::object ArrayObject::wrap(Array value) {
  nb::object object = nb::inst_alloc(reinterpret_cast<PyObject*>(type));
  new (nb::inst_ptr<ArrayObject>(object)) ArrayObject(std::move(value));
  nb::inst_mark_ready(object);
  return object;
}

const Array& ArrayObject::value() const {
  while (is_changing_) {
    released([] { std::this_thread::sleep_for(std::chrono::microseconds(50)); });
    if (PyErr_CheckSignals() != 0) throw ErrorIsSet();
  }
  return value_;
}

void ArrayObject::change_all(const std::vector<ArrayObject*>& objects,
                             const std::function<void(const std::vector<Array*>&)>& work) {
  // Waiting for one lets other threads claim the others, so none is claimed until all are free.
  while (std::ranges::any_of(objects, &ArrayObject::is_changing_)) {
    for (const ArrayObject* object : objects) object->value();
  }
  std::list<Claim> claims;
  std::vector<Array*> values;
  for (ArrayObject* object : objects) {
    claims.emplace_back(object->is_changing_);
    values.push_back(&object->value_);
  }
  released([&] { work(values); });
}

}  // namespace treadle::python
