#pragma once

#include <string>

#include "abreast/core/array.hpp"

namespace abreast::cli {

/// A matrix from an option's value: the name of a .npy, text or CSV file, or else the numbers
/// themselves, as in "1 2 1; 2 4 2".
Array load_matrix(const std::string& value);

/// The same for one row or one column, which comes back with one axis.
Array load_vector(const std::string& value);

}  // namespace abreast::cli
