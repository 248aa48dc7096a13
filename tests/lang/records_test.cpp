#include <complex>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace records_test {
namespace {

using support::same_items;
using support::throws;

DEVICE_SUITE(Records);

enum class Colour : std::uint8_t { Red, Blue };

struct Tag {
  std::int8_t level;
  bool seen;
  Colour colour;

  bool operator==(const Tag&) const = default;
};

struct Particle {
  std::array<float, 3> position;
  std::int16_t charge;
  Tag tag;
  std::int64_t number;
  std::complex<float> wave;

  bool operator==(const Particle&) const = default;
};

std::vector<Particle> particles(std::size_t count) {
  std::vector<Particle> all(count);
  for (std::size_t k = 0; k < count; ++k) {
    const auto x = static_cast<float>(k);
    all[k] = {{x, 1, -x},
              static_cast<std::int16_t>(50 - k),
              {static_cast<std::int8_t>(-k), k % 2 == 0, Colour::Red},
              -static_cast<std::int64_t>(k << 33),
              {x, 2}};
  }
  return all;
}

TEST_P(Records, HaveTheHostsLayoutForMembersOfEveryKind) {
  const td::Kernel step("step", {64}, [](const td::InOut<Particle>& all, const td::Value<float>& time) {
    const td::Shared<Particle> staged(64);
    staged.store(63 - td::local_index(), all[td::global_index()]);
    td::barrier();
    const td::Record<Particle> p = staged[63 - td::local_index()];
    const td::Record<Tag> tag = p[&Particle::tag];
    all.store(td::global_index(),
              p.with(&Particle::position, p[&Particle::position].swizzle("zxy") + time)
                  .with(&Particle::tag, tag.with(&Tag::seen, !tag[&Tag::seen]).with(&Tag::colour, 1))
                  .with(&Particle::number, p[&Particle::number] + td::cast<std::int64_t>(tag[&Tag::level]))
                  .with(&Particle::wave, p[&Particle::wave] * std::complex<float>(0, 1)));
    all.store(td::global_index(), &Particle::charge, p[&Particle::charge] * 2);
  });
  std::vector<Particle> expected = particles(100);
  const td::Buffer<Particle> buffer = stream.upload(expected);
  stream.launch(step, 98, buffer.slice(1, 98), 0.5F);
  for (Particle& p : std::span(expected).subspan(1, 98)) {
    p = {{p.position[2] + 0.5F, p.position[0] + 0.5F, p.position[1] + 0.5F},
         static_cast<std::int16_t>(2 * p.charge),
         {p.tag.level, !p.tag.seen, Colour::Blue},
         p.number + p.tag.level,
         {-p.wave.imag(), p.wave.real()}};
  }
  EXPECT_TRUE(stream.download(buffer) == expected);
}

TEST_P(Records, OfOddSizeFeedAPrimitiveAndDoNotWrapIntoRange) {
  const td::Buffer<Tag> tags = stream.upload(std::vector<Tag>{{1, true, {}}, {2, false, {}}, {-7, true, {}}});
  const td::Buffer<std::int32_t> levels(device, 4);
  td::transform(
      stream,
      td::Source::generate(4,
                           [&](const td::Value<>& k) {
                             return td::cast<std::int32_t>(tags[td::select(k == 3, 0x55555556, k)][&Tag::level]);
                           }),
      levels);
  EXPECT_EQ(stream.download(levels), (std::vector{1, 2, -7, 0}));
}

TEST_P(Records, IncludeComplexNumbers) {
  using Number = std::complex<float>;
  const td::Kernel square("square", [](const td::Out<Number>& out, const td::In<Number>& in) {
    const td::Complex<float> z = in[td::global_index()];
    out.store(td::global_index(), z * z + 1);
  });
  const td::Buffer<Number> out(device, 3);
  stream.launch(square, 3, out, stream.upload(std::vector<Number>{{0, 1}, {2, 3}, {-1, 0}}));
  EXPECT_EQ(stream.download(out), (std::vector<Number>{{0, 0}, {-4, 12}, {2, 0}}));
  EXPECT_TRUE(throws<td::ArgumentError>("argument 2 must be a buffer of std::complex<float>, not a buffer of f32",
                                        [&] { stream.launch(square, 3, out, out.pieces()); }));
  EXPECT_TRUE(
      throws<td::ArgumentError>("::Particle", [&] { stream.launch(square, 3, out, td::Buffer<Particle>(device, 3)); }));
}

}  // namespace
}  // namespace records_test
