#pragma once

#include <type_traits>

#include "base/text.hpp"

namespace toolchain {

/// All of a type that a call depends on. An opaque struct counts as void, and an enumeration as an integer.
template <class T>
std::string shape_of() {
  if constexpr (std::is_const_v<T>) {
    return "const " + shape_of<std::remove_const_t<T>>();
  } else if constexpr (std::is_pointer_v<T>) {
    return "pointer to " + shape_of<std::remove_pointer_t<T>>();
  } else if constexpr (std::is_void_v<T> || std::is_class_v<T>) {
    return "void";
  } else {
    return treadle::concat(std::is_floating_point_v<T> ? "float" : "integer", 8 * sizeof(T));
  }
}

template <class Result, class... Parameters>
std::vector<std::string> signature_of(Result (* /*function*/)(Parameters...)) {
  return {shape_of<Result>(), shape_of<Parameters>()...};
}

}  // namespace toolchain
