#pragma once

#include "shape/edges.hpp"
#include "shape/trained.hpp"

namespace abreast::shape {

constexpr int fewest_points = 8;

/// Gives a model that has its pivot and contrasts its levels, and the steps to search them by.
void add_levels(Trained& model, const Survey& survey, const std::vector<Spot>& fine,
                int most_levels, const ModelOptions& options);

}  // namespace abreast::shape
