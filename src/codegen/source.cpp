#include "treadle/codegen/source.hpp"

#include "codegen/printer.hpp"

namespace treadle {

std::string generate_source(const ir::Function& lowered, Dialect dialect, SourceLines lines) {
  switch (dialect) {
    case Dialect::C: return codegen::print_c(lowered, lines);
    case Dialect::Cuda: return codegen::print_cuda(lowered, lines);
    case Dialect::Wgsl:
    case Dialect::StandardWgsl: return codegen::print_wgsl(lowered, dialect == Dialect::StandardWgsl, lines);
    default: return ir::to_text(lowered);
  }
}

std::uint64_t dynamic_shared_bytes(const ir::Function& lowered) {
  const std::uint64_t bytes = ir::bytes_in(lowered, ir::Space::Shared);
  return bytes > 48 << 10 ? bytes : 0;
}

std::string entry_point(const ir::Function& function) {
  std::string symbol = "treadle_";
  for (const char c : function.name.substr(0, 64)) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    symbol += plain ? c : '_';
  }
  return symbol;
}

}  // namespace treadle
