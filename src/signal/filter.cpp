#include "abreast/signal/filter.hpp"

#include "abreast/signal/design.hpp"
#include "core/fail.hpp"
#include "signal/linear_filter.hpp"
#include "signal/shapes.hpp"

namespace abreast::signal {
namespace {

std::optional<Array> host_copy_of(const std::optional<View>& zi) {
  if (!zi) return std::nullopt;
  return copy_to(*zi, Device::cpu());
}

}  // namespace

Filtered sosfilt(const View& x, const SosfiltOptions& options, const Execution& execution) {
  return named("sosfilt", [&] {
    return LinearFilter::from_sections(options.sos, execution.stream)
        .apply(x, options.axis, options.zi, false, execution);
  });
}

Filtered lfilter(const View& x, const LfilterOptions& options, const Execution& execution) {
  return named("lfilter", [&] {
    return LinearFilter::from_polynomials(options.b, options.a, execution.stream)
        .apply(x, options.axis, options.zi, false, execution);
  });
}

Array reorder_sections(const View& sos) {
  return named("reorder_sections", [&] {
    if (is_complex(sos.dtype()))
      fail(ErrorKind::type, "sos is {}; it must be real", name(sos.dtype()));
    const auto cascade = steadied(LinearFilter::from_sections(sos, {}).cascade);
    return copy_to(View(cascade->values.data(), sos.shape()), Device::cpu());
  });
}

Filter::Filter(const SosfiltOptions& options)
    : prepared_(named(
          "Filter",
          [&] { return std::make_shared<Prepared>(Prepared::from_sections(options.sos, {})); })),
      axis_(options.axis),
      state_(host_copy_of(options.zi)) {}

Filter::Filter(const LfilterOptions& options)
    : prepared_(named("Filter",
                      [&] {
                        return std::make_shared<Prepared>(
                            Prepared::from_polynomials(options.b, options.a, {}));
                      })),
      axis_(options.axis),
      state_(host_copy_of(options.zi)) {}

Array Filter::operator()(const View& block, const Execution& execution) {
  return named("Filter", [&] {
    const Shape channels = without_axis(block.shape(), resolve_axis(axis_, block.rank()));
    if (channels_) check_same_channels(block.shape(), channels, *channels_);
    if (state_ && state_->device() == block.device()) state_->share_with(execution.stream);
    if (state_ && state_->device() != block.device()) state_ = state();
    Filtered filtered = prepared_->apply(block, axis_, state_, true, execution);
    state_ = std::move(filtered.zf);
    channels_ = channels;
    return filtered.y;
  });
}

std::optional<Array> Filter::state() const {
  if (!state_) return std::nullopt;
  return copy_to(*state_, Device::cpu(), state_->stream());
}

void Filter::reset() {
  state_.reset();
  channels_.reset();
}

}  // namespace abreast::signal
