// Functions that match their own arguments, so that each error names the argument at fault.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "bindings/argument.hpp"

namespace abreast::python {

struct Parameter {
  std::string_view name;
  std::string annotation;              ///< For the stubs; names are in python/abreast/typing.py.
  std::string_view default_text = {};  ///< As Python source. Empty if the argument is required.
  bool keyword_only = false;
};

struct Signature {
  const char* name;
  std::vector<Parameter> parameters;
  std::string returns;
};

/// What one call passed, in the order of the signature's parameters.
class Arguments {
 public:
  static constexpr std::size_t capacity = 24;

  Arguments(const Signature& signature, const nb::args& positional, const nb::kwargs& keywords);

  Argument operator[](std::size_t index) const {
    return {function_, (*parameters_)[index].name, values_[index]};
  }
  /// Not given if the signature has no such parameter.
  Argument operator[](std::string_view name) const;

 private:
  std::string_view function_;
  const std::vector<Parameter>* parameters_;
  std::array<nb::handle, capacity> values_;
};

void def_function(nb::module_& module, Signature signature, const std::string& doc,
                  std::function<nb::object(const Arguments&)> body);

/// An optional argument that changes the type of the result.
struct Variant {
  std::string_view parameter;
  std::string annotation;  ///< Of the values that do so. The signature has the others.
  std::string returns;
};

/// The same, with overloads in the stubs that tell the two types apart.
void def_function(nb::module_& module, const Signature& signature, const Variant& variant,
                  const std::string& doc, const std::function<nb::object(const Arguments&)>& body);

/// For `nb::sig`: the signature as Python source, with `self` first if it is a method's.
std::string source_of(const Signature& signature, bool is_method);

/// `Self` is a reference to the class, or for `__init__` a pointer to where it is to be made.
/// Errors name `signature.name`.
template <class Class, class Self, class Result>
void def_method(Class& type, const char* name, Signature signature, const std::string& doc,
                Result (*body)(Self, const Arguments&)) {
  const std::string source = source_of({name, signature.parameters, signature.returns}, true);
  type.def(
      name,
      [signature = std::move(signature), body](Self self, const nb::args& positional,
                                               const nb::kwargs& keywords) {
        return body(self, Arguments(signature, positional, keywords));
      },
      nb::sig(source.c_str()), doc.c_str());
}

/// For `__reduce__`: an object that is made without `__init__`, then given `state`.
nb::tuple pickled(nb::handle self, nb::handle state);

/// `device='auto'` and `stream=None`, which all functions that use a GPU take.
Parameter device_parameter();
Parameter stream_parameter();

}  // namespace abreast::python
