// Filters, resampling and correlation of signals, with SciPy's results and state layout.
//
// A signal is an array of any rank. `axis` is time, and each place on the other axes is a channel.
// Integers become float64. Coefficients may have any type and live on any device; they leave the
// signal's precision alone, but make it complex if they are. Their leading axes, if any, broadcast
// against the channels, so that each channel can have its own filter.
#pragma once

#include "abreast/core.hpp"
#include "abreast/signal/correlate.hpp"
#include "abreast/signal/design.hpp"
#include "abreast/signal/filter.hpp"
#include "abreast/signal/impact.hpp"
#include "abreast/signal/lpc.hpp"
#include "abreast/signal/resample.hpp"
#include "abreast/signal/spectrum.hpp"
#include "abreast/signal/window.hpp"
