#include "algorithms/signal/lane_array.hpp"

#include <bit>

#include "primitives/reduce/folds.hpp"

namespace treadle::signal {
namespace {

using primitives::count_to;

/// Going along lines, so many points of each are turned at a time. Both the loop along a line and the loop that turns
/// them then make vectors, and stay in the nearest cache.
constexpr std::uint64_t strip_points = 64;

void for_each_strip(std::uint64_t points, const std::function<void(const Value<UIndex>&, std::uint64_t)>& body) {
  count_to(points / strip_points, [&](const Value<UIndex>& strip) { body(strip * strip_points, strip_points); });
  if (points % strip_points != 0) body(points / strip_points * strip_points, points % strip_points);
}

class Strip {
 public:
  Strip(DType type, std::uint64_t lanes) : parts_(Local<>(type, 2 * lanes * strip_points).unchecked()) {}

  Complex<> load(const Value<UIndex>& lane, const Value<UIndex>& k) const {
    return {parts_[lane * (2 * strip_points) + k], parts_[lane * (2 * strip_points) + strip_points + k]};
  }
  void store(const Value<UIndex>& lane, const Value<UIndex>& k, const Complex<>& z) const {
    parts_.store(lane * (2 * strip_points) + k, z.real);
    parts_.store(lane * (2 * strip_points) + strip_points + k, z.imag);
  }

 private:
  InOut<> parts_;
};

}  // namespace

// A gap after each strip keeps a butterfly's points, a power of two apart, out of one set of the cache.
template <class Point>
Point LaneArray::slot(const Point& point) const {
  return (std::has_single_bit(length_) && lanes_ > 1 ? point + point / strip_points : point) * (2 * lanes_);
}

LaneArray::LaneArray(DType type, std::uint64_t length, std::uint64_t lanes)
    : length_(length), lanes_(lanes), parts_(Local<>(type, slot(length + 1)).unchecked()) {}

Complex<> LaneArray::load(const Value<UIndex>& point, const Value<UIndex>& lane, std::uint64_t offset) const {
  const Value<UIndex> first = slot(point) + lane;
  return {parts_[first + slot(offset)], parts_[first + (slot(offset) + lanes_)]};
}

void LaneArray::store(const Value<UIndex>& point, const Value<UIndex>& lane, const Complex<>& z,
                      std::uint64_t offset) const {
  const Value<UIndex> first = slot(point) + lane;
  parts_.store(first + slot(offset), z.real);
  parts_.store(first + (slot(offset) + lanes_), z.imag);
}

void LaneArray::clear() const {
  count_to(slot(length_ + 1), [&](const Value<UIndex>& k) { parts_.store(k, 0); });
}

// Empty lanes get zeros, since what they happen to hold might be subnormal and slow down the others.
void LaneArray::fill(bool across, std::uint64_t points, const Value<UIndex>& used, const Give& give) const {
  if (lanes_ == 1) return count_to(points, [&](const Value<UIndex>& point) { store(point, 0, give(0, point)); });
  if (across) {
    if_(used < lanes_, [&] { clear(); });
    return count_to(points, [&](const Value<UIndex>& point) {
      count_to(used, [&](const Value<UIndex>& lane) { store(point, lane, give(lane, point)); });
    });
  }
  const Strip strip(parts_.type(), lanes_);
  const Value<> zero = cast(0, parts_.type());
  for_(used, lanes_, [&](const Value<UIndex>& lane) {
    count_to(strip_points, [&](const Value<UIndex>& k) { strip.store(lane, k, {zero, zero}); });
  });
  for_each_strip(points, [&](const Value<UIndex>& first, std::uint64_t size) {
    count_to(used, [&](const Value<UIndex>& lane) {
      count_to(size, [&](const Value<UIndex>& k) { strip.store(lane, k, give(lane, first + k)); });
    });
    count_to(size, [&](const Value<UIndex>& k) {
      for (std::uint64_t lane = 0; lane < lanes_; ++lane) store(first, k * (2 * lanes_) + lane, strip.load(lane, k));
    });
  });
}

void LaneArray::drain(bool across, std::uint64_t points, const Value<UIndex>& used, const Take& take) const {
  if (lanes_ == 1) return count_to(points, [&](const Value<UIndex>& point) { take(0, point, load(point, 0)); });
  if (across) {
    return count_to(points, [&](const Value<UIndex>& point) {
      count_to(used, [&](const Value<UIndex>& lane) { take(lane, point, load(point, lane)); });
    });
  }
  const Strip strip(parts_.type(), lanes_);
  for_each_strip(points, [&](const Value<UIndex>& first, std::uint64_t size) {
    count_to(size, [&](const Value<UIndex>& k) {
      for (std::uint64_t lane = 0; lane < lanes_; ++lane) strip.store(lane, k, load(first, k * (2 * lanes_) + lane));
    });
    count_to(used, [&](const Value<UIndex>& lane) {
      count_to(size, [&](const Value<UIndex>& k) { take(lane, first + k, strip.load(lane, k)); });
    });
  });
}

}  // namespace treadle::signal
