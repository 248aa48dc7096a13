#pragma once

#include "interpreter_lock.hpp"
#include "treadle/array/array.hpp"

namespace treadle::python {

/// What a treadle.Array holds. Python's lock guards it.
class ArrayObject {
 public:
  explicit ArrayObject(Array value) : value_(std::move(value)) {}
  ArrayObject(const ArrayObject&) = delete;
  ArrayObject& operator=(const ArrayObject&) = delete;
  ~ArrayObject();

  /// Set when the class is bound.
  static inline PyTypeObject* type = nullptr;

  /// Null if `object` is something else.
  static ArrayObject* of(nb::handle object) {
    return Py_TYPE(object.ptr()) == type ? nb::inst_ptr<ArrayObject>(object) : nullptr;
  }
  static nb::object wrap(Array value);

  /// Waits while another thread changes it.
  const Array& value() const;

  /// Gives what `work` makes of the value, without Python's lock.
  template <class Work>
  auto read(const Work& work) const {
    Array copy = value();
    const Released released;
    const Array held = std::move(copy);
    return work(held);
  }

  /// Lets `work` change the value, without Python's lock. No copy is held, so its memory can be written in place.
  template <class Work>
  auto change(const Work& work) {
    value();
    const Claim claim(is_changing_);
    const Released released;
    return work(value_);
  }

  /// The same for several, among which one may come twice.
  static void change_all(const std::vector<ArrayObject*>& objects,
                         const std::function<void(const std::vector<Array*>&)>& work);

 private:
  struct Claim {
    explicit Claim(bool& flag) : flag(flag) { flag = true; }
    ~Claim() { flag = false; }
    bool& flag;
  };

  Array value_;
  bool is_changing_ = false;
};

}  // namespace treadle::python
