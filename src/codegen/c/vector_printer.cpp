// Prints the loops that passes/cpu/vectorize.hpp chooses. Each becomes
//
//     while iterations are left:
//       while a whole vector of them is left, and its lanes do not meet in memory: the body, in vectors
//       up to one vector's iterations, one by one
//
// Within the body, a mask holds the lanes that have taken the present way through divergent branches and loops.
#include <algorithm>
#include <set>
#include <span>

#include "codegen/c/group_functions.hpp"
#include "codegen/c/packing_macros.hpp"
#include "codegen/c/vector_macros.hpp"
#include "codegen/c/vector_values.hpp"
#include "lang/trace.hpp"

namespace treadle::codegen {
namespace {

using enum ir::Op;

/// Code this short costs less than asking whether any lane needs it.
constexpr std::size_t most_nodes_run_for_no_lane = 40;

class VectorLoopPrinter : public VectorValuePrinter {
 public:
  VectorLoopPrinter(const ir::Function& function, SourceLines lines)
      : VectorValuePrinter(function, lines), loops_(passes::choose_vector_loops(function)) {}

  std::string source() {
    const auto packs = [](const auto& chosen) { return chosen.second.packing.has_value(); };
    const auto has_groups = [](const auto& chosen) { return !chosen.second.groups.empty(); };
    // A short loop has narrower vectors of its own, unless it uses definitions that are made for the whole kernel.
    const auto narrows_kernel = [&](const auto& chosen) {
      return is_short(chosen.second) && (packs(chosen) || has_groups(chosen) || has_branches(chosen.second));
    };
    return print(concat(std::ranges::any_of(loops_, narrows_kernel) ? "#define HAS_ONLY_SHORT_VECTORS\n" : "",
                        loops_.empty() ? "" : vector_macros, std::ranges::any_of(loops_, packs) ? packing_macros() : "",
                        std::ranges::any_of(loops_, has_groups) ? group_functions : ""));
  }

 private:
  /// The names of masks. `active` is empty if all lanes are, and `in_loop` if the innermost loop does not diverge.
  struct Masks {
    std::string active{};
    std::string in_loop{};
  };

  void print_statement(ir::Id id) override {
    const ir::Node& node = function[id];
    if (const auto chosen = loops_.find(id); chosen != loops_.end()) return print_vector_loop(chosen->second);
    const bool writes_mask = first_serial_node != 0 && node.op == Write && node.operands[0] < first_serial_node &&
                             function[node.operands[0]].type == DType::Bool;
    if (writes_mask) return line(symbol("c", node.operands[0]), fill("[_lane] = -$1;", node));
    ScalarCPrinter::print_statement(id);
  }

  template <class Body>
  void print_braced(const std::string& head, const Body& body) {
    line(head, head.empty() ? "{" : " {");
    ++depth;
    body();
    --depth;
    line("}");
  }

  void print_vector_loop(const passes::VectorLoop& plan) {
    const ir::Node& node = function[plan.shapes.loop];
    const std::string counter = name(plan.shapes.loop);
    const std::string end = name(node.operands[1]);
    const auto left_from = [&](const std::string& start) {
      return concat("(", name_of(bits_type(node.type)), ")", end, " - ", start);
    };
    const std::string overlaps =
        concat(left_from(counter), " < LANES && ", left_from(name(node.operands[0])), " >= LANES");
    const bool has_rest = !is_whole_vectors(node) || !plan.conflicts.empty();
    const std::string_view width = is_short(plan) ? "SHORT_" : "";
    line("#define EACH_LANE EACH_", width, plan.has_wide_lanes ? 64 : 32, "_BIT_LANE");
    print_braced(concat("for (", name_of(node.type), " ", counter, fill(" = $0; ", node), counter, " < ", end, ";)"),
                 [&] {
                   line("enum { LANES = ", width, "VECTOR_BYTES / ", plan.has_wide_lanes ? 8 : 4, " }; VECTOR_TYPES");
                   if (has_rest && plan.is_repeatable) line("if (", overlaps, ") ", counter, " = ", end, " - LANES;");
                   print_braced(has_rest ? concat("while (", left_from(counter), " >= LANES)") : "", [&] {
                     if (plan.is_interleaved)
                       line("const ", name_of(node.type), " ", counter, "b = ", counter, " + (", left_from(counter),
                            " >= 2 * LANES ? LANES : 0);");
                     print_vector_body(plan);
                     line(counter, " = ", counter, plan.is_interleaved ? "b" : "", " + LANES;");
                   });
                   if (!has_rest) return;
                   if (plan.is_repeatable) line("if (", overlaps, ") continue;");
                   line("#pragma GCC unroll 1");
                   line("for (int _k = 0; _k < LANES && ", counter, " < ", end, "; ++_k, ++", counter, ") {");
                   line("  __asm__(\"\");  // Not to be vectorised again.");
                   print_block(node.blocks[0]);
                   line("}");
                 });
    line("#undef EACH_LANE");
  }

  /// A loop that was written for the lanes of AVX2 would never fill a wider vector.
  bool is_short(const passes::VectorLoop& plan) const {
    const std::optional<Scalar> end = function.constant(function[plan.shapes.loop].operands[1]);
    return end && std::cmp_less(end->bits, passes::most_lanes / (plan.has_wide_lanes ? 2 : 1));
  }

  bool has_branches(const passes::VectorLoop& plan) const {
    return std::ranges::any_of(function[plan.shapes.loop].blocks[0],
                               [&](ir::Id id) { return !function[id].blocks.empty(); });
  }

  bool is_whole_vectors(const ir::Node& node) const {
    const std::optional<Scalar> begin = function.constant(node.operands[0]);
    const std::optional<Scalar> end = function.constant(node.operands[1]);
    return begin && end && (end->bits - begin->bits) % passes::most_lanes == 0;
  }

  template <class Print>
  void for_each_vector(const Print& print) {
    print();
    const ScopedValue second(is_second_vector, true);
    if (loop->is_interleaved) print();
  }

  void print_vector_body(const passes::VectorLoop& plan) {
    const ScopedValue present(loop, &plan);
    const ScopedValue named(inlines_values, false);
    print_conflict_tests();
    for (const ir::Id& id : function[plan.shapes.loop].blocks[0]) for_each_vector([&] { print_vectors({&id, 1}, {}); });
  }

  void print_conflict_tests() {
    printed_early_.clear();
    for (const auto& [store, other] : loop->conflicts) {
      for (const ir::Id access : {store, other})
        loop->shapes.add_with_operands(function, function[access].operands[0], printed_early_);
    }
    for (const ir::Id id : printed_early_) {
      if (!has_no_statement(function[id].op)) for_each_vector([&] { print_first_lane(id); });
    }
    const auto place = [&](const ir::Node& access) {
      return concat(fill("&$m[$0], ", access), size_of(access.type), ", ", signed_stride(access.operands[0]), " * ",
                    size_of(function.memory_of(access).type));
    };
    for (const auto& [store, other] : loop->conflicts) {
      line("if (!lanes_are_apart(", loop->is_interleaved ? "2 * " : "", "LANES, ", place(function[store]), ", ",
           place(function[other]), ")) break;");
    }
  }

  void print_first_lane(ir::Id id) {
    const ir::Node& node = function[id];
    ScalarCPrinter::print_statement(id);
    if (facts(id).shape == passes::LaneShape::RangeTest)
      line("const bool ", symbol("a", id), " = ", agreement(id), ";");
    if (facts(id).is_linear() && !facts(id).stride)
      line("const ", name_of(bits_type(node.type)), " ", symbol("s", id), " = ", stride_expression(node), ";");
  }

  void print_vectors(std::span<const ir::Id> block, const Masks& masks) {
    for (std::size_t k = 0; k < block.size(); ++k) {
      const ir::Id id = block[k];
      if (has_no_statement(function[id].op) || printed_early_.contains(id)) continue;
      comment_on_line(function[id].where);
      print_vector_statement(id, masks);
      if (!masks.in_loop.empty() && function.jumps_out(id)) return print_if_any_lane(block.subspan(k + 1), masks);
    }
  }

  /// For where the mask may be empty. A uniform index or bound then means nothing.
  void print_if_any_lane(std::span<const ir::Id> block, const Masks& masks) {
    std::size_t nodes = 0;
    const auto needs_a_lane = [&](const ir::Node& node) {
      return ir::is_access(node.op) || ir::is_loop(node.op) || ++nodes > most_nodes_run_for_no_lane;
    };
    if (std::ranges::none_of(block, [&](ir::Id id) { return function.contains(id, needs_a_lane); }))
      return print_vectors(block, masks);
    print_braced(concat("if (ANY(", masks.active, "))"), [&] { print_vectors(block, masks); });
  }

  void print_vector_statement(ir::Id id, const Masks& masks) {
    const ir::Node& node = function[id];
    if (const std::optional<passes::Packing>& packing = loop->packing) {
      if (packing->counts.contains(id)) return;
      if (packing->conditions.contains(id)) return print_packing(node, vector(packing->conditions.at(id)));
    }
    if (loop->groups.contains(id)) return print_group_member(id, loop->groups.at(id));
    if (node.op == If) return print_branch(id, masks);
    if (ir::is_loop(node.op)) return print_inner_loop(id, masks);
    if (node.op == Store) return print_store(node, masks.active);
    if (ir::is_jump(node.op) && !masks.in_loop.empty()) {
      if (node.op == Break) line(masks.in_loop, " &= ~", masks.active, ";");
      return line(masks.active, " = ", vector_of_bools(false), ";");
    }
    if (node.op == Write && facts(node.operands[0]).is_varying()) {
      const std::string variable = name(node.operands[0]);
      const std::string value = vector(node.operands[1]);
      const bool is_partial = facts(id).is_divergent && !masks.active.empty();
      const DType type = function[node.operands[0]].type;
      return line(variable, " = ", is_partial ? blended(type, masks.active, value, variable) : value, ";");
    }
    if (!facts(id).is_varying()) return print_first_lane(id);
    if (takes_narrow_form(id)) {
      narrow_forms.insert(id);
      const std::string type = vector_type(node.type);
      line("const __auto_type ", symbol("n", id), " = ", narrow_expression(node), ";");
      return line("const ", type, " ", name(id), " = BY_LANE(", type, ", ", symbol("n", id), "[_lane]);");
    }
    line(declaration(name(id), vector_type(node.type), node.op == Variable), " = ",
         node.op == Load ? vector_load(node, masks.active) : vector_expression(node), ";");
  }

  std::string vector_of_bools(bool value) const {
    return concat("SPLAT(", vector_type(DType::Bool), value ? ", -1)" : ", 0)");
  }

  void print_store(const ir::Node& store, const std::string& mask) {
    const std::string test = consecutive_if(store, mask);
    if (test == "1") return line(whole_store(store), ";");
    const std::string one = filled(Spelling::Lane, "$m[$0] = $1", store);
    std::string scattered = concat("EACH_LANE(IN_LANE, ", mask.empty() ? "" : "if (" + mask + "[_lane]) ", one, ");");
    if (is_strided(store, mask))
      scattered = strided(store, "EACH_LANE(IN_LANE, ", filled(Spelling::Lane, " = $1)", store)) + ";";
    if (test == "0") return line(scattered);
    line("if (", test, ") ", whole_store(store), ";");
    line("else ", scattered);
  }

  void print_group_member(ir::Id id, const passes::AccessGroup& group) {
    const ir::Node& node = function[id];
    const auto place = std::ranges::find(group, id) - group.begin();
    const std::string vectors = symbol("g", group[0]);
    const unsigned size = size_of(node.type);
    const std::string arguments =
        concat("(", vectors, ", (char*)(", fill("&$m[$0] - ", node), place, "), ", signed_stride(node.operands[0]),
               " * ", size, ", ", group.size(), ", ", size, ");");
    if (id == std::ranges::min(group)) line("_floats ", vectors, "[4] = {};");
    if (node.op == Store) {
      line(vectors, "[", place, "] = (_floats)", vector(node.operands[1]), ";");
      if (id == std::ranges::max(group)) line("store_group", arguments);
      return;
    }
    if (id == std::ranges::min(group)) line("load_group", arguments);
    const std::string type = vector_type(node.type);
    line("const ", type, " ", name(id), " = (", type, ")", vectors, "[", place, "];");
  }

  void print_packing(const ir::Node& node, const std::string& mask) {
    if (node.op == Write) return line(name(node.operands[0]), " += COUNT(", mask, ");");
    line("PACK(&", memory_name(node.immediate), "[", name(function[node.operands[0]].operands[0]), "], ",
         vector(node.operands[1]), ", ", mask, ");");
  }

  std::string declare_mask(std::string_view prefix, ir::Id id, const std::string& outer, const std::string& condition) {
    std::string mask = symbol(prefix, id);
    line(vector_type(DType::Bool), " ", mask, " = ", outer.empty() ? "" : outer + " & ", condition, ";");
    return mask;
  }

  void print_branch(ir::Id id, const Masks& masks) {
    const ir::Node& node = function[id];
    const bool is_serial = facts(id).serial_branch == id;
    if (!facts(id).is_divergent) return print_uniform_branch(node, masks);
    if (facts(node.operands[0]).shape == passes::LaneShape::RangeTest && !is_serial && !function.jumps_out(id)) {
      print_braced(concat("if (", symbol("a", node.operands[0]), ")"), [&] { print_uniform_branch(node, masks); });
      return print_braced("else", [&] { print_lane_by_lane(id, masks.active, [&] { print_statement(id); }); });
    }
    const std::string condition = vector(node.operands[0]);
    const std::string taken = declare_mask("then", id, masks.active, condition);
    const std::string others = declare_mask("else", id, masks.active, "~" + taken);
    if (is_serial) {
      print_braced(concat("if (__builtin_expect(ANY(", taken, "), 0))"),
                   [&] { print_lane_by_lane(id, taken, [&] { print_block(node.blocks[0]); }); });
    } else {
      print_if_any_lane(node.blocks[0], {taken, masks.in_loop});
    }
    print_if_any_lane(node.blocks[1], {others, masks.in_loop});
    if (function.jumps_out(id)) line(masks.active, " = ", taken, " | ", others, ";");
  }

  void print_uniform_branch(const ir::Node& node, const Masks& masks) {
    print_braced(fill("if ($0)", node), [&] { print_vectors(node.blocks[0], masks); });
    if (!node.blocks[1].empty()) print_braced("else", [&] { print_vectors(node.blocks[1], masks); });
  }

  // A vector with a varying subscript would live in memory throughout, so this works on copies.
  template <class Body>
  void print_lane_by_lane(ir::Id id, const std::string& mask, const Body& body) {
    std::set<ir::Id> copied;
    std::set<ir::Id> written;
    function.contains(id, [&](const ir::Node& node) {
      for (const ir::Id used : node.operands) {
        if (used < id && facts(used).is_varying())
          (node.op == Write && used == node.operands[0] ? written : copied).insert(used);
      }
      return false;
    });
    copied.insert(written.begin(), written.end());
    for (const ir::Id used : copied)
      line(vector_type(function[used].type), " ", symbol("c", used), " = ", symbol("v", used), ";");
    line(vector_type(DType::Bool), " _active = ", mask.empty() ? vector_of_bools(true) : mask, ";");
    line("#pragma GCC unroll 1");
    print_braced("for (int _lane = 0; _lane < LANES; ++_lane)", [&] {
      line("if (!_active[_lane]) continue;");
      const ScopedValue spelled(spelling, Spelling::Lane);
      const ScopedValue serial(first_serial_node, id);
      body();
    });
    for (const ir::Id variable : written) line(symbol("v", variable), " = ", symbol("c", variable), ";");
  }

  void print_inner_loop(ir::Id id, const Masks& masks) {
    const ir::Node& node = function[id];
    const bool is_varying = facts(id).is_varying();
    std::string head = "for (;;)";
    if (node.op == For) {
      const std::string start = is_varying ? concat(vector_type(node.type), " v", id, " = ", vector(node.operands[0]))
                                           : concat(name_of(node.type), " v", id, fill(" = $0", node));
      const bool has_uniform_end = !is_varying && facts(node.operands[1]).is_uniform();
      head = concat("for (", start, "; ", has_uniform_end ? name(id) + fill(" < $1", node) : "", "; v", id, " += 1)");
    }
    if (!facts(id).is_divergent) return print_braced(head, [&] { print_vectors(node.blocks[0], {masks.active}); });
    const std::string in_loop = declare_mask("in_loop", id, masks.active, vector_of_bools(true));
    print_braced(head, [&] {
      if (node.op == For && (is_varying || !facts(node.operands[1]).is_uniform()))
        line(in_loop, " &= ", as_mask(concat(vector(id), " < ", vector(node.operands[1])), node.type), ";");
      line("if (!ANY(", in_loop, ")) break;");
      print_vectors(node.blocks[0], {declare_mask("active", id, "", in_loop), in_loop});
    });
  }

  const std::map<ir::Id, passes::VectorLoop> loops_;
  std::set<ir::Id> printed_early_;
};

}  // namespace

std::string print_c(const ir::Function& function, SourceLines lines) {
  return VectorLoopPrinter(function, lines).source();
}

}  // namespace treadle::codegen
