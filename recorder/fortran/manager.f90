! Runs configuration strings.
module caliper_mod_manager
  use caliper_mod_binding
  use caliper_mod_handle, only: handle
  implicit none
  private

  public :: configmanager_new, configmanager_delete, configmanager_add, &
    configmanager_add_config_spec, configmanager_add_option_spec, &
    configmanager_set_default_parameter, configmanager_set_default_parameter_for_config, &
    configmanager_error, configmanager_error_msg, configmanager_start, configmanager_stop, &
    configmanager_flush

  type, extends(handle), public :: ConfigManager
  contains
    procedure :: delete => configmanager_delete
    procedure :: add => configmanager_add
    procedure :: add_config_spec => configmanager_add_config_spec
    procedure :: add_option_spec => configmanager_add_option_spec
    procedure :: set_default_parameter => configmanager_set_default_parameter
    procedure :: set_default_parameter_for_config => configmanager_set_default_parameter_for_config
    procedure :: error => configmanager_error
    procedure :: error_msg => configmanager_error_msg
    procedure :: start => configmanager_start
    procedure :: stop => configmanager_stop
    procedure :: flush => configmanager_flush
  end type

  interface ConfigManager
    module procedure configmanager_new
  end interface

contains

  type(ConfigManager) function configmanager_new() result(obj)
    type(c_ptr) :: itself
    itself = manager_new(obj%cxxmem)
  end function

  subroutine configmanager_delete(obj)
    class(ConfigManager) :: obj
    call manager_delete(obj%cxxmem)
  end subroutine

  subroutine configmanager_add(obj, config)
    class(ConfigManager) :: obj
    character(len=*), intent(in) :: config
    call manager_add(obj%cxxmem, c_text(config))
  end subroutine

  subroutine configmanager_add_config_spec(obj, spec)
    class(ConfigManager) :: obj
    character(len=*), intent(in) :: spec
    call add_recipe(obj%cxxmem, c_text(spec))
  end subroutine

  subroutine configmanager_add_option_spec(obj, spec)
    class(ConfigManager) :: obj
    character(len=*), intent(in) :: spec
    call add_option(obj%cxxmem, c_text(spec))
  end subroutine

  subroutine configmanager_set_default_parameter(obj, option, val)
    class(ConfigManager) :: obj
    character(len=*), intent(in) :: option, val
    call set_default(obj%cxxmem, c_null_char, c_text(option), c_text(val))
  end subroutine

  subroutine configmanager_set_default_parameter_for_config(obj, config, option, val)
    class(ConfigManager) :: obj
    character(len=*), intent(in) :: config, option, val
    call set_default(obj%cxxmem, c_text(config), c_text(option), c_text(val))
  end subroutine

  logical function configmanager_error(obj) result(answer)
    class(ConfigManager) :: obj
    answer = length_of(manager_message(obj%cxxmem)) > 0
  end function

  function configmanager_error_msg(obj) result(message)
    class(ConfigManager) :: obj
    character(len=:), allocatable :: message
    character(kind=c_char), pointer :: letters(:)
    type(c_ptr) :: text
    integer :: i, status
    text = manager_message(obj%cxxmem)
    call c_f_pointer(text, letters, [length_of(text)])
    allocate(character(len=size(letters)) :: message, stat=status)
    if (status /= 0) return
    do i = 1, size(letters)
      message(i:i) = letters(i)
    end do
  end function

  subroutine configmanager_start(obj)
    class(ConfigManager) :: obj
    call manager_start(obj%cxxmem)
  end subroutine

  subroutine configmanager_stop(obj)
    class(ConfigManager) :: obj
    call manager_stop(obj%cxxmem)
  end subroutine

  subroutine configmanager_flush(obj)
    class(ConfigManager) :: obj
    call manager_flush(obj%cxxmem)
  end subroutine

end module
