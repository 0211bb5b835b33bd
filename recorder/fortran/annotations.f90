! Regions and attributes as objects.
module caliper_mod_annotations
  use caliper_mod_binding
  use caliper_mod_attributes, only: cali_attr_default
  use caliper_mod_handle, only: handle
  implicit none
  private

  public :: scopeannotation_begin, scopeannotation_end, annotation_new, &
    annotation_new_with_properties, annotation_delete, annotation_begin_int, &
    annotation_begin_string, annotation_set_int, annotation_set_string, annotation_end, &
    annotation_begin, annotation_set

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

  interface ScopeAnnotation
    module procedure scopeannotation_begin
  end interface
  interface Annotation
    module procedure annotation_new, annotation_new_with_properties
  end interface
  interface annotation_begin
    module procedure annotation_begin_int, annotation_begin_string
  end interface
  interface annotation_set
    module procedure annotation_set_int, annotation_set_string
  end interface

contains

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

end module
