#include "abreast/core/border.hpp"

#include "core/names.hpp"

namespace abreast {

Border parse_border(std::string_view name) {
  static constexpr std::string_view names[] = {"mirror", "reflect", "nearest", "wrap", "constant"};
  return parse_name<Border>("border", name, names);
}

}  // namespace abreast
