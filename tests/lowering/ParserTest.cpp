#include "analyzer/frontend/ptx/Parser.h"

#include <gmock/gmock.h>

namespace warpcheck::ptx {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(PtxParser, TakesAnInstructionApart) {
  auto statements = parse("{ .reg .pred p; WAIT: @!p ld.shared::cta .v2.b32 {$0, _}, [$1+-4]; }");
  ASSERT_TRUE(static_cast<bool>(statements)) << llvm::toString(statements.takeError());
  ASSERT_EQ(statements->size(), 5U);
  EXPECT_EQ((*statements)[1].kind, Statement::Kind::Registers);
  EXPECT_EQ((*statements)[2].name, "WAIT");
  const Statement &load = (*statements)[3];
  EXPECT_EQ(load.name, "ld");
  EXPECT_THAT(load.modifiers, ElementsAre("shared::cta", "v2", "b32"));
  EXPECT_EQ(load.guard.value_or(Operand()).name, "!");
  ASSERT_EQ(load.operands.size(), 2U);
  EXPECT_EQ(load.operands[0].parts.size(), 2U);
  EXPECT_EQ(load.operands[1].kind, Operand::Kind::Address);
}

TEST(PtxParser, SaysWhatItExpected) {
  EXPECT_THAT(llvm::toString(parse("ld.b32 $0, [$1;").takeError()), HasSubstr("expected ']'"));
  EXPECT_THAT(llvm::toString(parse("mov.b32$0 /* never closed").takeError()), HasSubstr("expected ';'"));
  EXPECT_THAT(llvm::toString(parse("mov.b32 $0, 0x;").takeError()), HasSubstr("expected a number"));
  EXPECT_THAT(llvm::toString(parse("mov.b32 $0, " + std::string(100000, '(')).takeError()),
              HasSubstr("simpler"));
}

} // namespace
} // namespace warpcheck::ptx
