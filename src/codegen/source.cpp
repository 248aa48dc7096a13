#include "treadle/codegen/source.hpp"

#include "codegen/cuda_shared.hpp"
#include "codegen/printer.hpp"
#include "codegen/spirv/emit.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

// WGSL allows 127 levels. wgpu counts braces, and Chromium counts a statement and its block as two.
void require_wgsl_nesting(const ir::Function& lowered, const ir::Block& block, std::size_t most,
                          std::size_t level = 1) {
  for (const ir::Id id : block) {
    for (const ir::Block& inner : lowered[id].blocks) {
      if (level > most) {
        throw UnsupportedError(concat("kernel ", lowered.name, " nests more than ", most, " deep (at ",
                                      lowered[id].where,
                                      "), which WGSL does not allow; each return_() outside a loop adds a level"));
      }
      require_wgsl_nesting(lowered, inner, most, level + 1);
    }
  }
}

std::string print_text(const ir::Function& lowered, Dialect dialect, SourceLines lines) {
  if (dialect == Dialect::C) return codegen::print_c(lowered, lines);
  if (dialect == Dialect::Cuda) return codegen::print_cuda(lowered, lines);
  if (dialect == Dialect::Hip) return codegen::print_hip(lowered, lines);
  require_wgsl_nesting(lowered, lowered.body, dialect == Dialect::Wgsl ? 120 : 60);
  return codegen::print_wgsl(lowered, dialect == Dialect::StandardWgsl, lines);
}

}  // namespace

std::string generate_source(const ir::Function& lowered, Dialect dialect, SourceLines lines, std::string_view legend) {
  if (dialect == Dialect::Ir) return ir::to_text(lowered);
  if (dialect == Dialect::Spirv) return spirv::bytes_of(spirv::emit(lowered, {.lines = lines, .legend = legend}));
  if (legend.empty()) return print_text(lowered, dialect, lines);
  const std::uint64_t supplied = dialect == Dialect::Cuda ? dynamic_shared_bytes(lowered) : 0;
  return concat(legend, supplied != 0 ? concat("// A launch supplies ", supplied, " bytes of shared memory.\n") : "",
                "\n", print_text(lowered, dialect, lines));
}

std::vector<bool> written_bindings(const ir::Function& lowered) {
  std::vector<bool> written;
  const std::vector<ir::MemoryUse> uses = ir::memory_uses(lowered);
  for (std::size_t k = 0; k < uses.size(); ++k) {
    if (lowered.memories[k].space == ir::Space::Buffer) written.push_back(uses[k].written || uses[k].atomic);
  }
  return written;
}

std::uint64_t dynamic_shared_bytes(const ir::Function& lowered) {
  const codegen::SharedOffsets offsets(lowered);
  return offsets.bytes > 48 << 10 || offsets.alignment > 16 ? offsets.bytes : 0;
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
