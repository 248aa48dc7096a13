// Launches a team for each matrix of a batch, with room for its work.
#pragma once

#include "algorithms/linalg/teams/team.hpp"

namespace treadle::linalg {

/// Up to this side a matrix has one thread, and lies in its registers.
inline constexpr std::uint64_t register_side = 4;

/// The work of a team, by which its size is chosen.
struct TeamWork {
  DType type;
  std::uint64_t count;  ///< Of teams.
  std::uint64_t rows;
  std::uint64_t columns;
};

/// The workspace is in registers, in workgroup memory if it fits there, and otherwise in a buffer.
class TeamKernel {
 public:
  /// A side of a matrix. It is compiled in if the matrices are tiny, or small and many, since loops and divisions then
  /// cost as much as the arithmetic. Otherwise it is an argument.
  struct Side {
    std::size_t position;
  };
  /// A matrix in the workspace, with unspecified contents.
  struct Slot {
    Side rows;
    Side columns;
    Side offset;
    Side stride;
    unsigned parts;
  };

  /// What the body is given.
  struct Scope {
    const TeamKernel& kernel;
    Team team;
    /// The team's number. Teams that only fill the last workgroup repeat the last one's work.
    Position index;
    Value<bool> is_real;
    InOut<> memory;
    Value<> base;

    Word operator[](Side side) const { return kernel.value_of(side); }
    Block operator[](const Slot& slot) const;
    /// Runs code that stores results, and has no sync(), if the team is no repeat.
    void publish(const Body& body) const { if_(is_real, body); }
  };

  TeamKernel(Stream& stream, const TeamWork& work);

  unsigned team_size() const { return team_size_; }
  /// The size of the parts that share `tasks` out with none to spare.
  unsigned part_size(std::uint64_t tasks) const;
  Side side(std::uint64_t length);
  /// It is stored by columns, padded so that parts of that size, with a column each, meet no bank conflict.
  Slot reserve(std::uint64_t rows, std::uint64_t columns, unsigned parts, unsigned part_size = 1);

  void launch(KernelCall& call, const std::function<void(const Scope&)>& body,
              const Where& where = Where::current()) const;

 private:
  Word value_of(Side side) const;

  Stream& stream_;
  TeamWork work_;
  bool is_tiny_;
  bool has_constant_sides_;
  unsigned team_size_;
  std::vector<Param> sides_;
  std::uint64_t numbers_ = 0;  ///< Of one team's workspace.
};

/// A team that is a whole workgroup, for matrices in buffers. `length` is that of its loops.
class WorkgroupTeam {
 public:
  WorkgroupTeam(const Stream& stream, std::uint64_t length);

  void launch(Stream& stream, KernelCall& call, std::uint64_t count, const std::function<void(const Team&)>& body,
              const Where& where = Where::current()) const;

 private:
  WorkgroupShape shape_;
};

}  // namespace treadle::linalg
