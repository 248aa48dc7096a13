// The operands of a product, as its kernels read them. One may be computed on the way, as a convolution's patches are.
#pragma once

#include "algorithms/linalg/arguments.hpp"

namespace treadle::linalg {

/// A place in a Factor, as whatever values that factor finds its items by.
using Cursor = Tuple;

/// A factor as lines that run along the depth: the left one's rows, or the right one's columns.
class Factor {
 public:
  struct Form {
    DType type;
    unsigned parts = 1;
    std::uint64_t count = 1;  ///< Of the matrices in the batch.
    std::uint64_t lines = 0;
    std::uint64_t depth = 0;
    bool along_depth = true;  ///< Whether the items of a run are of one line.
  };

  explicit Factor(const Form& form);
  virtual ~Factor() = default;
  virtual void add_to(KernelCall& call) const;

  /// `wanted` if so many neighbouring items can be loaded at once, or else 1.
  virtual unsigned run(unsigned wanted) const = 0;
  /// Its lines as rows, if they are in memory. Otherwise tiles are filled by copy_run().
  virtual const Matrices* stored() const { return nullptr; }

  // In the kernel. Items come in their summed_type().
  Position lines() const { return lines_.get(); }
  Position depth() const { return depth_.get(); }
  Item zero() const { return zero_item(summed_type(form.type), form.parts); }

  /// One matrix of the batch, from a depth on.
  virtual Cursor start(const Position& matrix, const Position& first) const = 0;
  /// An item of that, from which load() can go on along its line.
  virtual Cursor locate(const Cursor& start, const Position& line, const Position& inner) const = 0;
  virtual std::vector<Item> load(const Cursor& at, const Position& further, unsigned run) const = 0;

  /// Puts 8 items of a line in Shared memory, with zeros past the depth. `start` is at depth 0. The items may arrive as
  /// late as copy_async()'s do.
  virtual void copy_run(const Out<>& to, const Word& target, const Cursor& start, const Position& line,
                        const Position& inner) const;

  /// Some consecutive lines, and a range of their depth.
  struct Block {
    Position first_line;
    Position lines;
    Position first;
    Position depth;
  };
  using Visitor = std::function<void(const Position& line, const Position& inner, const Item& item)>;
  /// Gives one thread each item of a block and its place within that, in loops that a C compiler vectorises.
  virtual void for_each(const Cursor& start, const Block& block, const Visitor& visit) const;

  Form form;

 private:
  Param lines_;
  Param depth_;
};

/// Matrices in memory, whose rows are the lines.
class StoredFactor final : public Factor {
 public:
  explicit StoredFactor(const Matrices& lines);
  void add_to(KernelCall& call) const override;

  unsigned run(unsigned wanted) const override;
  Cursor start(const Position& matrix, const Position& first) const override;
  Cursor locate(const Cursor& start, const Position& line, const Position& inner) const override;
  std::vector<Item> load(const Cursor& at, const Position& further, unsigned run) const override;
  const Matrices* stored() const override { return &matrices_; }

 private:
  Matrices matrices_;
  MatrixArgument items_;
};

}  // namespace treadle::linalg
