#include "random/values.hpp"

#include <algorithm>

namespace random_kernels {
namespace {

using td::DType;
using V = td::Value<>;

struct Operation {
  const char* name;
  unsigned operands;
  V (*apply)(const V& a, const V& b);
};

#define UNARY(expression) {#expression, 1, [](const V& a, const V&) -> V { return expression; }}
#define BINARY(expression) {#expression, 2, [](const V& a, const V& b) -> V { return expression; }}
const std::vector<Operation> comparisons = {BINARY(a == b), BINARY(a != b), BINARY(a < b),
                                            BINARY(a <= b), BINARY(a > b),  BINARY(a >= b)};
const std::vector<Operation> on_bools = {UNARY(!a),     BINARY(a&& b),  BINARY(a || b),
                                         BINARY(a ^ b), BINARY(a == b), BINARY(a != b)};
const std::vector<Operation> on_integers = {
    BINARY(a + b),         BINARY(a - b),         BINARY(a* b),  BINARY(a / b),  BINARY(a % b),
    BINARY(a& b),          BINARY(a | b),         BINARY(a ^ b), BINARY(a << b), BINARY(a >> b),
    BINARY(minimum(a, b)), BINARY(maximum(a, b)), UNARY(-a),     UNARY(~a),      UNARY(abs(a))};
const std::vector<Operation> on_bits = {BINARY(multiply_high(a, b)),
                                        BINARY(rotate_left(a, b)),
                                        BINARY(saturating_add(a, b)),
                                        BINARY(saturating_subtract(a, b)),
                                        BINARY(absolute_difference(a, b)),
                                        UNARY(popcount(a)),
                                        UNARY(leading_zeros(a)),
                                        UNARY(trailing_zeros(a)),
                                        UNARY(reverse_bits(a)),
                                        UNARY(opaque(a))};
const std::vector<Operation> rounding = {BINARY(a + b),  BINARY(a - b),   BINARY(a* b),  UNARY(floor(a)),
                                         UNARY(ceil(a)), UNARY(trunc(a)), UNARY(rint(a))};
const std::vector<Operation> may_be_approximate = {BINARY(a / b), UNARY(sqrt(a))};
const std::vector<Operation> never_rounding = {
    UNARY(-a),        UNARY(abs(a)),   BINARY(minimum(a, b)), BINARY(maximum(a, b)),
    UNARY(opaque(a)), UNARY(isnan(a)), UNARY(isinf(a)),       UNARY(isfinite(a))};
#undef UNARY
#undef BINARY

bool may_be_flushed(DType type) { return type == DType::F32 || type == DType::BF16; }

// A result that rounds up to the least normal number may have been flushed before it was rounded.
td::Value<bool> vanishes(const V& value) {
  const DType type = value.type();
  return (bitcast(value, bits_type(type)) & (sign_bit(type) - 1)) <= (may_be_flushed(type) ? least_normal(type) : 0);
}

std::vector<Drawn> operands_of(const Operation& operation, const Drawn& a, const Drawn& b) {
  return operation.operands == 1 ? std::vector{a} : std::vector{a, b};
}

}  // namespace

Values::Values(Dice& dice, const td::Target& target, std::vector<Site>& sites, Logger logger)
    : dice_(dice), is_inexact_(target.quirks.approximates_division), sites_(sites), logger_(std::move(logger)) {
  using enum DType;
  all_types_ = {Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32, target.has_f64 ? F64 : F32};
  types_ = {dice.one_of({I32, U32})};
  for (unsigned k = 1 + dice.below(4); k > 0; --k) types_.push_back(dice.one_of(all_types_));
}

DType Values::integer_type() {
  const DType drawn = type();
  return is_integer(drawn) ? drawn : types_[0];
}

td::Scalar Values::number(DType type) {
  td::Scalar drawn = dice_.awkward(type);
  if (is_inexact_ && may_be_flushed(type) && (drawn.bits & ~sign_bit(type)) < least_normal(type)) {
    drawn.bits &= sign_bit(type);
  }
  return drawn;
}

std::uint32_t Values::new_site(const std::string& operation, DType type, const std::vector<Drawn>& operands) {
  sites_.push_back({operation, type});
  for (const Drawn& operand : operands) sites_.back().operands.push_back(operand.site);
  return static_cast<std::uint32_t>(sites_.size() - 1);
}

Drawn Values::add(const std::string& operation, const V& value, const std::vector<Drawn>& operands, bool exact) {
  const Drawn drawn = {value, new_site(operation, value.type(), operands),
                       exact && std::ranges::all_of(operands, &Drawn::uniform)};
  logger_(drawn.site, value, false);
  in_scope.push_back(drawn);
  return drawn;
}

void Values::set_aside(const std::string& operation, const V& value, const std::vector<Drawn>& operands,
                       Leeway leeway) {
  const std::uint32_t site = new_site(operation, value.type(), operands);
  sites_[site].leeway = leeway;
  logger_(site, value, true);
}

Drawn Values::constant(DType type) {
  const td::Scalar drawn = number(type);
  return {V(drawn), new_site("the constant " + drawn.text(), type, {}), true};
}

Drawn Values::pick(DType type, bool uniform) {
  std::vector<Drawn> allowed;
  std::ranges::copy_if(in_scope, std::back_inserter(allowed), [&](const Drawn& d) { return d.uniform || !uniform; });
  if (allowed.empty() || dice_.percent(20)) return constant(type);
  std::vector<Drawn> fitting;
  std::ranges::copy_if(allowed, std::back_inserter(fitting), [&](const Drawn& d) { return d.value.type() == type; });
  if (fitting.empty() || dice_.percent(8)) return convert(dice_.one_of(allowed), type);
  // The newest are favoured, which makes long chains.
  return fitting[fitting.size() - 1 - dice_.below(1 + dice_.below(fitting.size()))];
}

Drawn Values::condition(bool uniform) {
  if (dice_.percent(25)) return pick(DType::Bool, uniform);
  const DType compared = type();
  const Drawn a = pick(compared, uniform);
  const Drawn b = pick(compared, uniform);
  const Operation operation = dice_.one_of(compared == DType::Bool ? on_bools : comparisons);
  return add(operation.name, operation.apply(a.value, b.value), operands_of(operation, a, b), true);
}

V Values::settled(const V& computed) const {
  return is_inexact_ && is_float(computed.type()) ? select(vanishes(computed), 0, computed) : computed;
}

V Values::observable(const V& value) {
  const DType type = value.type();
  if (!is_float(type)) return value;
  return select(isnan(value), td::Scalar(type, td::Scalar::highest(type).bits | least_normal(type) / 2), value);
}

Drawn Values::convert(const Drawn& from, DType type) {
  return from.value.type() == type ? from : add("cast(a)", settled(cast(from.value, type)), {from}, true);
}

void Values::reinterpret(DType type) {
  std::vector<DType> others;
  std::ranges::copy_if(all_types_, std::back_inserter(others), [&](DType t) { return bits_of(t) == bits_of(type); });
  const Drawn from = pick(type);
  const V result = bitcast(observable(from.value), dice_.one_of(others));
  add("bitcast(a)", may_be_flushed(result.type()) ? settled(result) : result, {from}, true);
}

void Values::compute() {
  const DType chosen = type();
  const unsigned kind = dice_.below(20);
  if (kind < 3) {
    const Drawn from = pick(chosen);
    convert(from, dice_.percent(60) ? type() : dice_.one_of(all_types_));
  } else if (kind < 4) {
    reinterpret(chosen);
  } else if (kind < 6) {
    const std::vector<Drawn> operands = {condition(false), pick(chosen), pick(chosen)};
    add("select(a, b, c)", select(operands[0].value, operands[1].value, operands[2].value), operands, true);
  } else if (chosen == DType::Bool) {
    condition(false);
  } else if (is_integer(chosen)) {
    compute_integer(chosen);
  } else {
    compute_float(chosen);
  }
}

void Values::compute_integer(DType type) {
  const Operation operation = dice_.one_of(dice_.percent(75) ? on_integers : on_bits);
  const Drawn a = pick(type);
  const Drawn b = pick(type);
  add(operation.name, operation.apply(a.value, b.value), operands_of(operation, a, b), true);
}

void Values::compute_float(DType type) {
  const unsigned kind = dice_.below(12);
  if (kind == 0) return multiply_add(type);
  const bool rough = kind < 3;
  const bool rounds = kind < 9;
  const Operation operation =
      rough ? dice_.one_of(may_be_approximate) : dice_.one_of(rounds ? rounding : never_rounding);
  const Drawn a = pick(type);
  const Drawn b = pick(type);
  const V result = operation.apply(a.value, b.value);
  if (rough && is_inexact_) return set_aside(operation.name, result, operands_of(operation, a, b), Leeway::FewUlp);
  add(operation.name, rounds ? settled(result) : result, operands_of(operation, a, b), true);
}

void Values::multiply_add(DType type) {
  const std::vector<Drawn> operands = {pick(type), pick(type), pick(type)};
  const auto wide = [&](const V& value) { return cast(value, type == DType::F64 ? type : DType::F32); };
  const V& b = operands[1].value;
  const V& c = operands[2].value;
  V a = operands[0].value;
  // A flushed product would make a third possible result.
  if (is_inexact_) a = select(vanishes(wide(a) * wide(b)), 0, a);
  set_aside("a * b + c", settled(cast(wide(a) * wide(b) + wide(c), type)), operands, Leeway::None);
  set_aside("multiply_add(a, b, c)", settled(td::multiply_add(a, b, c)), operands, Leeway::Unfused);
}

}  // namespace random_kernels
