! Heat in a rod, annotated in Fortran. Try: heat_fortran 'runtime-report(region.count)'
program heat
  use caliper_mod
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none

  integer, parameter :: cells = 100, steps = 50
  double precision :: rod(cells) = 0
  character(len=1000) :: config
  type(ConfigManager) :: manager
  integer(cali_id_t) :: loops, iterations
  integer :: step

  call get_command_argument(1, config)
  manager = ConfigManager_new()
  call manager%add(config)
  if (manager%error()) then
    write (error_unit, '(a)') manager%error_msg()
    stop 2
  end if
  call manager%start()
  call cali_set_global_int_byname('cells', cells)

  rod(1) = 100
  loops = cali_find_attribute('loop')
  iterations = cali_make_loop_iteration_attribute('time steps')
  call cali_begin_region('main')
  call cali_begin_string(loops, 'time steps')
  do step = 1, steps
    call cali_begin_int(iterations, step)
    call advance()
    call cali_end(iterations)
  end do
  call cali_end(loops)
  call cali_end_region('main')

  print '(a,es10.3)', 'middle: ', rod(cells/2)
  call manager%flush()
  call manager%delete()

contains

  subroutine advance()
    integer :: i
    call cali_begin_region('relax')
    do i = 2, cells - 1
      rod(i) = (rod(i - 1) + rod(i + 1))/2
    end do
    call cali_end_region('relax')
  end subroutine

end program
