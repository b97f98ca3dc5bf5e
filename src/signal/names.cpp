#include "core/names.hpp"

#include "abreast/signal.hpp"

namespace abreast::signal {

EdgePadding parse_edge_padding(std::string_view name) {
  static constexpr std::string_view names[] = {"odd", "even", "constant", "none"};
  return parse_name<EdgePadding>("padtype", name, names);
}

Extension parse_extension(std::string_view name) {
  static constexpr std::string_view names[] = {
      "constant",    "symmetric", "reflect", "edge",   "wrap",    "smooth", "antisymmetric",
      "antireflect", "line",      "mean",    "median", "maximum", "minimum"};
  return parse_name<Extension>("mode or padtype", name, names);
}

FilterType parse_filter_type(std::string_view name) {
  static constexpr std::string_view names[] = {"iir", "fir"};
  return parse_name<FilterType>("ftype", name, names);
}

Mode parse_mode(std::string_view name) {
  static constexpr std::string_view names[] = {"full", "same", "valid"};
  return parse_name<Mode>("mode", name, names);
}

Method parse_method(std::string_view name) {
  static constexpr std::string_view names[] = {"auto", "direct", "fft"};
  return parse_name<Method>("method", name, names);
}

}  // namespace abreast::signal
