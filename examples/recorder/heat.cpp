// Heat in a rod, annotated in C++. Try: heat_cpp 'spot(output=heat.cali,timeseries)'

#include <caliper/cali-manager.h>
#include <caliper/cali.h>

#include <iostream>
#include <vector>

namespace {

double simulate(std::size_t cells, int steps) {
  CALI_CXX_MARK_FUNCTION;
  const cali::Annotation::Guard method(cali::Annotation("method").begin("Gauss-Seidel"));
  std::vector<double> rod(cells);
  rod.front() = 100;
  CALI_CXX_MARK_LOOP_BEGIN(time, "time steps");
  for (int step = 0; step < steps; ++step) {
    CALI_CXX_MARK_LOOP_ITERATION(time, step);
    CALI_CXX_MARK_SCOPE("relax");
    for (std::size_t i = 1; i + 1 < cells; ++i) rod[i] = (rod[i - 1] + rod[i + 1]) / 2;
  }
  CALI_CXX_MARK_LOOP_END(time);
  return rod[cells / 2];
}

}  // namespace

int main(int argc, char** argv) {
  cali::ConfigManager manager(argc > 1 ? argv[1] : "");
  if (manager.error()) {
    std::cerr << manager.error_msg() << '\n';
    return 2;
  }
  manager.start();
  std::cout << "middle: " << simulate(100, 50) << '\n';
  manager.flush();
}
