#include "bindings/operation.hpp"

#include <utility>

namespace abreast::python {

const char* const execution_doc = R"(
    out: Where to write. It is returned, and may overlap the input.
    device: Where to compute: "auto", "cpu", "cuda" or "cuda:N". The result lives with the input.
    stream: The CUDA stream to work on; by default the current one of the input's framework.)";

Signature operation_signature(const char* name, const Input& input, std::vector<Parameter> options,
                              int results) {
  const std::string array = "abreast.typing.ArrayT";
  const std::string returns = results == 1 ? array : "tuple[" + array + ", " + array + "]";
  options.insert(options.begin(), {input.name, array});
  options.push_back({"out", returns + " | None", "None", /*keyword_only=*/true});
  options.push_back(device_parameter());
  options.push_back(stream_parameter());
  return {name, std::move(options), returns};
}

}  // namespace abreast::python
