#pragma once

#include <memory>
#include <vector>

#include "core/memo.hpp"
#include "signal/fir/fir.hpp"

namespace abreast::signal {

/// Zero crossings of the designed low-pass on each side.
constexpr int low_pass_crossings = 10;

/// The designed low-pass as a function, also between its taps.
class LowPass {
 public:
  explicit LowPass(const Fir& fir);
  double operator()(double tap) const;

 private:
  double shape(double position) const;

  Window window_;
  double middle_;
  double gain_ = 1;
};

/// The real taps of all filters, designed if need be.
std::vector<double> real_taps_of(const Fir& fir);

/// What `make()` gave for the same real taps, ratio and setting. It holds up to `copies` of each
/// tap.
template <class Make>
auto remembered_for(const Fir& fir, Index copies, Index setting, const Make& make) {
  const auto number = [](auto value) { return static_cast<double>(value); };
  const Ratio& ratio = fir.ratio;
  const Index rough_bytes =
      fir.filters * (ratio.taps * copies + 8 * ratio.reach() + 4096) * Index{sizeof(double)};
  return remembered({{number(ratio.up), number(ratio.down), number(ratio.taps), number(ratio.delay),
                      number(fir.window.kind), fir.window.beta, number(copies), number(setting)},
                     fir.real_taps},
                    rough_bytes, make);
}

}  // namespace abreast::signal
