#ifndef CALIQ_CALI_MPI_H
#define CALIQ_CALI_MPI_H

#include <mpi.h>

#include "caliper-config.h"

CALIQ_BEGIN_C

/* The recorder notices MPI_Init by itself. Only a program that loads MPI with dlopen, after the
 * recorder, needs to call this then. */
CALIQ_API void cali_mpi_init(void) CALIQ_OR(CALIQ_NOTHING)

    CALIQ_END_C

#endif
