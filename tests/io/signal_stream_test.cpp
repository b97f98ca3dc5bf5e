#include "abreast/io/signal.hpp"
#include "core/views.hpp"
#include "io/file_test.hpp"

namespace abreast::io {
namespace {

class SignalStream : public FileTest, public testing::WithParamInterface<const char*> {
 protected:
  std::filesystem::path path() const { return folder / (std::string("signal.") + GetParam()); }
  std::ptrdiff_t files() const {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  }

  static constexpr std::int64_t frames = 20'000;
  Array stored = noise({frames, 2}, DType::int16);
  SignalInfo info = info_of(stored, 8000);
};

TEST_P(SignalStream, BlocksOfAnyLengthGiveTheWholeSignal) {
  write_signal(path(), stored, info);
  const std::string written_whole = contents(path());
  const Array whole = read_signal(path(), {.channels = 2}).samples;

  SignalReader reader(path(), {.channels = 2});
  SignalWriter writer(path(), info);
  for (std::int64_t length = 0; reader.position() < frames; length = 3 * length + 1) {
    const std::int64_t first = reader.position();
    const Array block = reader.read(length);
    EXPECT_TRUE(same(block, slice(whole, 0, first, std::min(first + length, frames))));
    writer.write(slice(stored, 0, first, reader.position()));
  }
  EXPECT_EQ(writer.finish().clipped, 0);
  EXPECT_EQ(contents(path()), written_whole);
  EXPECT_EQ(reader.read(5).shape(), (Shape{0, 2}));
  reader.seek(4321);
  EXPECT_TRUE(same(reader.read(9), slice(whole, 0, 4321, 4330)));
}

TEST_P(SignalStream, AnUnfinishedFileNeverAppears) {
  {
    SignalWriter abandoned(path(), info);
    abandoned.write(stored);
  }
  SignalWriter too_short(path(), info);
  too_short.write(slice(stored, 0, 0, frames - 1));
  EXPECT_THROW(too_short.write(slice(stored, 0, 0, 2)), Error);
  EXPECT_THROW(too_short.finish(), Error);
  EXPECT_EQ(files(), 0);
}

TEST_P(SignalStream, AnInterruptedWriteCannotBeFinished) {
  constexpr std::int16_t level = 5;
  const View endless(&level, DType::int16, {3'000'000, 1}, {0, 0});
  SignalWriter writer(path(), info_of(endless, 8000), {.interrupted = [] { return true; }});
  EXPECT_THROW(writer.write(endless), Error);
  EXPECT_THROW(writer.finish(), Error);
  EXPECT_EQ(files(), 0);
}

INSTANTIATE_TEST_SUITE_P(Formats, SignalStream,
                         testing::Values("wav", "flac", "sigmf-meta", "s16", "npy"));

}  // namespace
}  // namespace abreast::io
