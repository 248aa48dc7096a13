#pragma once

#include <initializer_list>
#include <map>
#include <string>

#include "base/text.hpp"
#include "treadle/codegen/source.hpp"

namespace treadle::codegen {

std::string print_c(const ir::Function& function, SourceLines lines);
std::string print_cuda(const ir::Function& function, SourceLines lines);
std::string print_hip(const ir::Function& function, SourceLines lines);
std::string print_wgsl(const ir::Function& function, bool standard, SourceLines lines);

/// Whether the place is in Treadle's compiler or language, and so tells a kernel's author nothing.
bool is_compilers_own(const Where& where);

/// Whether its uses spell it out, so that it needs no name.
inline bool has_no_statement(ir::Op op) {
  return op == ir::Op::Constant || op == ir::Op::Parameter || op == ir::Op::Extract;
}

/// How a dialect writes operations. In a pattern $0, $1 and $2 are the operands, $m is the memory, $t is the type and
/// $f is "f" for an f32, as C's maths functions have it.
using Patterns = std::map<ir::Op, std::string_view>;

/// Prints a lowered function's body in a language with C's statements. A dialect fills in the rest.
class Printer {
 public:
  Printer(const ir::Function& function, Patterns patterns, SourceLines lines);
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  virtual ~Printer() = default;

 protected:
  virtual std::string type_name(DType type, unsigned lanes) const = 0;
  virtual std::string literal(Scalar number) const = 0;
  virtual std::string declaration(const std::string& name, const std::string& type, bool changes) const = 0;
  virtual std::string parameter_name(std::uint64_t parameter) const;
  /// The text of a node without blocks: by default its pattern, filled in.
  virtual std::string expression(const ir::Node& node) const;
  virtual void print_statement(ir::Id id);

  /// What stands for a value: its name, or a short expression of it that is used only here.
  virtual std::string name(ir::Id id) const;
  std::string names(const std::vector<ir::Id>& ids) const;
  std::string memory_name(std::uint64_t memory) const;
  std::string fill(std::string_view pattern, const ir::Node& node) const;
  /// The values that a store stores.
  std::string stored_values(const ir::Node& store) const;
  /// A table's items.
  std::string table_items(const ir::Memory& table) const;
  /// The shortest decimal form of a finite float, with a point or an exponent.
  static std::string decimal(Scalar number);
  bool uses_op(std::initializer_list<ir::Op> ops) const;

  template <class... Pieces>
  void line(const Pieces&... pieces) {
    text.append(2 * depth, ' ');
    (append_text(text, pieces), ...);
    text += '\n';
  }
  void print_block(const ir::Block& block);
  void comment_on_line(const Where& where);

  const ir::Function& function;
  const std::vector<ir::MemoryUse> uses;
  std::string text;
  std::size_t depth = 0;
  bool inlines_values = true;  ///< Off for code that is printed more than once.

 private:
  void print_control(ir::Id id);
  bool keep_for_its_use(ir::Id id);

  Patterns patterns_;
  SourceLines lines_;
  std::string last_line_;
  std::vector<bool> used_once_nearby_;
  std::map<ir::Id, std::string> kept_;
};

}  // namespace treadle::codegen
