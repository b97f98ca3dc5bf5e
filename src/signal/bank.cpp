#include "signal/bank.hpp"

#include "core/fail.hpp"
#include "signal/shapes.hpp"

namespace abreast::signal {

std::vector<double> spread_rows(std::string_view argument, std::span<const double> values,
                                const Shape& batch, const Shape& channels) {
  if (broadcast_shape(batch, channels) != channels) {
    fail(ErrorKind::value, "{} has filters of shape {}; they must broadcast to the channels, {}",
         argument, batch.str(), channels.str());
  }
  if (product(channels) == 0) return {};
  const Index row = std::ssize(values) / product(batch);
  const Shape shape = with_axis(channels, channels.size(), row);
  std::vector<double> spread(product(shape));
  copy(broadcast_to(View(values.data(), with_axis(batch, batch.size(), row)), shape),
       MutableView(spread.data(), shape));
  return spread;
}

TapBank::TapBank(const Coefficients& taps, double gain)
    : batch_(taps.leading_shape()), length_(taps.length()) {
  real_.resize(taps.values.size() / taps.parts());
  imaginary_.resize(taps.is_complex ? real_.size() : 0);
  for (std::size_t i = 0; i < real_.size(); ++i) real_[i] = gain * taps.values[i * taps.parts()];
  for (std::size_t i = 0; i < imaginary_.size(); ++i) imaginary_[i] = gain * taps.values[2 * i + 1];
}

TapBank TapBank::for_channels(std::string_view argument, const Shape& channels) const {
  TapBank bank = *this;
  if (is_shared()) return bank;
  bank.batch_ = channels;
  bank.real_ = spread_rows(argument, real_, batch_, channels);
  if (is_complex()) bank.imaginary_ = spread_rows(argument, imaginary_, batch_, channels);
  return bank;
}

Fir TapBank::fir(Index up, Index down, Index delay) const {
  return {{up, down, length_, delay}, std::ssize(real_) / length_, real_, imaginary_};
}

}  // namespace abreast::signal
