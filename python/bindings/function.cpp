#include "bindings/function.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace abreast::python {
namespace {

[[noreturn]] void fail(const Signature& signature, std::string_view problem) {
  std::vector<std::string> names;
  names.reserve(signature.parameters.size());
  for (const Parameter& parameter : signature.parameters) {
    names.push_back(fmt::format("{}{}", parameter.name, parameter.keyword_only ? "=" : ""));
  }
  throw Error(ErrorKind::type, fmt::format("{}: {}; it takes ({})", signature.name, problem,
                                           fmt::join(names, ", ")));
}

}  // namespace

Arguments::Arguments(const Signature& signature, const nb::args& positional,
                     const nb::kwargs& keywords)
    : function_(signature.name), parameters_(&signature.parameters) {
  const std::vector<Parameter>& parameters = signature.parameters;
  for (std::size_t i = 0; i < positional.size(); ++i) {
    if (i == parameters.size() || parameters[i].keyword_only) {
      fail(signature, fmt::format("{} positional arguments are too many", positional.size()));
    }
    values_[i] = PyTuple_GET_ITEM(positional.ptr(), i);
  }
  for (const auto [key, value] : keywords) {
    const std::string_view name = Argument{function_, "a keyword", key}.to_text();
    const auto found = std::ranges::find(parameters, name, &Parameter::name);
    if (found == parameters.end()) fail(signature, fmt::format("there is no argument {}", name));
    if (std::exchange(values_[found - parameters.begin()], value).is_valid()) {
      fail(signature, fmt::format("{} is given twice", name));
    }
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (!values_[i].is_valid() && parameters[i].default_text.empty()) {
      fail(signature, fmt::format("{} is missing", parameters[i].name));
    }
    if (values_[i].is_none() && parameters[i].default_text == "None") values_[i] = nb::handle();
  }
}

Argument Arguments::operator[](std::string_view name) const {
  const auto found = std::ranges::find(*parameters_, name, &Parameter::name);
  return found == parameters_->end() ? Argument{function_, name, {}}
                                     : (*this)[found - parameters_->begin()];
}

std::string source_of(const Signature& signature, bool is_method) {
  if (signature.parameters.size() > Arguments::capacity) fail(signature, "too many parameters");
  std::vector<std::string> parts;
  if (is_method) parts.emplace_back("self");
  bool after_star = false;
  for (const Parameter& parameter : signature.parameters) {
    if (parameter.keyword_only && !std::exchange(after_star, true)) parts.emplace_back("*");
    parts.push_back(fmt::format("{}: {}{}{}", parameter.name, parameter.annotation,
                                parameter.default_text.empty() ? "" : " = ",
                                parameter.default_text));
  }
  return fmt::format("def {}({}) -> {}", signature.name, fmt::join(parts, ", "), signature.returns);
}

void def_function(nb::module_& module, Signature signature, const std::string& doc,
                  std::function<nb::object(const Arguments&)> body) {
  const char* name = signature.name;
  const std::string source = source_of(signature, false);
  module.def(
      name,
      [signature = std::move(signature), body = std::move(body)](const nb::args& positional,
                                                                 const nb::kwargs& keywords) {
        return body(Arguments(signature, positional, keywords));
      },
      nb::sig(source.c_str()), doc.c_str());
}

void def_function(nb::module_& module, const Signature& signature, const Variant& variant,
                  const std::string& doc, const std::function<nb::object(const Arguments&)>& body) {
  def_function(module, signature, doc, body);
  // The first overload takes every call. A required parameter cannot follow an optional one, so the
  // stubs need one more for passing it by name, and one for passing it by position.
  for (const bool by_name : {true, false}) {
    Signature overload = {signature.name, signature.parameters, variant.returns};
    std::vector<Parameter>& parameters = overload.parameters;
    const auto chosen = std::ranges::find(parameters, variant.parameter, &Parameter::name);
    *chosen = {variant.parameter, variant.annotation, {}, by_name};
    for (auto other = parameters.begin(); other < chosen && !by_name; ++other) {
      other->default_text = {};
    }
    def_function(module, std::move(overload), doc, body);
  }
}

nb::tuple pickled(nb::handle self, nb::handle state) {
  return nb::make_tuple(nb::module_::import_("copyreg").attr("__newobj__"),
                        nb::make_tuple(self.type()), state);
}

Parameter device_parameter() {
  return {"device", "abreast.typing.DeviceLike", "'auto'", /*keyword_only=*/true};
}

Parameter stream_parameter() {
  return {"stream", "abreast.typing.StreamLike | None", "None", /*keyword_only=*/true};
}

}  // namespace abreast::python
