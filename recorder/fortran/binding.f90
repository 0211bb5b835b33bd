! The library's C functions. One interface serves all that have its arguments, unless one of those
! is a VALUE: gfortran 12 then passes it by reference from the second call on.
module caliper_mod_binding
  use, intrinsic :: iso_c_binding
  use caliper_mod_handle, only: capsule => cali_shroud_capsule_data
  implicit none

  integer, parameter :: cali_id_t = c_int64_t

  ! CALIQ_REGION and CALIQ_PHASE
  integer(cali_id_t), parameter :: regions = 0, phases = 2

  abstract interface
    subroutine takes_nothing() bind(c)
    end subroutine

    subroutine takes_two_texts(name, text) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*), text(*)
    end subroutine

    integer(cali_id_t) function gives_attribute(name) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
    end function

    subroutine takes_object(object) bind(c)
      import
      type(capsule) :: object
    end subroutine

    subroutine takes_object_and_text(object, text) bind(c)
      import
      type(capsule) :: object
      character(kind=c_char), intent(in) :: text(*)
    end subroutine

    type(c_ptr) function gives_pointer(object) bind(c)
      import
      type(capsule) :: object
    end function

    real(c_double) function gives_seconds(object) bind(c)
      import
      type(capsule) :: object
    end function
  end interface

  procedure(takes_nothing), bind(c, name="cali_init") :: cali_init
  procedure(takes_nothing), bind(c, name="cali_mpi_init") :: cali_mpi_init
  procedure(takes_two_texts), bind(c, name="cali_config_preset") :: config_preset
  procedure(takes_two_texts), bind(c, name="cali_config_set") :: config_set
  procedure(takes_two_texts), bind(c, name="cali_begin_string_byname") :: begin_string_by_name
  procedure(takes_two_texts), bind(c, name="cali_set_global_string_byname") :: set_global_string
  procedure(gives_attribute), bind(c, name="cali_find_attribute") :: find_attribute
  procedure(gives_attribute), bind(c, name="cali_make_loop_iteration_attribute") :: iterations_of

  procedure(takes_object), bind(c, name="caliq_scope_end") :: scope_end

  procedure(takes_object), bind(c, name="caliq_annotation_delete") :: delete_annotation
  procedure(takes_object), bind(c, name="caliq_annotation_end") :: end_annotation

  procedure(gives_pointer), bind(c, name="cali_ConfigManager_new") :: manager_new
  procedure(takes_object), bind(c, name="cali_ConfigManager_delete") :: manager_delete
  procedure(takes_object_and_text), bind(c, name="cali_ConfigManager_add") :: manager_add
  procedure(takes_object_and_text), bind(c, name="cali_ConfigManager_add_config_spec") :: add_recipe
  procedure(takes_object_and_text), bind(c, name="cali_ConfigManager_add_option_spec") :: add_option
  procedure(gives_pointer), bind(c, name="caliq_ConfigManager_error_msg") :: manager_message
  procedure(takes_object), bind(c, name="cali_ConfigManager_start") :: manager_start
  procedure(takes_object), bind(c, name="cali_ConfigManager_stop") :: manager_stop
  procedure(takes_object), bind(c, name="cali_ConfigManager_flush") :: manager_flush

  procedure(takes_object), bind(c, name="caliq_profile_new") :: profile_new
  procedure(takes_object), bind(c, name="caliq_profile_delete") :: profile_delete
  procedure(takes_object), bind(c, name="caliq_profile_start") :: profile_start
  procedure(takes_object), bind(c, name="caliq_profile_stop") :: profile_stop
  procedure(takes_object), bind(c, name="caliq_profile_clear") :: profile_clear
  procedure(takes_object), bind(c, name="caliq_profile_fetch_exclusive") :: fetch_exclusive
  procedure(takes_object), bind(c, name="caliq_profile_fetch_inclusive") :: fetch_inclusive
  procedure(gives_seconds), bind(c, name="caliq_profile_all_time") :: all_time
  procedure(gives_seconds), bind(c, name="caliq_profile_time_in_regions") :: time_in_regions

  interface
    subroutine begin_padded(attribute, text, size) bind(c, name="caliq_begin_padded")
      import
      integer(cali_id_t), value :: attribute
      character(kind=c_char), intent(in) :: text(*)
      integer(c_size_t), value :: size
    end subroutine

    subroutine end_padded(attribute, text, size) bind(c, name="caliq_end_padded")
      import
      integer(cali_id_t), value :: attribute
      character(kind=c_char), intent(in) :: text(*)
      integer(c_size_t), value :: size
    end subroutine

    subroutine begin_int_by_name(name, number) bind(c, name="cali_begin_int_byname")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: number
    end subroutine

    subroutine set_global_int(name, number) bind(c, name="cali_set_global_int_byname")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: number
    end subroutine

    subroutine begin_with_int(object, number) bind(c, name="caliq_annotation_begin_int")
      import
      type(capsule) :: object
      integer(c_int), value :: number
    end subroutine

    subroutine set_to_int(object, number) bind(c, name="caliq_annotation_set_int")
      import
      type(capsule) :: object
      integer(c_int), value :: number
    end subroutine

    subroutine scope_begin(object, text, size) bind(c, name="caliq_scope_begin")
      import
      type(capsule) :: object
      character(kind=c_char), intent(in) :: text(*)
      integer(c_size_t), value :: size
    end subroutine

    subroutine begin_with_text(object, text, size) bind(c, name="caliq_annotation_begin_text")
      import
      type(capsule) :: object
      character(kind=c_char), intent(in) :: text(*)
      integer(c_size_t), value :: size
    end subroutine

    subroutine set_to_text(object, text, size) bind(c, name="caliq_annotation_set_text")
      import
      type(capsule) :: object
      character(kind=c_char), intent(in) :: text(*)
      integer(c_size_t), value :: size
    end subroutine

    subroutine cali_flush(flush_opts) bind(c, name="cali_flush")
      import
      integer(c_int), value :: flush_opts
    end subroutine

    subroutine cali_begin_int(attr_id, val) bind(c, name="cali_begin_int")
      import
      integer(cali_id_t), value :: attr_id
      integer(c_int), value :: val
    end subroutine

    subroutine cali_end(attr_id) bind(c, name="cali_end")
      import
      integer(cali_id_t), value :: attr_id
    end subroutine

    subroutine end_by_name(name) bind(c, name="cali_end_byname")
      import
      character(kind=c_char), intent(in) :: name(*)
    end subroutine

    subroutine set_global_double(name, number) bind(c, name="cali_set_global_double_byname")
      import
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: number
    end subroutine

    integer(cali_id_t) function create_attribute(name, type, properties) &
        bind(c, name="cali_create_attribute")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: type, properties
    end function

    subroutine new_annotation(object, name, properties) bind(c, name="caliq_annotation_new")
      import
      type(capsule) :: object
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: properties
    end subroutine

    subroutine set_default(object, recipe, option, text) &
        bind(c, name="cali_ConfigManager_set_default_parameter_for_config")
      import
      type(capsule) :: object
      character(kind=c_char), intent(in) :: recipe(*), option(*), text(*)
    end subroutine

    real(c_double) function time_in_region(object, name) bind(c, name="caliq_profile_time_in")
      import
      type(capsule) :: object
      character(kind=c_char), intent(in) :: name(*)
    end function

    subroutine unpad(text, size, copy) bind(c, name="caliq_unpad")
      import
      character(kind=c_char), intent(in) :: text(*)
      integer(c_size_t), value :: size
      character(kind=c_char), intent(out) :: copy(*)
    end subroutine

    integer(c_size_t) function length_of(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  function c_text(text)
    character(len=*), intent(in) :: text
    character(kind=c_char, len=len(text) + 1) :: c_text
    call unpad(text, len(text, c_size_t), c_text)
  end function

end module
