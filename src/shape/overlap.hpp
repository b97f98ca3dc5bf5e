#pragma once

#include <span>

#include "abreast/shape.hpp"

namespace abreast::shape {

/// A match that others may yet displace.
struct Rival {
  Match match;
  double merit;  ///< Its score plus its fit.
};
using Rivals = std::vector<Rival>;

/// The matches by score, without those that repeat or overlap one of more merit.
Matches best_apart(Rivals rivals, std::span<const Model> models, const FindOptions& options);

}  // namespace abreast::shape
