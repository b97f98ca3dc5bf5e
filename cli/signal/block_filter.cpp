#include "cli/signal/block_filter.hpp"

#include "cli/signal/blocks.hpp"
#include "core/views.hpp"

namespace abreast::cli {
namespace {

/// `signal::Filter` takes the taps one by one. From about this many, FFTs are faster.
constexpr std::int64_t most_direct_taps = 128;

bool is_long_fir(const Coefficients& coefficients) {
  return !coefficients.sos && !coefficients.a && coefficients.b.size() > most_direct_taps;
}

/// `before` has one frame less than there are taps.
BlockFilter convolving(const Array& taps, const Array& before) {
  return [column = column_of(taps, before.dtype()), overlap = Overlap(before, taps.size())](
             const View& block, const Execution& execution) mutable {
    if (frames_in(block) == 0) return copy_to(block, Device::cpu());
    return signal::convolve(overlap.extend(block),
                            {.in2 = column, .mode = signal::Mode::valid, .axis = 0}, execution);
  };
}

View denominator_of(const Coefficients& coefficients) {
  static constexpr double one = 1;
  return coefficients.a ? View(*coefficients.a) : View(&one, {1});
}

BlockFilter recursing(const Coefficients& coefficients, const std::optional<View>& zi) {
  if (coefficients.sos) {
    return signal::Filter(signal::SosfiltOptions{.sos = *coefficients.sos, .axis = 0, .zi = zi});
  }
  return signal::Filter(signal::LfilterOptions{
      .b = coefficients.b, .a = denominator_of(coefficients), .axis = 0, .zi = zi});
}

/// The state for each channel of `frame`. `units`, those for a level of 1, are one or as many.
Array scaled_state(std::span<const Array> units, const Array& frame) {
  Shape shape = units.front().shape();
  shape.push_back(frame.size());
  Array state = Array::empty(shape, is_complex(frame.dtype()) ? DType::complex128 : DType::float64);
  const Array levels = column_of(frame, DType::float64);
  auto* target = static_cast<double*>(state.data());
  const std::span numbers(static_cast<const double*>(levels.data()),
                          levels.bytes() / sizeof(double));
  for (std::int64_t delay = 0; delay < units.front().size(); ++delay) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const Array& unit = units[i * units.size() / numbers.size()];
      *target++ = static_cast<const double*>(unit.data())[delay] * numbers[i];
    }
  }
  return state;
}

}  // namespace

bool Coefficients::are_complex() const {
  return is_complex(sos.value_or(b).dtype()) || (a && is_complex(a->dtype()));
}

MutableView Coefficients::sections_of(std::int64_t channel) const {
  const Array& all = sos.value();
  if (all.rank() == 2) return all;
  return {slice(all, 0, channel, channel).data(),
          all.dtype(),
          {all.shape()[1], all.shape()[2]},
          {all.strides()[1], all.strides()[2]}};
}

BlockFilter Coefficients::at_rest(const io::SignalInfo& signal) const {
  return is_long_fir(*this) ? convolving(b, silence(b.size() - 1, signal)) : recursing(*this, {});
}

BlockFilter Coefficients::settled_on(const View& block) const {
  const Array frame = copy_to(slice(block, 0, 0, 1), Device::cpu());
  if (is_long_fir(*this)) {
    const View repeated(frame.data(), frame.dtype(), {b.size() - 1, frame.size()},
                        {0, size_of(frame.dtype())});
    return convolving(b, copy_to(repeated, Device::cpu()));
  }
  std::vector<Array> units(channels());
  for (std::int64_t channel = 0; channel < channels(); ++channel) {
    units[channel] = sos ? signal::sosfilt_zi(sections_of(channel))
                         : signal::lfilter_zi(b, denominator_of(*this));
  }
  return recursing(*this, scaled_state(units, frame));
}

}  // namespace abreast::cli
