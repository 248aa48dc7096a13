#pragma once

#include <string_view>

#include "treadle/base/error.hpp"
#include "treadle/ir/function.hpp"

namespace treadle::ir {

/// A KernelError that keeps its place apart, so that a loader can give the column too.
class Rejection : public KernelError {
 public:
  Rejection(const Where& where, std::string_view cause);

  const Where& where() const { return where_; }
  const char* cause() const { return what() + cause_start_; }

 private:
  Where where_;
  std::size_t cause_start_;
};

/// Throws Rejection("file.cpp:41: message").
[[noreturn]] void reject(const Where& where, std::string_view message);

/// Rejects a block that lies `level` deep, if that is past `most`.
void require_level(std::size_t level, std::size_t most, const Where& where);

/// Checks the form and types of one node whose operands are already in `function`.
void check_node(const Function& function, const Node& node);

}  // namespace treadle::ir
