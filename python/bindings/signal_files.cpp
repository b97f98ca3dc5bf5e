#include <fmt/format.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "abreast/io/signal.hpp"
#include "bindings/call.hpp"
#include "bindings/function.hpp"
#include "bindings/module.hpp"
#include "core/fail.hpp"

namespace abreast::python {
namespace {

using io::SignalInfo;

/// A file's name and its tags need not be UTF-8.
nb::object decoded(const std::string& text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

void warn(const Argument& path, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) {
    nb::module_::import_("warnings")
        .attr("warn")(
            decoded(fmt::format("{}: '{}': {}", path.function, path.to_path().native(), note)));
  }
}

io::SignalReadOptions read_options(const Arguments& arguments) {
  io::SignalReadOptions options;
  if (arguments["fs"].given()) options.fs = arguments["fs"].to_double();
  if (arguments["raw"].given()) options.raw = arguments["raw"].parse(io::parse_raw_type);
  options.channels = arguments["channels"].int_or(options.channels);
  if (arguments["axis"].given()) options.axis = arguments["axis"].to_int();
  options.iq = arguments["iq"].bool_or(options.iq);
  return options;
}

nb::object read_signal(const Arguments& arguments) {
  const std::filesystem::path path = arguments[0].to_path();
  io::SignalReadOptions options = read_options(arguments);
  const std::int64_t start = arguments["start"].given() ? arguments["start"].to_int64() : 0;
  const std::int64_t frames =
      arguments["frames"].given() ? arguments["frames"].to_int64() : INT64_MAX;
  io::Signal signal;
  Call::on_default_stream().run({}, [&](const Execution& execution) {
    options.interrupted = execution.interrupted;
    io::SignalReader reader(path, options);
    reader.seek(start);
    signal = {reader.read(frames), reader.info(), reader.notes()};
  });
  warn(arguments[0], signal.notes);
  return nb::make_tuple(to_numpy(signal.samples), signal.info.fs);
}

nb::object signal_info(const Arguments& arguments) {
  const std::filesystem::path path = arguments[0].to_path();
  const io::SignalReadOptions options = read_options(arguments);
  std::optional<io::SignalReader> reader;
  without_gil([&] { reader.emplace(path, options); });
  warn(arguments[0], reader.value().notes());
  return nb::cast(SignalInfo(reader.value().info()));
}

SignalInfo info_to_write(const Arguments& arguments, const View& samples) {
  const Argument like = arguments["like"];
  const Argument fs = arguments["fs"];
  SignalInfo info;
  if (!like.given()) {
    info = named(like.function, [&] { return io::info_of(samples); });
  } else if (!nb::try_cast(like.value, info, /*convert=*/false)) {
    like.refuse(ErrorKind::type, "a SignalInfo");
  }
  if (!fs.given()) return info;
  if (info.fs && *info.fs != fs.to_double()) {
    fs.refuse(ErrorKind::value,
              fmt::format("{}, as in `like`; its method resampled gives another", *info.fs));
  }
  info.fs = fs.to_double();
  return info;
}

nb::object write_signal(const Arguments& arguments) {
  const std::filesystem::path path = arguments[0].to_path();
  io::SignalWriteOptions options;
  if (const Argument format = arguments["sample_format"]; format.given()) {
    options.sample_format = format.parse(io::parse_sample_format);
  }
  Call call = Call::on_default_stream();
  const View samples = call.borrow({arguments[1], Access::samples});
  const SignalInfo info = info_to_write(arguments, samples);
  io::SignalWritten written;
  call.run({}, [&](const Execution& execution) {
    options.interrupted = execution.interrupted;
    written = io::write_signal(path, samples, info, options);
  });
  warn(arguments[0], written.notes);
  return nb::int_(written.clipped);
}

nb::dict tags_of(const SignalInfo& info) {
  nb::dict tags;
  for (const auto& [tag, text] : info.metadata.tags) tags[decoded(tag)] = decoded(text);
  return tags;
}

nb::object sigmf_of(const SignalInfo& info) {
  const std::string& json = info.metadata.sigmf;
  if (json.empty()) return nb::none();
  return nb::module_::import_("json").attr("loads")(nb::bytes(json.data(), json.size()));
}

std::string describe(const SignalInfo& info) {
  return fmt::format("SignalInfo(frames={}, channels={}, fs={}, sample_format='{}', is_complex={})",
                     info.frames, info.channels, info.fs ? fmt::to_string(*info.fs) : "None",
                     name(info.sample_format), info.is_complex ? "True" : "False");
}

SignalInfo resampled_info(const SignalInfo& info, const Arguments& arguments) {
  return io::resampled(info, arguments[0].to_int64(), arguments[1].to_int64());
}

void bind_signal_info(nb::module_& module) {
  nb::class_<SignalInfo> type(module, "SignalInfo", "What a signal file says beside its samples.");
  type.def_ro("frames", &SignalInfo::frames, "The number of samples in each channel.")
      .def_ro("channels", &SignalInfo::channels)
      .def_ro("fs", &SignalInfo::fs, "The sample rate in Hz, if it is known.")
      .def_prop_ro(
          "sample_format", [](const SignalInfo& self) { return name(self.sample_format); },
          "How a number is stored: 'int16', 'int24', 'float32' and so on.")
      .def_ro("is_complex", &SignalInfo::is_complex)
      .def_prop_ro(
          "center_frequency", [](const SignalInfo& self) { return self.metadata.center_frequency; },
          "In Hz, if all the captures of a SigMF recording have the same.")
      .def_prop_ro("tags", tags_of, nb::sig("def tags(self) -> dict[str, str]"),
                   "A copy of the title, artist and other texts of a WAV or FLAC file.")
      .def_prop_ro("sigmf", sigmf_of, nb::sig("def sigmf(self) -> dict[str, typing.Any] | None"),
                   "A copy of a SigMF recording's JSON.")
      .def("__repr__", describe);
  def_method(type, "resampled",
             {"resampled",
              {{"up", "abreast.typing.Integer"}, {"down", "abreast.typing.Integer"}},
              "SignalInfo"},
             "Describes the signal after `resample_poly`: its length, rate, cues and annotations.",
             resampled_info);
}

}  // namespace

void bind_signal_files(nb::module_ module) {
  bind_signal_info(module);
  const Parameter path = {"path", "abreast.typing.PathLike"};
  const auto keyword = [](std::string_view name, const std::string& annotation,
                          std::string_view fallback = "None") {
    return Parameter{name, fallback == "None" ? annotation + " | None" : annotation, fallback,
                     /*keyword_only=*/true};
  };
  const std::vector<Parameter> opening = {path,
                                          keyword("fs", "abreast.typing.Real"),
                                          keyword("raw", "str"),
                                          keyword("channels", "abreast.typing.Integer", "1"),
                                          keyword("axis", "abreast.typing.Integer"),
                                          keyword("iq", "bool", "False")};
  std::vector<Parameter> reading = opening;
  reading.push_back(keyword("start", "abreast.typing.Integer", "0"));
  reading.push_back(keyword("frames", "abreast.typing.Integer"));

  def_function(module,
               {"read_signal", reading, "tuple[numpy.typing.NDArray[typing.Any], float | None]"},
               R"(Reads a WAV, FLAC, SigMF, raw or .npy file as (samples, sample rate).

The samples are (frames, channels), in floating point. Integers become fractions of full scale,
except those of a .npy file.

Args:
    fs: The sample rate of a file that states none.
    raw: The type of a file without a header, if not its extension: "cu8", "cs16", "cf32"...
    channels: Of a file without a header.
    axis: Of time, in a .npy file with two axes. By default the first, which may not be the shorter.
    iq: Takes each pair of real channels for one complex channel.
    start: The first frame to read.
    frames: The most frames to read.)",
               read_signal);
  def_function(
      module, {"signal_info", opening, "SignalInfo"},
      "Describes a signal file without keeping its samples. See `read_signal` for the options.",
      signal_info);
  def_function(module,
               {"write_signal",
                {path,
                 {"samples", "abreast.typing.ArrayLike"},
                 {"fs", "abreast.typing.Real | None", "None"},
                 keyword("sample_format", "str"),
                 keyword("like", "SignalInfo")},
                "int"},
               R"(Writes (frames) or (frames, channels) in the format of the extension.

An existing file is replaced only once the new one is whole. Returns how many numbers were clipped,
and warns of those and of what the file cannot hold.

Args:
    fs: The sample rate in Hz, which WAV and FLAC need.
    sample_format: "int16", "int24", "float32" and so on. By default that of `like` or of the array.
        A .npy file takes floats if `like` is a file of another kind.
    like: The `signal_info` of a file of the same shape, whose rate and metadata are kept.)",
               write_signal);
}

}  // namespace abreast::python
