#include "signal/background.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/threads.hpp"
#include "signal/transfer.hpp"
#include "signal/types.hpp"

namespace abreast::signal {
namespace {

/// Reorders the values.
template <class T>
T statistic_of(std::span<T> values, Extension statistic) {
  const auto is_less = [](T a, T b) {
    return std::pair(std::real(a), std::imag(a)) < std::pair(std::real(b), std::imag(b));
  };
  const auto is_nan = [](T value) {
    return std::isnan(std::real(value)) || std::isnan(std::imag(value));
  };
  if (statistic == Extension::mean || std::ranges::any_of(values, is_nan)) {
    return std::accumulate(values.begin(), values.end(), T{0}) / static_cast<double>(values.size());
  }
  if (statistic == Extension::maximum) return std::ranges::max(values, is_less);
  if (statistic == Extension::minimum) return std::ranges::min(values, is_less);
  const std::size_t half = values.size() / 2;
  std::ranges::nth_element(values, values.begin() + half, is_less);
  if (values.size() % 2 == 1) return values[half];
  return (std::ranges::max(values.first(half), is_less) + values[half]) / 2.0;
}

}  // namespace

Array background_of(const Lines& lines, Extension statistic, const Launch& launch) {
  const DType dtype = float_type(false, lines.parts == 2);
  Array values =
      Array::empty({lines.channels(), lines.length}, dtype, launch.device, launch.stream);
  transfer(lines, Lines::of(values, 1), launch);
  if (launch.device.is_gpu()) values = copy_to(values, Device::cpu(), launch.stream);
  const Array column = Array::empty({lines.channels(), 1}, dtype);
  const auto reduce = [&]<class T>(T) {
    run_tasks(lines.channels(), threads_for(static_cast<double>(lines.size())), [&](Index channel) {
      const std::span own(static_cast<T*>(values.data()) + channel * lines.length, lines.length);
      static_cast<T*>(column.data())[channel] = statistic_of(own, statistic);
    });
  };
  is_complex(dtype) ? reduce(std::complex<double>()) : reduce(0.0);
  return launch.device.is_gpu() ? copy_to(column, launch.device, launch.stream) : column;
}

}  // namespace abreast::signal
