#include "algorithms/linalg/teams/team_kernel.hpp"

#include <bit>

#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::linalg {
namespace {

/// From this count on, a kernel for the exact size repays its compilation.
constexpr std::uint64_t many_teams = 256;
/// Left for the exchanges of Team::reduce(), for each thread that has no subgroup to exchange within.
constexpr std::uint64_t exchange_bytes = 48;

/// A workgroup of more threads would leave each too few registers for complex f64.
unsigned most_threads(const DeviceProperties& device) {
  return primitives::workgroup_threads(
      device, std::min(device.kind == DeviceKind::Gpu ? 512U : 256U, device.target.max_workgroup_size));
}

unsigned size_of_team(const DeviceProperties& device, const TeamWork& work) {
  const std::uint64_t items = work.rows * work.columns;
  // A thread for each row wastes the least. Where that leaves the device idle, more threads shorten each step.
  std::uint64_t size = std::bit_ceil(std::max(std::min<std::uint64_t>(work.rows, Team::most_lanes), items / 32));
  const auto has_room = [&] {
    return device.target.quirks.loop_turns != 0 || work.count * size < device.resident_threads / 4;
  };
  while (size * 4 <= items && has_room()) size *= 2;
  return static_cast<unsigned>(std::min<std::uint64_t>(size, most_threads(device)));
}

unsigned threads_for_length(std::uint64_t length) {
  if (length <= 256) return Team::most_lanes;
  return length <= 8192 ? 256 : 512;
}

/// One of four sizes in each octave, so that few kernels serve all sides.
std::uint64_t size_class(std::uint64_t size) {
  return round_up(size, std::max<std::uint64_t>(std::bit_floor(size) / 4, 64));
}

}  // namespace

Block TeamKernel::Scope::operator[](const Slot& slot) const {
  const Word stride = (*this)[slot.stride];
  const Word columns = (*this)[slot.columns];
  const auto at = [stride, columns, start = base + (*this)[slot.offset]](const Word& row, const Word& column,
                                                                         unsigned part) {
    return start + ((part * columns + column) * stride + row);
  };
  const auto load = [at, items = memory, parts = slot.parts](const Word& row, const Word& column) {
    return make_list(parts, [&](unsigned part) { return items[at(row, column, part)]; });
  };
  const auto store = [at, items = memory](const Word& row, const Word& column, const Item& item) {
    for (unsigned part = 0; part < item.size(); ++part) items.store(at(row, column, part), item[part]);
  };
  return {memory.type(), slot.parts, (*this)[slot.rows], columns, load, store};
}

TeamKernel::TeamKernel(Stream& stream, const TeamWork& work)
    : stream_(stream),
      work_(work),
      is_tiny_(std::max(work.rows, work.columns) <= register_side),
      has_constant_sides_(is_tiny_ || (work.count >= many_teams && std::max(work.rows, work.columns) <= 32)),
      team_size_(is_tiny_ ? 1 : size_of_team(stream.device().properties(), work)) {}

unsigned TeamKernel::part_size(std::uint64_t tasks) const {
  return static_cast<unsigned>(std::max<std::uint64_t>(team_size_ / std::bit_ceil(tasks), 1));
}

TeamKernel::Side TeamKernel::side(std::uint64_t length) {
  sides_.emplace_back(static_cast<std::uint32_t>(length));
  return {sides_.size() - 1};
}

TeamKernel::Slot TeamKernel::reserve(std::uint64_t rows, std::uint64_t columns, unsigned parts, unsigned part_size) {
  const bool is_padded = team_size_ != 1 && part_size < Team::most_lanes;
  const std::uint64_t stride = is_padded ? (ceil_div(rows, part_size) | 1) * part_size : rows;
  const Slot slot = {side(rows), side(columns), side(numbers_), side(stride), parts};
  numbers_ += stride * columns * parts;
  return slot;
}

Word TeamKernel::value_of(Side side) const {
  const Param& length = sides_[side.position];
  return has_constant_sides_ ? Word(static_cast<std::uint32_t>(length.number().bits)) : Word(length.get());
}

void TeamKernel::launch(KernelCall& call, const std::function<void(const Scope&)>& body, const Where& where) const {
  enum class Room : std::uint8_t { Thread, Workgroup, Buffer };
  constexpr std::uint64_t most_stack_bytes = 1 << 18;
  const DeviceProperties& device = stream_.device().properties();
  const std::uint64_t size = has_constant_sides_ ? numbers_ : size_class(numbers_);
  // The teams of a subgroup start in different banks.
  const std::uint64_t each = team_size_ == 1 ? size : (ceil_div(size, team_size_) | 1) * team_size_;
  const unsigned least_threads = primitives::workgroup_threads(device, is_tiny_ ? 128 : Team::most_lanes);
  const WorkgroupShape shape(std::max(team_size_, least_threads), device.target.subgroup_size);
  const unsigned teams = shape.threads / team_size_;
  const std::uint64_t bytes = teams * (team_size_ > Team::most_lanes ? size : each) * size_of(work_.type);
  const std::uint64_t shared_bytes = bytes + exchange_bytes * (shape.subgroups() + 8);
  Room room = shared_bytes <= device.target.shared_bytes ? Room::Workgroup : Room::Buffer;
  if (team_size_ == 1) room = is_tiny_ || bytes <= most_stack_bytes ? Room::Thread : Room::Buffer;

  std::optional<Buffer<>> buffer;
  const Param step = Param::uindex(numbers_);
  if (room == Room::Buffer) buffer.emplace(stream_.device(), work_.type, round_up(work_.count, teams) * numbers_);
  call.with(work_.type, team_size_, is_tiny_, has_constant_sides_, room, buffer, step, buffer ? 0 : bytes);
  for (const Param& length : sides_) has_constant_sides_ ? call.with(length.number()) : call.with(length);
  const auto traced = [&] {
    const Team team(team_size_, shape, room == Room::Buffer, is_tiny_ ? Unroll::Always : Unroll::IfSmall);
    const Word own = teams == 1 ? Word(0) : local_index() / team_size_;
    const Position index = workgroup_index<UIndex>() * teams + own;
    const auto with_memory = [&](const InOut<>& memory, const Value<>& base) {
      body({*this, team, minimum(index, extent<UIndex>() - 1), index < extent<UIndex>(), memory.unchecked(), base});
    };
    if (room == Room::Buffer) return with_memory(buffer->view(), index * step.get());
    if (room == Room::Thread) return with_memory(Local<>(work_.type, size), Word(0));
    with_memory(Shared<>(work_.type, bytes / size_of(work_.type)), own * each);
  };
  call.launch(stream_, work_.count, {shape.threads, teams}, traced, where);
}

WorkgroupTeam::WorkgroupTeam(const Stream& stream, std::uint64_t length)
    : shape_(std::min(threads_for_length(length), most_threads(stream.device().properties())),
             stream.device().properties().target.subgroup_size) {}

void WorkgroupTeam::launch(Stream& stream, KernelCall& call, std::uint64_t count,
                           const std::function<void(const Team&)>& body, const Where& where) const {
  call.launch(stream, count, {shape_.threads, 1}, [&] { body(Team(shape_.threads, shape_, true)); }, where);
}

}  // namespace treadle::linalg
