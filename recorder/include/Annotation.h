/* Early programs include this header without its folder. */
#include "caliper/Annotation.h"
