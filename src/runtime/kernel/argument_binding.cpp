#include "runtime/kernel/argument_binding.hpp"

#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

using Kind = ir::Argument::Kind;

std::string described(const ir::Argument& argument) {
  const std::string items = argument.record.empty() ? std::string(name_of(argument.type)) : argument.record;
  if (argument.kind == Kind::Tensor) return concat("a tensor of ", items, " with ", argument.rank, " axes");
  return concat(argument.kind == Kind::Buffer ? "a buffer of " : "a number of ", items);
}

std::string described(const Stream::Argument& given) {
  if (given.buffer == nullptr) {
    return given.param == nullptr ? given.number.text() : concat("a Param of ", name_of(given.number.type));
  }
  if (given.tensor == nullptr) return described({Kind::Buffer, given.buffer->type(), 0, std::string(given.record)});
  return described({Kind::Tensor, given.buffer->type(), static_cast<std::uint32_t>(given.tensor->rank())});
}

bool suits(const Stream::Argument& given, const ir::Argument& wanted) {
  if (wanted.kind == Kind::Scalar) {
    const bool both_positions = given.number.type == DType::Index && wanted.type == DType::UIndex;
    if (given.param != nullptr) return given.number.type == wanted.type || both_positions;
    return given.buffer == nullptr && given.number.adapted(wanted.type);
  }
  if (given.buffer == nullptr || (given.tensor != nullptr) != (wanted.kind == Kind::Tensor)) return false;
  // A buffer that was never allocated has an error of its own.
  if (!given.buffer->range().allocation) return true;
  return given.buffer->type() == wanted.type && given.record == wanted.record &&
         (given.tensor == nullptr || given.tensor->rank() == wanted.rank);
}

}  // namespace

Arguments bind_arguments(const Kernel::Traced& kernel, const std::vector<Stream::Argument>& given) {
  const std::string& name = kernel.code.name;
  const std::vector<ir::Argument>& signature = kernel.code.signature;
  if (given.size() != signature.size()) {
    throw ArgumentError(concat(name, ": takes ", signature.size(), " arguments, not ", given.size()));
  }
  Arguments arguments;
  // With room for the count and the report.
  arguments.buffers.reserve(kernel.arguments.buffers.size() + 2);
  arguments = kernel.arguments;
  auto buffer = arguments.buffers.begin();
  auto scalar = arguments.scalars.begin();
  for (std::size_t k = 0; k < given.size(); ++k) {
    const Stream::Argument& argument = given[k];
    if (!suits(argument, signature[k])) {
      throw ArgumentError(concat(name, ": argument ", k + 1,
                                 signature[k].name.empty() ? "" : concat(" (", signature[k].name, ")"), " must be ",
                                 described(signature[k]), ", not ", described(argument)));
    }
    if (argument.buffer != nullptr) {
      *buffer++ = argument.buffer->range();
      if (argument.tensor != nullptr) scalar = std::ranges::copy(argument.tensor->scalars(), scalar).out;
    } else {
      const auto position = scalar - arguments.scalars.begin();
      if (argument.param == nullptr && position < 64) arguments.fixed_scalars |= 1ULL << position;
      *scalar++ = argument.param != nullptr ? *argument.param
                                            : Param(argument.number.adapted(signature[k].type).value_or(Scalar()));
    }
  }
  return arguments;
}

}  // namespace treadle
