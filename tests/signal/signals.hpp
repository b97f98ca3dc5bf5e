// Signals for tests, as rows of complex doubles, and plain loops to compare with.
#pragma once

#include <complex>
#include <vector>

#include "abreast/signal.hpp"
#include "support/arrays.hpp"
#include "support/back_ends.hpp"

namespace abreast::testing {

using Number = std::complex<double>;
using Row = std::vector<Number>;
using Rows = std::vector<Row>;

inline constexpr DType signal_types[] = {DType::float32, DType::float64, DType::complex64,
                                         DType::complex128};

inline bool is_single(DType dtype) { return dtype == DType::float32 || dtype == DType::complex64; }

/// Values that float32 holds exactly.
inline Rows noise(std::int64_t channels, std::int64_t length, DType dtype, Random& random) {
  const auto draw = [&] { return between(random, -4096, 4096) / 4096.0; };
  Rows rows(channels, Row(length));
  for (Row& row : rows) {
    for (Number& value : row) value = {draw(), is_complex(dtype) ? draw() : 0};
  }
  return rows;
}

inline void with_number_type(DType dtype, const auto& use) {
  if (dtype == DType::complex64) return use(std::complex<float>());
  if (dtype == DType::complex128) return use(Number());
  dtype == DType::float32 ? use(0.0F) : use(0.0);
}

inline Array array_of(const Rows& rows, DType dtype, Device device = Device::cpu()) {
  const Array array = Array::empty({std::ssize(rows), std::ssize(rows.front())}, dtype);
  with_number_type(dtype, [&]<class T>(T) {
    T* next = static_cast<T*>(array.data());
    for (const Row& row : rows) {
      for (const Number value : row) {
        if constexpr (std::is_floating_point_v<T>) {
          *next++ = static_cast<T>(value.real());
        } else {
          *next++ = T(value);
        }
      }
    }
  });
  return copy_to(array, device);
}

/// Along the last axis.
inline Rows rows_of(const View& view) {
  const Array host = copy_to(view, Device::cpu());
  const std::int64_t length = view.shape()[view.rank() - 1];
  Rows rows;
  with_number_type(view.dtype(), [&]<class T>(T) {
    const T* const values = static_cast<const T*>(host.data());
    for (std::int64_t at = 0; at < view.size(); at += length)
      rows.emplace_back(values + at, values + at + length);
  });
  return rows;
}

/// The first row alone, with one axis.
inline View only_row(const View& view) {
  return {view.data(), view.dtype(), {view.shape()[1]}, {view.strides()[1]}, view.device()};
}

/// Root mean square, relative to that of `expected`.
inline double error_of(const View& actual, const Rows& expected) {
  const Rows rows = rows_of(actual);
  double error = 0;
  double total = 1e-300;
  for (std::size_t channel = 0; channel < expected.size(); ++channel) {
    if (rows.at(channel).size() != expected[channel].size()) return 1;
    for (std::size_t at = 0; at < expected[channel].size(); ++at) {
      error += std::norm(rows[channel][at] - expected[channel][at]);
      total += std::norm(expected[channel][at]);
    }
  }
  return std::sqrt(error / total);
}

inline Rows each_row(const Rows& rows, const auto& make) {
  Rows results;
  results.reserve(rows.size());
  for (const Row& row : rows) results.push_back(make(row, results.size()));
  return results;
}

/// y[m] = sum of h[m down + delay - n up] x[n].
inline Row plain_fir(const Row& x, const Row& h, std::int64_t count, std::int64_t up = 1,
                     std::int64_t down = 1, std::int64_t delay = 0) {
  Row y(count);
  for (std::int64_t m = 0; m < count; ++m) {
    const std::int64_t time = m * down + delay;
    for (std::int64_t n = std::min(time / up, std::ssize(x) - 1);
         n >= 0 && time - n * up < std::ssize(h); --n) {
      y[m] += h[time - n * up] * x[n];
    }
  }
  return y;
}

/// The difference equation itself, for a[0] = 1.
inline Row plain_recursion(const Row& x, const Row& b, const Row& a) {
  Row y = plain_fir(x, b, std::ssize(x));
  for (std::size_t n = 0; n < y.size(); ++n) {
    for (std::size_t k = 1; k < a.size() && k <= n; ++k) y[n] -= a[k] * y[n - k];
  }
  return y;
}

inline Row plain_cascade(Row x, const Rows& sos) {
  for (const Row& section : sos) {
    x = plain_recursion(x, {section.begin(), section.begin() + 3},
                        {section.begin() + 3, section.end()});
  }
  return x;
}

/// Runs a test's calls on arrays in awkward layouts.
class SignalTest : public OnEveryBackEnd {
 protected:
  /// `call(signal, execution)`, whose bits must be those that the CPU gives for packed arrays
  /// unless `may_differ_on_gpu`.
  Array run(const Rows& rows, DType dtype, const auto& call, bool may_differ_on_gpu = false) {
    const Array packed = array_of(rows, dtype);
    const std::string own_set(instruction_set());
    set_instruction_set(instruction_sets().front());
    set_threads(1);
    const Array plain = call(packed, Execution{.device = "cpu"});
    set_instruction_set(own_set);
    set_threads(3);
    const Scattered source(packed.shape(), dtype, device(), random_);
    const Scattered target(plain.shape(), plain.dtype(), device(), random_);
    copy(packed, source.view());
    call(source.view(), Execution{.out = target.view(), .device = device()});
    Array result = copy_to(target.view(), Device::cpu());
    EXPECT_TRUE(target.gaps_are_untouched());
    if (!(may_differ_on_gpu && device().is_gpu())) {
      EXPECT_TRUE(same_bits(result, plain));
    }
    return result;
  }

  Random& random() { return random_; }

 private:
  std::string_view instruction_set() const {
    return device().is_gpu() ? instruction_sets().front() : GetParam();
  }

  Random random_{4};
};

}  // namespace abreast::testing
