! Caliper's Fortran interface. Blanks at the end of a text do not count.
!
! These modules are part of libcaliper, which C programs load too, so they must not need the
! compiler's run-time library: no TRIM, no //, no I/O, and no ALLOCATE without STAT.
module caliper_mod
  use caliper_mod_annotations
  use caliper_mod_attributes
  use caliper_mod_manager
  use caliper_mod_profile
  use caliper_mod_binding, only: cali_id_t, cali_init, cali_mpi_init, cali_flush, cali_begin_int, &
    cali_end

  ! A program that uses Caliper's module gets these names too.
  use, intrinsic :: iso_c_binding, only: c_int, c_int64_t, c_long, c_null_ptr, c_ptr, c_size_t

  ! Each method is also a procedure.
  use caliper_mod_handle, only: cali_shroud_capsule_data, same, differ, &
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
  private :: same, differ

  interface operator(==)
    module procedure same
  end interface
  interface operator(/=)
    module procedure differ
  end interface
end module
