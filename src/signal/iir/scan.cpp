// Builds the tables of scan.hpp.
#include "signal/iir/scan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/threads.hpp"
#include "signal/iir/response.hpp"

namespace abreast::signal {
namespace {

template <class T>
using Wide = std::conditional_t<std::is_same_v<T, float>, double, long double>;

/// As a power of two. Errors are about 1e-7 of the signal in float32, and this keeps them below
/// 1e-5.
template <class T>
constexpr double max_error_growth = std::is_same_v<T, float> ? 7 : 24;

/// Rounded coefficients split a repeated pole at 1 by about this.
constexpr double max_pole_radius = 1 + 1e-7;

template <class W>
SectionForm<W> form_of(const double* row) {
  const W b0 = row[0];
  const W a1 = row[4];
  const W middle = -a1 / 2;
  const W spread_squared = std::fma(-row[4] / 2, -row[4] / 2, -row[5]);
  const W spread = std::sqrt(std::max<W>(spread_squared, 0));
  const W r = middle - spread;
  const W f = row[1] - a1 * b0;
  return {middle + spread, std::min<W>(spread_squared, 0), r, f, row[2] - row[5] * b0 + r * f, b0};
}

/// The sections of a pass as one system, with u and v of each in turn as its state.
template <class W>
class System {
 public:
  static constexpr int most = 2 * max_scan_sections;
  using Vector = std::array<W, most>;

  explicit System(std::span<const ExactSection> sections)
      : size_(2 * static_cast<int>(sections.size())) {
    // What enters a section, from the states before it and from the sample.
    Vector from_state{};
    W from_sample = 1;
    for (int u = 0; u < size_; u += 2) {
      const SectionForm<W> form = form_of<W>(sections[u / 2].direct_form);
      for (int column = 0; column < u; ++column) {
        matrix_[u][column] = form.f * from_state[column];
        matrix_[u + 1][column] = form.g * from_state[column];
        from_state[column] *= form.d;
      }
      matrix_[u][u] = form.p;
      matrix_[u][u + 1] = 1;
      matrix_[u + 1][u] = form.q;
      matrix_[u + 1][u + 1] = form.r;
      input_[u] = form.f * from_sample;
      input_[u + 1] = form.g * from_sample;
      from_state[u] = 1;
      from_sample *= form.d;
    }
  }

  const Vector& input() const { return input_; }

  Vector advanced(const Vector& state) const {
    Vector result{};
    for (int row = 0; row < size_; ++row) {
      for (int k = 0; k <= (row | 1); ++k) result[row] += matrix_[row][k] * state[k];
    }
    return result;
  }

  /// Makes a step twice as long.
  void square() {
    const auto before = matrix_;
    for (int row = 0; row < size_; ++row) {
      for (int column = 0; column <= (row | 1); ++column) {
        W sum = 0;
        for (int k = column & ~1; k <= (row | 1); ++k) sum += before[row][k] * before[k][column];
        // Long before they could be denormal, and slow.
        matrix_[row][column] = std::abs(sum) < 1e-150 ? 0 : sum;
      }
    }
  }

  void for_each_coupling_value(const auto& visit) const {
    for (int u = 0; u < size_; u += 2) {
      for (int from = 0; from <= u; from += 2) {
        for (int i = 0; i < 4; ++i) visit(matrix_[u + i / 2][from + i % 2]);
      }
    }
  }

 private:
  int size_;
  std::array<Vector, most> matrix_{};
  Vector input_{};
};

/// False if a value is too large for T.
template <class T>
bool fill_table(std::span<const ExactSection> sections, const ScanLayout<T>& layout,
                std::byte* table) {
  using W = Wide<T>;
  // Leaves room for the signal's own size.
  const W largest = std::sqrt(W{std::numeric_limits<T>::max()});
  bool fits = true;
  const auto narrowed = [&](W value) {
    fits = fits && std::abs(value) < largest;
    return static_cast<T>(value);
  };
  auto* forms = reinterpret_cast<SectionForm<T>*>(table);
  for (const ExactSection& section : sections) {
    const auto [p, q, r, f, g, d] = form_of<W>(section.direct_form);
    *forms++ = {narrowed(p), narrowed(q), narrowed(r), narrowed(f), narrowed(g), narrowed(d)};
  }
  System<W> system(sections);
  const int size = 2 * layout.sections;
  auto weight = system.input();
  for (int sample = layout.chunk - 1; sample >= 0; --sample, weight = system.advanced(weight)) {
    std::transform(weight.begin(), weight.begin() + size,
                   reinterpret_cast<T*>(table + layout.weights()) + sample * size, narrowed);
  }
  for (int span = 1; span < layout.chunk; span *= 2) system.square();
  constexpr int run_bits = std::countr_zero(unsigned{cpu_run_chunks});
  auto* power = reinterpret_cast<T*>(table + layout.power(0));
  auto* run_power = reinterpret_cast<double*>(table + layout.run_power());
  for (int bits = 0; bits < std::max(layout.powers, run_bits + 1); ++bits, system.square()) {
    system.for_each_coupling_value([&](W value) {
      if (bits < layout.powers) *power++ = narrowed(value);
      if (bits == run_bits) *run_power++ = static_cast<double>(value);
    });
  }
  std::memcpy(table + layout.exact_sections(), sections.data(), sections.size_bytes());
  return fits;
}

std::vector<ExactSection> balanced_sections(std::span<const double> sos, const Gains& gains) {
  std::vector<ExactSection> sections(sos.size() / sos_row);
  double scale_before = 1;
  for (int index = 0; ExactSection& section : sections) {
    std::copy_n(&sos[index++ * std::size_t{sos_row}], sos_row, section.direct_form);
    const double peak = index == std::ssize(sections) ? 0 : gains.peak_before(index);
    section.scale = std::exp2(-std::round(std::clamp(peak, -500.0, 500.0)));
    section.r = form_of<double>(section.direct_form).r;
    for (double& b : std::span(section.direct_form, 3)) b *= section.scale / scale_before;
    scale_before = section.scale;
  }
  return sections;
}

}  // namespace

template <class T>
std::optional<std::vector<ScanPass<T>>> scan_passes(const Cascade& cascade,
                                                    const ScanGeometry& geometry) {
  std::vector<ScanPass<T>> passes(ceil_div(cascade.sections, geometry.max_sections));
  int left = cascade.sections;
  for (auto passes_left = static_cast<int>(passes.size()); ScanPass<T>& pass : passes) {
    pass.layout = {ceil_div(left, passes_left--), geometry.chunk, geometry.powers};
    pass.filters = cascade.filters;
    pass.tables.resize(cascade.filters * pass.layout.size());
    left -= pass.layout.sections;
  }
  std::atomic<bool> usable = true;
  constexpr double ns_per_section = 2000;
  const int team =
      threads_for(ns_per_section * static_cast<double>(cascade.filters * cascade.sections));
  run_tasks(cascade.filters, team, [&](Index filter) {
    const std::span<const double> sos = cascade.filter(filter);
    if (!usable) return;
    const Gains gains(sos);
    if (!(pole_radius(sos) <= max_pole_radius && gains.error_growth() <= max_error_growth<T>)) {
      usable = false;
      return;
    }
    const std::vector<ExactSection> sections = balanced_sections(sos, gains);
    std::span rest(sections);
    for (ScanPass<T>& pass : passes) {
      if (!fill_table(rest.first(pass.layout.sections), pass.layout,
                      &pass.tables[filter * pass.layout.size()])) {
        usable = false;
      }
      rest = rest.subspan(pass.layout.sections);
    }
  });
  if (!usable) return std::nullopt;
  return passes;
}

template std::optional<std::vector<ScanPass<float>>> scan_passes(const Cascade&,
                                                                 const ScanGeometry&);
template std::optional<std::vector<ScanPass<double>>> scan_passes(const Cascade&,
                                                                  const ScanGeometry&);

}  // namespace abreast::signal
