! Gives a program the times of its own regions.
module caliper_mod_profile
  use caliper_mod_binding
  use caliper_mod_handle, only: handle
  implicit none
  private

  public :: bufferedregionprofile_new, bufferedregionprofile_delete, &
    bufferedregionprofile_start, bufferedregionprofile_stop, bufferedregionprofile_clear, &
    bufferedregionprofile_fetch_exclusive_region_times, &
    bufferedregionprofile_fetch_inclusive_region_times, bufferedregionprofile_region_time, &
    bufferedregionprofile_total_region_time, bufferedregionprofile_total_profiling_time

  ! Times regions between `start` and `stop`. Its functions give the seconds of the last fetch.
  type, extends(handle), public :: BufferedRegionProfile
  contains
    procedure :: delete => bufferedregionprofile_delete
    procedure :: start => bufferedregionprofile_start
    procedure :: stop => bufferedregionprofile_stop
    procedure :: clear => bufferedregionprofile_clear
    procedure :: fetch_exclusive_region_times => bufferedregionprofile_fetch_exclusive_region_times
    procedure :: fetch_inclusive_region_times => bufferedregionprofile_fetch_inclusive_region_times
    procedure :: region_time => bufferedregionprofile_region_time
    procedure :: total_region_time => bufferedregionprofile_total_region_time
    procedure :: total_profiling_time => bufferedregionprofile_total_profiling_time
  end type

  interface BufferedRegionProfile
    module procedure bufferedregionprofile_new
  end interface

contains

  type(BufferedRegionProfile) function bufferedregionprofile_new() result(obj)
    call profile_new(obj%cxxmem)
  end function

  subroutine bufferedregionprofile_delete(obj)
    class(BufferedRegionProfile) :: obj
    call profile_delete(obj%cxxmem)
  end subroutine

  subroutine bufferedregionprofile_start(obj)
    class(BufferedRegionProfile) :: obj
    call profile_start(obj%cxxmem)
  end subroutine

  subroutine bufferedregionprofile_stop(obj)
    class(BufferedRegionProfile) :: obj
    call profile_stop(obj%cxxmem)
  end subroutine

  subroutine bufferedregionprofile_clear(obj)
    class(BufferedRegionProfile) :: obj
    call profile_clear(obj%cxxmem)
  end subroutine

  subroutine bufferedregionprofile_fetch_exclusive_region_times(obj)
    class(BufferedRegionProfile) :: obj
    call fetch_exclusive(obj%cxxmem)
  end subroutine

  subroutine bufferedregionprofile_fetch_inclusive_region_times(obj)
    class(BufferedRegionProfile) :: obj
    call fetch_inclusive(obj%cxxmem)
  end subroutine

  real(c_double) function bufferedregionprofile_region_time(obj, region) result(answer)
    class(BufferedRegionProfile) :: obj
    character(len=*), intent(in) :: region
    answer = time_in_region(obj%cxxmem, c_text(region))
  end function

  real(c_double) function bufferedregionprofile_total_region_time(obj) result(answer)
    class(BufferedRegionProfile) :: obj
    answer = time_in_regions(obj%cxxmem)
  end function

  real(c_double) function bufferedregionprofile_total_profiling_time(obj) result(answer)
    class(BufferedRegionProfile) :: obj
    answer = all_time(obj%cxxmem)
  end function

end module
