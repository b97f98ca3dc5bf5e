#pragma once

#include <optional>
#include <string_view>

namespace abreast::signal {

/// A taper, by SciPy's name.
struct Window {
  enum class Kind { boxcar, hann, hamming, blackman, blackmanharris, nuttall, flattop, kaiser };

  Kind kind = Kind::hamming;
  double beta = 0;  ///< Of a Kaiser window.

  /// The value at `position`, which is -1 and 1 at the ends. The formula goes on beyond them.
  double at(double position) const;

  friend bool operator==(const Window&, const Window&) = default;
};

/// "kaiser" needs its beta as `parameter`; the others take none.
Window parse_window(std::string_view name, std::optional<double> parameter = std::nullopt);
std::string_view name(Window::Kind kind);

}  // namespace abreast::signal
