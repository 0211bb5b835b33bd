#ifndef CALIQ_WITH_MPI_H
#define CALIQ_WITH_MPI_H

/* Linking caliq does not bring MPI along, so a serial program must not be told to use it. */
#if __has_include(<mpi.h>) && !defined(CALIPER_HAVE_MPI)
#define CALIPER_HAVE_MPI
#endif

#endif
