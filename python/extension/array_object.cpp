#include "array_object.hpp"

#include <chrono>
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

}  // namespace treadle::python
