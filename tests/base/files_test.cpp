// Reading files within a limit and in any encoding, and replacing them.
#include "base/files.hpp"

#include <gmock/gmock.h>

#include <filesystem>

#include "base/error.hpp"
#include "tests/support/temporary_folder.hpp"

namespace noncegrid {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using namespace std::string_literals;

TEST(SavedText, ReadsTheSameInEachEncoding) {
    for (const Bytes& saved : {"aé"s,
                               "\xef\xbb\xbf"
                               "aé"s,
                               "\xff\xfe"
                               "a\0\xe9\0"s,
                               "\xfe\xff\0a\0\xe9"s}) {
        EXPECT_EQ(decode_text(saved), "aé");
    }
    EXPECT_THAT([] { decode_text("\xff\xfe\n\0\x00\xd8"s); }, ThrowsMessage<InputError>(HasSubstr("line 2")));
    EXPECT_THAT([] { decode_text("\xff\xfe\0\0z\0\0\0"s); }, ThrowsMessage<InputError>(HasSubstr("UTF-32")));
}

TEST(Files, AnEndlessOneIsRefusedAtItsLimit) {
    EXPECT_THAT([] { read_file("/dev/zero", 1 << 20); },
                ThrowsMessage<InputError>(HasSubstr("limit of 1 MiB")));
}

TEST(Files, AnOversizedOneIsRefusedUnread) {
    const test::TemporaryFolder folder;
    replace_file(folder / "sparse", "");
    // Reading as far as this limit would exhaust the memory.
    constexpr std::size_t limit = std::size_t{1} << 40;
    std::filesystem::resize_file(folder / "sparse", limit + 1);
    EXPECT_THAT([&] { read_file(folder / "sparse", limit); }, ThrowsMessage<InputError>(HasSubstr("limit")));
}

TEST(Files, KeepTheirPermissionsWhenReplaced) {
    const test::TemporaryFolder folder;
    replace_file(folder / "file", "old");
    for (const auto mode : {std::filesystem::perms(0600), std::filesystem::perms(0666)}) {
        std::filesystem::permissions(folder / "file", mode);
        replace_file(folder / "file", "new");
        EXPECT_EQ(std::filesystem::status(folder / "file").permissions(), mode);
    }
}

}  // namespace
}  // namespace noncegrid
