! What the four types have in common: each is a handle to an object of the library.
module caliper_mod_handle
  use, intrinsic :: iso_c_binding
  implicit none

  type, bind(c) :: cali_shroud_capsule_data
    type(c_ptr) :: addr = c_null_ptr
    integer(c_int) :: idtor = 0
  end type

  type, abstract :: handle
    type(cali_shroud_capsule_data) :: cxxmem
  contains
    procedure :: get_instance, set_instance
    procedure :: associated => has_instance
  end type

contains

  type(c_ptr) function get_instance(obj)
    class(handle), intent(in) :: obj
    get_instance = obj%cxxmem%addr
  end function

  subroutine set_instance(obj, cxxmem)
    class(handle), intent(inout) :: obj
    type(c_ptr), intent(in) :: cxxmem
    obj%cxxmem%addr = cxxmem
  end subroutine

  logical function has_instance(obj)
    class(handle), intent(in) :: obj
    has_instance = c_associated(obj%cxxmem%addr)
  end function

  logical function same(a, b)
    class(handle), intent(in) :: a, b
    same = c_associated(a%cxxmem%addr, b%cxxmem%addr)
  end function

  logical function differ(a, b)
    class(handle), intent(in) :: a, b
    differ = .not. same(a, b)
  end function

end module
