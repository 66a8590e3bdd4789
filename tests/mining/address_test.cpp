#include "mining/address.hpp"

#include "tests/puzzles/solving.hpp"

namespace noncegrid::mining {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string script_of(std::string_view address) {
    return to_hex(parse_address(address).script);
}

std::string address_complaint(std::string_view address) {
    return test::complaint([&] { parse_address(address); });
}

// From BIP 350.
TEST(Address, PaysSegwitAndTaprootAddresses) {
    EXPECT_EQ(script_of("BC1QW508D6QEJXTDG4Y5R3ZARVARY0C5XW7KV8F3T4"),
              "0014751e76e8199196d454941c45d1b3a323f1433bd6");
    EXPECT_EQ(script_of("tb1qrp33g0q5c5txsp9arysrx4k6zdkfs4nce4xj0gdcccefvpysxf3q0sl5k7"),
              "00201863143c14c5166804bd19203356da136c985678cd4d27a1b8c6329604903262");
    EXPECT_EQ(script_of(" bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqzk5jj0\r\n"),
              "512079be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798");
    EXPECT_EQ(script_of("BC1SW50QGDZ25J"), "6002751e");
    EXPECT_EQ(script_of("bc1zw508d6qejxtdg4y5r3zarvaryvaxxpcs"), "5210751e76e8199196d454941c45d1b3a323");
}

// From BIP 350.
TEST(Address, RefusesEachFaultOfASegwitAddress) {
    const std::pair<const char*, const char*> faults[] = {
        {"bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqh2y7hd", "checksum"},
        {"bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kemeawh", "checksum"},
        {"bc1p38j9r5y49hruaue7wxjce0updqjuyyx0kh56v8s25huc6995vvpql3jow4", "'o'"},
        {"BC130XLXVLHEMJA6C4DQV22UAPCTQUPFHLXM9H8Z3K2E72Q4K9HCZ7VQ7ZWS8R", "malformed"},
        {"bc1pw5dgrnzv", "malformed"},
        {"BC1QR508D6QEJXTDG4Y5R3ZARVARYV98GJ9P", "malformed"},
        {"tb1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vq47Zagq", "case"},
        {"bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7v07qwwzcrf", "malformed"},
        {"tb1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vpggkg4j", "malformed"},
        {"bc1gmk9yu", "checksum"}};
    for (const auto& [address, fault] : faults) {
        EXPECT_THAT(address_complaint(address), HasSubstr(fault)) << address;
    }
}

TEST(Address, PaysBase58AddressesByTheirVersion) {
    EXPECT_EQ(script_of("1BgGZ9tcN4rm9KBzDn7KprQz87SZ26SAMH"),
              "76a914751e76e8199196d454941c45d1b3a323f1433bd688ac");
    EXPECT_EQ(script_of("1111111111111111111114oLvT2"), "76a914" + std::string(40, '0') + "88ac");
    EXPECT_EQ(script_of("3CNHUhP3uyB9EUtRLsmvFUmvGdjGdkTxJw"),
              "a914751e76e8199196d454941c45d1b3a323f1433bd687");
    EXPECT_EQ(script_of("2N3vVYSK5XRgVSGWy21PnsRmBUywSQNdCsf"),
              "a914751e76e8199196d454941c45d1b3a323f1433bd687");
    EXPECT_THAT(parse_address("3CNHUhP3uyB9EUtRLsmvFUmvGdjGdkTxJw").networks, ElementsAre("main"));
    EXPECT_THAT(parse_address("mrCDrCybB6J1vRfbwM5hemdJz73FwDBC8r").networks,
                ElementsAre("test", "testnet4", "signet", "regtest"));
    EXPECT_THAT(parse_address("bcrt1qw508d6qejxtdg4y5r3zarvary0c5xw7kygt080").networks,
                ElementsAre("regtest"));
}

TEST(Address, RefusesLitecoinsInsteadOfPayingThemWrongly) {
    EXPECT_THAT(address_complaint("MJaRnao1s62a2zAKSkmG582KbLKianqb7v"), HasSubstr("another coin"));
}

TEST(Address, CatchesEverySingleWrongLetter) {
    for (const std::string address :
         {"1BgGZ9tcN4rm9KBzDn7KprQz87SZ26SAMH", "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"}) {
        for (std::size_t i = 0; i < address.size(); ++i) {
            std::string mistyped = address;
            mistyped[i] = address[i] == 'x' ? 'y' : 'x';
            EXPECT_THROW(parse_address(mistyped), InputError) << mistyped;
        }
    }
}

}  // namespace
}  // namespace noncegrid::mining
