#pragma once

#include "treadle/lang/complex.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/memory.hpp"

namespace treadle::signal {

/// A CPU thread's own copy of a few lines: for each point, all lanes' real parts and then their imaginary ones.
class LaneArray {
 public:
  using Give = std::function<Complex<>(const Value<UIndex>& lane, const Value<UIndex>& point)>;
  using Take = std::function<void(const Value<UIndex>& lane, const Value<UIndex>& point, const Complex<>& z)>;

  /// It has room for one point more than `length`.
  LaneArray(DType type, std::uint64_t length, std::uint64_t lanes);

  /// Point + offset. If the length is a power of two, those two have no bit in common.
  Complex<> load(const Value<UIndex>& point, const Value<UIndex>& lane, std::uint64_t offset = 0) const;
  void store(const Value<UIndex>& point, const Value<UIndex>& lane, const Complex<>& z, std::uint64_t offset = 0) const;
  void clear() const;

  /// These visit the first `points` of the first `used` lanes, with neighbouring lanes one after another if `across`,
  /// and else neighbouring points.
  void fill(bool across, std::uint64_t points, const Value<UIndex>& used, const Give& give) const;
  void drain(bool across, std::uint64_t points, const Value<UIndex>& used, const Take& take) const;

 private:
  template <class Point>
  Point slot(const Point& point) const;

  std::uint64_t length_;
  std::uint64_t lanes_;
  InOut<> parts_;
};

}  // namespace treadle::signal
