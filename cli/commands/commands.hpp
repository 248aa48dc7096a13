// What each subcommand does, once its options are parsed. Failures are exceptions.
#pragma once

#include <optional>
#include <string>

#include "entropy/windows.hpp"
#include "treadle/passes/target.hpp"

namespace treadle::cli {

void run_devices();

/// On every device unless one is named. Throws after the last if any result was wrong.
void run_bench(const std::optional<std::string>& device);

struct CompileOptions {
  std::string file;
  Target target;
  std::optional<std::string> out_path;
  bool shows_passes = false;
};

void run_compile(const CompileOptions& options);

struct EntropyOptions {
  std::string file;
  Windows windows;
  std::optional<std::string> device;
  std::optional<std::string> values_path;
  std::optional<std::string> plot_path;
  std::optional<double> low;
  std::optional<double> high;
  std::uint64_t regions = 10;
};

void run_entropy(const EntropyOptions& options);

}  // namespace treadle::cli
