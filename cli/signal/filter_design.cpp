#include "cli/signal/filter_design.hpp"

#include <algorithm>
#include <array>

#include "cli/errors.hpp"
#include "cli/matrix.hpp"
#include "cli/signal/options.hpp"
#include "core/names.hpp"

namespace abreast::cli {
namespace {

constexpr double default_quality = 30;
constexpr auto design_names =
    std::to_array<std::string_view>({"butter", "cheby1", "cheby2", "firwin"});

/// `option`, which also calls `given` when it is set.
Option observed(Option option, std::function<void(const std::string& name)> given) {
  option.set = [set = option.set, given = std::move(given),
                name = option.name](const std::string& text) {
    set(text);
    given(name);
  };
  return option;
}

/// Takes one row or one column for rows of six.
Array load_sections(const std::string& value) {
  Array numbers = load_matrix(value);
  const Shape& shape = numbers.shape();
  const std::int64_t count = numbers.size();
  if (count > 0 && count % 6 == 0 && numbers.rank() <= 3) {
    if (std::ranges::count(shape, count) > 0) {
      const std::int64_t size = size_of(numbers.dtype());
      return copy_to(View(numbers.data(), numbers.dtype(), {count / 6, 6}, {6 * size, size}),
                     Device::cpu());
    }
    if (shape[numbers.rank() - 1] == 6) return numbers;
  }
  throw UsageError("--sos has shape {}; it must be rows of six, or (channels, sections, 6)",
                   shape.str());
}

/// In the order that they are designed in, the sections of a long filter magnify rounding.
Coefficients reordered(const Coefficients& given) {
  if (!given.sos || given.are_complex()) return given;
  // So that a malformed section is reported by the filter.
  const signal::Filter checked(signal::SosfiltOptions{.sos = *given.sos});
  Coefficients result = {.sos = Array::empty(given.sos->shape(), DType::float64)};
  for (std::int64_t channel = 0; channel < given.channels(); ++channel) {
    copy(signal::reorder_sections(given.sections_of(channel)), result.sections_of(channel));
  }
  return result;
}

}  // namespace

Option FilterDesign::choosing(Option option) {
  return observed(std::move(option), [this](const std::string& name) { choices_.push_back(name); });
}

Option FilterDesign::for_kinds(std::vector<Kind> kinds, Option option) {
  return observed(std::move(option), [this, kinds = std::move(kinds)](const std::string& name) {
    refinements_.emplace_back(name, kinds);
  });
}

Option FilterDesign::band_option(const std::string& band, int edges, std::string help) {
  const auto set = [this, band, edges](const std::string& text) {
    iir_.btype = signal::parse_band(band);
    iir_.cutoff.clear();
    for (const std::string_view word :
         edges == 1 ? std::vector<std::string_view>{text} : split_numbers(text, edges)) {
      iir_.cutoff.push_back(parse_positive(word));
    }
  };
  return choosing({.name = "--" + band,
                   .placeholder = edges == 1 ? "HZ" : "LOW HIGH",
                   .help = std::move(help),
                   .set = set,
                   .numbers = edges});
}

std::vector<Option> FilterDesign::options() {
  using enum Kind;
  const auto set_design = [this](const std::string& text) {
    design_ = parse_name<Kind>("design", text, design_names);
  };
  return {
      band_option("lowpass", 1, "Keep what is below this frequency"),
      band_option("highpass", 1, "Keep what is above this frequency"),
      band_option("bandpass", 2, "Keep what is between these frequencies"),
      band_option("bandstop", 2, "Remove what is between these frequencies"),
      for_kinds({butter, cheby1, cheby2, firwin},
                {"--design", "NAME",
                 "butter, cheby1, cheby2 or firwin [by the options; else butter]", set_design}),
      for_kinds(
          {butter, cheby1, cheby2},
          option("--order", "N", fmt::format("Doubled for a band [{}]", iir_.order), iir_.order)),
      for_kinds({cheby1}, positive_option("--rp", "DB", "The ripple of cheby1's pass band", rp_)),
      for_kinds({cheby2},
                positive_option("--rs", "DB", "The attenuation of cheby2's stop band", rs_)),
      for_kinds({firwin}, option("--numtaps", "N", "The length of firwin's filter", numtaps_)),
      for_kinds({firwin}, window_option("hamming", window_)),
      for_kinds({firwin},
                positive_option("--width", "HZ", "Of firwin's transitions; chooses a Kaiser window",
                                width_)),
      choosing(positive_option("--notch", "HZ", "Remove this one frequency", notch_)),
      for_kinds({notch}, positive_option("--quality", "Q",
                                         fmt::format("The notch's frequency over its width [{}]",
                                                     default_quality),
                                         quality_)),
      choosing(
          option("--sos", "NUMBERS", "Second-order sections in rows of six, or their file", sos_)),
      choosing(option("--taps", "NUMBERS", "The taps of an FIR filter, or their file", b_)),
      choosing(option("--b", "NUMBERS", "A transfer function's numerator, or its file", b_)),
      option("--a", "NUMBERS", "Its denominator, or its file [1]", a_)};
}

FilterDesign::Kind FilterDesign::chosen_kind() const {
  if (notch_) return Kind::notch;
  if (sos_ || b_) return Kind::given;
  if (design_) return *design_;
  if (rp_) return Kind::cheby1;
  if (rs_) return Kind::cheby2;
  return numtaps_ || window_ || width_ ? Kind::firwin : Kind::butter;
}

void FilterDesign::prepare() {
  if (a_ && std::ranges::count(choices_, "--b") == 0) throw UsageError("--a needs --b");
  if (choices_.empty()) {
    throw UsageError(
        "a filter is required: --lowpass, --highpass, --bandpass, --bandstop, --notch, --sos, "
        "--taps or --b");
  }
  if (choices_.size() > 1) {
    throw UsageError("{} and {} are two filters; give one in each run", choices_[0], choices_[1]);
  }
  kind_ = chosen_kind();
  const auto index = static_cast<std::size_t>(kind_);
  const std::string_view kind_name =
      index < design_names.size() ? design_names[index] : choices_[0];
  for (const auto& [name, kinds] : refinements_) {
    if (std::ranges::count(kinds, kind_) == 0)
      throw UsageError("{} is not for {}", name, kind_name);
  }
  if (kind_ == Kind::cheby1 && !rp_) throw UsageError("cheby1 needs --rp DB");
  if (kind_ == Kind::cheby2 && !rs_) throw UsageError("cheby2 needs --rs DB");
  if (kind_ == Kind::firwin && !numtaps_) throw UsageError("firwin needs --numtaps N");
  // The library would speak of half of `trial_fs`, which the user never gave.
  const bool passes_nyquist =
      iir_.btype == signal::Band::highpass || iir_.btype == signal::Band::bandstop;
  if (passes_nyquist && numtaps_.value_or(1) % 2 == 0)
    throw UsageError("{} needs an odd --numtaps", choices_[0]);
  if (window_ && width_) throw UsageError("--width chooses the window; leave out --window");

  if (kind_ != Kind::given) frequency_option_ = choices_[0];
  if (sos_) given_.sos = load_sections(*sos_);
  if (b_) given_.b = load_vector(*b_);
  if (a_) given_.a = load_vector(*a_);
}

std::vector<std::filesystem::path> FilterDesign::files() const {
  std::vector<std::filesystem::path> paths;
  for (const std::optional<std::string>& value : {sos_, b_, a_}) {
    std::error_code ignored;
    if (value && std::filesystem::exists(*value, ignored)) paths.emplace_back(*value);
  }
  return paths;
}

double FilterDesign::trial_fs() const {
  // A notch of low quality is wider than its frequency.
  double highest =
      std::max(notch_.value_or(0) / std::min(quality_.value_or(1), 1.0), width_.value_or(0));
  for (const double edge : iir_.cutoff) highest = std::max(highest, edge);
  return highest > 0 ? 4 * highest : 2;
}

Coefficients FilterDesign::coefficients(double fs) const {
  signal::IirOptions iir = iir_;
  iir.fs = fs;
  switch (kind_) {
    case Kind::butter: return reordered({.sos = signal::butter(iir)});
    case Kind::cheby1: return reordered({.sos = signal::cheby1(rp_.value(), iir)});
    case Kind::cheby2: return reordered({.sos = signal::cheby2(rs_.value(), iir)});
    case Kind::notch: {
      const auto [b, a] = signal::iirnotch(notch_.value(), quality_.value_or(default_quality), fs);
      return {.b = b, .a = a};
    }
    case Kind::firwin: {
      const bool pass_zero =
          iir.btype == signal::Band::lowpass || iir.btype == signal::Band::bandstop;
      const Array taps = signal::firwin({.numtaps = numtaps_.value(),
                                         .cutoff = iir.cutoff,
                                         .width = width_,
                                         .window = window_.value_or(signal::Window{}),
                                         .pass_zero = pass_zero,
                                         .fs = fs});
      return {.b = taps};
    }
    default: return reordered(given_);
  }
}

}  // namespace abreast::cli
