#include "treadle/runtime/stream.hpp"

#include "base/text.hpp"
#include "runtime/kernel_traced.hpp"
#include "runtime/stream_state.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle {
namespace {

/// The bytes of a buffer from `done` on that lie in one segment.
std::uint64_t piece_size(const BufferRange& buffer, std::uint64_t done) {
  const std::uint64_t segment_bytes = buffer.allocation->device->properties.target.segment_bytes;
  return std::min(buffer.bytes() - done, segment_bytes - (buffer.offset + done) % segment_bytes);
}

backend::Address address_in(const BufferRange& buffer, std::uint64_t done) {
  return buffer.allocation->address(buffer.offset + done);
}

template <class Byte, class Transfer>
void transfer_pieces(StreamState& stream, std::string_view caller, const BufferRange& buffer, std::span<Byte> host,
                     const Transfer& transfer) {
  stream.require_running(caller);
  stream.accept(buffer, caller);
  stream.order({&buffer, 1});
  if (host.size() != buffer.bytes()) {
    throw ArgumentError(
        concat(caller, ": the buffer has ", buffer.bytes(), " bytes and the host's side ", host.size()));
  }
  for (std::uint64_t done = 0; done < host.size(); done += piece_size(buffer, done)) {
    std::invoke(transfer, *stream.queue, address_in(buffer, done), host.subspan(done, piece_size(buffer, done)));
  }
}

void copy_by_kernel(Stream& stream, const Buffer<>& to, const Buffer<>& from) {
  const DType bits = integer_type(std::min(size_of(to.type()), 4U), false);
  const Buffer<> target = to.reinterpret(bits);
  const Buffer<> origin = from.reinterpret(bits);
  const unsigned run = 16 / size_of(bits);
  const Workgroup workgroup = {256, std::uint64_t{256} * run};
  KernelCall call("copy");
  call.streaming(target, {workgroup.items, workgroup.items}).streaming(origin, {workgroup.items, workgroup.items});
  call.launch(stream, target.size(), workgroup, [&] {
    target.view().store_run(global_index() * run, origin.view().load_run(global_index() * run, run));
  });
}

Arguments bind_arguments(const Kernel::Traced& kernel, const std::vector<Stream::Argument>& given) {
  const std::string& name = kernel.code.name;
  if (given.size() != kernel.declared_buffer.size()) {
    throw ArgumentError(concat(name, ": takes ", kernel.declared_buffer.size(), " arguments, not ", given.size()));
  }
  Arguments arguments;
  // With room for the count and the error word.
  arguments.buffers.reserve(kernel.arguments.buffers.size() + 2);
  arguments = kernel.arguments;
  auto buffer = arguments.buffers.begin();
  auto scalar = arguments.scalars.begin();
  for (std::size_t k = 0; k < given.size(); ++k) {
    const Stream::Argument& argument = given[k];
    const bool wants_buffer = kernel.declared_buffer[k];
    const DType type = wants_buffer ? buffer->type : scalar->number().type;
    const auto number = argument.buffer == nullptr ? argument.number.adapted(type) : std::nullopt;
    if (wants_buffer && argument.buffer != nullptr &&
        (argument.buffer->type() == type || !argument.buffer->range().allocation)) {
      *buffer++ = argument.buffer->range();
    } else if (!wants_buffer && number && (argument.param == nullptr || argument.number.type == type)) {
      *scalar++ = argument.param != nullptr ? *argument.param : Param(*number);
    } else {
      throw ArgumentError(concat(name, ": argument ", k + 1, " must be a ", wants_buffer ? "buffer" : "number", " of ",
                                 name_of(type), ", not ",
                                 argument.buffer == nullptr
                                     ? argument.number.text()
                                     : concat("a buffer of ", name_of(argument.buffer->type()))));
    }
  }
  return arguments;
}

}  // namespace

Stream::Stream(const Device& device) : state_(std::make_unique<StreamState>(device)) {}
Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

const Device& Stream::device() const { return state_->device; }

void Stream::write_bytes(const Buffer<>& to, std::span<const std::byte> bytes) {
  transfer_pieces(*state_, "write", to.range(), bytes, &backend::Queue::upload);
}

void Stream::read_bytes(const Buffer<>& from, std::span<std::byte> bytes) {
  transfer_pieces(*state_, "read", from.range(), bytes, &backend::Queue::download);
  ++state_->shared.readbacks;
  state_->raise_failure();
}

void Stream::copy(const Buffer<>& to, const Buffer<>& from) {
  const BufferRange& target = to.range();
  const BufferRange& origin = from.range();
  state_->accept(target, "copy");
  state_->accept(origin, "copy");
  if (to.type() != from.type() || to.size() != from.size()) {
    throw ArgumentError(concat("copy: from ", from.size(), " items of ", name_of(from.type()), " to ", to.size(),
                               " of ", name_of(to.type())));
  }
  if (target.overlaps(origin)) throw ArgumentError("copy: the buffers overlap");
  const std::uint32_t alignment = device().properties().copy_alignment;
  if (state_->recording != nullptr || (target.offset | origin.offset | to.bytes()) % alignment != 0 ||
      (alignment > 1 && target.allocation == origin.allocation)) {
    return copy_by_kernel(*this, to, from);
  }
  const auto in_order = state_->order(std::array{target, origin});
  for (std::uint64_t done = 0; done < to.bytes();) {
    const std::uint64_t piece = std::min(piece_size(target, done), piece_size(origin, done));
    state_->queue->copy(address_in(target, done), address_in(origin, done), piece);
    done += piece;
  }
}

void Stream::launch_with(const Kernel& kernel, const Count& count, const std::vector<Argument>& arguments) {
  state_->launch(kernel, count, bind_arguments(kernel.traced(), arguments), kernel.traced().footprints);
}

void Stream::flush() { state_->queue->flush(); }

void Stream::synchronize() {
  state_->require_running("synchronize");
  state_->queue->finish();
  state_->raise_failure();
}

double Stream::time(const std::function<void()>& work) {
  state_->require_running("time");
  state_->queue->start_timer();
  work();
  const double seconds = state_->queue->stop_timer();
  state_->raise_failure();
  return seconds;
}

}  // namespace treadle
