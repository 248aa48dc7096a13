#include "random/statements.hpp"

#include <deque>

namespace random_kernels {
namespace {

using td::DType;

class Statements {
 public:
  Statements(Dice& dice, Values& values, const Surroundings& surroundings)
      : dice_(dice), values_(values), around_(surroundings), counter_update_(dice.below(6)) {
    for (const td::In<>& input : around_.inputs) readable_.push_back({input, "an input", 64});
  }

  void run() {
    for (int k = 0; k < 2; ++k) declare_variable();
    const int together = static_cast<int>(dice_.below(12));
    while (budget_ > together) statement();
    // Once some threads may have returned, none may wait for the others.
    flow_.together = false;
    flow_.may_return = true;
    while (budget_ > 0) statement();
    for (const td::Var<>& variable : variables_) values_.add("a Var at the end", variable.get(), {}, false);
  }

 private:
  struct Flow {
    bool together = true;     ///< The whole workgroup gets here.
    bool may_return = false;  ///< Even if only some threads do.
    bool may_break = false;   ///< Likewise.
    unsigned loops = 0;
    unsigned depth = 0;
  };
  struct Readable {
    td::In<> view;
    std::string name;
    unsigned size;
  };

  void statement() {
    --budget_;
    const unsigned kind = dice_.below(100);
    const bool may_nest = flow_.depth < 3;
    if (kind < 8 && may_nest) return branch();
    if (kind < 14 && may_nest && flow_.loops < 2) return loop();
    if (kind < 16 && may_nest) return choose_case();
    if (kind < 22 && flow_.together) return share();
    if (kind < 28 && flow_.together) return call_subgroup();
    if (kind < 28 && flow_.depth > 0) return jump_if();
    if (kind < 38) return use_variable();
    if (kind < 47) return load();
    if (kind < 51) return use_local();
    if (kind < 56) return use_own();
    if (kind < 58) return update(around_.counters, counter_update_, 8);
    if (kind < 59) return declare_table();
    values_.compute();
  }

  /// A scope of a few statements, which starts with `first`.
  void block(Flow inner, const td::Body& first = nullptr) {
    const Flow outer = std::exchange(flow_, inner);
    ++flow_.depth;
    const auto sizes = std::array{values_.in_scope.size(), variables_.size(), readable_.size(), locals_.size()};
    if (first) first();
    for (unsigned k = 1 + dice_.below(4); k > 0 && budget_ > -4; --k) {
      statement();
      if (flow_.loops > 0 && dice_.percent(15)) jump_if();
    }
    if (dice_.percent(60)) write_variable();
    values_.in_scope.resize(sizes[0]);
    while (variables_.size() > sizes[1]) variables_.pop_back();
    while (readable_.size() > sizes[2]) readable_.pop_back();
    while (locals_.size() > sizes[3]) locals_.pop_back();
    flow_ = outer;
  }

  Flow flow_under(const Drawn& condition) const {
    Flow inner = flow_;
    inner.together = flow_.together && condition.uniform;
    return inner;
  }

  void branch() {
    const Drawn condition = values_.condition(dice_.percent(30));
    const td::Body side = [&] { block(flow_under(condition)); };
    const td::Branch taken = td::if_(condition.value, side);
    if (dice_.percent(50)) taken.else_(side);
  }

  void choose_case() {
    const Drawn key = values_.pick(values_.integer_type(), dice_.percent(30));
    const td::Body side = [&] { block(flow_under(key)); };
    td::switch_(key.value & 7, {{0, side}, {{1, 4, 7}, side}}, dice_.percent(50) ? side : nullptr);
  }

  void jump_if() {
    std::vector<void (*)(const td::Where&)> jumps;
    if (flow_.loops > 0 && (flow_.together || flow_.may_break)) jumps = {td::break_, td::continue_};
    if ((flow_.together || flow_.may_return) && dice_.percent(40)) jumps.push_back(td::return_);
    if (jumps.empty()) return;
    const auto jump = dice_.one_of(jumps);
    td::if_(values_.condition(flow_.together).value, [&] { jump(td::Where::current()); });
  }

  void loop() {
    Flow inner = flow_;
    ++inner.loops;
    inner.together = flow_.together && dice_.percent(50);
    inner.may_break = !inner.together;
    const DType favoured = values_.integer_type();
    const DType type = size_of(favoured) < 4 ? DType::I32 : favoured;
    const Drawn turns = values_.pick(type, inner.together);
    const auto body = [&](const td::Value<>& counter) {
      block(inner, [&] { values_.add("a loop's counter", counter, {}, inner.together); });
    };
    if (dice_.percent(30)) {
      td::Var<> left(turns.value & 3);
      td::while_([&] { return left != 0; },
                 [&] {
                   left -= 1;
                   body(left.get());
                 });
    } else if (dice_.percent(40)) {
      const td::Unroll unroll = dice_.one_of({td::Unroll::IfSmall, td::Unroll::Always, td::Unroll::Never});
      td::for_({dice_.below(2), td::cast(dice_.below(4), type), 1 + dice_.below(2), unroll}, body);
    } else {
      // An end that wraps is below the beginning, so there are few turns wherever they begin.
      const td::Value<> begin = dice_.percent(50) ? td::cast(0, type) : values_.pick(type, inner.together).value;
      const unsigned step = dice_.one_of({1, 1, 2, 3});
      td::for_({begin, begin + (turns.value & (step == 1 ? 3 : 7)), step}, body);
    }
  }

  void declare_variable() { variables_.emplace_back(values_.pick(values_.type()).value); }

  void write_variable() {
    td::Var<>& variable = variables_[dice_.below(variables_.size())];
    const td::Value<> value = values_.pick(variable.type()).value;
    if (is_integer(variable.type()) && dice_.percent(50)) return variable += value;
    variable = value;
  }

  void use_variable() {
    if (dice_.percent(15)) return declare_variable();
    if (dice_.percent(35)) return write_variable();
    values_.add("a Var", variables_[dice_.below(variables_.size())].get(), {}, false);
  }

  /// Mostly below `size`, at times provably so, and at times anywhere.
  Drawn index(unsigned size) {
    Drawn drawn = values_.pick(values_.integer_type());
    const td::Value<> any = drawn.value;
    const unsigned limit = std::min(size + dice_.below(2), 127U);
    switch (dice_.below(6)) {
      case 0: return drawn;
      case 1: return values_.add("a % size", any % limit, {drawn}, true);
      case 2: return values_.add("minimum(a, size)", minimum(any, limit - 1), {drawn}, true);
      case 3: return values_.add("an index", td::local_index() + dice_.below(3) - 1, {}, false);
      default: return values_.add("a & mask", any & (std::bit_ceil(std::min(size, 128U)) - 1), {drawn}, true);
    }
  }

  void load_from(const td::In<>& view, const std::string& name, const Drawn& at) {
    const unsigned length = dice_.one_of({1, 1, 1, 1, 2, 4, 8});
    const td::Tuple items = view.load_run(at.value, length).lanes();
    for (unsigned k = 0; k < std::min(length, 2U); ++k) {
      const unsigned lane = dice_.below(length);
      values_.add("item " + std::to_string(lane) + " of a run of " + std::to_string(length) + " at a, from " + name,
                  items[lane], {at}, false);
    }
  }

  void load() {
    const Readable from = readable_[readable_.size() - 1 - dice_.below(1 + dice_.below(readable_.size()))];
    const Drawn at = index(from.size);
    if (dice_.percent(75)) return load_from(from.view.clipped(), from.name, at);
    // The compiler drops the access's own test where it takes this one for a proof.
    const td::Value<> size = td::cast(from.view.size(), at.value.type());
    td::if_(dice_.percent(70) ? at.value < size : at.value <= size, [&] {
      Flow inner = flow_;
      inner.together = false;
      block(inner, [&] { load_from(from.view.clipped(), from.name, at); });
    });
  }

  td::Vector<> run_of(DType type, unsigned length) {
    td::Tuple items;
    for (unsigned k = 0; k < length; ++k) items.push_back(Values::observable(values_.pick(type).value));
    return td::Vector<>(items);
  }

  void declare_table() {
    const DType type = values_.type();
    std::vector<td::Scalar> items(1 + dice_.below(9));
    for (td::Scalar& item : items) item = values_.number(type);
    const td::In<> table(td::lang::MemoryRef::table(items, td::Where::current()));
    readable_.push_back({table, "a Table", static_cast<unsigned>(items.size())});
    load_from(table.clipped(), "a Table", index(items.size()));
  }

  void use_local() {
    if (locals_.empty()) {
      const unsigned size = 1 + dice_.below(6);
      const td::Local<> array(values_.type(), size);
      const td::Vector<> first = run_of(array.type(), 2);
      for (unsigned k = 0; k < size; ++k) array.store(k, first[k % 2]);
      locals_.push_back(array);
      readable_.push_back({array, "a Local array", size});
    }
    const td::InOut<> array = locals_.back().clipped();
    const Drawn at = index(4);
    array.store_run(at.value, run_of(array.type(), dice_.one_of({1, 1, 2})));
    load_from(array, "a Local array", index(4));
  }

  void use_own() {
    const Drawn place = values_.pick(DType::U32);
    const td::Value<> at = around_.thread * own_items + place.value % own_items;
    const td::InOut<> own = around_.own.clipped();
    const unsigned length = dice_.one_of({1, 1, 2, 4});
    if (dice_.percent(60)) return own.store_run(at, run_of(own.type(), length));
    values_.add("an item of the thread's own", own.load_run(at, length)[dice_.below(length)], {place}, false);
  }

  /// All updates of one memory are of one `kind`, so their order does not matter.
  void update(const td::InOut<>& memory, unsigned kind, unsigned size) {
    const td::InOut<> view = memory.clipped();
    const td::Value<> at = index(size).value;
    if (is_float(view.type()) && kind % 3 == 0) {
      // Sums of small integers are exact.
      view.atomic_add(at, cast(values_.pick(DType::U32).value & 15, view.type()));
      return;
    }
    const td::Value<> any = values_.pick(view.type()).value;
    const td::Value<> value = select(isnan(any), 1, any);
    switch (is_float(view.type()) ? kind % 3 : kind) {
      case 0: view.atomic_add(at, value); break;
      case 1: view.atomic_min(at, value); break;
      case 2: view.atomic_max(at, value); break;
      case 3: view.atomic_and(at, value); break;
      case 4: view.atomic_or(at, value); break;
      default: view.atomic_xor(at, value);
    }
  }

  void wait() { dice_.percent(50) ? td::barrier() : td::shared_barrier(); }

  /// Fills a new Shared array, which is only read afterwards.
  void share() {
    const bool atomic = dice_.percent(25);
    const DType wide = around_.has_atomics64 ? DType::I64 : DType::I32;
    const DType type = atomic ? dice_.one_of({DType::U32, DType::I32, wide}) : values_.type();
    const unsigned each = dice_.one_of({1, 1, 2});
    const unsigned size = around_.workgroup_size * each;
    const td::Shared<> array(type, size);
    // Other threads may still be reading what the last turn wrote.
    if (flow_.loops > 0) wait();
    array.store_run((around_.workgroup_size - 1 - td::local_index()) * each, run_of(type, each));
    wait();
    if (atomic) {
      update(array, dice_.below(6), size);
      wait();
    }
    if (dice_.percent(20)) values_.add("load_uniform", array.load_uniform(dice_.below(size)), {}, true);
    load_from(array.clipped(), "a Shared array", index(size));
    // An array that is not read again may give its storage to a later one.
    if (dice_.percent(50)) readable_.push_back({array, "a Shared array", size});
    if (dice_.percent(50)) wait();
  }

  void call_subgroup() {
    const unsigned kind = dice_.below(10);
    Drawn a;
    if (kind < 3) a = values_.pick(values_.type());
    if (kind >= 3) a = kind < 7 ? values_.pick(values_.integer_type()) : values_.condition(false);
    const Drawn b = values_.pick(DType::U32);
    const auto add = [&](const char* name, const td::Value<>& result) { values_.add(name, result, {a, b}, false); };
    switch (kind) {
      case 0: return add("subgroup_shuffle(a, b)", subgroup_shuffle(a.value, b.value));
      case 1: return add("subgroup_shuffle_xor(a, 1)", subgroup_shuffle_xor(a.value, 1));
      case 2: return add("subgroup_shuffle_up(a, b & 3)", subgroup_shuffle_up(a.value, b.value & 3));
      case 3: return add("subgroup_sum(a)", subgroup_sum(a.value));
      case 4: return add("subgroup_inclusive_max(a)", subgroup_inclusive_max(a.value));
      case 5: return add("subgroup_exclusive_bit_xor(a)", subgroup_exclusive_bit_xor(a.value));
      case 6: return add("subgroup_match(b, 3).first()", td::subgroup_match(b.value, 3).first());
      case 7: return add("subgroup_any(a)", td::subgroup_any(a.value));
      case 8: return add("subgroup_all(a)", td::subgroup_all(a.value));
      default: return add("earlier lanes with a", (td::subgroup_ballot(a.value) & td::LaneMask::earlier()).count());
    }
  }

  Dice& dice_;
  Values& values_;
  const Surroundings& around_;
  unsigned counter_update_;
  int budget_ = 26;
  Flow flow_;
  std::deque<td::Var<>> variables_;
  std::vector<Readable> readable_;
  std::vector<td::InOut<>> locals_;
};

}  // namespace

void trace_statements(Dice& dice, Values& values, const Surroundings& surroundings) {
  Statements(dice, values, surroundings).run();
}

}  // namespace random_kernels
