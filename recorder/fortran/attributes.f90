! Regions, attributes, globals and settings.
module caliper_mod_attributes
  use caliper_mod_binding
  implicit none
  private

  public :: cali_begin_region, cali_end_region, cali_begin_phase, cali_end_phase, &
    cali_begin_string, cali_begin_int_byname, cali_begin_string_byname, cali_end_byname, &
    cali_create_attribute, cali_find_attribute, cali_make_loop_iteration_attribute, &
    cali_set_global_int_byname, cali_set_global_double_byname, cali_set_global_string_byname, &
    cali_config_preset, cali_config_set

  integer(c_int), parameter, public :: &
    cali_attr_default = 0, cali_attr_asvalue = 1, cali_attr_nomerge = 2, &
    cali_attr_scope_process = 12, cali_attr_scope_thread = 20, cali_attr_scope_task = 24, &
    cali_attr_skip_events = 64, cali_attr_hidden = 128, cali_attr_nested = 256, &
    cali_attr_global = 512, cali_attr_unaligned = 1024, cali_attr_aggregatable = 2048
  integer(c_int), parameter, public :: &
    cali_type_inv = 0, cali_type_usr = 1, cali_type_int = 2, cali_type_uint = 3, &
    cali_type_string = 4, cali_type_addr = 5, cali_type_double = 6, cali_type_bool = 7, &
    cali_type_type = 8, cali_type_ptr = 9
  integer(c_int), parameter, public :: cali_flush_clear_buffers = 1

contains

  subroutine cali_begin_region(name)
    character(len=*), intent(in) :: name
    call begin_padded(regions, name, len(name, c_size_t))
  end subroutine

  subroutine cali_end_region(name)
    character(len=*), intent(in) :: name
    call end_padded(regions, name, len(name, c_size_t))
  end subroutine

  subroutine cali_begin_phase(name)
    character(len=*), intent(in) :: name
    call begin_padded(phases, name, len(name, c_size_t))
  end subroutine

  subroutine cali_end_phase(name)
    character(len=*), intent(in) :: name
    call end_padded(phases, name, len(name, c_size_t))
  end subroutine

  subroutine cali_begin_string(attr_id, val)
    integer(cali_id_t), intent(in) :: attr_id
    character(len=*), intent(in) :: val
    call begin_padded(attr_id, val, len(val, c_size_t))
  end subroutine

  subroutine cali_begin_int_byname(attr_name, val)
    character(len=*), intent(in) :: attr_name
    integer(c_int), intent(in) :: val
    call begin_int_by_name(c_text(attr_name), val)
  end subroutine

  subroutine cali_begin_string_byname(attr_name, val)
    character(len=*), intent(in) :: attr_name, val
    call begin_string_by_name(c_text(attr_name), c_text(val))
  end subroutine

  subroutine cali_end_byname(attr_name)
    character(len=*), intent(in) :: attr_name
    call end_by_name(c_text(attr_name))
  end subroutine

  integer(cali_id_t) function cali_create_attribute(name, type, prop) result(answer)
    character(len=*), intent(in) :: name
    integer(c_int), intent(in) :: type, prop
    answer = create_attribute(c_text(name), type, prop)
  end function

  integer(cali_id_t) function cali_find_attribute(name) result(answer)
    character(len=*), intent(in) :: name
    answer = find_attribute(c_text(name))
  end function

  integer(cali_id_t) function cali_make_loop_iteration_attribute(name) result(answer)
    character(len=*), intent(in) :: name
    answer = iterations_of(c_text(name))
  end function

  subroutine cali_set_global_int_byname(name, val)
    character(len=*), intent(in) :: name
    integer(c_int), intent(in) :: val
    call set_global_int(c_text(name), val)
  end subroutine

  subroutine cali_set_global_double_byname(name, val)
    character(len=*), intent(in) :: name
    real(c_double), intent(in) :: val
    call set_global_double(c_text(name), val)
  end subroutine

  subroutine cali_set_global_string_byname(name, val)
    character(len=*), intent(in) :: name, val
    call set_global_string(c_text(name), c_text(val))
  end subroutine

  subroutine cali_config_preset(key, value)
    character(len=*), intent(in) :: key, value
    call config_preset(c_text(key), c_text(value))
  end subroutine

  subroutine cali_config_set(key, value)
    character(len=*), intent(in) :: key, value
    call config_set(c_text(key), c_text(value))
  end subroutine

end module
