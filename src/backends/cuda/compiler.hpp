#pragma once

#include <string>
#include <vector>

#include "backends/cuda/api.hpp"
#include "treadle/base/digest.hpp"
#include "treadle/passes/target.hpp"

namespace treadle::cuda {

/// The oldest compute capability that the generated code is written for, times ten: Pascal.
inline constexpr int oldest_capability = 60;

/// NVRTC or hipRTC, set to one architecture. It needs no GPU.
class Compiler {
 public:
  /// For a card of a compute capability, such as 90, under a driver of a version, such as 13000. It takes the newest
  /// NVRTC that the driver allows and that knows the card. For a card that is newer than all of them it makes PTX,
  /// which the driver translates. Throws DeviceError, with the remedy, if neither can be done.
  static Compiler for_cuda(int capability, int driver_version);
  /// For an architecture such as "gfx90a".
  static Compiler for_hip(std::string architecture);

  /// What a driver loads as a module.
  std::string compile(const std::string& source) const;
  /// Makes the compiler load and set up what its first real call would have to.
  void warm_up() const;
  /// Those that its architecture can use.
  MatrixUnits matrix_units() const;
  /// All that compile()'s result depends on.
  Digest key_of(const std::string& source) const;

 private:
  Compiler(const CompilerApi& api, std::string architecture) : api_(api), architecture_(std::move(architecture)) {}

  std::vector<std::string> options() const;

  CompilerApi api_;
  std::string architecture_;  ///< Such as "sm_90", or for PTX "compute_90".
};

}  // namespace treadle::cuda
