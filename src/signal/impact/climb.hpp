#pragma once

#include <array>
#include <utility>

namespace abreast::signal::impact {

/// Moves each of the `values` in turn by its step, for as long as that raises `score()`, and then
/// again with shorter steps.
template <std::size_t Count>
void climb(std::array<double, Count>& values, std::array<double, Count> steps, int halvings,
           const auto& score) {
  constexpr int most_moves = 8;
  double best = score();
  for (int round = 0; round < halvings; ++round) {
    for (std::size_t i = 0; i < Count; ++i) {
      const auto improves = [&](double step) {
        const double before = std::exchange(values[i], values[i] + step);
        const double trial = score();
        const bool is_better = trial > best;
        if (is_better) {
          best = trial;
        } else {
          values[i] = before;
        }
        return is_better;
      };
      for (const double step : {steps[i], -steps[i]}) {
        int moves = 0;
        while (moves < most_moves && improves(step)) ++moves;
        if (moves > 0) break;
      }
      steps[i] /= 2;
    }
  }
}

}  // namespace abreast::signal::impact
