#include "language.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <map>

#include "treadle/base/error.hpp"
#include "treadle/lang/arguments.hpp"
#include "treadle/lang/bits.hpp"
#include "treadle/lang/complex.hpp"
#include "treadle/lang/front_end.hpp"
#include "treadle/lang/grid.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/lang/operators_of_python.hpp"
#include "treadle/lang/print.hpp"
#include "treadle/lang/tensor_view.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::python {
namespace {

using Operands = std::vector<Operand>;

/// A call from a line of Python.
struct Call {
  Call(const Line& line, const nb::tuple& objects) : where(traced_at(line)) {
    for (const nb::handle object : objects) {
      if (nb::isinstance<Value<>>(object)) {
        operands.emplace_back(nb::cast<const Value<>&>(object), where);
      } else {
        operands.emplace_back(number_from(object), where);
      }
    }
  }

  const Operand& operator[](std::size_t k) const { return operands.at(k); }
  Value<> value(std::size_t k) const { return (*this)[k].as((*this)[k].type()); }

  Where where;
  Operands operands;
};

using Functions = std::map<std::string_view, Value<> (*)(const Call&)>;

template <class T>
Value<> along(const Coordinates<T>& coordinates, const Operand& axis) {
  return std::array{coordinates.x, coordinates.y, coordinates.z}.at(axis.literal.bits);
}

#define TREADLE_GIVES(name, ...) {name, []([[maybe_unused]] const Call& c) -> Value<> { return __VA_ARGS__; }}
#define TREADLE_DOES(name, ...) TREADLE_GIVES(name, (__VA_ARGS__, Value<>()))
#define TREADLE_OF_NONE(name) TREADLE_GIVES(#name, treadle::name(c.where))
#define TREADLE_OF_ONE(name) TREADLE_GIVES(#name, treadle::name(c.value(0), c.where))
#define TREADLE_OF_TWO(name) TREADLE_GIVES(#name, lang::name##_of(c[0], c[1]))
#define TREADLE_OP(name, op) TREADLE_GIVES(name, lang::binary(ir::Op::op, c[0], c[1], c.where))
#define TREADLE_FAST(name, ...) TREADLE_GIVES("fast_" #name, fast::name(__VA_ARGS__, c.where))
#define TREADLE_LANES(name) \
  TREADLE_OF_ONE(subgroup_##name), TREADLE_OF_ONE(subgroup_inclusive_##name), TREADLE_OF_ONE(subgroup_exclusive_##name)

const Functions& language_functions() {
  // clang-format off
  static const Functions functions = {
      TREADLE_OP("add", Add), TREADLE_OP("subtract", Subtract), TREADLE_OP("multiply", Multiply),
      TREADLE_OP("divide", Divide), TREADLE_OP("and", And), TREADLE_OP("or", Or),
      TREADLE_OP("xor", Xor), TREADLE_OP("shift_left", ShiftLeft), TREADLE_OP("shift_right", ShiftRight),
      TREADLE_OP("equal", Equal), TREADLE_OP("not_equal", NotEqual), TREADLE_OP("less", Less),
      TREADLE_OP("less_equal", LessEqual), TREADLE_OP("minimum", Min), TREADLE_OP("maximum", Max),
      TREADLE_OP("multiply_high", MultiplyHigh),
      TREADLE_GIVES("floored_quotient", lang::floored_quotient(c.value(0), c.value(1))),
      TREADLE_GIVES("floored_remainder", lang::floored_remainder(c.value(0), c.value(1))),
      TREADLE_GIVES("integer_power", lang::integer_power(c.value(0), c.value(1))),
      TREADLE_GIVES("unrolled_power", lang::unrolled_power(c.value(0), static_cast<int>(c[1].literal.bits))),
      TREADLE_GIVES("negate", lang::unary(ir::Op::Negate, c[0], c.where)),
      TREADLE_GIVES("not", lang::unary(ir::Op::Not, c[0], c.where)),
      TREADLE_GIVES("select", lang::ternary(ir::Op::Select, c[0], c[1], c[2], c.where)),
      TREADLE_GIVES("multiply_add", lang::ternary(ir::Op::MultiplyAdd, c[0], c[1], c[2], c.where)),
      TREADLE_GIVES("isnan", treadle::isnan(c[0])), TREADLE_GIVES("isinf", treadle::isinf(c[0])),
      TREADLE_GIVES("isfinite", treadle::isfinite(c[0])), TREADLE_GIVES("signbit", treadle::signbit(c[0])),
      TREADLE_GIVES("rotate_left", lang::rotate(c[0], c[1], true)),
      TREADLE_GIVES("rotate_right", lang::rotate(c[0], c[1], false)),

      TREADLE_OF_ONE(abs), TREADLE_OF_ONE(sqrt), TREADLE_OF_ONE(floor), TREADLE_OF_ONE(ceil), TREADLE_OF_ONE(trunc),
      TREADLE_OF_ONE(rint), TREADLE_OF_ONE(popcount), TREADLE_OF_ONE(leading_zeros), TREADLE_OF_ONE(trailing_zeros),
      TREADLE_OF_ONE(reverse_bits), TREADLE_OF_ONE(sin), TREADLE_OF_ONE(cos), TREADLE_OF_ONE(tan), TREADLE_OF_ONE(asin),
      TREADLE_OF_ONE(acos), TREADLE_OF_ONE(atan), TREADLE_OF_ONE(sinh), TREADLE_OF_ONE(cosh), TREADLE_OF_ONE(tanh),
      TREADLE_OF_ONE(asinh), TREADLE_OF_ONE(acosh), TREADLE_OF_ONE(atanh), TREADLE_OF_ONE(exp), TREADLE_OF_ONE(exp2),
      TREADLE_OF_ONE(expm1), TREADLE_OF_ONE(log), TREADLE_OF_ONE(log2), TREADLE_OF_ONE(log10), TREADLE_OF_ONE(log1p),
      TREADLE_OF_ONE(cbrt), TREADLE_OF_ONE(rsqrt), TREADLE_OF_ONE(erf), TREADLE_OF_ONE(erfc), TREADLE_OF_ONE(gamma),
      TREADLE_OF_ONE(lgamma), TREADLE_OF_TWO(atan2), TREADLE_OF_TWO(pow), TREADLE_OF_TWO(hypot), TREADLE_OF_TWO(fmod),
      TREADLE_OF_TWO(copysign),
      TREADLE_FAST(sin, c.value(0)), TREADLE_FAST(cos, c.value(0)), TREADLE_FAST(exp, c.value(0)),
      TREADLE_FAST(exp2, c.value(0)), TREADLE_FAST(log, c.value(0)), TREADLE_FAST(log2, c.value(0)),
      TREADLE_FAST(tanh, c.value(0)), TREADLE_FAST(rsqrt, c.value(0)), TREADLE_FAST(pow, c.value(0), c.value(1)),
      TREADLE_FAST(divide, c.value(0), c.value(1)),

      TREADLE_OF_NONE(global_index), TREADLE_OF_NONE(extent), TREADLE_OF_NONE(workgroup_index),
      TREADLE_OF_NONE(workgroup_size), TREADLE_OF_NONE(local_index), TREADLE_OF_NONE(within_extents),
      TREADLE_OF_NONE(subgroup_size), TREADLE_OF_NONE(subgroup_lane), TREADLE_OF_NONE(subgroup_index),
      TREADLE_GIVES("global_coordinates", along(global_coordinates(c.where), c[0])),
      TREADLE_GIVES("local_coordinates", along(local_coordinates(c.where), c[0])),
      TREADLE_GIVES("workgroup_coordinates", along(workgroup_coordinates(c.where), c[0])),
      TREADLE_GIVES("extents", along(extents(c.where), c[0])),
      TREADLE_GIVES("workgroup_counts", along(workgroup_counts(c.where), c[0])),
      TREADLE_GIVES("subgroup_shuffle", subgroup_shuffle(c.value(0), c[1])),
      TREADLE_GIVES("subgroup_any", subgroup_any(c[0])), TREADLE_GIVES("subgroup_all", subgroup_all(c[0])),
      TREADLE_LANES(sum), TREADLE_LANES(product), TREADLE_LANES(min), TREADLE_LANES(max), TREADLE_LANES(bit_and),
      TREADLE_LANES(bit_or), TREADLE_LANES(bit_xor),

      TREADLE_GIVES("variable", lang::declare_variable(c.value(0), c.where)),
      TREADLE_GIVES("read", lang::read_variable(c[0].value, c.where)),
      TREADLE_DOES("write", lang::write_variable(c[0].value, c[1])),
      TREADLE_DOES("barrier", barrier(c.where)), TREADLE_DOES("break", break_(c.where)),
      TREADLE_DOES("continue", continue_(c.where)), TREADLE_DOES("return", return_(c.where))};
  // clang-format on
  return functions;
}

#undef TREADLE_LANES
#undef TREADLE_FAST
#undef TREADLE_OP
#undef TREADLE_OF_TWO
#undef TREADLE_OF_ONE
#undef TREADLE_OF_NONE
#undef TREADLE_DOES
#undef TREADLE_GIVES

/// The operands are the parts of one complex number, or of two.
Tuple complex_function(std::string_view name, const Call& c) {
  using Unary = treadle::Complex<> (*)(const treadle::Complex<>&, const Where&);
  using Binary = treadle::Complex<> (*)(const lang::ComplexOperand&, const lang::ComplexOperand&);
  static const std::map<std::string_view, Unary> unary = {{"exp", exp},   {"log", log},   {"sqrt", sqrt},
                                                          {"sin", sin},   {"cos", cos},   {"tan", tan},
                                                          {"sinh", sinh}, {"cosh", cosh}, {"tanh", tanh}};
  static const std::map<std::string_view, Binary> binary = {{"divide", lang::complex_quotient},
                                                            {"pow", lang::complex_pow}};
  const treadle::Complex<> first = {c.value(0), c.value(1)};
  const treadle::Complex<> result = c.operands.size() == 2
                                        ? unary.at(name)(first, c.where)
                                        : binary.at(name)(first, treadle::Complex<>{c.value(2), c.value(3)});
  return {result.real, result.imag};
}

/// The operands are a coordinate for each axis and then the lengths. Out of range, it is past the memory's end.
Value<> row_major_position(const lang::MemoryRef& memory, bool is_buffer, const Call& c) {
  const std::size_t axes = c.operands.size() / 2;
  // Within range the position is below the memory's size, so it cannot wrap.
  const DType type = is_buffer ? DType::UIndex : DType::Index;
  Tuple lengths;
  Value<> position = cast(0, type);
  for (std::size_t axis = 0; axis < axes; ++axis) {
    lengths.push_back(c[axes + axis].as(DType::Index));
    position = position * cast(lengths.back(), type) + cast(c[axis], type);
  }
  if (memory.bounds == Bounds::Unchecked) return position;
  const Value<bool> inside = lang::is_within({c.operands.begin(), c.operands.begin() + std::ssize(lengths)}, lengths);
  return select(inside, position, Operand(memory.size(c.where)).as(type));
}

/// The operands are an index, and then any values.
Value<> access(const lang::MemoryRef& memory, std::string_view name, const Call& c) {
  const InOut<> view(memory);
  if (name == "size") return view.size(c.where);
  if (name == "position_in_buffer" || name == "position") return row_major_position(memory, name != "position", c);
  if (name == "load") return view[c[0]];
  if (name == "store") return view.store(c[0], c[1]), Value<>();
  if (name == "compare_exchange") return view.atomic_compare_exchange(c[0], c[1], c[2]);
  using enum ir::Op;
  static const std::map<std::string_view, ir::Op> updates = {
      {"add", AtomicAdd}, {"min", AtomicMin}, {"max", AtomicMax},          {"and", AtomicAnd},
      {"or", AtomicOr},   {"xor", AtomicXor}, {"exchange", AtomicExchange}};
  return memory.update(updates.at(name), c[0], {c[1].as(memory.type)});
}

void bind_values(nb::module_& module) {
  nb::class_<Value<>>(module, "Handle").def_prop_ro("type", [](const Value<>& value) { return name_of(value.type()); });
  module.def("apply", [](std::string_view name, const Line& line, const nb::tuple& operands) {
    return language_functions().at(name)(Call(line, operands));
  });
  module.def("apply_complex", [](std::string_view name, const Line& line, const nb::tuple& operands) {
    return complex_function(name, Call(line, operands));
  });
  module.def("convert", [](std::string_view how, std::string_view type, const Line& line, const nb::tuple& operands) {
    const Call c(line, operands);
    if (how == "exactly") return c[0].as(dtype_from(type));
    return lang::convert(how == "bits" ? ir::Op::Bitcast : ir::Op::Cast, c[0], dtype_from(type));
  });
  module.def("check", [](const std::string& message, const Line& line, const nb::tuple& operands) {
    check(Call(line, operands)[0], message);
  });
  module.def("print", [](const std::string& format, const Line& line, const nb::tuple& operands) {
    const Call c(line, operands);
    lang::print_values({format, c.where}, c.operands);
  });
  module.def("declare_scalar", [](std::string_view type) {
    return lang::declare({ir::Argument::Kind::Scalar, dtype_from(type)}).scalars[0];
  });
}

void bind_memory(nb::module_& module) {
  using lang::MemoryRef;
  nb::class_<MemoryRef>(module, "Memory")
      .def("access", [](const MemoryRef& memory, std::string_view name, const Line& line,
                        const nb::tuple& operands) { return access(memory, name, Call(line, operands)); })
      .def("unchecked", [](const MemoryRef& memory) { return InOut<>(memory).unchecked().memory(); })
      .def("clipped", [](const MemoryRef& memory) { return InOut<>(memory).clipped().memory(); });
  module.def("table", [](std::string_view type, const Line& line, const nb::tuple& numbers) {
    const Call c(line, numbers);
    std::vector<Scalar> items;
    for (const Operand& item : c.operands) {
      const std::optional<Scalar> own = item.literal.adapted(dtype_from(type));
      if (!own) throw KernelError("a table of " + std::string(type) + " cannot hold " + item.literal.text());
      items.push_back(*own);
    }
    return MemoryRef::table(items, c.where);
  });
  module.def("declare_buffer", [](std::string_view type) {
    return lang::declare({ir::Argument::Kind::Buffer, dtype_from(type)}).memory;
  });
  module.def("allocate", [](bool is_shared, std::string_view type, std::uint64_t count, const Line& line) {
    return (is_shared ? MemoryRef::shared : MemoryRef::local)(dtype_from(type), count, Call(line, nb::tuple()).where);
  });
}

void bind_subgroups(nb::module_& module) {
  nb::class_<LaneMask>(module, "Lanes")
      .def("__and__", &LaneMask::operator&)
      .def("words", &LaneMask::words)
      .def("query",
           [](const LaneMask& lanes, std::string_view name, const Line& line, const nb::tuple& operands) -> Value<> {
             const Call c(line, operands);
             if (name == "contains") return lanes.contains(c[0]);
             if (name == "any") return lanes.any();
             if (name == "count") return lanes.count();
             return name == "first" ? lanes.first() : lanes.last();
           });
  module.def("lanes", [](std::string_view name, const Line& line, const nb::tuple& operands) {
    const Call c(line, operands);
    if (name == "earlier") return LaneMask::earlier(c.where);
    return name == "ballot" ? subgroup_ballot(c[0]) : subgroup_match(c[0], static_cast<unsigned>(c[1].literal.bits));
  });
}

void bind_blocks(nb::module_& module) {
  module.def("exchange_relaxed", lang::exchange_relaxed);
  using lang::OpenBlock;
  nb::class_<OpenBlock>(module, "Block")
      .def_prop_ro("counter", [](const OpenBlock& block) { return block.counter(); })
      .def("close", [](const OpenBlock& block, const Line& line) { block.close({line.first, line.second}); })
      .def("open_else", [](const OpenBlock& block, const Line& line) {
        return OpenBlock::of_else(block, {line.first, line.second});
      });
  module.def("open_block", [](std::string_view kind, const Line& line, const nb::tuple& operands) {
    const Call c(line, operands);
    if (kind == "if") return OpenBlock::of_if(c[0]);
    return kind == "for" ? OpenBlock::of_for({c[0], c[1], c[2]}) : OpenBlock::of_loop(c.where);
  });
}

}  // namespace

Where traced_at(const Line& line) {
  const Where where(line.first, line.second);
  lang::trace_at(where);
  return where;
}

Scalar number_from(nb::handle object) {
  if (nb::isinstance<nb::bool_>(object)) return nb::cast<bool>(object);
  if (nb::isinstance<nb::float_>(object)) return nb::cast<double>(object);
  if (std::int64_t number = 0; nb::try_cast(object, number)) return number;
  if (std::uint64_t number = 0; nb::try_cast(object, number)) return number;
  throw OverflowError("a kernel's integer has up to 64 bits");
}

DType dtype_from(std::string_view name) { return dtype_named(name).value(); }

void bind_language(nb::module_& module) {
  bind_values(module);
  bind_memory(module);
  bind_subgroups(module);
  bind_blocks(module);
}

}  // namespace treadle::python
