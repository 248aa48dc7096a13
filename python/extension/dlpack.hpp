// The structures of DLPack 1, whose layout is fixed by its ABI, and the two ways across it.
#pragma once

#include "array_object.hpp"

namespace treadle::python::dlpack {

enum class Kind : std::uint8_t {
  Signed = 0,
  Unsigned = 1,
  Float = 2,
  BFloat = 4,
  Complex = 5,
  Bool = 6,
  Float8E4M3 = 10,
  Float8E5M2 = 12
};

struct Type {
  Kind kind;
  std::uint8_t bits;
  std::uint16_t lanes;

  static constexpr Type of(ItemType type) {
    Kind kind = is_signed(type.part) ? Kind::Signed : Kind::Unsigned;
    if (is_float(type.part)) kind = type.is_complex ? Kind::Complex : Kind::Float;
    if (type == bfloat16) kind = Kind::BFloat;
    if (is_float8(type.part)) kind = type == float8_e4m3fn ? Kind::Float8E4M3 : Kind::Float8E5M2;
    if (type == bool_) kind = Kind::Bool;
    return {kind, static_cast<std::uint8_t>(8 * type.bytes()), 1};
  }
  bool operator==(const Type&) const = default;
};

struct View {
  void* data;
  std::int32_t device_type;
  std::int32_t device_index;
  std::int32_t ndim;
  Type type;
  std::int64_t* shape;
  std::int64_t* strides;  ///< In items. Null stands for row-major order.
  std::uint64_t byte_offset;
};

struct Legacy {
  static constexpr const char* fresh = "dltensor";
  static constexpr const char* used = "used_dltensor";

  View view;
  void* context;
  void (*deleter)(Legacy*);
};

struct Versioned {
  static constexpr const char* fresh = "dltensor_versioned";
  static constexpr const char* used = "used_dltensor_versioned";
  static constexpr std::uint64_t is_read_only = 1;
  static constexpr std::uint64_t is_copied = 2;

  std::uint32_t major;
  std::uint32_t minor;
  void* context;
  void (*deleter)(Versioned*);
  std::uint64_t flags;
  View view;
};

static_assert(sizeof(View) == 48 && sizeof(Legacy) == 64 && sizeof(Versioned) == 80);

/// What a producer has said of the memory that it lent.
enum class Access : std::uint8_t {
  Writable,
  Unstated,  ///< It came in a legacy capsule, which has no flags.
  ReadOnly,
};

/// The record lasts as long as the memory, and holds for every slice of it. Memory without one is writable.
void note_access(const Buffer<>& borrowed, Access access);
Access access_to(const Buffer<>& buffer);

void bind_export(nb::module_& module);
void bind_import(nb::module_& module);

/// Gives back the memory that arrays have finished with. The caller has Python's lock.
void release_borrowed();

}  // namespace treadle::python::dlpack
