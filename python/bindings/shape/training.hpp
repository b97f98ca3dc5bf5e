// The arguments that `Model` and `evaluate` share.
#pragma once

#include "bindings/call.hpp"
#include "bindings/function.hpp"
#include "bindings/shape/parts.hpp"

namespace abreast::python {

/// From `template` to `channel_axis`.
std::vector<Parameter> training_parameters();
extern const char* const training_doc;

struct Training {
  Training(const Arguments& arguments, Call& call);

  View image;
  shape::ModelOptions options;
};

shape::Point to_point(const Argument& argument);

}  // namespace abreast::python
