#include "puzzles/genesis.hpp"

#include "tests/puzzles/solving.hpp"

namespace noncegrid::test {
namespace {

using testing::HasSubstr;

Genesis bitcoin_genesis() {
    return {"The Times 03/Jan/2009 Chancellor on brink of second bailout for banks",
            pay_to_public_key(parse_hex("04678afdb0fe5548271967f1a67130b7105cd6a828e03909a67962e0ea1f61deb6"
                                        "49f6bc3f4cef38c4f35504e51ec112de5c384df7ba0b8d578a4c702b6bf11d5f")),
            1231006505, 0x1d00ffff};
}

Genesis easy_genesis(std::size_t message_bytes, std::size_t script_bytes) {
    return {Bytes(message_bytes, 'g'), Bytes(script_bytes, '\x51'), 1800000000, 0x2000ffff, 2, 7};
}

TEST(Genesis, RebuildsBitcoinsFirstBlock) {
    const Rendering block = solve_and_render(genesis_puzzle(bitcoin_genesis()), 2083236000);
    EXPECT_THAT(block.plain,
                HasSubstr("time         1231006505\n"
                          "nonce        2083236893\n"
                          "bits         0x1d00ffff\n"
                          "version      1\n"
                          "reward       5000000000\n"
                          "hash         000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f\n"
                          "merkle root  4a5e1e4baab89f3a32518a88c31bc87f618f76673e2cc77ab2127b7afdeda33b\n"));
    EXPECT_TRUE(verify_genesis(bitcoin_genesis(), 2083236893).valid());
    EXPECT_FALSE(verify_genesis(bitcoin_genesis(), 2083236894).valid());
}

// The values come from Python's hashlib. The bits differ from the constant in the coinbase.
TEST(Genesis, EncodesLengthsOnBothSidesOfEachEdgeAndRollsTheTime) {
    const struct {
        std::size_t message_bytes, script_bytes;
        std::string merkle_root, nonce, nonce_a_second_later;
    } cases[] = {
        {0, 1, "774a0b9165542ceb4d7e194868a234659fde6b5b78e37854416e38ecd82de3eb", "595", "4"},
        {75, 252, "d44717a6a085016440069bed54310f3e0a7ac29d46f3d84a0b9d842421445852", "568", "77"},
        {76, 253, "8742e9e96095c8a5e4933f300066dd1c24bb4cd1d49a13b683fcd5add265fd7e", "653", "34"},
        {91, 10000, "c79ed5d84067eb16adf3f35f7117b00c94aac4c7f727106117cd8a6d00cfbf0f", "126", "85"},
    };
    for (const auto& each : cases) {
        const Puzzle puzzle = genesis_puzzle(easy_genesis(each.message_bytes, each.script_bytes));
        const Rendering first = solve_and_render(puzzle);
        EXPECT_EQ(field(first, "merkle_root"), each.merkle_root);
        EXPECT_EQ(field(first, "nonce"), each.nonce);
        EXPECT_EQ(field(first, "time"), "1800000000");
        const Rendering rolled = solve_and_render(puzzle, Index{1} << 32);
        EXPECT_EQ(field(rolled, "nonce"), each.nonce_a_second_later);
        EXPECT_EQ(field(rolled, "time"), "1800000001");
    }
}

TEST(Genesis, TakesACompressedKeyThatIsNotOnTheCurve) {
    EXPECT_EQ(to_hex(pay_to_public_key(Bytes(33, '\0'))), "21" + std::string(66, '0') + "ac");
}

TEST(Genesis, RefusesWhatNodesWouldRefuse) {
    EXPECT_THAT(complaint([] { genesis_puzzle(easy_genesis(92, 1)); }), HasSubstr("the limit is 91"));
    EXPECT_THAT(complaint([] { genesis_puzzle(easy_genesis(1, 10001)); }), HasSubstr("the limit is 10000"));
    EXPECT_THAT(complaint([] { pay_to_public_key(Bytes(32, '\2')); }), HasSubstr("33 or 65"));
}

TEST(Genesis, TakesAWholeCoinbaseAndThenShowsNoPartsOfIt) {
    const Genesis whole{
        .time = 1231006505, .bits = 0x1d00ffff, .coinbase = genesis_coinbase(bitcoin_genesis())};
    const Rendering block = solve_and_render(genesis_puzzle(whole), 2083236000);
    EXPECT_EQ(field(block, "nonce"), "2083236893");
    EXPECT_THAT(block.plain, testing::StartsWith("time "));
    EXPECT_THAT(block.plain, testing::Not(HasSubstr("reward")));
}

TEST(Genesis, KeepsAMessageWithALineBreakOnOneLineOfTheSummary) {
    Genesis genesis = easy_genesis(0, 1);
    genesis.message = "one\nhash 00";
    EXPECT_THAT(solve_and_render(genesis_puzzle(genesis)).plain, HasSubstr("one\\x0ahash 00\n"));
}

}  // namespace
}  // namespace noncegrid::test
