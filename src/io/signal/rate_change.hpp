#pragma once

#include <cstdint>

namespace abreast::io {

/// Maps positions in frames, which are not negative, to a rate that is `up / down` times as high.
struct RateChange {
  std::int64_t up;
  std::int64_t down;

  std::uint64_t floor(std::uint64_t position) const { return scaled(position, 0); }
  std::uint64_t nearest(std::uint64_t position) const { return scaled(position, down / 2); }
  std::uint64_t ceil(std::uint64_t position) const { return scaled(position, down - 1); }

 private:
  std::uint64_t scaled(std::uint64_t position, std::int64_t bias) const {
    const __uint128_t result = (__uint128_t{position} * up + bias) / down;
    return result > UINT64_MAX ? UINT64_MAX : static_cast<std::uint64_t>(result);
  }
};

}  // namespace abreast::io
