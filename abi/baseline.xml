<abi-corpus version='2.1' soname='libucshim.so.0'>
  <elf-function-symbols>
    <elf-symbol name='ucs_arbiter_cleanup' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_arbiter_dispatch_nonempty' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_arbiter_dump' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_arbiter_group_cleanup' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_arbiter_group_desched_nonempty' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_arbiter_group_init' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_arbiter_group_is_scheduled' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_arbiter_group_num_elems' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_arbiter_group_purge' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_arbiter_group_push_elem_always' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_arbiter_group_push_head_elem_always' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_arbiter_group_schedule_nonempty' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_arbiter_init' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_async_context_cleanup' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_async_context_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_async_context_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_async_context_init' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_conn_match_cleanup' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_conn_match_get_elem' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_conn_match_get_next_sn' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_conn_match_init' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_conn_match_insert' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_conn_match_remove_elem' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_frag_list_cleanup' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_frag_list_dump' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_frag_list_init' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_frag_list_insert_head' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_frag_list_insert_slow' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucs_frag_list_pull_slow' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucshim_frag_list_init' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucshim_frag_list_pull_slow' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_worker_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_worker_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='arbiter.cpp' language='LANG_C_plus_plus_14'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='8' id='89feb1ec'>
      <subrange length='1' type-id='f0981eeb' id='52f813b4'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='160' id='664ac0b7'>
      <subrange length='20' type-id='f0981eeb' id='fdca39cf'/>
    </array-type-def>
    <enum-decl name='ucs_arbiter_cb_result_t' naming-typedef-id='2a7e1604' linkage-name='23ucs_arbiter_cb_result_t' id='5e7e6f70'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='UCS_ARBITER_CB_RESULT_REMOVE_ELEM' value='0'/>
      <enumerator name='UCS_ARBITER_CB_RESULT_NEXT_GROUP' value='1'/>
      <enumerator name='UCS_ARBITER_CB_RESULT_DESCHED_GROUP' value='2'/>
      <enumerator name='UCS_ARBITER_CB_RESULT_RESCHED_GROUP' value='3'/>
      <enumerator name='UCS_ARBITER_CB_RESULT_STOP' value='4'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <type-decl name='signed char' size-in-bits='8' id='28577a57'/>
    <class-decl name='_IO_FILE' size-in-bits='1728' is-struct='yes' visibility='default' id='ec1ed955'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='_flags' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='_IO_read_ptr' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='_IO_read_end' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='_IO_read_base' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='_IO_write_base' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='_IO_write_ptr' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='_IO_write_end' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='_IO_buf_base' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='_IO_buf_end' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='_IO_save_base' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='_IO_backup_base' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='_IO_save_end' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='_markers' type-id='e4c6fa61' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='_chain' type-id='dca988a5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='_fileno' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='928'>
        <var-decl name='_flags2' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='_old_offset' type-id='79989e9c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='_cur_column' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1040'>
        <var-decl name='_vtable_offset' type-id='28577a57' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1048'>
        <var-decl name='_shortbuf' type-id='89feb1ec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='_lock' type-id='cecf4ea7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='_offset' type-id='724e4de6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='_codecvt' type-id='570f8c59' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='_wide_data' type-id='c65a1f29' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='_freeres_list' type-id='dca988a5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='_freeres_buf' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='__pad5' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='_mode' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1568'>
        <var-decl name='_unused2' type-id='664ac0b7' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ucs_arbiter' size-in-bits='128' is-struct='yes' visibility='default' id='00499354'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='list' type-id='df791f6c' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ucs_arbiter_elem' size-in-bits='256' is-struct='yes' visibility='default' id='bb5081e6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='list' type-id='df791f6c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='next' type-id='462aa60d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='group' type-id='75f7e313' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ucs_arbiter_group' size-in-bits='64' is-struct='yes' visibility='default' id='8f8e8268'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='tail' type-id='462aa60d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ucs_list_link' size-in-bits='128' is-struct='yes' visibility='default' id='bee9a3a4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='prev' type-id='40fcb892' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='next' type-id='40fcb892' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='FILE' type-id='ec1ed955' id='aa12d1ba'/>
    <typedef-decl name='_IO_lock_t' type-id='48b5725f' id='bb4788fa'/>
    <typedef-decl name='__off64_t' type-id='95e97e5f' id='724e4de6'/>
    <typedef-decl name='__off_t' type-id='95e97e5f' id='79989e9c'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='ucs_arbiter_callback_t' type-id='931ada01' id='8d3ac91c'/>
    <typedef-decl name='ucs_arbiter_cb_result_t' type-id='5e7e6f70' id='2a7e1604'/>
    <typedef-decl name='ucs_arbiter_elem_t' type-id='bb5081e6' id='261963dc'/>
    <typedef-decl name='ucs_arbiter_group_t' type-id='8f8e8268' id='af606414'/>
    <typedef-decl name='ucs_arbiter_t' type-id='00499354' id='ce89ad60'/>
    <typedef-decl name='ucs_list_link_t' type-id='bee9a3a4' id='df791f6c'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eed'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eec'/>
    <pointer-type-def type-id='aa12d1ba' size-in-bits='64' id='822cd80b'/>
    <pointer-type-def type-id='ec1ed955' size-in-bits='64' id='dca988a5'/>
    <pointer-type-def type-id='a4036571' size-in-bits='64' id='570f8c59'/>
    <pointer-type-def type-id='bb4788fa' size-in-bits='64' id='cecf4ea7'/>
    <pointer-type-def type-id='010ae0b9' size-in-bits='64' id='e4c6fa61'/>
    <pointer-type-def type-id='79bd3751' size-in-bits='64' id='c65a1f29'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <pointer-type-def type-id='09557b85' size-in-bits='64' id='931ada01'/>
    <pointer-type-def type-id='261963dc' size-in-bits='64' id='462aa60d'/>
    <pointer-type-def type-id='af606414' size-in-bits='64' id='75f7e313'/>
    <pointer-type-def type-id='ce89ad60' size-in-bits='64' id='4b717b67'/>
    <pointer-type-def type-id='bee9a3a4' size-in-bits='64' id='40fcb892'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <class-decl name='_IO_codecvt' is-struct='yes' visibility='default' is-declaration-only='yes' id='a4036571'/>
    <class-decl name='_IO_marker' is-struct='yes' visibility='default' is-declaration-only='yes' id='010ae0b9'/>
    <class-decl name='_IO_wide_data' is-struct='yes' visibility='default' is-declaration-only='yes' id='79bd3751'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='ucs_arbiter_init' mangled-name='ucs_arbiter_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_arbiter_init'>
      <parameter type-id='4b717b67'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ucs_arbiter_cleanup' mangled-name='ucs_arbiter_cleanup' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_arbiter_cleanup'>
      <parameter type-id='4b717b67'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ucs_arbiter_group_init' mangled-name='ucs_arbiter_group_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_arbiter_group_init'>
      <parameter type-id='75f7e313'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ucs_arbiter_group_cleanup' mangled-name='ucs_arbiter_group_cleanup' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_arbiter_group_cleanup'>
      <parameter type-id='75f7e313'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ucs_arbiter_group_is_scheduled' mangled-name='ucs_arbiter_group_is_scheduled' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_arbiter_group_is_scheduled'>
      <parameter type-id='75f7e313'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ucs_arbiter_group_num_elems' mangled-name='ucs_arbiter_group_num_elems' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_arbiter_group_num_elems'>
      <parameter type-id='75f7e313'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='ucs_arbiter_group_push_elem_always' mangled-name='ucs_arbiter_group_push_elem_always' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_arbiter_group_push_elem_always'>
      <parameter type-id='75f7e313'/>
      <parameter type-id='462aa60d'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ucs_arbiter_group_push_head_elem_always' mangled-name='ucs_arbiter_group_push_head_elem_always' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_arbiter_group_push_head_elem_always'>
      <parameter type-id='75f7e313'/>
      <parameter type-id='462aa60d'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ucs_arbiter_group_schedule_nonempty' mangled-name='ucs_arbiter_group_schedule_nonempty' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_arbiter_group_schedule_nonempty'>
      <parameter type-id='4b717b67'/>
      <parameter type-id='75f7e313'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ucs_arbiter_group_desched_nonempty' mangled-name='ucs_arbiter_group_desched_nonempty' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_arbiter_group_desched_nonempty'>
      <parameter type-id='4b717b67'/>
      <parameter type-id='75f7e313'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ucs_arbiter_dispatch_nonempty' mangled-name='ucs_arbiter_dispatch_nonempty' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_arbiter_dispatch_nonempty'>
      <parameter type-id='4b717b67'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='8d3ac91c'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ucs_arbiter_group_purge' mangled-name='ucs_arbiter_group_purge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_arbiter_group_purge'>
      <parameter type-id='4b717b67'/>
      <parameter type-id='75f7e313'/>
      <parameter type-id='8d3ac91c'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ucs_arbiter_dump' mangled-name='ucs_arbiter_dump' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_arbiter_dump'>
      <parameter type-id='4b717b67'/>
      <parameter type-id='822cd80b'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='09557b85'>
      <parameter type-id='4b717b67'/>
      <parameter type-id='75f7e313'/>
      <parameter type-id='462aa60d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='2a7e1604'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='conn_match.cpp' language='LANG_C_plus_plus_14'>
    <enum-decl name='ucs_conn_match_queue_type' id='7124e5d3'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='UCS_CONN_MATCH_QUEUE_EXP' value='0'/>
      <enumerator name='UCS_CONN_MATCH_QUEUE_UNEXP' value='1'/>
      <enumerator name='UCS_CONN_MATCH_QUEUE_LAST' value='2'/>
      <enumerator name='UCS_CONN_MATCH_QUEUE_ANY' value='2'/>
    </enum-decl>
    <class-decl name='ucs_conn_match_ctx' size-in-bits='704' is-struct='yes' visibility='default' id='47cfe1fd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='hash' type-id='e4a26562' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='max_conn_sn' type-id='ffec675f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='address_length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='ops' type-id='c0b033de' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ucs_conn_match_elem' size-in-bits='128' is-struct='yes' visibility='default' id='b66885ab'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='list' type-id='36149aa8' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ucs_conn_match_ops' size-in-bits='256' is-struct='yes' visibility='default' id='58354d8c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='get_address' type-id='b0be6a8d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='get_conn_sn' type-id='fda19833' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='address_str' type-id='d31c707e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='purge_cb' type-id='4d4ac6e5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ucs_hlist_link' size-in-bits='128' is-struct='yes' visibility='default' id='be352116'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='list' type-id='df791f6c' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='ucs_conn_match_address_str_t' type-id='a2f6c8d9' id='d31c707e'/>
    <typedef-decl name='ucs_conn_match_ctx_t' type-id='47cfe1fd' id='7fd25d4f'/>
    <typedef-decl name='ucs_conn_match_elem_t' type-id='b66885ab' id='5273ffc3'/>
    <typedef-decl name='ucs_conn_match_get_address_t' type-id='861972aa' id='b0be6a8d'/>
    <typedef-decl name='ucs_conn_match_get_conn_sn_t' type-id='c046e516' id='fda19833'/>
    <typedef-decl name='ucs_conn_match_ops_t' type-id='58354d8c' id='c0b033de'/>
    <typedef-decl name='ucs_conn_match_purge_cb_t' type-id='41deffc6' id='4d4ac6e5'/>
    <typedef-decl name='ucs_conn_match_queue_type_t' type-id='7124e5d3' id='43ebbd44'/>
    <typedef-decl name='ucs_conn_sn_t' type-id='9c313c2d' id='ffec675f'/>
    <typedef-decl name='ucs_hlist_link_t' type-id='be352116' id='36149aa8'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <array-type-def dimensions='1' type-id='eaa32e2f' size-in-bits='320' id='e4a26562'>
      <subrange length='5' type-id='f0981eeb' id='53010e10'/>
    </array-type-def>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <pointer-type-def type-id='f796c565' size-in-bits='64' id='a2f6c8d9'/>
    <qualified-type-def type-id='7fd25d4f' const='yes' id='5ce16a5f'/>
    <pointer-type-def type-id='5ce16a5f' size-in-bits='64' id='abda962f'/>
    <qualified-type-def type-id='5273ffc3' const='yes' id='adec1773'/>
    <pointer-type-def type-id='adec1773' size-in-bits='64' id='23a8c11b'/>
    <qualified-type-def type-id='c0b033de' const='yes' id='b8e88e2e'/>
    <pointer-type-def type-id='b8e88e2e' size-in-bits='64' id='1a17904c'/>
    <pointer-type-def type-id='19fbd954' size-in-bits='64' id='c046e516'/>
    <pointer-type-def type-id='7fd25d4f' size-in-bits='64' id='1159b16c'/>
    <pointer-type-def type-id='5273ffc3' size-in-bits='64' id='3885db0e'/>
    <pointer-type-def type-id='3606c0c4' size-in-bits='64' id='41deffc6'/>
    <pointer-type-def type-id='70af6f20' size-in-bits='64' id='861972aa'/>
    <function-decl name='ucs_conn_match_init' mangled-name='ucs_conn_match_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_conn_match_init'>
      <parameter type-id='1159b16c'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='ffec675f'/>
      <parameter type-id='1a17904c'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ucs_conn_match_cleanup' mangled-name='ucs_conn_match_cleanup' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_conn_match_cleanup'>
      <parameter type-id='1159b16c'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ucs_conn_match_get_next_sn' mangled-name='ucs_conn_match_get_next_sn' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_conn_match_get_next_sn'>
      <parameter type-id='1159b16c'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='ffec675f'/>
    </function-decl>
    <function-decl name='ucs_conn_match_insert' mangled-name='ucs_conn_match_insert' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_conn_match_insert'>
      <parameter type-id='1159b16c'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='ffec675f'/>
      <parameter type-id='3885db0e'/>
      <parameter type-id='43ebbd44'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ucs_conn_match_get_elem' mangled-name='ucs_conn_match_get_elem' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_conn_match_get_elem'>
      <parameter type-id='1159b16c'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='ffec675f'/>
      <parameter type-id='43ebbd44'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='3885db0e'/>
    </function-decl>
    <function-decl name='ucs_conn_match_remove_elem' mangled-name='ucs_conn_match_remove_elem' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_conn_match_remove_elem'>
      <parameter type-id='1159b16c'/>
      <parameter type-id='3885db0e'/>
      <parameter type-id='43ebbd44'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='f796c565'>
      <parameter type-id='abda962f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='19fbd954'>
      <parameter type-id='23a8c11b'/>
      <return type-id='ffec675f'/>
    </function-type>
    <function-type size-in-bits='64' id='3606c0c4'>
      <parameter type-id='1159b16c'/>
      <parameter type-id='3885db0e'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='70af6f20'>
      <parameter type-id='23a8c11b'/>
      <return type-id='eaa32e2f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='frag_list.cpp' language='LANG_C_plus_plus_14'>
    <enum-decl name='ucs_frag_list_ooo_type_t' naming-typedef-id='baaf1de7' linkage-name='24ucs_frag_list_ooo_type_t' id='cda4b09b'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='UCS_FRAG_LIST_INSERT_FAST' value='0'/>
      <enumerator name='UCS_FRAG_LIST_INSERT_FIRST' value='1'/>
      <enumerator name='UCS_FRAG_LIST_INSERT_SLOW' value='2'/>
      <enumerator name='UCS_FRAG_LIST_INSERT_DUP' value='3'/>
      <enumerator name='UCS_FRAG_LIST_INSERT_READY' value='4'/>
      <enumerator name='UCS_FRAG_LIST_INSERT_FAIL' value='5'/>
    </enum-decl>
    <enum-decl name='ucs_status_t' naming-typedef-id='812996ef' linkage-name='12ucs_status_t' id='83e5cf5b'>
      <underlying-type type-id='4aba8549'/>
      <enumerator name='UCS_OK' value='0'/>
      <enumerator name='UCS_INPROGRESS' value='1'/>
      <enumerator name='UCS_ERR_NO_MESSAGE' value='-1'/>
      <enumerator name='UCS_ERR_NO_RESOURCE' value='-2'/>
      <enumerator name='UCS_ERR_IO_ERROR' value='-3'/>
      <enumerator name='UCS_ERR_NO_MEMORY' value='-4'/>
      <enumerator name='UCS_ERR_INVALID_PARAM' value='-5'/>
      <enumerator name='UCS_ERR_UNREACHABLE' value='-6'/>
      <enumerator name='UCS_ERR_INVALID_ADDR' value='-7'/>
      <enumerator name='UCS_ERR_NOT_IMPLEMENTED' value='-8'/>
      <enumerator name='UCS_ERR_MESSAGE_TRUNCATED' value='-9'/>
      <enumerator name='UCS_ERR_NO_PROGRESS' value='-10'/>
      <enumerator name='UCS_ERR_BUFFER_TOO_SMALL' value='-11'/>
      <enumerator name='UCS_ERR_NO_ELEM' value='-12'/>
      <enumerator name='UCS_ERR_SOME_CONNECTS_FAILED' value='-13'/>
      <enumerator name='UCS_ERR_NO_DEVICE' value='-14'/>
      <enumerator name='UCS_ERR_BUSY' value='-15'/>
      <enumerator name='UCS_ERR_CANCELED' value='-16'/>
      <enumerator name='UCS_ERR_SHMEM_SEGMENT' value='-17'/>
      <enumerator name='UCS_ERR_ALREADY_EXISTS' value='-18'/>
      <enumerator name='UCS_ERR_OUT_OF_RANGE' value='-19'/>
      <enumerator name='UCS_ERR_TIMED_OUT' value='-20'/>
      <enumerator name='UCS_ERR_EXCEEDS_LIMIT' value='-21'/>
      <enumerator name='UCS_ERR_UNSUPPORTED' value='-22'/>
      <enumerator name='UCS_ERR_REJECTED' value='-23'/>
      <enumerator name='UCS_ERR_NOT_CONNECTED' value='-24'/>
      <enumerator name='UCS_ERR_CONNECTION_RESET' value='-25'/>
      <enumerator name='UCS_ERR_FIRST_LINK_FAILURE' value='-40'/>
      <enumerator name='UCS_ERR_LAST_LINK_FAILURE' value='-59'/>
      <enumerator name='UCS_ERR_FIRST_ENDPOINT_FAILURE' value='-60'/>
      <enumerator name='UCS_ERR_ENDPOINT_TIMEOUT' value='-80'/>
      <enumerator name='UCS_ERR_LAST_ENDPOINT_FAILURE' value='-89'/>
      <enumerator name='UCS_ERR_LAST' value='-100'/>
    </enum-decl>
    <class-decl name='ucs_frag_list' size-in-bits='512' is-struct='yes' visibility='default' id='15788aa0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='list' type-id='f62be19b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='ready_list' type-id='f62be19b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='head_sn' type-id='30dfa246' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='elem_count' type-id='f0981eed' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='list_count' type-id='f0981eed' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='max_holes' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='stats' type-id='26056d8b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='prev_sn' type-id='30dfa246' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ucs_frag_list_elem_t' size-in-bits='256' is-struct='yes' visibility='default' id='e5f17149'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='list' type-id='82390872' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='head' type-id='bc6b1e81' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ucs_frag_list_head' size-in-bits='192' is-struct='yes' visibility='default' id='8818a05b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='list' type-id='f62be19b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='first_sn' type-id='30dfa246' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='144'>
        <var-decl name='last_sn' type-id='30dfa246' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ucs_queue_elem' size-in-bits='64' is-struct='yes' visibility='default' id='14d3bfcc'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='next' type-id='b36a63bf' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ucs_queue_head' size-in-bits='128' is-struct='yes' visibility='default' id='527e0175'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='head' type-id='b36a63bf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ptail' type-id='057ac38f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint16_t' type-id='f0981eec' id='253c2d2a'/>
    <typedef-decl name='ucs_frag_list_elem_t' type-id='e5f17149' id='bba53ba0'/>
    <typedef-decl name='ucs_frag_list_head_t' type-id='8818a05b' id='bc6b1e81'/>
    <typedef-decl name='ucs_frag_list_ooo_type_t' type-id='cda4b09b' id='baaf1de7'/>
    <typedef-decl name='ucs_frag_list_sn_t' type-id='149c6638' id='30dfa246'/>
    <typedef-decl name='ucs_frag_list_t' type-id='15788aa0' id='427d3c44'/>
    <typedef-decl name='ucs_queue_elem_t' type-id='14d3bfcc' id='82390872'/>
    <typedef-decl name='ucs_queue_head_t' type-id='527e0175' id='f62be19b'/>
    <typedef-decl name='ucs_status_t' type-id='83e5cf5b' id='812996ef'/>
    <typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638'/>
    <type-decl name='unnamed-enum-underlying-type-8' is-anonymous='yes' size-in-bits='8' alignment-in-bits='8' id='4aba8549'/>
    <pointer-type-def type-id='bba53ba0' size-in-bits='64' id='f3456151'/>
    <pointer-type-def type-id='427d3c44' size-in-bits='64' id='a5f9d8bb'/>
    <pointer-type-def type-id='82390872' size-in-bits='64' id='b36a63bf'/>
    <pointer-type-def type-id='b36a63bf' size-in-bits='64' id='057ac38f'/>
    <pointer-type-def type-id='f1bf59cb' size-in-bits='64' id='26056d8b'/>
    <class-decl name='ucs_stats_node' is-struct='yes' visibility='default' is-declaration-only='yes' id='f1bf59cb'/>
    <function-decl name='ucs_frag_list_init' mangled-name='ucs_frag_list_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_frag_list_init'>
      <parameter type-id='30dfa246'/>
      <parameter type-id='a5f9d8bb'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='26056d8b'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='ucshim_frag_list_init' mangled-name='ucshim_frag_list_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucshim_frag_list_init'>
      <parameter type-id='30dfa246'/>
      <parameter type-id='a5f9d8bb'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='ucs_frag_list_cleanup' mangled-name='ucs_frag_list_cleanup' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_frag_list_cleanup'>
      <parameter type-id='a5f9d8bb'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ucs_frag_list_insert_slow' mangled-name='ucs_frag_list_insert_slow' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_frag_list_insert_slow'>
      <parameter type-id='a5f9d8bb'/>
      <parameter type-id='f3456151'/>
      <parameter type-id='30dfa246'/>
      <return type-id='baaf1de7'/>
    </function-decl>
    <function-decl name='ucs_frag_list_insert_head' mangled-name='ucs_frag_list_insert_head' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_frag_list_insert_head'>
      <parameter type-id='a5f9d8bb'/>
      <parameter type-id='f3456151'/>
      <parameter type-id='30dfa246'/>
      <return type-id='baaf1de7'/>
    </function-decl>
    <function-decl name='ucs_frag_list_pull_slow' mangled-name='ucs_frag_list_pull_slow' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_frag_list_pull_slow'>
      <parameter type-id='a5f9d8bb'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='f3456151'/>
    </function-decl>
    <function-decl name='ucshim_frag_list_pull_slow' mangled-name='ucshim_frag_list_pull_slow' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucshim_frag_list_pull_slow'>
      <parameter type-id='a5f9d8bb'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='f3456151'/>
    </function-decl>
    <function-decl name='ucs_frag_list_dump' mangled-name='ucs_frag_list_dump' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_frag_list_dump'>
      <parameter type-id='a5f9d8bb'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='worker.cpp' language='LANG_C_plus_plus_14'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='576' id='8a77ef7e'>
      <subrange length='72' type-id='f0981eeb' id='62e54ff6'/>
    </array-type-def>
    <enum-decl name='ucs_async_mode_t' naming-typedef-id='08c0cb17' linkage-name='16ucs_async_mode_t' id='2e1842bb'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='UCS_ASYNC_MODE_SIGNAL' value='0'/>
      <enumerator name='UCS_ASYNC_MODE_THREAD' value='1'/>
      <enumerator name='UCS_ASYNC_MODE_THREAD_SPINLOCK' value='1'/>
      <enumerator name='UCS_ASYNC_MODE_THREAD_MUTEX' value='2'/>
      <enumerator name='UCS_ASYNC_MODE_POLL' value='3'/>
      <enumerator name='UCS_ASYNC_MODE_LAST' value='4'/>
    </enum-decl>
    <enum-decl name='ucs_thread_mode_t' naming-typedef-id='c0247eb7' linkage-name='17ucs_thread_mode_t' id='523d3b93'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='UCS_THREAD_MODE_SINGLE' value='0'/>
      <enumerator name='UCS_THREAD_MODE_SERIALIZED' value='1'/>
      <enumerator name='UCS_THREAD_MODE_MULTI' value='2'/>
      <enumerator name='UCS_THREAD_MODE_LAST' value='3'/>
    </enum-decl>
    <class-decl name='ucs_callbackq' size-in-bits='2112' is-struct='yes' visibility='default' id='f603f66f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='fast_elems' type-id='78ec05b2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='priv' type-id='8a77ef7e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ucs_callbackq_elem' size-in-bits='192' is-struct='yes' visibility='default' id='5930e0fb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='cb' type-id='04e3e3d6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='f0981eed' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='id' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uct_worker' size-in-bits='2112' is-struct='yes' visibility='default' id='f2cac15e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='progress_q' type-id='3240c56f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ucs_async_context_t' type-id='e9f37661' id='6e5fa9b1'/>
    <typedef-decl name='ucs_async_mode_t' type-id='2e1842bb' id='08c0cb17'/>
    <typedef-decl name='ucs_callback_t' type-id='caa804f2' id='04e3e3d6'/>
    <typedef-decl name='ucs_callbackq_elem_t' type-id='5930e0fb' id='a3cfe34d'/>
    <typedef-decl name='ucs_callbackq_t' type-id='f603f66f' id='3240c56f'/>
    <typedef-decl name='ucs_thread_mode_t' type-id='523d3b93' id='c0247eb7'/>
    <typedef-decl name='uct_worker_h' type-id='b06d05e4' id='6d0862ac'/>
    <array-type-def dimensions='1' type-id='a3cfe34d' size-in-bits='1536' id='78ec05b2'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
    </array-type-def>
    <pointer-type-def type-id='6e5fa9b1' size-in-bits='64' id='fc540b08'/>
    <pointer-type-def type-id='fc540b08' size-in-bits='64' id='5a4d8686'/>
    <pointer-type-def type-id='f2cac15e' size-in-bits='64' id='b06d05e4'/>
    <pointer-type-def type-id='6d0862ac' size-in-bits='64' id='668672f9'/>
    <pointer-type-def type-id='2ea97d28' size-in-bits='64' id='caa804f2'/>
    <class-decl name='ucs_async_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='e9f37661'/>
    <function-decl name='ucs_async_context_create' mangled-name='ucs_async_context_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_async_context_create'>
      <parameter type-id='08c0cb17'/>
      <parameter type-id='5a4d8686'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='ucs_async_context_destroy' mangled-name='ucs_async_context_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_async_context_destroy'>
      <parameter type-id='fc540b08'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ucs_async_context_init' mangled-name='ucs_async_context_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_async_context_init'>
      <parameter type-id='fc540b08'/>
      <parameter type-id='08c0cb17'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='ucs_async_context_cleanup' mangled-name='ucs_async_context_cleanup' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_async_context_cleanup'>
      <parameter type-id='fc540b08'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='uct_worker_create' mangled-name='uct_worker_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_worker_create'>
      <parameter type-id='fc540b08'/>
      <parameter type-id='c0247eb7'/>
      <parameter type-id='668672f9'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_worker_destroy' mangled-name='uct_worker_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_worker_destroy'>
      <parameter type-id='6d0862ac'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='2ea97d28'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='f0981eed'/>
    </function-type>
  </abi-instr>
</abi-corpus>
