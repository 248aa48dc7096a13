// Saving and loading kernels.
#include <cstdio>
#include <system_error>

#include "base/system.hpp"
#include "base/system/path.hpp"
#include "base/text.hpp"
#include "ir/limits.hpp"
#include "ir/rules.hpp"
#include "ir/text_reader.hpp"
#include "passes/passes.hpp"
#include "runtime/kernel/kernel_traced.hpp"
#include "treadle/runtime/tensor.hpp"

namespace treadle {
namespace {

static_assert(ir::most_tensor_axes == Tensor::most_axes);

/// Stops once it has more than a .tir file may, since a pipe or a device has no size to ask for.
std::string read_kernel_file(const std::string& path) {
  const system::File file = system::open_file(system::path_of(path));
  std::string text;
  std::string chunk(1 << 16, '\0');
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0 && text.size() <= ir::most_text_bytes) {
    text.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw ArgumentError(concat("cannot read ", path, ": ", std::generic_category().message(errno)));
  }
  return text;
}

void require_no_captures(const Kernel::Traced& kernel) {
  std::size_t buffers = kernel.arguments.buffers.size();
  std::size_t scalars = kernel.arguments.scalars.size();
  for (const ir::Argument& argument : kernel.code.signature) {
    buffers -= argument.kind == ir::Argument::Kind::Scalar ? 0 : 1;
    scalars -= argument.scalar_types().size();
  }
  if (buffers + scalars == 0) return;
  throw ArgumentError(concat("kernel ", kernel.code.name, " cannot be saved: it captured ",
                             buffers != 0 ? "a Buffer" : "a Param",
                             ", which exists only in this process; make that an argument of its body"));
}

}  // namespace

Kernel Kernel::parse(std::string_view text, std::string_view name) {
  try {
    ir::ParsedText parsed = ir::parse_text(text, name);
    // While the nodes have their places in the text, so that a fault names those.
    ir::check_standalone(parsed.function, &parsed.places);
    passes::check_uniformity(parsed.function);
    for (std::size_t id = 0; id < parsed.sources.size(); ++id) parsed.function.nodes[id].where = parsed.sources[id];
    return Kernel(std::move(parsed.function));
  } catch (const ir::Rejection& fault) {
    const Where& where = fault.where();
    throw KernelError(concat(where.file_name(), ":", where.line(), ":", where.column(), ": ", fault.cause()));
  }
}

Kernel Kernel::load(const std::string& path) { return parse(read_kernel_file(path), path); }

std::string Kernel::text() const {
  require_no_captures(*traced_);
  // What is saved must load.
  ir::check_standalone(code());
  std::string text = ir::to_text(code());
  if (text.size() > ir::most_text_bytes) {
    throw ArgumentError(concat("kernel ", code().name, " cannot be saved: its text takes ", byte_size(text.size()),
                               ", and a .tir file has at most ", byte_size(ir::most_text_bytes)));
  }
  return text;
}

void Kernel::save(const std::string& path) const {
  try {
    system::replace_file(system::path_of(path), text());
  } catch (const std::system_error& error) {
    throw ArgumentError(error.what());
  }
}

}  // namespace treadle
