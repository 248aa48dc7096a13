#include "base/text.hpp"
#include "ir/print_format.hpp"
#include "lang/rewriter.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

class ReportLowering : public Rewriter {
 public:
  ReportLowering(const ir::Function& function, const Variant& variant) : Rewriter(function), variant_(variant) {}

 private:
  using Words = ir::ReportLayout;

  void rewrite_function() override {
    trace().function.messages.clear();
    report_ = trace().add_memory({.argument = variant_.report(), .aliased = false}).memory;
    replay(source.body);
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (node.op == ir::Op::Print) return print(node);
    if (node.op != ir::Op::Fail) return copy(id, node);
    const std::string message = concat(source.name, ": ", source.messages[node.immediate], " (at ", node.where, ")");
    if (node.operands.empty()) return void(access(ir::Op::AtomicStore, 0U, {code_of(message)}));
    // Only the first thread to fail gives its values, so that they belong together.
    if_(access(ir::Op::AtomicCompareExchange, 0U, {Value<>(0U), code_of(message)}) == 0, [&] {
      const auto count = static_cast<std::uint32_t>(node.operands.size());
      access(ir::Op::AtomicStore, Words::detail_count, {Value<>(count)});
      for (std::uint32_t k = 0; k < count; ++k) access(ir::Op::AtomicStore, Words::details + k, {operand(node, k)});
    });
  }

  void print(const ir::Node& node) const {
    // Once the log is full its cursor stands still, and so never wraps.
    Var<std::uint32_t> place(access(ir::Op::AtomicLoad, Words::cursor, {}));
    const auto length = static_cast<std::uint32_t>(1 + node.operands.size());
    if_(place < Words::log_words, [&] { place = access(ir::Op::AtomicAdd, Words::cursor, {Value<>(length)}); });
    if_(place < Words::log_words, [&] {
      access(ir::Op::Store, place + Words::log, {code_of(source.messages[node.immediate])});
      for (unsigned k = 1; k < length; ++k) access(ir::Op::Store, place + (Words::log + k), {operand(node, k - 1)});
    }).else_([&] { access(ir::Op::AtomicAdd, Words::dropped, {Value<>(1U)}); });
  }

  static Value<> code_of(const std::string& message) {
    trace().message(message);
    return Value<>(ir::error_code(message));
  }

  Value<> access(ir::Op op, const Operand& word, Tuple values) const {
    values.insert(values.begin(), cast(word, variant_.wide_index ? DType::U64 : DType::U32));
    return trace().emit({.op = op, .bounds = Bounds::Unchecked, .immediate = report_}, values);
  }

  const Variant& variant_;
  std::uint32_t report_ = 0;
};

}  // namespace

ir::Function lower_reports(ir::Function function, const Variant& variant) {
  const bool used =
      function.any_node([](const ir::Node& node) { return node.op == ir::Op::Fail || node.op == ir::Op::Print; });
  return used ? ReportLowering(function, variant).run() : std::move(function);
}

}  // namespace treadle::passes
