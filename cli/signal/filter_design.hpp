// The options of `abreast signal filter` that say which filter.
#pragma once

#include <filesystem>
#include <optional>

#include "cli/option.hpp"
#include "cli/signal/block_filter.hpp"

namespace abreast::cli {

class FilterDesign {
 public:
  std::vector<Option> options();

  /// Refuses options that do not go together, and reads coefficients from their files.
  void prepare();
  /// The files that `prepare` may have read.
  std::vector<std::filesystem::path> files() const;

  /// The option that gave frequencies, which need a sample rate. Empty if none did.
  const std::string& frequency_option() const { return frequency_option_; }
  /// A sample rate at which the frequencies are allowed.
  double trial_fs() const;
  Coefficients coefficients(double fs) const;

 private:
  enum class Kind { butter, cheby1, cheby2, firwin, notch, given };

  Option band_option(const std::string& band, int edges, std::string help);
  Option for_kinds(std::vector<Kind> kinds, Option option);
  Option choosing(Option option);
  Kind chosen_kind() const;

  std::vector<std::string> choices_;  ///< The options that each ask for a filter.
  std::vector<std::pair<std::string, std::vector<Kind>>> refinements_;
  std::string frequency_option_;
  std::optional<Kind> design_;
  Kind kind_ = Kind::butter;
  signal::IirOptions iir_ = {.order = 4, .cutoff = {}};
  std::optional<double> rp_;
  std::optional<double> rs_;
  std::optional<int> numtaps_;
  std::optional<double> width_;
  std::optional<signal::Window> window_;
  std::optional<double> notch_;
  std::optional<double> quality_;
  std::optional<std::string> sos_;
  std::optional<std::string> b_;
  std::optional<std::string> a_;
  Coefficients given_;
};

}  // namespace abreast::cli
