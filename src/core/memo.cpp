#include "core/memo.hpp"

#include <cstring>
#include <vector>

#include "core/recent.hpp"

namespace abreast {
namespace {

struct Memo {
  Index size() const { return rough_bytes + std::ssize(key) * Index{sizeof(double)}; }

  const void* site;
  std::vector<double> key;
  Index rough_bytes;
  std::shared_ptr<const void> value;
};

using Memos = Recent<Memo, 512, Index{128} << 20>;

}  // namespace

std::shared_ptr<const void> recall(const void* site, const MemoKey& key, Index rough_bytes,
                                   FunctionRef<std::shared_ptr<const void>()> make) {
  const std::span settings(key.settings);
  const std::span values = key.values;
  std::shared_ptr<const void> value = Memos::instance().find([&](const Memo& memo) {
    return memo.site == site && memo.key.size() == settings.size() + values.size() &&
           std::equal(settings.begin(), settings.end(), memo.key.begin()) &&
           (values.empty() ||
            std::memcmp(&memo.key[settings.size()], values.data(), values.size_bytes()) == 0);
  });
  if (value) return value;
  value = make();
  if (Memos::is_worth_keeping(rough_bytes + static_cast<Index>(values.size_bytes()))) {
    Memo memo{site, key.settings, rough_bytes, value};
    memo.key.insert(memo.key.end(), values.begin(), values.end());
    Memos::instance().add(std::move(memo));
  }
  return value;
}

void forget_memos() { Memos::instance().clear(); }

}  // namespace abreast
