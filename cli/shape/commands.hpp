// `abreast shape ...`: one function for each file of that name.
#pragma once

#include "cli/command.hpp"

namespace abreast::cli {

Command shape_train();
Command shape_find();
Command shape_evaluate();

}  // namespace abreast::cli
