#pragma once

#include <initializer_list>

#include "treadle/array/place.hpp"

namespace treadle {

/// The size of each axis, the slowest first. It also serves for other lists of integers.
using Shape = std::vector<std::int64_t>;

/// "(3, 4)", "(5,)" or "()".
std::string shape_text(const Shape& shape);

/// A number on the host, of an ItemType. The imaginary part of a real one is 0.
struct HostNumber {
  Scalar real;
  Scalar imag;
};

/// The least and the greatest of some integers.
struct IntegerRange {
  std::int64_t least = 0;
  std::int64_t most = 0;
};

class Subscript;
namespace lazy {
struct Node;
}

/// An n-dimensional array. Operations on it are recorded, and run together, fused, when a result is needed.
///
/// It is a value: copies and slices cost nothing, and changing one changes no other. For views that write to their
/// parent, see ArrayRef. Any thread may read an array; one that is being assigned to belongs to one thread.
class Array {
 public:
  /// A shape past either is an ArgumentError.
  static constexpr std::size_t most_axes = 32;
  static constexpr std::int64_t most_items = 1LL << 48;

  /// No array. Using it is an error.
  Array() = default;
  /// A weak number, as Python's are to NumPy: beside an array it takes that array's type if it is of its kind. Its own
  /// type is bool, int64, uint64 if it is too large for that, float64 or complex128.
  template <Number T>
  Array(T number) : Array(weak(number)) {}
  template <ComplexNumber Z>
  Array(const Z& number) : Array(weak(number.real(), number.imag())) {}

  Array(const Array& other) noexcept : Array(other.node_) {}
  Array(Array&& other) noexcept = default;
  Array& operator=(Array other) noexcept;
  ~Array();

  /// Copies the items, which are in row-major order, before it returns.
  static Array from_host(std::span<const std::byte> items, ItemType type, const Shape& shape, const Place& place = {});
  /// The same for integers that will serve as indices. Their range is noted whatever their number, so that they are
  /// checked on the host.
  static Array from_host_indices(std::span<const std::byte> items, ItemType type, const Shape& shape,
                                 const Place& place = {});
  /// One number, which kernels take as an argument. Its parts have the type's DType.
  static Array constant(const HostNumber& number, ItemType type, const Place& place = Place::automatic());
  /// Takes over a tensor's memory, which the caller no longer writes. For a complex type the tensor's last axis is the
  /// two parts, and they are adjacent.
  static Array adopt(const Tensor& tensor, bool is_complex = false);
  /// The same for memory that another library may write at any time. Work that reads it is enqueued as it is recorded,
  /// and never overwrites it.
  static Array borrow(const Tensor& tensor, bool is_complex = false);

  /// These two never wait.
  ItemType dtype() const;
  std::size_t ndim() const;
  /// The length of a masked array is on the device, so these two may wait for it.
  const Shape& shape() const;
  std::int64_t size() const;
  /// Whether they would.
  bool is_counted() const;
  /// The shape without waiting: a counted array has one axis, and this is the most that it may hold.
  const Shape& capacity() const;
  /// Where work on it may run. Under "auto", location() says where it did.
  const Place& place() const;
  /// The device that holds its items, if they have been computed.
  std::optional<Device> location() const;

  /// Whether it is a bare number, which takes the type of the array beside it.
  bool is_weak() const;
  /// Its one number, if the host knows that without running anything.
  std::optional<HostNumber> known_number() const;

  /// The range of its integers, if they are few and on the host, or it was noted when they came from there.
  std::optional<IntegerRange> known_range() const;

  /// The same items at another place.
  Array to_device(const Place& place) const;

  // These evaluate the array.

  /// Waits, and copies the items in row-major order.
  void read(std::span<std::byte> items) const;
  /// The same into a vector. T is the array's own type, here and in item(): nothing is converted.
  template <class T>
  std::vector<HostItem<T>> to_vector() const {
    std::vector<HostItem<T>> items(ready_size(item_type_of<T>));
    read(std::as_writable_bytes(std::span(items)));
    return items;
  }
  /// The only item.
  template <class T>
  T item() const {
    T value{};
    ready_size(item_type_of<T>);
    read(std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }
  /// The items in row-major order, for kernels and primitives to read. A complex item is two of the buffer's.
  Buffer<> buffer() const;
  /// The same with the array's strides, so that a view is not copied. Complex items add a last axis of 2.
  Tensor tensor() const;
  /// The same for another library to read and write, as with borrow(). If anything else would see such a write, this
  /// array first takes a copy of its own.
  Tensor share();

  // NumPy's indexing; treadle/ops/indexing.hpp has Subscript.
  Array operator[](const Subscript& subscript) const;
  Array at(const std::vector<Subscript>& subscripts) const;
  /// x[subscripts] = values. Not of a temporary, since a slice is never a way to write to its parent.
  void set(const std::vector<Subscript>& subscripts, const Array& values) &;

  /// For the array layer's own use.
  explicit Array(std::shared_ptr<lazy::Node> node) noexcept;
  const std::shared_ptr<lazy::Node>& node() const;

 private:
  static Array weak(Scalar number);
  static Array weak(double real, double imag);
  std::size_t ready_size(ItemType wanted) const;

  std::shared_ptr<lazy::Node> node_;
};

/// The same items, which no other library's write can reach. It copies only an array that is borrowed or shared.
Array detach(Array array);

}  // namespace treadle
