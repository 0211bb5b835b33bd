// Boost.JSON is compiled in, so that the tools load no library for it when they start.
#include <boost/json/src.hpp>
