#include <gtest/gtest.h>

#include <filesystem>

#include "test/support/sandbox.hpp"

namespace caliq::test {
namespace {

class Counters : public testing::Test {
 protected:
  /// What a query prints, on one line.
  std::string ask(const std::string& files, const std::string& query) {
    return sandbox.run("cali-query " + files + " -e -q '" + query + "' | xargs").out;
  }

  Sandbox sandbox;
};

class SoftwareCounters : public Counters {
 protected:
  void SetUp() override {
    const Outcome probe = sandbox.run(counters + "CALI_CONFIG=spot annotate a");
    if (probe.err.contains("the kernel refuses")) GTEST_SKIP() << probe.err;
    ASSERT_EQ(probe.err, "");
  }

  const std::string counters = "CALI_PAPI_COUNTERS=perf::TASK-CLOCK,perf::PAGE-FAULTS ";
};

TEST_F(SoftwareCounters, CountByRegionAndThreadInEveryRecipe) {
  const Outcome outcome = sandbox.run(
      counters +
      "CALI_CONFIG='runtime-report(output=report.cali),spot(output=spot.cali),"
      "runtime-profile(output=hatchet.cali),event-trace(output=trace.cali),"
      "loop-report(output=loops.cali)' "
      "annotate +wait 2{ +busy spin=20 -busy } -wait loop=steps:2[ +fill touch=16 -fill ]");
  ASSERT_EQ(outcome.err, "");
  for (const std::string file : {"report.cali", "spot.cali", "hatchet.cali"}) {
    EXPECT_EQ(ask(file, "select path where papi.perf::TASK-CLOCK>39e6,region=wait"),
              "path=wait/busy\n")
        << file;
    EXPECT_EQ(ask(file, "select path where papi.perf::PAGE-FAULTS>8191"), "path=steps/fill\n")
        << file;
  }
  EXPECT_EQ(ask("trace.cali", "select path where papi.perf::PAGE-FAULTS>4095"),
            "path=steps/fill path=steps/fill\n");
  EXPECT_EQ(ask("loops.cali", "select loop where papi.perf::PAGE-FAULTS>8191"), "loop=steps\n");
}

TEST_F(SoftwareCounters, ParentAndChildEachCountTheirOwn) {
  sandbox.run(counters +
              "CALI_CONFIG='spot(outdir=out)' "
              "annotate +wait fork[ +child touch=16 -child ] -wait +parent touch=16 -parent");
  EXPECT_EQ(ask("out", "select path where papi.perf::PAGE-FAULTS>4095 order by path"),
            "path=parent path=wait/child\n");
}

TEST_F(SoftwareCounters, AnUnknownEventIsMissingAndTheOthersCount) {
  const Outcome outcome = sandbox.run(
      "CALI_CONFIG='spot(output=s.cali,papi.counters=NO_SUCH+perf::TASK-CLOCK)' annotate +a spin=2 "
      "-a");
  EXPECT_TRUE(outcome.err.starts_with("caliq: counter NO_SUCH is unavailable: ")) << outcome.err;
  EXPECT_EQ(ask("s.cali", "select path where papi.perf::TASK-CLOCK>1e6,not papi.NO_SUCH,path"),
            "path=a\n");
}

class FakePapi : public Counters {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(library)) GTEST_SKIP() << "built without PAPI";
  }

  /// The messages of a run.
  std::string count(const std::string& events) {
    return sandbox
        .run("CALI_PAPI_LIBRARY=" + library +
             " CALI_CONFIG='spot(output=s.cali,papi.counters=" + events + ")' annotate 2{ 5[ a ] }")
        .err;
  }

  const std::string library = CALIQ_PROGRAMS "/libfake_papi.so";
};

TEST_F(FakePapi, MultiplexesOnlyWhenThereAreTooMany) {
  EXPECT_EQ(count("E1+E2"), "");
  EXPECT_EQ(count("E1+E2+E3"),
            "caliq: the counters take turns on the hardware, so their values are estimates\n");
  EXPECT_EQ(ask("s.cali", "select papi.E1,papi.E2,papi.E3 where path"),
            "papi.E1=10,papi.E2=20,papi.E3=30\n");
}

TEST_F(FakePapi, NamesEachUnavailableEventOnceWithItsCause) {
  EXPECT_EQ(count("X1+E9+E4"),
            "caliq: counter X1 is unavailable: no such event\n"
            "caliq: counter E9 is unavailable: not permitted\n");
  EXPECT_EQ(ask("s.cali", "select papi.E4 where path,not papi.E9,not papi.X1"), "papi.E4=40\n");
}

}  // namespace
}  // namespace caliq::test
