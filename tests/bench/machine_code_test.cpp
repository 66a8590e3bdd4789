#include "experiments/machine_code.hpp"

#include <gtest/gtest.h>

namespace noncegrid {
namespace {

/// Three ALU instructions for each repeat, among others that only look like them.
std::string listed_stretch(int repeats) {
    std::string listing;
    for (int i = 0; i < repeats; ++i) {
        listing +=
            "        /*0a10*/                   SHF.R.U32.HI R32, RZ, 0x3, R3 ;\n"
            "        /*0a20*/              @!P0 LOP3.LUT R1, R2, R3, R4, 0x96, !PT ;\n"
            "        /*0a30*/                   IADD3 R17, R28, R32, R17 ;\n"
            "        /*0a40*/                   IMAD.SHL.U32 R31, R20, 0x2, RZ ;\n"
            "        /*0a50*/                   USHF.R.U32.HI UR4, URZ, 0x3, UR5 ;\n";
    }
    return listing;
}

TEST(MachineCode, CountsTheAluInstructionsOfTheLastLongStretch) {
    const std::string branch = "        /*0b00*/               @P1 BRA `(.L_x_1) ;\n";
    EXPECT_EQ(count_listed_alu_instructions(listed_stretch(300) + branch + listed_stretch(7) + ".L_x_1:\n" +
                                            listed_stretch(100) + branch + listed_stretch(2) + branch),
              300U);
    EXPECT_EQ(count_listed_alu_instructions(listed_stretch(2) + branch), std::nullopt);
}

TEST(MachineCode, GivesNoCountForWhatIsNoImage) {
    EXPECT_EQ(count_compiled_alu_instructions("not an image"), std::nullopt);
}

}  // namespace
}  // namespace noncegrid
