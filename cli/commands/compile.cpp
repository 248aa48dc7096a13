#include <filesystem>
#include <iostream>

#include "base/system/path.hpp"
#include "commands/commands.hpp"
#include "io/input.hpp"
#include "io/output.hpp"
#include "io/text.hpp"
#include "treadle/runtime/kernel_source.hpp"

namespace treadle::cli {
namespace {

/// Writes the IR after each pass, or only the pass's name if it changed nothing.
PassObserver pass_printer() {
  return [last = std::string()](std::string_view pass, const ir::Function& function) mutable {
    std::string text = ir::to_text(function);
    std::cerr << "# after " << pass << (text == last ? ": no change\n" : "\n" + text);
    last = std::move(text);
  };
}

Kernel kernel_from_standard_input() {
  // The limit of a .tir file, past which parse() refuses it.
  constexpr std::uint64_t most_bytes = 64 << 20;
  Input input("-");
  return Kernel::parse(input.read_rest(most_bytes), input.name());
}

}  // namespace

void run_compile(const CompileOptions& options) {
  std::error_code absent;
  if (options.out_path &&
      std::filesystem::equivalent(system::path_of(options.file), system::path_of(*options.out_path), absent)) {
    throw std::runtime_error("--out " + printable(*options.out_path) + " is the input");
  }
  const Kernel kernel = options.file == "-" ? kernel_from_standard_input() : Kernel::load(options.file);
  const std::string source = source_of(kernel, options.target, options.shows_passes ? pass_printer() : nullptr);
  if (!options.out_path) {
    std::cout << source;
    return;
  }
  Output output(system::path_of(*options.out_path));
  output.write(source);
  output.close();
  output.publish();
}

}  // namespace treadle::cli
