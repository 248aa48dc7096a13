#pragma once

#include "treadle/ir/function.hpp"

namespace treadle::ir {

/// Where a file declares each thing.
struct DeclarationPlaces {
  Where workgroup;
  std::vector<Where> arguments;
  std::vector<Where> memories;
  std::vector<Where> parameters;
};

/// Checks, beyond verify(), all that passes and the runtime take for granted because tracing guarantees it, and that
/// the signature holds every argument. Throws KernelError, which names a declaration by its place if `places` is given.
void check_standalone(const Function& kernel, const DeclarationPlaces* places = nullptr);

/// What is wrong with the workgroup's size or shape, if anything.
std::optional<std::string> workgroup_fault(const Declarations& kernel);

}  // namespace treadle::ir
