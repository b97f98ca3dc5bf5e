#pragma once

#include "shape/pattern.hpp"
#include "shape/trained.hpp"

namespace abreast::shape {

/// Pixels that stand for all of the template's grey values in a correlation, or none if those are
/// flat. Slopes are sampled more densely, and weighted less to make up for it.
PointTable sample_shades(const Pattern& pattern, Point pivot);

}  // namespace abreast::shape
