// SPIR-V leaves a result undefined for a shift by the width or more, a division by 0, a signed remainder of a negative
// number and a float out of an integer's range. legalize_operations() has left none of those, and no signed division.
#include "codegen/spirv/arithmetic.hpp"

#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::spirv {
namespace {

/// An operation's instruction, by the kind of its operands.
struct Instruction {
  Code on_unsigned;
  Code on_signed = on_unsigned;
  Code on_floats = on_unsigned;
  Code on_bools = on_unsigned;

  Code on(DType type) const {
    if (type == DType::Bool) return on_bools;
    if (is_float(type)) return on_floats;
    return is_signed(type) ? on_signed : on_unsigned;
  }
};

const std::map<ir::Op, Instruction> core_instructions = {
    {ir::Op::Not, {.on_unsigned = Code::Not, .on_bools = Code::LogicalNot}},
    {ir::Op::PopCount, {Code::BitCount}},
    {ir::Op::ReverseBits, {Code::BitReverse}},
    {ir::Op::Add, {.on_unsigned = Code::IAdd, .on_floats = Code::FAdd}},
    {ir::Op::Subtract, {.on_unsigned = Code::ISub, .on_floats = Code::FSub}},
    {ir::Op::Multiply, {.on_unsigned = Code::IMul, .on_floats = Code::FMul}},
    {ir::Op::Divide, {.on_unsigned = Code::UDiv, .on_floats = Code::FDiv}},
    {ir::Op::FastDivide, {Code::FDiv}},
    {ir::Op::Remainder, {Code::UMod}},
    {ir::Op::And, {.on_unsigned = Code::BitwiseAnd, .on_bools = Code::LogicalAnd}},
    {ir::Op::Or, {.on_unsigned = Code::BitwiseOr, .on_bools = Code::LogicalOr}},
    {ir::Op::Xor, {.on_unsigned = Code::BitwiseXor, .on_bools = Code::LogicalNotEqual}},
    {ir::Op::ShiftLeft, {Code::ShiftLeftLogical}},
    {ir::Op::ShiftRight, {Code::ShiftRightLogical, Code::ShiftRightArithmetic}},
    {ir::Op::Equal, {Code::IEqual, Code::IEqual, Code::FOrdEqual, Code::LogicalEqual}},
    {ir::Op::NotEqual, {Code::INotEqual, Code::INotEqual, Code::FUnordNotEqual, Code::LogicalNotEqual}},
    {ir::Op::Less, {Code::ULessThan, Code::SLessThan, Code::FOrdLessThan}},
    {ir::Op::LessEqual, {Code::ULessThanEqual, Code::SLessThanEqual, Code::FOrdLessThanEqual}},
    {ir::Op::Select, {Code::Select}},
};

const std::map<ir::Op, Glsl> float_functions = {
    {ir::Op::Sqrt, Glsl::Sqrt},     {ir::Op::Floor, Glsl::Floor},           {ir::Op::Ceil, Glsl::Ceil},
    {ir::Op::Trunc, Glsl::Trunc},   {ir::Op::Rint, Glsl::RoundEven},        {ir::Op::MultiplyAdd, Glsl::Fma},
    {ir::Op::FastSin, Glsl::Sin},   {ir::Op::FastCos, Glsl::Cos},           {ir::Op::FastExp, Glsl::Exp},
    {ir::Op::FastExp2, Glsl::Exp2}, {ir::Op::FastLog, Glsl::Log},           {ir::Op::FastLog2, Glsl::Log2},
    {ir::Op::FastPow, Glsl::Pow},   {ir::Op::FastRsqrt, Glsl::InverseSqrt},
};

Id converted(Module& module, Id value, DType from, DType to) {
  if (is_float(from) == is_float(to) && size_of(from) == size_of(to)) return value;
  Code code = is_signed(from) ? Code::SConvert : Code::UConvert;
  if (is_float(from)) code = is_signed(to) ? Code::ConvertFToS : Code::ConvertFToU;
  if (is_float(to)) code = Instruction{Code::ConvertUToF, Code::ConvertSToF, Code::FConvert}.on(from);
  const Id result = module.value(code, module.type(to), {value});
  if (is_float(to)) module.decorate(result, Decoration::NoContraction);
  return result;
}

Id reinterpreted(Module& module, Id value, DType from, DType to) {
  return is_float(from) == is_float(to) ? value : module.value(Code::Bitcast, module.type(to), {value});
}

// OpFNegate and FAbs may flush a subnormal or change a NaN.
Id with_sign_changed(Module& module, const ir::Node& node, Id value) {
  const DType bits = bits_type(node.type);
  const std::uint64_t sign = 1ULL << (bits_of(bits) - 1);
  const bool negates = node.op == ir::Op::Negate;
  const Words operands = {reinterpreted(module, value, node.type, bits),
                          module.constant({bits, negates ? sign : sign - 1})};
  return reinterpreted(module, module.value(negates ? Code::BitwiseXor : Code::BitwiseAnd, module.type(bits), operands),
                       bits, node.type);
}

Id from_tables(Module& module, const ir::Node& node, DType from, const Words& operands) {
  const auto core = core_instructions.find(node.op);
  const auto function = float_functions.find(node.op);
  if (core == core_instructions.end() && function == float_functions.end()) {
    throw UnsupportedError(concat("SPIR-V has no ", ir::info(node.op).name, "; lower the kernel for that dialect"));
  }
  const Id result = core != core_instructions.end()
                        ? module.value(core->second.on(from), module.type(node.type), operands)
                        : module.value(function->second, module.type(node.type), operands);
  // As on CUDA, relaxed arithmetic too stays as it is written, so that opaque() has nothing to hide.
  if (node.rounds()) module.decorate(result, Decoration::NoContraction);
  return result;
}

}  // namespace

Id emit_arithmetic(Module& module, const ir::Node& node, DType from, const Words& operands) {
  using enum DType;
  const Id type = module.type(node.type);
  const Id a = operands[0];
  switch (node.op) {
    case ir::Op::Extract: return module.value(Code::CompositeExtract, type, {a, word(node.immediate)});
    case ir::Op::Cast: return converted(module, a, from, node.type);
    case ir::Op::Bitcast: return reinterpreted(module, a, from, node.type);
    case ir::Op::HalfToFloat:
      return converted(module, reinterpreted(module, converted(module, a, U32, U16), U16, F16), F16, F32);
    case ir::Op::FloatToHalf:
      return converted(module, reinterpreted(module, converted(module, a, F32, F16), F16, U16), U16, U32);
    case ir::Op::Negate:
    case ir::Op::Abs: return with_sign_changed(module, node, a);
    case ir::Op::Min: return module.value(is_signed(from) ? Glsl::SMin : Glsl::UMin, type, operands);
    case ir::Op::Max: return module.value(is_signed(from) ? Glsl::SMax : Glsl::UMax, type, operands);
    // Both searches give -1 for a word of zeros.
    case ir::Op::LeadingZeros:
      return module.value(Code::ISub, type, {module.constant(31U), module.value(Glsl::FindUMsb, type, {a})});
    case ir::Op::TrailingZeros:
      return module.value(Glsl::UMin, type, {module.value(Glsl::FindILsb, type, {a}), module.constant(32U)});
    // Its precision is that of sinh / cosh, which overflow.
    case ir::Op::FastTanh:
      return module.value(Glsl::Tanh, type,
                          {module.value(Glsl::FClamp, type, {a, module.constant(-10.0F), module.constant(10.0F)})});
    default: return from_tables(module, node, from, operands);
  }
}

}  // namespace treadle::spirv
