! The Fortran twin of regions.cpp, with the same arguments and one thread. It prints the
! nanoseconds that a region takes, and 0 in place of the memory.
!
!   regions literal|padded|scope REGIONS
program regions
  use caliper_mod
  use, intrinsic :: iso_fortran_env, only: int64
  implicit none

  character(len=32) :: kind, argument
  integer(int64) :: count, done, start, finish, rate

  call get_command_argument(1, kind)
  call get_command_argument(2, argument)
  read (argument, *) count
  call cali_begin_region('main')
  call system_clock(start, rate)
  select case (kind)
  case ('literal')
    do done = 1, count, 4
      call visit('step', 'forces', 'hourglass control', 'positions')
    end do
  case ('padded')
    block
      character(len=64) :: names(4)
      names = [character(len=64) :: 'step', 'forces', 'hourglass control', 'positions']
      do done = 1, count, 4
        call visit(names(1), names(2), names(3), names(4))
      end do
    end block
  case ('scope')
    do done = 1, count, 4
      call scopes()
    end do
  case default
    error stop 'usage: regions literal|padded|scope REGIONS'
  end select
  call system_clock(finish)
  call cali_end_region('main')
  print '(f0.2,a)', dble(finish - start)/dble(rate)*1d9/dble(count), ' 0'

contains

  subroutine visit(step, forces, control, positions)
    character(len=*), intent(in) :: step, forces, control, positions
    call cali_begin_region(step)
    call cali_begin_region(forces)
    call cali_begin_region(control)
    call cali_end_region(control)
    call cali_end_region(forces)
    call cali_begin_region(positions)
    call cali_end_region(positions)
    call cali_end_region(step)
  end subroutine

  subroutine scopes()
    type(ScopeAnnotation) :: step, outer, inner
    step = ScopeAnnotation('step')
    outer = ScopeAnnotation('forces')
    inner = ScopeAnnotation('hourglass control')
    call inner%end()
    call outer%end()
    outer = ScopeAnnotation('positions')
    call outer%end()
    call step%end()
  end subroutine

end program
