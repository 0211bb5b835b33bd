! Uses each part of caliper_mod. The argument chooses which.
program fortran_use
  use caliper_mod
  implicit none

  character(len=32) :: part

  call get_command_argument(1, part)
  select case (part)
  case ('names')
    call names()
  case ('attributes')
    call attributes()
  case ('objects')
    call objects()
  case ('manager')
    call manager()
  case ('settings')
    call settings()
  case ('profile')
    call profile()
  case ('misuse')
    call misuse()
  case default
    error stop 'no such part'
  end select

contains

  subroutine visit(name)
    character(len=*), intent(in) :: name
    call cali_begin_region(name)
    call cali_end_region(name)
  end subroutine

  ! One address stands for many names, and one name has many paddings.
  subroutine names()
    character(len=*), parameter :: word = 'abc'
    character(len=40) :: buffer
    integer :: round, i
    call cali_begin_phase('all  ')
    do round = 1, 3
      do i = 1, len(word)
        call visit(word(1:i))
        write (buffer, '(a,i0)') 'n', i
        call visit(buffer)
      end do
      buffer = 'abc'
      do i = len(word), len(buffer)
        call visit(buffer(1:i))
      end do
      call visit(' two words ')
      call visit('for C'//achar(0)//'rest')
    end do
    call cali_end_phase(name='all')
  end subroutine

  subroutine attributes()
    integer(cali_id_t) :: loops, steps, stage
    integer :: step
    loops = cali_find_attribute('loop ')
    steps = cali_make_loop_iteration_attribute('steps ')
    stage = cali_create_attribute(name='stage ', type=cali_type_string, prop=cali_attr_nested)
    print '(l1)', cali_find_attribute('nothing') == -1_c_int64_t
    call cali_set_global_int_byname('cells ', -7)
    call cali_set_global_double_byname('dt ', 0.1d0)
    call cali_set_global_string_byname('case ', 'wing  ')
    call cali_begin_string(loops, 'steps ')
    do step = 1, 2
      call cali_begin_int(steps, step)
      call cali_begin_string(attr_id=stage, val='solve ')
      call cali_begin_int_byname('level ', 10*step)
      call cali_begin_string_byname(attr_name='method ', val='cg ')
      call visit('work')
      call cali_end_byname('method ')
      call cali_end_byname('level')
      call cali_end(stage)
      call cali_end(steps)
    end do
    call cali_end(loops)
  end subroutine

  subroutine objects()
    type(ScopeAnnotation) :: outer, inner
    type(Annotation) :: method, level, seed, copy
    outer = ScopeAnnotation('outer ')
    inner = ScopeAnnotation_begin('inner')
    method = Annotation('method ')
    level = Annotation_new('level')
    seed = Annotation_new_with_properties('seed', ior(cali_attr_global, cali_attr_asvalue))
    call seed%set(42)
    call method%begin('cg ')
    call Annotation_begin(level, 1)
    call visit('first')
    call method%set_string('gmres ')
    call Annotation_set(level, 2)
    call visit('second')
    call level%end()
    call Annotation_end(method)
    call copy%set_instance(Annotation_get_instance(seed))
    print '(*(l1))', copy == seed, method /= seed, outer /= inner, inner%associated()
    call inner%end()
    call inner%end()
    call visit('third')
    call ScopeAnnotation_end(outer)
    call method%delete()
    call Annotation_delete(level)
    call seed%delete()
    print '(*(l1))', inner%associated(), Annotation_associated(method), copy == seed
  end subroutine

  subroutine manager()
    type(ConfigManager) :: mine
    character(len=200) :: config
    call get_command_argument(2, config)
    mine = ConfigManager()
    call mine%add_config_spec('{"name": "visits", "categories": ["output", "mine"], &
      &"services": ["aggregate", "event", "report"], &
      &"config": {"CALI_REPORT_CONFIG": "select path where path group by path format expand"}} ')
    call mine%add_option_spec('{"name": "counted", "category": "mine", &
      &"query": {"local": "select sum(region.count) as n"}} ')
    call mine%set_default_parameter('output ', 'visits.txt ')
    call mine%set_default_parameter_for_config('visits ', 'counted ', 'true ')
    call mine%add(config)
    if (mine%error()) print '(3a)', '[', mine%error_msg(), ']'
    if (.not. mine%error()) print '(i0)', len(mine%error_msg())
    call visit('before')
    call mine%start()
    call visit('during')
    call mine%stop()
    call visit('after')
    call mine%flush()
    call ConfigManager_delete(mine)
  end subroutine

  subroutine settings()
    call cali_config_set('CALI_SERVICES_ENABLE ', 'aggregate,event,report ')
    call cali_config_preset(key='CALI_REPORT_CONFIG ', &
                            value='select path where path format expand ')
    call cali_init()
    call visit('first')
    call cali_flush(cali_flush_clear_buffers)
    call visit('second')
  end subroutine

  subroutine profile()
    type(BufferedRegionProfile) :: times
    double precision :: outer, inner
    times = BufferedRegionProfile()
    call times%start()
    call cali_begin_region('outer')
    call visit('inner')
    call cali_end_region('outer')
    call times%stop()
    call visit('late')
    print '(a,l1)', 'nothing before a fetch: ', times%total_profiling_time() <= 0
    call times%fetch_exclusive_region_times()
    outer = times%region_time('outer ')
    inner = times%region_time('inner')
    print '(a,l1)', 'exclusive: ', &
      inner > 0 .and. abs(outer + inner - times%total_region_time()) < 1d-12
    call times%fetch_inclusive_region_times()
    print '(a,l1)', 'inclusive: ', abs(outer + inner - times%region_time('outer')) < 1d-12
    print '(a,l1)', 'all time is more: ', times%total_profiling_time() > times%total_region_time()
    print '(a,l1)', 'nothing after stop: ', times%region_time('late') <= 0
    call times%clear()
    print '(a,l1)', 'cleared: ', times%region_time('inner') <= 0
    call times%fetch_inclusive_region_times()
    print '(a,l1)', 'also when fetched: ', times%region_time('inner') <= 0
    call BufferedRegionProfile_delete(times)
  end subroutine

  subroutine misuse()
    type(Annotation) :: unmade
    call cali_begin_region('solver')
    call cali_end_region('solve ')
    call cali_end_phase('')
    call cali_begin_string(-1_cali_id_t, 'x')
    call unmade%begin(1)
  end subroutine

end program
