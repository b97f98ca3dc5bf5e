// The checks of `Execution::out`.
#pragma once

#include <string_view>

#include "abreast/core.hpp"

namespace abreast {

void check_output_count(const Outputs& out, int results);

/// The caller's array for one result, if it fits, or else a new one. `input` names what lives on
/// `home`.
Array prepare_output(const Execution& execution, int slot, const Shape& shape, DType dtype,
                     std::string_view input, Device home);

}  // namespace abreast
