! Rank r visits a region r + 1 times. With an argument, a manager runs that and never flushes.
program fortran_ranks
  use caliper_mod
  use mpi
  implicit none

  type(ConfigManager) :: manager
  character(len=200) :: config
  integer :: rank, total, status, i

  call cali_mpi_init()
  call cali_begin_region('main')
  call MPI_Init(status)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, status)
  call get_command_argument(1, config)
  manager = ConfigManager()
  call manager%add(config)
  call manager%start()
  do i = 0, rank
    call cali_begin_region('work')
    call cali_end_region('work')
  end do
  call MPI_Allreduce(rank, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, status)
  call cali_set_global_int_byname('total', total)
  call cali_end_region('main')
  call MPI_Finalize(status)
end program
