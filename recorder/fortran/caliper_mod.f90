! Caliper's Fortran interface. Blanks at the end of a text do not count.
!
! This code is part of libcaliper, which C programs load too, so it must not need the compiler's
! run-time library: no TRIM, no //, no I/O, and no ALLOCATE without STAT.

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

! The library's C functions. One interface serves all that have its arguments, unless one of those
! is a VALUE: gfortran 12 then passes it by reference from the second call on.
module caliper_mod_binding
  use, intrinsic :: iso_c_binding
  use caliper_mod_handle, only: capsule => cali_shroud_capsule_data
  implicit none

  integer, parameter :: cali_id_t = c_int64_t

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

module caliper_mod
  use caliper_mod_binding
  use caliper_mod_handle, only: cali_shroud_capsule_data, handle, same, differ, &
    scopeannotation_get_instance => get_instance, scopeannotation_set_instance => set_instance, &
    scopeannotation_associated => has_instance, scopeannotation_eq => same, &
    scopeannotation_ne => differ, &
    annotation_get_instance => get_instance, annotation_set_instance => set_instance, &
    annotation_associated => has_instance, annotation_eq => same, annotation_ne => differ, &
    configmanager_get_instance => get_instance, configmanager_set_instance => set_instance, &
    configmanager_associated => has_instance, configmanager_eq => same, &
    configmanager_ne => differ, &
    bufferedregionprofile_get_instance => get_instance, &
    bufferedregionprofile_set_instance => set_instance, &
    bufferedregionprofile_associated => has_instance, bufferedregionprofile_eq => same, &
    bufferedregionprofile_ne => differ
  implicit none
  private

  ! A program that uses Caliper's module gets these names too.
  public :: c_int, c_int64_t, c_long, c_null_ptr, c_ptr, c_size_t, cali_shroud_capsule_data

  public :: cali_id_t, operator(==), operator(/=)
  public :: cali_init, cali_mpi_init, cali_flush, cali_config_preset, cali_config_set
  public :: cali_begin_region, cali_end_region, cali_begin_phase, cali_end_phase
  public :: cali_create_attribute, cali_find_attribute, cali_make_loop_iteration_attribute
  public :: cali_begin_int, cali_begin_string, cali_end
  public :: cali_begin_int_byname, cali_begin_string_byname, cali_end_byname
  public :: cali_set_global_int_byname, cali_set_global_double_byname, cali_set_global_string_byname

  ! Each method is also a procedure.
  public :: scopeannotation_begin, scopeannotation_end, scopeannotation_get_instance, &
    scopeannotation_set_instance, scopeannotation_associated, scopeannotation_eq, &
    scopeannotation_ne
  public :: annotation_new, annotation_new_with_properties, annotation_delete, &
    annotation_begin_int, annotation_begin_string, annotation_set_int, annotation_set_string, &
    annotation_end, annotation_begin, annotation_set, annotation_get_instance, &
    annotation_set_instance, annotation_associated, annotation_eq, annotation_ne
  public :: configmanager_new, configmanager_delete, configmanager_add, &
    configmanager_add_config_spec, configmanager_add_option_spec, &
    configmanager_set_default_parameter, configmanager_set_default_parameter_for_config, &
    configmanager_error, configmanager_error_msg, configmanager_start, configmanager_stop, &
    configmanager_flush, configmanager_get_instance, configmanager_set_instance, &
    configmanager_associated, configmanager_eq, configmanager_ne
  public :: bufferedregionprofile_new, bufferedregionprofile_delete, bufferedregionprofile_start, &
    bufferedregionprofile_stop, bufferedregionprofile_clear, &
    bufferedregionprofile_fetch_exclusive_region_times, &
    bufferedregionprofile_fetch_inclusive_region_times, bufferedregionprofile_region_time, &
    bufferedregionprofile_total_region_time, bufferedregionprofile_total_profiling_time, &
    bufferedregionprofile_get_instance, bufferedregionprofile_set_instance, &
    bufferedregionprofile_associated, bufferedregionprofile_eq, bufferedregionprofile_ne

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

  ! CALIQ_REGION and CALIQ_PHASE
  integer(cali_id_t), parameter :: regions = 0, phases = 2

  ! A region, from its constructor to `end`.
  type, extends(handle), public :: ScopeAnnotation
  contains
    procedure :: end => scopeannotation_end
  end type

  ! An attribute by name. If it does not exist, it takes the type of its first value.
  type, extends(handle), public :: Annotation
  contains
    procedure :: delete => annotation_delete
    procedure :: begin_int => annotation_begin_int
    procedure :: begin_string => annotation_begin_string
    procedure :: set_int => annotation_set_int
    procedure :: set_string => annotation_set_string
    procedure :: end => annotation_end
    generic :: begin => begin_int, begin_string
    generic :: set => set_int, set_string
  end type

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

  interface ScopeAnnotation
    module procedure scopeannotation_begin
  end interface
  interface Annotation
    module procedure annotation_new, annotation_new_with_properties
  end interface
  interface ConfigManager
    module procedure configmanager_new
  end interface
  interface BufferedRegionProfile
    module procedure bufferedregionprofile_new
  end interface
  interface annotation_begin
    module procedure annotation_begin_int, annotation_begin_string
  end interface
  interface annotation_set
    module procedure annotation_set_int, annotation_set_string
  end interface
  interface operator(==)
    module procedure same
  end interface
  interface operator(/=)
    module procedure differ
  end interface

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

  type(ScopeAnnotation) function scopeannotation_begin(name) result(obj)
    character(len=*), intent(in) :: name
    call scope_begin(obj%cxxmem, name, len(name, c_size_t))
  end function

  subroutine scopeannotation_end(obj)
    class(ScopeAnnotation) :: obj
    call scope_end(obj%cxxmem)
  end subroutine

  type(Annotation) function annotation_new(key) result(obj)
    character(len=*), intent(in) :: key
    obj = annotation_new_with_properties(key, cali_attr_default)
  end function

  type(Annotation) function annotation_new_with_properties(key, properties) result(obj)
    character(len=*), intent(in) :: key
    integer(c_int), intent(in) :: properties
    call new_annotation(obj%cxxmem, c_text(key), properties)
  end function

  subroutine annotation_delete(obj)
    class(Annotation) :: obj
    call delete_annotation(obj%cxxmem)
  end subroutine

  subroutine annotation_begin_int(obj, val)
    class(Annotation) :: obj
    integer(c_int), intent(in) :: val
    call begin_with_int(obj%cxxmem, val)
  end subroutine

  subroutine annotation_begin_string(obj, val)
    class(Annotation) :: obj
    character(len=*), intent(in) :: val
    call begin_with_text(obj%cxxmem, val, len(val, c_size_t))
  end subroutine

  subroutine annotation_set_int(obj, val)
    class(Annotation) :: obj
    integer(c_int), intent(in) :: val
    call set_to_int(obj%cxxmem, val)
  end subroutine

  subroutine annotation_set_string(obj, val)
    class(Annotation) :: obj
    character(len=*), intent(in) :: val
    call set_to_text(obj%cxxmem, val, len(val, c_size_t))
  end subroutine

  subroutine annotation_end(obj)
    class(Annotation) :: obj
    call end_annotation(obj%cxxmem)
  end subroutine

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
