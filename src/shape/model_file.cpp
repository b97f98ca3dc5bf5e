#include "abreast/shape.hpp"
#include "core/file/errors.hpp"
#include "core/file/input_file.hpp"
#include "core/file/output_file.hpp"

namespace abreast::shape {

void Model::save(const std::filesystem::path& path) const {
  naming_file("shape.Model.save", path, [&] {
    const std::vector<std::byte> bytes = to_bytes();
    OutputFile file(path);
    file.write({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()});
    file.commit();
  });
}

Model Model::load(const std::filesystem::path& path) {
  return naming_file("shape.Model.load", path, [&] {
    const InputFile file(path);
    if (file.size() > max_model_bytes) {
      fail(ErrorKind::io, "is not a shape model: it has {} bytes, and a model at most {}",
           file.size(), max_model_bytes);
    }
    const Array contents = file.contents();
    return from_bytes(std::as_bytes(bytes_of(contents)));
  });
}

}  // namespace abreast::shape
