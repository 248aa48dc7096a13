#include <filesystem>
#include <iostream>

#include "commands/commands.hpp"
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

}  // namespace

void run_compile(const CompileOptions& options) {
  std::error_code absent;
  if (options.out_path && std::filesystem::equivalent(options.file, *options.out_path, absent)) {
    throw std::runtime_error("--out " + printable(*options.out_path) + " is the input");
  }
  const Kernel kernel = Kernel::load(options.file == "-" ? "/dev/stdin" : options.file);
  const std::string source = source_of(kernel, options.target, options.shows_passes ? pass_printer() : nullptr);
  if (!options.out_path) {
    std::cout << source;
    return;
  }
  Output output(*options.out_path);
  output.write(source);
  output.close();
  output.publish();
}

}  // namespace treadle::cli
