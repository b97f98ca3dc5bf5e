#include <algorithm>

#include "core/flush_denormals.hpp"
#include "core/target.hpp"
#include "lanes/cpu_rearrange.hpp"
#include "signal/impact/voice.hpp"

namespace abreast {

using namespace signal::impact;

namespace {

constexpr int lanes = width_of<Floats>;
/// How many samples are made at a time.
constexpr int stretch = 128;
using Words = Vector<std::uint32_t>;
using Row = float[row_lanes];

/// A vector's worth of springs, in registers.
struct Spring {
  Floats stiffness;
  Floats damping;
  Floats position;
  Floats velocity;

  ABREAST_INLINE static Spring from(const Springs& springs, const Motion& motion, int lane) {
    return {load<Floats>(springs.stiffness + lane), load<Floats>(springs.damping + lane),
            load<Floats>(motion.position + lane), load<Floats>(motion.velocity + lane)};
  }
  ABREAST_INLINE void save(Motion& motion, int lane) const {
    store(position, motion.position + lane);
    store(velocity, motion.velocity + lane);
  }

  ABREAST_INLINE void step() { move(restoring(position, damped())); }
  ABREAST_INLINE void step(Floats force) { move(damped() + restoring(position, force)); }

 private:
  ABREAST_INLINE Floats damped() const { return minus_product(velocity, damping, velocity); }
  ABREAST_INLINE Floats restoring(Floats from, Floats plus) const {
    return minus_product(plus, stiffness, from);
  }
  ABREAST_INLINE void move(Floats new_velocity) {
    velocity = new_velocity;
    position = position + velocity;
  }
};

void add_modes(Voice& voice, int lane, Row* sums, int count) {
  static_assert(mode_rows == 4);
  Bundle<Spring, mode_rows> modes;
  ABREAST_UNROLL
  for (int row = 0; row < mode_rows; ++row) {
    modes[row] = Spring::from(voice.modes[row], voice.ringing[row], lane);
  }
  for (int t = 0; t < count; ++t) {
    const Floats sum =
        (modes[0].position + modes[1].position) + (modes[2].position + modes[3].position);
    store(load<Floats>(sums[t] + lane) + sum, sums[t] + lane);
    ABREAST_UNROLL
    for (int row = 0; row < mode_rows; ++row) modes[row].step();
  }
  ABREAST_UNROLL
  for (int row = 0; row < mode_rows; ++row) modes[row].save(voice.ringing[row], lane);
}

/// Marsaglia's xorshift.
ABREAST_INLINE Words next_random(Words bits) {
  bits = bits ^ hn::ShiftLeft<13>(bits);
  bits = bits ^ hn::ShiftRight<17>(bits);
  return bits ^ hn::ShiftLeft<5>(bits);
}

void add_noise(Voice& voice, int lane, Row* sums, int count) {
  Words random = load<Words>(voice.random + lane);
  Spring first = Spring::from(voice.bands, voice.stages[0], lane);
  Spring second = Spring::from(voice.bands, voice.stages[1], lane);
  Floats attack = load<Floats>(voice.attack.level + lane);
  Floats tail = load<Floats>(voice.tail.level + lane);
  const Floats drive = load<Floats>(voice.drive + lane);
  const Floats attack_loss = load<Floats>(voice.attack.loss + lane);
  const Floats tail_loss = load<Floats>(voice.tail.loss + lane);
  for (int t = 0; t < count; ++t) {
    random = next_random(random);
    first.step(to_floats(hn::BitCast(hn::DFromV<Ints>(), random)) * drive);
    second.step(first.position);
    store(fma(second.velocity, attack + tail, load<Floats>(sums[t] + lane)), sums[t] + lane);
    attack = minus_product(attack, attack_loss, attack);
    tail = minus_product(tail, tail_loss, tail);
  }
  store(random, voice.random + lane);
  first.save(voice.stages[0], lane);
  second.save(voice.stages[1], lane);
  store(attack, voice.attack.level + lane);
  store(tail, voice.tail.level + lane);
}

/// Adds up the lanes of each row, in one order on every machine.
void sum_rows(const Row* rows, std::span<float> totals) {
  float sums[stretch];
  for (int t = 0; t < std::ssize(totals); t += lanes) {
    Floats sum = splat<Floats>(0);
    for (int lane = 0; lane < row_lanes; lane += 4) {
      const auto columns = load_columns<Floats>(rows[t] + lane, row_lanes);
      sum = sum + ((columns[0] + columns[1]) + (columns[2] + columns[3]));
    }
    store(sum, sums + t);
  }
  std::copy_n(sums, totals.size(), totals.begin());
}

}  // namespace

template <>
void kernel<this_target>(const MixPlan& plan, const Launch& /*launch*/) {
  const FlushDenormals flushing;
  const Index last = plan.now + std::ssize(plan.sum);
  for (Index from = plan.now, to = 0; from < last; from = to) {
    to = std::min(from + stretch, last);
    alignas(64) Row sums[stretch] = {};
    for (std::size_t i = 0; i < plan.voices.size(); ++i) {
      const Index begin = std::max(from, plan.lifetimes[i].begin);
      const Index count = std::min(to, plan.lifetimes[i].end) - begin;
      if (count <= 0) continue;
      for (int lane = 0; lane < row_lanes; lane += lanes) {
        add_modes(plan.voices[i], lane, sums + (begin - from), static_cast<int>(count));
        add_noise(plan.voices[i], lane, sums + (begin - from), static_cast<int>(count));
      }
    }
    sum_rows(sums, plan.sum.subspan(from - plan.now, to - from));
  }
}

}  // namespace abreast
