#include "treadle/primitives/monoid.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/evaluate.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/base/error.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle {

Tuple TypedMonoid::operator()(const Tuple& earlier, const Tuple& later) const {
  return function(joined(earlier, later));
}

void TypedMonoid::add_to(KernelCall& call) const { call.with(identity, function, commutes); }

Monoid::Monoid(const std::vector<Scalar>& identity, Callable combine)
    : identity_([identity](const std::vector<DType>&) { return identity; }), combine_(std::move(combine)) {}

Monoid::Monoid(ir::Op op, Scalar (*identity_of)(DType))
    : identity_([identity_of](const std::vector<DType>& types) { return map_list(types, identity_of); }),
      combine_([op](const Tuple& both) {
        const std::size_t half = both.size() / 2;
        return make_list(half, [&](unsigned k) {
          // On bools, sum and maximum are "or", and product and minimum are "and".
          const ir::Op logical = op == ir::Op::Add || op == ir::Op::Max ? ir::Op::Or : ir::Op::And;
          return lang::binary(both[k].type() == DType::Bool ? logical : op, both[k], both[half + k], Where::current());
        });
      }),
      built_in_(op),
      commutes_(true) {}

Monoid Monoid::sum() {
  return {ir::Op::Add, [](DType type) { return Scalar(type, 0); }};
}
Monoid Monoid::product() {
  return {ir::Op::Multiply, [](DType type) { return ir::convert(1, type); }};
}
Monoid Monoid::minimum() { return {ir::Op::Min, Scalar::highest}; }
Monoid Monoid::maximum() { return {ir::Op::Max, Scalar::lowest}; }

Monoid Monoid::extreme_item(bool least) {
  Monoid monoid({}, [least](const Tuple& both) {
    const Tuple a = sublist(both, 0, both.size() / 2);
    const Tuple b = sublist(both, a.size());
    const auto beats = [&](const Value<>& key, const Value<>& other) {
      if (key.type() == DType::Bool) return key != other && key != least;
      return (least ? key < other : key > other) || (isnan(key) && !isnan(other));
    };
    return select(beats(b[0], a[0]) || (!beats(a[0], b[0]) && b[1] < a[1]), b, a);
  });
  monoid.identity_ = [least](const std::vector<DType>& types) {
    if (types.size() < 2 || !is_unsigned(types[1])) {
      throw ArgumentError(
          concat("argmin and argmax take a key and an unsigned index, not ", primitives::types_text(types)));
    }
    std::vector<Scalar> identity = map_list(types, [](DType type) { return Scalar(type, 0); });
    identity[0] = least ? Scalar::highest(types[0]) : Scalar::lowest(types[0]);
    identity[1] = Scalar::highest(types[1]);
    return identity;
  };
  return monoid.commutative();
}

Monoid Monoid::argmin() { return extreme_item(true); }
Monoid Monoid::argmax() { return extreme_item(false); }

Monoid Monoid::commutative() const {
  Monoid promised = *this;
  promised.commutes_ = true;
  return promised;
}

TypedMonoid Monoid::typed(std::string_view caller, const std::vector<DType>& types) const {
  const auto refuse = [&](const std::string& problem) {
    throw ArgumentError(concat(caller, ": the items are ", primitives::types_text(types), " and ", problem));
  };
  if (std::ranges::count(types, DType::UIndex) != 0) refuse("a UIndex has no fixed width; cast it to u32 or u64");
  std::vector<Scalar> identity = identity_(types);
  if (identity.size() != types.size()) refuse(concat("the identity has ", identity.size(), " values"));
  for (std::size_t k = 0; k < types.size(); ++k) {
    const auto adapted = identity[k].adapted(types[k]);
    if (!adapted) refuse(concat("the identity holds ", identity[k].text()));
    identity[k] = adapted.value_or(Scalar());
  }
  const Function function =
      built_in_ ? Function::cached(primitives::key_of("monoid", types).add(static_cast<std::uint64_t>(*built_in_)), {},
                                   joined(types, types), combine_)
                : Function(joined(types, types), combine_);
  if (function.result_types() != types)
    refuse(concat("the operation gives ", primitives::types_text(function.result_types())));
  return {identity, function, commutes_};
}

}  // namespace treadle
