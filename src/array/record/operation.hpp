// The work of a node that is not elementwise.
//
// The scheduler sees an operation's access pattern and its key, placement sees its cost, and the templates that fuse
// several operations into one kernel match on its kind. A Stage, which is how users and the libraries add work, becomes
// the kind Custom.
#pragma once

#include <variant>

#include "treadle/array/stage.hpp"

namespace treadle::lazy {

/// A number below 256 for each type.
constexpr std::uint64_t code_of(ItemType type) {
  return static_cast<std::uint64_t>(type.part) << 1 | (type.is_complex ? 1 : 0);
}

/// Of the middle one of three axes.
struct Reduction {
  Axis axis;
  Monoid op;
};

/// Inclusive, likewise.
struct Scan {
  Axis axis;
  Monoid op;
};

/// Its source gives a position in its one output, and then the parts of a value for it.
struct Scatter {
  bool may_repeat = false;     ///< The last value for a position then wins.
  std::optional<Monoid> op{};  ///< If there is one, it combines the item with each of its values instead.
};

/// Its output is its input's memory as another type, so there is nothing to run.
struct Reinterpretation {};

struct Custom {
  decltype(Stage::work) work;
  bool is_bounded = false;
};

struct Operation {
  // Stage explains the members of these two.

  struct Access {
    bool takes_filter = false;
    bool writes_to_sink = false;
    bool keeps_count = false;
    unsigned overwritten_inputs = 0;
    unsigned source_copies = 32;
    unsigned own_bindings = 3;
    bool prefers_outputs = false;
  };

  struct Cost {
    double passes = 1;
    std::uint64_t threads = 0;
  };

  std::string name;
  std::variant<Reduction, Scan, Scatter, Reinterpretation, Custom> kind;
  std::vector<Stage::Output> outputs{};
  Access access{};
  Cost cost{};

  /// Null if it is of another kind.
  template <class Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&kind);
  }

  /// Adds all that a schedule depends on. Monoids and closures are not in it, since a schedule reaches them through the
  /// node.
  void add_to(Digest& key) const;
  /// Of a Reduction, for the types of its outputs.
  TypedMonoid typed_monoid() const;
  void run(Stream& stream, const StageData& data) const;
};

/// An operation with its operands, before it is recorded.
struct OperationCall {
  Operation operation;
  std::vector<std::vector<Array>> sources{};
  std::vector<Array> inputs{};
  Place place = Place::automatic();
  bool may_fail = false;
};

OperationCall call_of(Stage stage);

/// Records the call, and gives its outputs.
std::vector<Array> record_call(OperationCall call);

}  // namespace treadle::lazy
