#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <vector>

namespace abreast::cli {

struct Peak {
  std::int64_t index = 0;
  double height = 0;
  std::complex<double> value = {};
};

/// The highest local maxima of a sequence that arrives in order. Of two within `distance` of each
/// other, the lower is dropped. Heights that are NaN or not above 0 are no peaks.
class PeakFinder {
 public:
  PeakFinder(int count, std::int64_t distance) : count_(count), distance_(distance) {}

  /// A sample no higher than this may be left out, which is what makes long sequences cheap.
  double threshold() const { return threshold_; }
  void add(const Peak& sample);
  /// Ends the sequence. The highest come first, and of equal ones the earliest.
  std::vector<Peak> finish();

 private:
  void add_maximum(const Peak& peak);
  void keep(const Peak& peak);

  std::size_t count_;
  std::int64_t distance_;
  double threshold_ = 0;
  std::optional<Peak> last_;
  std::optional<Peak> summit_;     ///< The top of the rise so far.
  std::optional<Peak> candidate_;  ///< A maximum that a near one may still outdo.
  std::vector<Peak> best_;         ///< A heap, with the lowest on top.
};

}  // namespace abreast::cli
