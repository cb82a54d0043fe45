<abi-corpus version='2.1' soname='libucshim.so.0'>
  <elf-function-symbols>
    <elf-symbol name='ucp_ep_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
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
    <elf-symbol name='ucs_status_string' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucshim_frag_list_init' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ucshim_frag_list_pull_slow' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_cm_config_read' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_cm_open' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_component_query' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_config_get' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_config_modify' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_config_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ep_check' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ep_connect_to_ep' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ep_connect_to_ep_v2' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ep_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ep_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ep_get_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ep_get_device_ep' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ep_get_sgl_zcopy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ep_invalidate' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ep_is_connected' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ep_outstanding_purge' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ep_put_sgl_zcopy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ep_query' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_iface_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_iface_estimate_perf' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_iface_event_arm' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_iface_event_fd_get' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_iface_get_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_iface_get_device_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_iface_is_reachable' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_iface_is_reachable_v2' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_iface_mem_alloc' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_iface_mem_element_pack' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_iface_mem_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_iface_open' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_iface_query' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_iface_query_v2' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_iface_set_am_handler' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_iface_set_am_tracer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_config_read' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_detect_memory_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_iface_config_read' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_is_sockaddr_accessible' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_mem_advise' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_mem_attach' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_mem_dereg' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_mem_dereg_v2' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_mem_elem_pack' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_mem_query' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_mem_query_v2' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_mem_reg' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_mem_reg_v2' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_mkey_pack' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_mkey_pack_v2' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_open' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_query' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_query_tl_resources' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_md_query_v2' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_mem_alloc' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_query_components' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_release_component_list' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_release_tl_resource_list' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_rkey_compare' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_rkey_ptr' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_rkey_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_rkey_unpack' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_rkey_unpack_v2' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_dump_packet' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_grh_get_dgid' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_add_ep' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_cep_cleanup' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_cep_get_conn_sn' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_cep_get_ep' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_cep_get_peer_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_cep_init' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_cep_insert' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_cep_insert_ep' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_cep_lookup' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_cep_remove' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_cep_remove_ep' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_cep_rollback' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_complete_init' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_ctl_skb_complete' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_ctl_skb_get' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_dispatch_async_comps_do' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_dispatch_pending_rx_do' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_event_arm' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_flush' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_get_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_progress_disable' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_progress_enable' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_query' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_release_desc' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_remove_async_handlers' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_remove_ep' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_replace_ep' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_ud_iface_send_completion' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_worker_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uct_worker_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <elf-variable-symbols>
    <elf-symbol name='ucshim_memory_type_names' size='48' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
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
  <abi-instr address-size='64' path='component.cpp' language='LANG_C_plus_plus_14'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='128' id='ac1fa8c0'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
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
    <class-decl name='uct_component_attr' size-in-bits='384' is-struct='yes' visibility='default' id='919a3a33'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='field_mask' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='ac1fa8c0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='md_resource_count' type-id='f0981eed' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='md_resources' type-id='673fbbd9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uct_md_resource_desc' size-in-bits='128' is-struct='yes' visibility='default' id='785bf83a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='md_name' type-id='ac1fa8c0' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uct_rkey_bundle' size-in-bits='192' is-struct='yes' visibility='default' id='d2118d56'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='rkey' type-id='63aac14b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='handle' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='type' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='ucs_status_t' type-id='83e5cf5b' id='812996ef'/>
    <typedef-decl name='uct_component_attr_t' type-id='919a3a33' id='3d30d81d'/>
    <typedef-decl name='uct_component_h' type-id='908913a7' id='013867b3'/>
    <typedef-decl name='uct_md_config_t' type-id='5770a26c' id='ce0ad68c'/>
    <typedef-decl name='uct_md_h' type-id='94d0d371' id='b0dcf2af'/>
    <typedef-decl name='uct_md_resource_desc_t' type-id='785bf83a' id='2ef4ef14'/>
    <typedef-decl name='uct_rkey_bundle_t' type-id='d2118d56' id='7b3a4496'/>
    <typedef-decl name='uct_rkey_t' type-id='e475ab95' id='63aac14b'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uintptr_t' type-id='f0981eeb' id='e475ab95'/>
    <type-decl name='unnamed-enum-underlying-type-8' is-anonymous='yes' size-in-bits='8' alignment-in-bits='8' id='4aba8549'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='ce0ad68c' const='yes' id='965c53fc'/>
    <pointer-type-def type-id='965c53fc' size-in-bits='64' id='8957f9e2'/>
    <qualified-type-def type-id='7b3a4496' const='yes' id='9ee6f7a6'/>
    <pointer-type-def type-id='9ee6f7a6' size-in-bits='64' id='b197b164'/>
    <pointer-type-def type-id='95e97e5e' size-in-bits='64' id='7292109c'/>
    <pointer-type-def type-id='45dbb8af' size-in-bits='64' id='908913a7'/>
    <pointer-type-def type-id='3d30d81d' size-in-bits='64' id='75b8f0a6'/>
    <pointer-type-def type-id='013867b3' size-in-bits='64' id='74b683ae'/>
    <pointer-type-def type-id='74b683ae' size-in-bits='64' id='3f5108cc'/>
    <pointer-type-def type-id='5ae05129' size-in-bits='64' id='94d0d371'/>
    <pointer-type-def type-id='b0dcf2af' size-in-bits='64' id='c6245b74'/>
    <pointer-type-def type-id='2ef4ef14' size-in-bits='64' id='673fbbd9'/>
    <pointer-type-def type-id='7b3a4496' size-in-bits='64' id='b97374bd'/>
    <pointer-type-def type-id='f0981eed' size-in-bits='64' id='807869d3'/>
    <class-decl name='uct_component' is-struct='yes' visibility='default' is-declaration-only='yes' id='45dbb8af'/>
    <class-decl name='uct_md' is-struct='yes' visibility='default' is-declaration-only='yes' id='5ae05129'/>
    <class-decl name='uct_md_config' is-struct='yes' visibility='default' is-declaration-only='yes' id='5770a26c'/>
    <function-decl name='uct_query_components' mangled-name='uct_query_components' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_query_components'>
      <parameter type-id='3f5108cc'/>
      <parameter type-id='807869d3'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_release_component_list' mangled-name='uct_release_component_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_release_component_list'>
      <parameter type-id='74b683ae'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='uct_component_query' mangled-name='uct_component_query' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_component_query'>
      <parameter type-id='013867b3'/>
      <parameter type-id='75b8f0a6'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_md_open' mangled-name='uct_md_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_open'>
      <parameter type-id='013867b3'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8957f9e2'/>
      <parameter type-id='c6245b74'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_rkey_unpack' mangled-name='uct_rkey_unpack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_rkey_unpack'>
      <parameter type-id='013867b3'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b97374bd'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_rkey_unpack_v2' mangled-name='uct_rkey_unpack_v2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_rkey_unpack_v2'>
      <parameter type-id='013867b3'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b97374bd'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_rkey_compare' mangled-name='uct_rkey_compare' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_rkey_compare'>
      <parameter type-id='013867b3'/>
      <parameter type-id='63aac14b'/>
      <parameter type-id='63aac14b'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='7292109c'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_rkey_release' mangled-name='uct_rkey_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_rkey_release'>
      <parameter type-id='013867b3'/>
      <parameter type-id='b197b164'/>
      <return type-id='812996ef'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='config.cpp' language='LANG_C_plus_plus_14'>
    <typedef-decl name='uct_iface_config_t' type-id='073e3085' id='b892ec87'/>
    <pointer-type-def type-id='b892ec87' size-in-bits='64' id='d49c6bd4'/>
    <pointer-type-def type-id='d49c6bd4' size-in-bits='64' id='b03e00da'/>
    <pointer-type-def type-id='ce0ad68c' size-in-bits='64' id='13ea6b2f'/>
    <pointer-type-def type-id='13ea6b2f' size-in-bits='64' id='5f0678df'/>
    <class-decl name='uct_component' is-struct='yes' visibility='default' is-declaration-only='yes' id='45dbb8b0'/>
    <class-decl name='uct_iface_config' is-struct='yes' visibility='default' is-declaration-only='yes' id='073e3085'/>
    <class-decl name='uct_md' is-struct='yes' visibility='default' is-declaration-only='yes' id='5ae0512a'/>
    <class-decl name='uct_md_config' is-struct='yes' visibility='default' is-declaration-only='yes' id='5770a26d'/>
    <function-decl name='uct_md_config_read' mangled-name='uct_md_config_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_config_read'>
      <parameter type-id='013867b3'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5f0678df'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_md_iface_config_read' mangled-name='uct_md_iface_config_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_iface_config_read'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b03e00da'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_config_get' mangled-name='uct_config_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_config_get'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_config_modify' mangled-name='uct_config_modify' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_config_modify'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_config_release' mangled-name='uct_config_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_config_release'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-decl>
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
    <array-type-def dimensions='1' type-id='eaa32e2f' size-in-bits='320' id='e4a26562'>
      <subrange length='5' type-id='f0981eeb' id='53010e10'/>
    </array-type-def>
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
  <abi-instr address-size='64' path='ep.cpp' language='LANG_C_plus_plus_14'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='944' id='d8449f07'>
      <subrange length='118' type-id='f0981eeb' id='d3d55f9f'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='112' id='f01a039e'>
      <subrange length='14' type-id='f0981eeb' id='48882d96'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='320' id='36c46961'>
      <subrange length='40' type-id='f0981eeb' id='8f80b239'/>
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <class-decl name='sockaddr' size-in-bits='128' is-struct='yes' visibility='default' id='5221b18a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='sa_family' type-id='376fda66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='16'>
        <var-decl name='sa_data' type-id='f01a039e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sockaddr_storage' size-in-bits='1024' is-struct='yes' visibility='default' id='06b72fe4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='ss_family' type-id='376fda66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='16'>
        <var-decl name='__ss_padding' type-id='d8449f07' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='__ss_align' type-id='f0981eeb' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ucs_linear_func_t' size-in-bits='128' is-struct='yes' naming-typedef-id='b60305d1' visibility='default' id='52fcfbfa'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='c' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='m' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ucs_sock_addr' size-in-bits='128' is-struct='yes' visibility='default' id='d826dd2f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='addr' type-id='baac96cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='addrlen' type-id='6b2697b0' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uct_completion' size-in-bits='128' is-struct='yes' visibility='default' id='14f5a3ee'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='func' type-id='e8b3f4b4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='status' type-id='812996ef' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uct_ep' size-in-bits='64' is-struct='yes' visibility='default' id='5ecccfbd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='iface' type-id='8364f71e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uct_ep_params' size-in-bits='1152' is-struct='yes' visibility='default' id='8bc0b3bc'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='field_mask' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='iface' type-id='8364f71e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='user_data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='dev_addr' type-id='f91a87ae' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='iface_addr' type-id='1d2f2a80' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='sockaddr' type-id='a1a23a53' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='sockaddr_cb_flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='sockaddr_pack_cb' type-id='f535dcbb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='cm' type-id='c62f7c76' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='conn_request' type-id='52f7c70a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='sockaddr_cb_client' type-id='1ead2e07' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='sockaddr_cb_server' type-id='673b5293' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='disconnect_cb' type-id='3272f7b2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='path_index' type-id='f0981eed' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='cm_resolve_cb' type-id='8c8365e9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='private_data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='private_data_length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='local_sockaddr' type-id='a1a23a53' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uct_iface' size-in-bits='3200' is-struct='yes' visibility='default' id='a97cfa82'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='ops' type-id='3d06dec9' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uct_iface_attr' size-in-bits='4288' is-struct='yes' visibility='default' id='72cd8080'>
      <member-type access='public'>
        <class-decl name='__anonymous_struct__' size-in-bits='2496' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f72'>
          <member-type access='public'>
            <class-decl name='__anonymous_struct__1' size-in-bits='512' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f73'>
              <data-member access='public' layout-offset-in-bits='0'>
                <var-decl name='max_short' type-id='b59d7dce' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='64'>
                <var-decl name='max_bcopy' type-id='b59d7dce' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='128'>
                <var-decl name='min_zcopy' type-id='b59d7dce' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='192'>
                <var-decl name='max_zcopy' type-id='b59d7dce' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='256'>
                <var-decl name='opt_zcopy_align' type-id='b59d7dce' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='320'>
                <var-decl name='align_mtu' type-id='b59d7dce' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='384'>
                <var-decl name='max_hdr' type-id='b59d7dce' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='448'>
                <var-decl name='max_iov' type-id='b59d7dce' visibility='default'/>
              </data-member>
            </class-decl>
          </member-type>
          <member-type access='public'>
            <class-decl name='__anonymous_struct__' size-in-bits='448' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f74'>
              <data-member access='public' layout-offset-in-bits='0'>
                <var-decl name='max_short' type-id='b59d7dce' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='64'>
                <var-decl name='max_bcopy' type-id='b59d7dce' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='128'>
                <var-decl name='min_zcopy' type-id='b59d7dce' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='192'>
                <var-decl name='max_zcopy' type-id='b59d7dce' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='256'>
                <var-decl name='opt_zcopy_align' type-id='b59d7dce' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='320'>
                <var-decl name='align_mtu' type-id='b59d7dce' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='384'>
                <var-decl name='max_iov' type-id='b59d7dce' visibility='default'/>
              </data-member>
            </class-decl>
          </member-type>
          <member-type access='public'>
            <class-decl name='__anonymous_struct__2' size-in-bits='704' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f75'>
              <member-type access='public'>
                <class-decl name='__anonymous_struct__1' size-in-bits='256' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f76'>
                  <data-member access='public' layout-offset-in-bits='0'>
                    <var-decl name='max_short' type-id='b59d7dce' visibility='default'/>
                  </data-member>
                  <data-member access='public' layout-offset-in-bits='64'>
                    <var-decl name='max_bcopy' type-id='b59d7dce' visibility='default'/>
                  </data-member>
                  <data-member access='public' layout-offset-in-bits='128'>
                    <var-decl name='max_zcopy' type-id='b59d7dce' visibility='default'/>
                  </data-member>
                  <data-member access='public' layout-offset-in-bits='192'>
                    <var-decl name='max_iov' type-id='b59d7dce' visibility='default'/>
                  </data-member>
                </class-decl>
              </member-type>
              <member-type access='public'>
                <class-decl name='__anonymous_struct__2' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f77'>
                  <data-member access='public' layout-offset-in-bits='0'>
                    <var-decl name='max_zcopy' type-id='b59d7dce' visibility='default'/>
                  </data-member>
                  <data-member access='public' layout-offset-in-bits='64'>
                    <var-decl name='max_hdr' type-id='b59d7dce' visibility='default'/>
                  </data-member>
                  <data-member access='public' layout-offset-in-bits='128'>
                    <var-decl name='max_iov' type-id='b59d7dce' visibility='default'/>
                  </data-member>
                </class-decl>
              </member-type>
              <member-type access='public'>
                <class-decl name='__anonymous_struct__' size-in-bits='256' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f78'>
                  <data-member access='public' layout-offset-in-bits='0'>
                    <var-decl name='min_recv' type-id='b59d7dce' visibility='default'/>
                  </data-member>
                  <data-member access='public' layout-offset-in-bits='64'>
                    <var-decl name='max_zcopy' type-id='b59d7dce' visibility='default'/>
                  </data-member>
                  <data-member access='public' layout-offset-in-bits='128'>
                    <var-decl name='max_iov' type-id='b59d7dce' visibility='default'/>
                  </data-member>
                  <data-member access='public' layout-offset-in-bits='192'>
                    <var-decl name='max_outstanding' type-id='b59d7dce' visibility='default'/>
                  </data-member>
                </class-decl>
              </member-type>
              <data-member access='public' layout-offset-in-bits='0'>
                <var-decl name='recv' type-id='e7f43f78' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='256'>
                <var-decl name='eager' type-id='e7f43f76' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='512'>
                <var-decl name='rndv' type-id='e7f43f77' visibility='default'/>
              </data-member>
            </class-decl>
          </member-type>
          <member-type access='public'>
            <class-decl name='__anonymous_struct__3' size-in-bits='128' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f79'>
              <data-member access='public' layout-offset-in-bits='0'>
                <var-decl name='op_flags' type-id='9c313c2d' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='64'>
                <var-decl name='fop_flags' type-id='9c313c2d' visibility='default'/>
              </data-member>
            </class-decl>
          </member-type>
          <data-member access='public' layout-offset-in-bits='0'>
            <var-decl name='put' type-id='e7f43f74' visibility='default'/>
          </data-member>
          <data-member access='public' layout-offset-in-bits='448'>
            <var-decl name='get' type-id='e7f43f74' visibility='default'/>
          </data-member>
          <data-member access='public' layout-offset-in-bits='896'>
            <var-decl name='am' type-id='e7f43f73' visibility='default'/>
          </data-member>
          <data-member access='public' layout-offset-in-bits='1408'>
            <var-decl name='tag' type-id='e7f43f75' visibility='default'/>
          </data-member>
          <data-member access='public' layout-offset-in-bits='2112'>
            <var-decl name='atomic32' type-id='e7f43f79' visibility='default'/>
          </data-member>
          <data-member access='public' layout-offset-in-bits='2240'>
            <var-decl name='atomic64' type-id='e7f43f79' visibility='default'/>
          </data-member>
          <data-member access='public' layout-offset-in-bits='2368'>
            <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
          </data-member>
          <data-member access='public' layout-offset-in-bits='2432'>
            <var-decl name='event_flags' type-id='9c313c2d' visibility='default'/>
          </data-member>
        </class-decl>
      </member-type>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='cap' type-id='e7f43f72' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2496'>
        <var-decl name='device_addr_len' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2560'>
        <var-decl name='iface_addr_len' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2624'>
        <var-decl name='ep_addr_len' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2688'>
        <var-decl name='max_conn_priv' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2752'>
        <var-decl name='listen_sockaddr' type-id='06b72fe4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3776'>
        <var-decl name='overhead' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3840'>
        <var-decl name='bandwidth' type-id='e7bfd9cc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3968'>
        <var-decl name='latency' type-id='b60305d1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4096'>
        <var-decl name='priority' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4160'>
        <var-decl name='max_num_eps' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4224'>
        <var-decl name='dev_num_paths' type-id='f0981eed' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uct_iface_ops' size-in-bits='3200' is-struct='yes' visibility='default' id='cd2ee191'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='ep_put_short' type-id='40a547f4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ep_put_bcopy' type-id='ea418048' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='ep_put_zcopy' type-id='3a834245' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ep_get_short' type-id='40a547f4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='ep_get_bcopy' type-id='986da5b7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='ep_get_zcopy' type-id='3a834245' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='ep_am_short' type-id='790b2803' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='ep_am_short_iov' type-id='5dad6a84' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='ep_am_bcopy' type-id='4043728d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='ep_am_zcopy' type-id='41c8abe0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='ep_atomic_cswap64' type-id='c67d6d01' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='ep_atomic_cswap32' type-id='6835ffda' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='ep_atomic32_post' type-id='c89a74dc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='ep_atomic64_post' type-id='c89a74dd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='ep_atomic32_fetch' type-id='00d136fa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='ep_atomic64_fetch' type-id='449dcae1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='ep_tag_eager_short' type-id='a1c2236a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='ep_tag_eager_bcopy' type-id='6e54cb8a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='ep_tag_eager_zcopy' type-id='71da1f0f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='ep_tag_rndv_zcopy' type-id='56d38e4d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='ep_tag_rndv_cancel' type-id='67587d3e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='ep_tag_rndv_request' type-id='d53b1570' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='iface_tag_recv_zcopy' type-id='6c8c8884' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='iface_tag_recv_cancel' type-id='77b084d6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='ep_pending_add' type-id='4b113018' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='ep_pending_purge' type-id='067d9335' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1664'>
        <var-decl name='ep_flush' type-id='6200e56a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='ep_fence' type-id='a3b6b1a6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1792'>
        <var-decl name='ep_check' type-id='6200e56a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='ep_create' type-id='6f9207e0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1920'>
        <var-decl name='ep_connect' type-id='792b969a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1984'>
        <var-decl name='ep_disconnect' type-id='a3b6b1a6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2048'>
        <var-decl name='cm_ep_conn_notify' type-id='05173a4c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='ep_destroy' type-id='42fe3e38' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2176'>
        <var-decl name='ep_get_address' type-id='4fcd5d55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='ep_connect_to_ep' type-id='5cda17ff' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='iface_accept' type-id='4d703485' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2368'>
        <var-decl name='iface_reject' type-id='4d703485' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2432'>
        <var-decl name='iface_flush' type-id='cc970915' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2496'>
        <var-decl name='iface_fence' type-id='de1bcb33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2560'>
        <var-decl name='iface_progress_enable' type-id='a02b9ec7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2624'>
        <var-decl name='iface_progress_disable' type-id='a02b9ec7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2688'>
        <var-decl name='iface_progress' type-id='11a1b2c9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2752'>
        <var-decl name='iface_event_fd_get' type-id='7ff32ef0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2816'>
        <var-decl name='iface_event_arm' type-id='de1bcb33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2880'>
        <var-decl name='iface_close' type-id='aaa8e2a5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2944'>
        <var-decl name='iface_query' type-id='d0e2f955' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3008'>
        <var-decl name='iface_get_device_address' type-id='71d63633' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3072'>
        <var-decl name='iface_get_address' type-id='823dd215' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3136'>
        <var-decl name='iface_is_reachable' type-id='6afb2c08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uct_iov' size-in-bits='320' is-struct='yes' visibility='default' id='b740364e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='buffer' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='memh' type-id='6ad7d065' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='stride' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='count' type-id='f0981eed' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uct_pending_req' size-in-bits='384' is-struct='yes' visibility='default' id='37ae0424'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='func' type-id='f5f7c30d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='priv' type-id='36c46961' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uct_ppn_bandwidth' size-in-bits='128' is-struct='yes' visibility='default' id='573e41ec'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='dedicated' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='shared' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__socklen_t' type-id='f0981eed' id='83f97a0a'/>
    <typedef-decl name='__ssize_t' type-id='95e97e5f' id='41060289'/>
    <typedef-decl name='__uint32_t' type-id='f0981eed' id='62f1140c'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='sa_family_t' type-id='f0981eec' id='376fda66'/>
    <typedef-decl name='socklen_t' type-id='83f97a0a' id='6b2697b0'/>
    <typedef-decl name='ssize_t' type-id='41060289' id='79a0948f'/>
    <typedef-decl name='ucs_linear_func_t' type-id='52fcfbfa' id='b60305d1'/>
    <typedef-decl name='ucs_sock_addr_t' type-id='d826dd2f' id='e251287b'/>
    <typedef-decl name='ucs_status_ptr_t' type-id='eaa32e2f' id='630d672e'/>
    <typedef-decl name='uct_cm_ep_client_connect_callback_t' type-id='3450986b' id='1ead2e07'/>
    <typedef-decl name='uct_cm_ep_priv_data_pack_callback_t' type-id='198e27be' id='f535dcbb'/>
    <typedef-decl name='uct_cm_ep_resolve_callback_t' type-id='b84fb901' id='8c8365e9'/>
    <typedef-decl name='uct_cm_ep_server_conn_notify_callback_t' type-id='41ff3b37' id='673b5293'/>
    <typedef-decl name='uct_cm_h' type-id='485e335a' id='c62f7c76'/>
    <typedef-decl name='uct_completion_callback_t' type-id='9dcbe464' id='e8b3f4b4'/>
    <typedef-decl name='uct_completion_t' type-id='14f5a3ee' id='28be03c8'/>
    <typedef-decl name='uct_conn_request_h' type-id='eaa32e2f' id='52f7c70a'/>
    <typedef-decl name='uct_device_addr_t' type-id='2f3e2108' id='d663d740'/>
    <typedef-decl name='uct_ep_addr_t' type-id='cf95e365' id='36d5f2a5'/>
    <typedef-decl name='uct_ep_connect_params_t' type-id='f3044027' id='b2e7c34f'/>
    <typedef-decl name='uct_ep_disconnect_cb_t' type-id='2bf3fe82' id='3272f7b2'/>
    <typedef-decl name='uct_ep_h' type-id='0349b1dd' id='efde7f2b'/>
    <typedef-decl name='uct_ep_params_t' type-id='8bc0b3bc' id='e72535c4'/>
    <typedef-decl name='uct_iface_addr_t' type-id='429e59c0' id='d307dcba'/>
    <typedef-decl name='uct_iface_attr_t' type-id='72cd8080' id='89d3507a'/>
    <typedef-decl name='uct_iface_h' type-id='d3ae5160' id='8364f71e'/>
    <typedef-decl name='uct_iface_ops_t' type-id='cd2ee191' id='3d06dec9'/>
    <typedef-decl name='uct_iov_t' type-id='b740364e' id='7df076c2'/>
    <typedef-decl name='uct_mem_h' type-id='eaa32e2f' id='6ad7d065'/>
    <typedef-decl name='uct_pack_callback_t' type-id='5d1dd8bc' id='0a27ead1'/>
    <typedef-decl name='uct_pending_callback_t' type-id='e2171cd6' id='f5f7c30d'/>
    <typedef-decl name='uct_pending_purge_callback_t' type-id='d534c144' id='405c5e19'/>
    <typedef-decl name='uct_pending_req_t' type-id='37ae0424' id='fa931ec0'/>
    <typedef-decl name='uct_ppn_bandwidth_t' type-id='573e41ec' id='e7bfd9cc'/>
    <typedef-decl name='uct_tag_context_t' type-id='b3dd2204' id='67e0eee8'/>
    <typedef-decl name='uct_tag_t' type-id='9c313c2d' id='d0ac0774'/>
    <typedef-decl name='uct_unpack_callback_t' type-id='1f6ac5aa' id='500c5ca8'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <qualified-type-def type-id='5221b18a' const='yes' id='9fb24b7f'/>
    <pointer-type-def type-id='9fb24b7f' size-in-bits='64' id='baac96cf'/>
    <qualified-type-def type-id='e251287b' const='yes' id='ae4b5c6b'/>
    <pointer-type-def type-id='ae4b5c6b' size-in-bits='64' id='a1a23a53'/>
    <qualified-type-def type-id='6f5dfadf' const='yes' id='7c7badee'/>
    <pointer-type-def type-id='7c7badee' size-in-bits='64' id='bab28b8c'/>
    <qualified-type-def type-id='a47d9d48' const='yes' id='2c175f8f'/>
    <pointer-type-def type-id='2c175f8f' size-in-bits='64' id='0dcb90bf'/>
    <qualified-type-def type-id='b7bd00b1' const='yes' id='81112dd6'/>
    <pointer-type-def type-id='81112dd6' size-in-bits='64' id='2a0b63b4'/>
    <qualified-type-def type-id='66427b7d' const='yes' id='06c69d92'/>
    <pointer-type-def type-id='06c69d92' size-in-bits='64' id='62aa48a8'/>
    <qualified-type-def type-id='7f393005' const='yes' id='37dfcb20'/>
    <pointer-type-def type-id='37dfcb20' size-in-bits='64' id='ff4ca0be'/>
    <qualified-type-def type-id='325cb321' const='yes' id='8e3ff18a'/>
    <pointer-type-def type-id='8e3ff18a' size-in-bits='64' id='8ea95ee0'/>
    <qualified-type-def type-id='d663d740' const='yes' id='93225e70'/>
    <pointer-type-def type-id='93225e70' size-in-bits='64' id='f91a87ae'/>
    <qualified-type-def type-id='36d5f2a5' const='yes' id='160d8e15'/>
    <pointer-type-def type-id='160d8e15' size-in-bits='64' id='f656ed2d'/>
    <qualified-type-def type-id='b2e7c34f' const='yes' id='5ec5ff3f'/>
    <pointer-type-def type-id='5ec5ff3f' size-in-bits='64' id='46b08e0f'/>
    <qualified-type-def type-id='e72535c4' const='yes' id='a142b174'/>
    <pointer-type-def type-id='a142b174' size-in-bits='64' id='39fd36fa'/>
    <qualified-type-def type-id='d307dcba' const='yes' id='98d8bbaa'/>
    <pointer-type-def type-id='98d8bbaa' size-in-bits='64' id='1d2f2a80'/>
    <qualified-type-def type-id='7df076c2' const='yes' id='00a49e32'/>
    <pointer-type-def type-id='00a49e32' size-in-bits='64' id='1b24dfc8'/>
    <pointer-type-def type-id='eb7e6426' size-in-bits='64' id='6afb2c08'/>
    <pointer-type-def type-id='bc750c92' size-in-bits='64' id='5d1dd8bc'/>
    <pointer-type-def type-id='964faff6' size-in-bits='64' id='ea418048'/>
    <pointer-type-def type-id='41619590' size-in-bits='64' id='6e54cb8a'/>
    <pointer-type-def type-id='97715081' size-in-bits='64' id='4043728d'/>
    <pointer-type-def type-id='3b6c971c' size-in-bits='64' id='198e27be'/>
    <pointer-type-def type-id='dc9a3ac9' size-in-bits='64' id='56d38e4d'/>
    <pointer-type-def type-id='aa42a3c6' size-in-bits='64' id='6f9207e0'/>
    <pointer-type-def type-id='9aa73122' size-in-bits='64' id='05173a4c'/>
    <pointer-type-def type-id='2828a9cb' size-in-bits='64' id='5cda17ff'/>
    <pointer-type-def type-id='c909e7d8' size-in-bits='64' id='792b969a'/>
    <pointer-type-def type-id='be892631' size-in-bits='64' id='3a834245'/>
    <pointer-type-def type-id='65393a5b' size-in-bits='64' id='71da1f0f'/>
    <pointer-type-def type-id='4c99f8b0' size-in-bits='64' id='a1c2236a'/>
    <pointer-type-def type-id='fc1d346e' size-in-bits='64' id='d53b1570'/>
    <pointer-type-def type-id='24e9f46b' size-in-bits='64' id='986da5b7'/>
    <pointer-type-def type-id='bc73f800' size-in-bits='64' id='6835ffda'/>
    <pointer-type-def type-id='13fe046d' size-in-bits='64' id='c67d6d01'/>
    <pointer-type-def type-id='9debccba' size-in-bits='64' id='5dad6a84'/>
    <pointer-type-def type-id='3e650d07' size-in-bits='64' id='790b2803'/>
    <pointer-type-def type-id='2fcbbd56' size-in-bits='64' id='41c8abe0'/>
    <pointer-type-def type-id='8a0151a1' size-in-bits='64' id='4fcd5d55'/>
    <pointer-type-def type-id='cf839236' size-in-bits='64' id='4b113018'/>
    <pointer-type-def type-id='a4f1b0f4' size-in-bits='64' id='a3b6b1a6'/>
    <pointer-type-def type-id='78c71d52' size-in-bits='64' id='c89a74dc'/>
    <pointer-type-def type-id='ecbf5100' size-in-bits='64' id='00d136fa'/>
    <pointer-type-def type-id='78c71d53' size-in-bits='64' id='c89a74dd'/>
    <pointer-type-def type-id='8fdf22ed' size-in-bits='64' id='449dcae1'/>
    <pointer-type-def type-id='36eb7ef0' size-in-bits='64' id='6200e56a'/>
    <pointer-type-def type-id='3b89c97c' size-in-bits='64' id='67587d3e'/>
    <pointer-type-def type-id='cce2adba' size-in-bits='64' id='40a547f4'/>
    <pointer-type-def type-id='6ab48496' size-in-bits='64' id='7ff32ef0'/>
    <pointer-type-def type-id='9fdec8e9' size-in-bits='64' id='4d703485'/>
    <pointer-type-def type-id='cb34346a' size-in-bits='64' id='6c8c8884'/>
    <pointer-type-def type-id='7bc6b3e7' size-in-bits='64' id='71d63633'/>
    <pointer-type-def type-id='4419f131' size-in-bits='64' id='823dd215'/>
    <pointer-type-def type-id='5aca62f1' size-in-bits='64' id='d0e2f955'/>
    <pointer-type-def type-id='1ce73f8c' size-in-bits='64' id='77b084d6'/>
    <pointer-type-def type-id='1cd767b7' size-in-bits='64' id='de1bcb33'/>
    <pointer-type-def type-id='2b5abcd9' size-in-bits='64' id='cc970915'/>
    <pointer-type-def type-id='05234204' size-in-bits='64' id='e2171cd6'/>
    <pointer-type-def type-id='e1af8735' size-in-bits='64' id='b84fb901'/>
    <pointer-type-def type-id='5dc6bdfc' size-in-bits='64' id='485e335a'/>
    <pointer-type-def type-id='28be03c8' size-in-bits='64' id='5d49f825'/>
    <pointer-type-def type-id='d663d740' size-in-bits='64' id='b6d7cd23'/>
    <pointer-type-def type-id='5ecccfbd' size-in-bits='64' id='0349b1dd'/>
    <pointer-type-def type-id='36d5f2a5' size-in-bits='64' id='67e94084'/>
    <pointer-type-def type-id='efde7f2b' size-in-bits='64' id='b667abe8'/>
    <pointer-type-def type-id='a97cfa82' size-in-bits='64' id='d3ae5160'/>
    <pointer-type-def type-id='d307dcba' size-in-bits='64' id='f4a856bb'/>
    <pointer-type-def type-id='89d3507a' size-in-bits='64' id='db4fda9b'/>
    <pointer-type-def type-id='fa931ec0' size-in-bits='64' id='c380b387'/>
    <pointer-type-def type-id='67e0eee8' size-in-bits='64' id='8cf6f7a7'/>
    <pointer-type-def type-id='8f92235e' size-in-bits='64' id='90421557'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='9ed5888d' size-in-bits='64' id='11a1b2c9'/>
    <pointer-type-def type-id='b06030ce' size-in-bits='64' id='42fe3e38'/>
    <pointer-type-def type-id='0ba09439' size-in-bits='64' id='067d9335'/>
    <pointer-type-def type-id='f710e4c0' size-in-bits='64' id='2bf3fe82'/>
    <pointer-type-def type-id='9b95739f' size-in-bits='64' id='3450986b'/>
    <pointer-type-def type-id='a7c14503' size-in-bits='64' id='41ff3b37'/>
    <pointer-type-def type-id='12a98b29' size-in-bits='64' id='aaa8e2a5'/>
    <pointer-type-def type-id='fd8fd0eb' size-in-bits='64' id='a02b9ec7'/>
    <pointer-type-def type-id='e8dfd582' size-in-bits='64' id='9dcbe464'/>
    <pointer-type-def type-id='eeb35ec2' size-in-bits='64' id='d534c144'/>
    <pointer-type-def type-id='65c9a2a8' size-in-bits='64' id='1f6ac5aa'/>
    <class-decl name='uct_cm' is-struct='yes' visibility='default' is-declaration-only='yes' id='5dc6bdfc'/>
    <class-decl name='uct_cm_ep_client_connect_args' is-struct='yes' visibility='default' is-declaration-only='yes' id='b7bd00b1'/>
    <class-decl name='uct_cm_ep_priv_data_pack_args' is-struct='yes' visibility='default' is-declaration-only='yes' id='66427b7d'/>
    <class-decl name='uct_cm_ep_resolve_args' is-struct='yes' visibility='default' is-declaration-only='yes' id='7f393005'/>
    <class-decl name='uct_cm_ep_server_conn_notify_args' is-struct='yes' visibility='default' is-declaration-only='yes' id='325cb321'/>
    <class-decl name='uct_device_addr' is-struct='yes' visibility='default' is-declaration-only='yes' id='2f3e2108'/>
    <class-decl name='uct_ep_addr' is-struct='yes' visibility='default' is-declaration-only='yes' id='cf95e365'/>
    <class-decl name='uct_ep_connect_params' is-struct='yes' visibility='default' is-declaration-only='yes' id='f3044027'/>
    <class-decl name='uct_iface_addr' is-struct='yes' visibility='default' is-declaration-only='yes' id='429e59c0'/>
    <class-decl name='uct_tag_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='b3dd2204'/>
    <function-decl name='uct_ep_create' mangled-name='uct_ep_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ep_create'>
      <parameter type-id='39fd36fa'/>
      <parameter type-id='b667abe8'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_ep_destroy' mangled-name='uct_ep_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ep_destroy'>
      <parameter type-id='efde7f2b'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='uct_ep_get_address' mangled-name='uct_ep_get_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ep_get_address'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='67e94084'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_ep_connect_to_ep' mangled-name='uct_ep_connect_to_ep' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ep_connect_to_ep'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='f91a87ae'/>
      <parameter type-id='f656ed2d'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_ep_connect_to_ep_v2' mangled-name='uct_ep_connect_to_ep_v2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ep_connect_to_ep_v2'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='f91a87ae'/>
      <parameter type-id='f656ed2d'/>
      <parameter type-id='0dcb90bf'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_ep_is_connected' mangled-name='uct_ep_is_connected' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ep_is_connected'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='bab28b8c'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uct_ep_check' mangled-name='uct_ep_check' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ep_check'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='5d49f825'/>
      <return type-id='812996ef'/>
    </function-decl>
    <namespace-decl name='ucshim'>
      <namespace-decl name='abi'>
        <class-decl name='PairParams' is-struct='yes' visibility='default' is-declaration-only='yes' id='a47d9d48'/>
        <class-decl name='ConnectedParams' is-struct='yes' visibility='default' is-declaration-only='yes' id='6f5dfadf'/>
      </namespace-decl>
    </namespace-decl>
    <function-type size-in-bits='64' id='aa42a3c6'>
      <parameter type-id='39fd36fa'/>
      <parameter type-id='b667abe8'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='9aa73122'>
      <parameter type-id='efde7f2b'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='2828a9cb'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='f91a87ae'/>
      <parameter type-id='f656ed2d'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='c909e7d8'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='46b08e0f'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='be892631'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='1b24dfc8'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='63aac14b'/>
      <parameter type-id='5d49f825'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='8a0151a1'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='67e94084'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='cf839236'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='c380b387'/>
      <parameter type-id='f0981eed'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='9debccba'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='b96825af'/>
      <parameter type-id='1b24dfc8'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='3e650d07'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='b96825af'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f0981eed'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='2fcbbd56'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='b96825af'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='1b24dfc8'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='5d49f825'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='a4f1b0f4'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='f0981eed'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='36eb7ef0'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='5d49f825'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='65393a5b'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='d0ac0774'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='1b24dfc8'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='5d49f825'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='ecbf5100'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='63aac14b'/>
      <parameter type-id='5d49f825'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='8fdf22ed'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='63aac14b'/>
      <parameter type-id='5d49f825'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='78c71d52'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='63aac14b'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='78c71d53'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='63aac14b'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='bc73f800'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='63aac14b'/>
      <parameter type-id='90421557'/>
      <parameter type-id='5d49f825'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='13fe046d'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='63aac14b'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='5d49f825'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='4c99f8b0'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='d0ac0774'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='fc1d346e'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='d0ac0774'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='f0981eed'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='24e9f46b'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='500c5ca8'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='63aac14b'/>
      <parameter type-id='5d49f825'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='3b89c97c'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='cce2adba'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='63aac14b'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='6ab48496'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='7292109c'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='7bc6b3e7'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='b6d7cd23'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='4419f131'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='f4a856bb'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='5aca62f1'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='db4fda9b'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='1ce73f8c'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='8cf6f7a7'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='1cd767b7'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='f0981eed'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='2b5abcd9'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='5d49f825'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='cb34346a'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='d0ac0774'/>
      <parameter type-id='d0ac0774'/>
      <parameter type-id='1b24dfc8'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8cf6f7a7'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='9fdec8e9'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='52f7c70a'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='05234204'>
      <parameter type-id='c380b387'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='e1af8735'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='ff4ca0be'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='97715081'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='b96825af'/>
      <parameter type-id='0a27ead1'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f0981eed'/>
      <return type-id='79a0948f'/>
    </function-type>
    <function-type size-in-bits='64' id='964faff6'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='0a27ead1'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='63aac14b'/>
      <return type-id='79a0948f'/>
    </function-type>
    <function-type size-in-bits='64' id='41619590'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='d0ac0774'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='0a27ead1'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f0981eed'/>
      <return type-id='79a0948f'/>
    </function-type>
    <function-type size-in-bits='64' id='eb7e6426'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='f91a87ae'/>
      <parameter type-id='1d2f2a80'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='3b6c971c'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='62aa48a8'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='79a0948f'/>
    </function-type>
    <function-type size-in-bits='64' id='9ed5888d'>
      <parameter type-id='8364f71e'/>
      <return type-id='f0981eed'/>
    </function-type>
    <function-type size-in-bits='64' id='bc750c92'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='b59d7dce'/>
    </function-type>
    <function-type size-in-bits='64' id='e8dfd582'>
      <parameter type-id='5d49f825'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='b06030ce'>
      <parameter type-id='efde7f2b'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='0ba09439'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='405c5e19'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='f710e4c0'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='9b95739f'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='2a0b63b4'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='a7c14503'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8ea95ee0'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='12a98b29'>
      <parameter type-id='8364f71e'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='fd8fd0eb'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='f0981eed'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='eeb35ec2'>
      <parameter type-id='c380b387'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='65c9a2a8'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='dc9a3ac9'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='d0ac0774'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='1b24dfc8'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='5d49f825'/>
      <return type-id='630d672e'/>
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
    <typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638'/>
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
  <abi-instr address-size='64' path='iface.cpp' language='LANG_C_plus_plus_14'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='576' id='8a77ef7e'>
      <subrange length='72' type-id='f0981eeb' id='62e54ff6'/>
    </array-type-def>
    <enum-decl name='uct_am_trace_type' id='89b18586'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='UCT_AM_TRACE_TYPE_SEND' value='0'/>
      <enumerator name='UCT_AM_TRACE_TYPE_RECV' value='1'/>
      <enumerator name='UCT_AM_TRACE_TYPE_SEND_DROP' value='2'/>
      <enumerator name='UCT_AM_TRACE_TYPE_RECV_DROP' value='3'/>
      <enumerator name='UCT_AM_TRACE_TYPE_LAST' value='4'/>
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
    <class-decl name='ucs_cpu_set_t' size-in-bits='1024' is-struct='yes' naming-typedef-id='703ede5c' visibility='default' id='464cbcb3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='ucs_bits' type-id='ba48c5fe' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uct_iface_params' size-in-bits='2432' is-struct='yes' visibility='default' id='350d9765'>
      <member-type access='public'>
        <union-decl name='__anonymous_union__' size-in-bits='320' is-anonymous='yes' visibility='default' id='ac5ab595'>
          <member-type access='public'>
            <class-decl name='__anonymous_struct__' size-in-bits='128' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f7a'>
              <data-member access='public' layout-offset-in-bits='0'>
                <var-decl name='tl_name' type-id='80f4b756' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='64'>
                <var-decl name='dev_name' type-id='80f4b756' visibility='default'/>
              </data-member>
            </class-decl>
          </member-type>
          <member-type access='public'>
            <class-decl name='__anonymous_struct__1' size-in-bits='320' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f7b'>
              <data-member access='public' layout-offset-in-bits='0'>
                <var-decl name='listen_sockaddr' type-id='e251287b' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='128'>
                <var-decl name='conn_request_arg' type-id='eaa32e2f' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='192'>
                <var-decl name='conn_request_cb' type-id='9eda1c74' visibility='default'/>
              </data-member>
              <data-member access='public' layout-offset-in-bits='256'>
                <var-decl name='cb_flags' type-id='8f92235e' visibility='default'/>
              </data-member>
            </class-decl>
          </member-type>
          <data-member access='public'>
            <var-decl name='device' type-id='e7f43f7a' visibility='default'/>
          </data-member>
          <data-member access='public'>
            <var-decl name='sockaddr' type-id='e7f43f7b' visibility='default'/>
          </data-member>
        </union-decl>
      </member-type>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='field_mask' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='cpu_mask' type-id='703ede5c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='open_mode' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='mode' type-id='ac5ab595' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='stats_root' type-id='64f8e3fe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='rx_headroom' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='err_handler_arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1664'>
        <var-decl name='err_handler' type-id='9e6cfb95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='err_handler_flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1792'>
        <var-decl name='eager_arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='eager_cb' type-id='7e24fdc8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1920'>
        <var-decl name='rndv_arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1984'>
        <var-decl name='rndv_cb' type-id='f25e38c0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2048'>
        <var-decl name='async_event_arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='async_event_cb' type-id='0f1c2597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2176'>
        <var-decl name='keepalive_interval' type-id='886a07e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='am_alignment' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='am_align_offset' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2368'>
        <var-decl name='features' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uct_worker' size-in-bits='2112' is-struct='yes' visibility='default' id='f2cac15e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='progress_q' type-id='3240c56f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ucs_callback_t' type-id='caa804f2' id='04e3e3d6'/>
    <typedef-decl name='ucs_callbackq_elem_t' type-id='5930e0fb' id='a3cfe34d'/>
    <typedef-decl name='ucs_callbackq_t' type-id='f603f66f' id='3240c56f'/>
    <typedef-decl name='ucs_cpu_mask_t' type-id='f0981eeb' id='0603bc8e'/>
    <typedef-decl name='ucs_cpu_set_t' type-id='464cbcb3' id='703ede5c'/>
    <typedef-decl name='ucs_stats_node_t' type-id='f1bf59cc' id='f5a0ddf5'/>
    <typedef-decl name='ucs_time_t' type-id='f0981eeb' id='886a07e8'/>
    <typedef-decl name='uct_am_callback_t' type-id='f9b94864' id='d61b86d0'/>
    <typedef-decl name='uct_am_trace_type_t' type-id='89b18586' id='63b0c271'/>
    <typedef-decl name='uct_am_tracer_t' type-id='0ef8a3aa' id='5c07f682'/>
    <typedef-decl name='uct_async_event_cb_t' type-id='76794904' id='0f1c2597'/>
    <typedef-decl name='uct_error_handler_t' type-id='980cac3c' id='9e6cfb95'/>
    <typedef-decl name='uct_iface_params_t' type-id='350d9765' id='e6c2965b'/>
    <typedef-decl name='uct_sockaddr_conn_request_callback_t' type-id='05dafe93' id='9eda1c74'/>
    <typedef-decl name='uct_tag_unexp_eager_cb_t' type-id='19d76b1e' id='7e24fdc8'/>
    <typedef-decl name='uct_tag_unexp_rndv_cb_t' type-id='f4ae9ab8' id='f25e38c0'/>
    <typedef-decl name='uct_worker_h' type-id='b06d05e4' id='6d0862ac'/>
    <array-type-def dimensions='1' type-id='a3cfe34d' size-in-bits='1536' id='78ec05b2'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='0603bc8e' size-in-bits='1024' id='ba48c5fe'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <qualified-type-def type-id='e239ad67' const='yes' id='5c59071e'/>
    <pointer-type-def type-id='5c59071e' size-in-bits='64' id='942656dc'/>
    <qualified-type-def type-id='b892ec87' const='yes' id='9663ed17'/>
    <pointer-type-def type-id='9663ed17' size-in-bits='64' id='fc4e7707'/>
    <qualified-type-def type-id='e6c2965b' const='yes' id='2fdc098b'/>
    <pointer-type-def type-id='2fdc098b' size-in-bits='64' id='f8632873'/>
    <pointer-type-def type-id='c046fb32' size-in-bits='64' id='980cac3c'/>
    <pointer-type-def type-id='02996e56' size-in-bits='64' id='f4ae9ab8'/>
    <pointer-type-def type-id='664d385a' size-in-bits='64' id='f9b94864'/>
    <pointer-type-def type-id='af67e954' size-in-bits='64' id='19d76b1e'/>
    <pointer-type-def type-id='f5a0ddf5' size-in-bits='64' id='64f8e3fe'/>
    <pointer-type-def type-id='8364f71e' size-in-bits='64' id='c766fbdd'/>
    <pointer-type-def type-id='f2cac15e' size-in-bits='64' id='b06d05e4'/>
    <pointer-type-def type-id='2ea97d28' size-in-bits='64' id='caa804f2'/>
    <pointer-type-def type-id='62483937' size-in-bits='64' id='05dafe93'/>
    <pointer-type-def type-id='390cad58' size-in-bits='64' id='0ef8a3aa'/>
    <pointer-type-def type-id='609191f2' size-in-bits='64' id='76794904'/>
    <pointer-type-def type-id='eaa32e2f' size-in-bits='64' id='63e171df'/>
    <class-decl name='ucs_stats_node' is-struct='yes' visibility='default' is-declaration-only='yes' id='f1bf59cc'/>
    <class-decl name='uct_device_addr' is-struct='yes' visibility='default' is-declaration-only='yes' id='2f3e2109'/>
    <class-decl name='uct_iface_addr' is-struct='yes' visibility='default' is-declaration-only='yes' id='429e59c1'/>
    <class-decl name='uct_iface_config' is-struct='yes' visibility='default' is-declaration-only='yes' id='073e3086'/>
    <class-decl name='uct_md' is-struct='yes' visibility='default' is-declaration-only='yes' id='5ae0512b'/>
    <function-decl name='uct_iface_open' mangled-name='uct_iface_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_iface_open'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='6d0862ac'/>
      <parameter type-id='f8632873'/>
      <parameter type-id='fc4e7707'/>
      <parameter type-id='c766fbdd'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_iface_close' mangled-name='uct_iface_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_iface_close'>
      <parameter type-id='8364f71e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='uct_iface_query' mangled-name='uct_iface_query' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_iface_query'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='db4fda9b'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_iface_query_v2' mangled-name='uct_iface_query_v2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_iface_query_v2'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_iface_estimate_perf' mangled-name='uct_iface_estimate_perf' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_iface_estimate_perf'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_iface_get_device_address' mangled-name='uct_iface_get_device_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_iface_get_device_address'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='b6d7cd23'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_iface_get_address' mangled-name='uct_iface_get_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_iface_get_address'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='f4a856bb'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_iface_is_reachable' mangled-name='uct_iface_is_reachable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_iface_is_reachable'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='f91a87ae'/>
      <parameter type-id='1d2f2a80'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uct_iface_is_reachable_v2' mangled-name='uct_iface_is_reachable_v2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_iface_is_reachable_v2'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='942656dc'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uct_iface_event_fd_get' mangled-name='uct_iface_event_fd_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_iface_event_fd_get'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='7292109c'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_iface_event_arm' mangled-name='uct_iface_event_arm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_iface_event_arm'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='f0981eed'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_iface_set_am_handler' mangled-name='uct_iface_set_am_handler' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_iface_set_am_handler'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='b96825af'/>
      <parameter type-id='d61b86d0'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_iface_set_am_tracer' mangled-name='uct_iface_set_am_tracer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_iface_set_am_tracer'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='5c07f682'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='812996ef'/>
    </function-decl>
    <namespace-decl name='ucshim'>
      <namespace-decl name='abi'>
        <class-decl name='ReachableParams' is-struct='yes' visibility='default' is-declaration-only='yes' id='e239ad67'/>
      </namespace-decl>
    </namespace-decl>
    <function-type size-in-bits='64' id='c046fb32'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='812996ef'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='02996e56'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='664d385a'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f0981eed'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='af67e954'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='d0ac0774'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='63e171df'/>
      <return type-id='812996ef'/>
    </function-type>
    <function-type size-in-bits='64' id='2ea97d28'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='f0981eed'/>
    </function-type>
    <function-type size-in-bits='64' id='62483937'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='52f7c70a'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='390cad58'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='63b0c271'/>
      <parameter type-id='b96825af'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='609191f2'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f0981eed'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='memory.cpp' language='LANG_C_plus_plus_14'>
    <enum-decl name='ucs_memory_type' id='8478ae22'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='UCS_MEMORY_TYPE_HOST' value='0'/>
      <enumerator name='UCS_MEMORY_TYPE_CUDA' value='1'/>
      <enumerator name='UCS_MEMORY_TYPE_CUDA_MANAGED' value='2'/>
      <enumerator name='UCS_MEMORY_TYPE_ROCM' value='3'/>
      <enumerator name='UCS_MEMORY_TYPE_ROCM_MANAGED' value='4'/>
      <enumerator name='UCS_MEMORY_TYPE_LAST' value='5'/>
      <enumerator name='UCS_MEMORY_TYPE_UNKNOWN' value='5'/>
    </enum-decl>
    <enum-decl name='uct_alloc_method_t' naming-typedef-id='1c3d34c5' linkage-name='18uct_alloc_method_t' id='c7323099'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='UCT_ALLOC_METHOD_THP' value='0'/>
      <enumerator name='UCT_ALLOC_METHOD_MD' value='1'/>
      <enumerator name='UCT_ALLOC_METHOD_HEAP' value='2'/>
      <enumerator name='UCT_ALLOC_METHOD_MMAP' value='3'/>
      <enumerator name='UCT_ALLOC_METHOD_HUGE' value='4'/>
      <enumerator name='UCT_ALLOC_METHOD_LAST' value='5'/>
      <enumerator name='UCT_ALLOC_METHOD_DEFAULT' value='5'/>
    </enum-decl>
    <class-decl name='uct_allocated_memory' size-in-bits='320' is-struct='yes' visibility='default' id='854502bd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='address' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='method' type-id='1c3d34c5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='mem_type' type-id='eafc6895' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='md' type-id='b0dcf2af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='memh' type-id='6ad7d065' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ucs_memory_type_t' type-id='8478ae22' id='eafc6895'/>
    <typedef-decl name='uct_alloc_method_t' type-id='c7323099' id='1c3d34c5'/>
    <typedef-decl name='uct_allocated_memory_t' type-id='854502bd' id='542121ff'/>
    <qualified-type-def type-id='ea46d8d7' const='yes' id='07311728'/>
    <pointer-type-def type-id='07311728' size-in-bits='64' id='54473826'/>
    <qualified-type-def type-id='98e2e76e' const='yes' id='e9683479'/>
    <pointer-type-def type-id='e9683479' size-in-bits='64' id='c20a5ea9'/>
    <qualified-type-def type-id='39f82ec9' const='yes' id='c3f8340e'/>
    <pointer-type-def type-id='c3f8340e' size-in-bits='64' id='a3ba14ac'/>
    <qualified-type-def type-id='1c3d34c5' const='yes' id='205c2335'/>
    <pointer-type-def type-id='205c2335' size-in-bits='64' id='100b49cd'/>
    <qualified-type-def type-id='542121ff' const='yes' id='7293c9af'/>
    <pointer-type-def type-id='7293c9af' size-in-bits='64' id='e3a63c5f'/>
    <pointer-type-def type-id='542121ff' size-in-bits='64' id='34d482cc'/>
    <pointer-type-def type-id='6ad7d065' size-in-bits='64' id='393c086c'/>
    <class-decl name='uct_md' is-struct='yes' visibility='default' is-declaration-only='yes' id='5ae0512c'/>
    <type-decl name='variadic parameter type' id='2c1145c5'/>
    <function-decl name='uct_md_mem_reg' mangled-name='uct_md_mem_reg' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_mem_reg'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='393c086c'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_md_mem_reg_v2' mangled-name='uct_md_mem_reg_v2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_mem_reg_v2'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='a3ba14ac'/>
      <parameter type-id='393c086c'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_md_mem_dereg' mangled-name='uct_md_mem_dereg' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_mem_dereg'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='6ad7d065'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_md_mem_dereg_v2' mangled-name='uct_md_mem_dereg_v2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_mem_dereg_v2'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='c20a5ea9'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_md_mkey_pack' mangled-name='uct_md_mkey_pack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_mkey_pack'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='6ad7d065'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_md_mkey_pack_v2' mangled-name='uct_md_mkey_pack_v2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_mkey_pack_v2'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='6ad7d065'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_iface_mem_alloc' mangled-name='uct_iface_mem_alloc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_iface_mem_alloc'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='34d482cc'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_iface_mem_free' mangled-name='uct_iface_mem_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_iface_mem_free'>
      <parameter type-id='e3a63c5f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='uct_mem_alloc' mangled-name='uct_mem_alloc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_mem_alloc'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='100b49cd'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='54473826'/>
      <parameter type-id='34d482cc'/>
      <parameter is-variadic='yes'/>
      <return type-id='812996ef'/>
    </function-decl>
    <namespace-decl name='ucshim'>
      <namespace-decl name='abi'>
        <class-decl name='RegisterParams' is-struct='yes' visibility='default' is-declaration-only='yes' id='39f82ec9'/>
        <class-decl name='DeregisterParams' is-struct='yes' visibility='default' is-declaration-only='yes' id='98e2e76e'/>
        <class-decl name='AllocateParams' is-struct='yes' visibility='default' is-declaration-only='yes' id='ea46d8d7'/>
      </namespace-decl>
      <namespace-decl name='stock'>
        <typedef-decl name='Word' type-id='e475ab95' id='503eeb49'/>
      </namespace-decl>
    </namespace-decl>
  </abi-instr>
  <abi-instr address-size='64' path='memory_domain.cpp' language='LANG_C_plus_plus_14'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='80' id='f0110942'>
      <subrange length='10' type-id='f0981eeb' id='487da03a'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='256' id='16dc656a'>
      <subrange length='32' type-id='f0981eeb' id='ae5bde82'/>
    </array-type-def>
    <enum-decl name='uct_device_type_t' naming-typedef-id='8fc46833' linkage-name='17uct_device_type_t' id='5850bcaf'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='UCT_DEVICE_TYPE_NET' value='0'/>
      <enumerator name='UCT_DEVICE_TYPE_SHM' value='1'/>
      <enumerator name='UCT_DEVICE_TYPE_ACC' value='2'/>
      <enumerator name='UCT_DEVICE_TYPE_SELF' value='3'/>
      <enumerator name='UCT_DEVICE_TYPE_LAST' value='4'/>
    </enum-decl>
    <class-decl name='uct_md_attr' size-in-bits='1792' is-struct='yes' visibility='default' id='e0830731'>
      <member-type access='public'>
        <class-decl name='__anonymous_struct__' size-in-bits='448' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f7c'>
          <data-member access='public' layout-offset-in-bits='0'>
            <var-decl name='max_alloc' type-id='9c313c2d' visibility='default'/>
          </data-member>
          <data-member access='public' layout-offset-in-bits='64'>
            <var-decl name='max_reg' type-id='b59d7dce' visibility='default'/>
          </data-member>
          <data-member access='public' layout-offset-in-bits='128'>
            <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
          </data-member>
          <data-member access='public' layout-offset-in-bits='192'>
            <var-decl name='reg_mem_types' type-id='9c313c2d' visibility='default'/>
          </data-member>
          <data-member access='public' layout-offset-in-bits='256'>
            <var-decl name='detect_mem_types' type-id='9c313c2d' visibility='default'/>
          </data-member>
          <data-member access='public' layout-offset-in-bits='320'>
            <var-decl name='alloc_mem_types' type-id='9c313c2d' visibility='default'/>
          </data-member>
          <data-member access='public' layout-offset-in-bits='384'>
            <var-decl name='access_mem_types' type-id='9c313c2d' visibility='default'/>
          </data-member>
        </class-decl>
      </member-type>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='cap' type-id='e7f43f7c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='reg_cost' type-id='b60305d1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='component_name' type-id='ac1fa8c0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='rkey_packed_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='local_cpus' type-id='703ede5c' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uct_tl_resource_desc' size-in-bits='416' is-struct='yes' visibility='default' id='b009ca47'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='tl_name' type-id='f0110942' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='80'>
        <var-decl name='dev_name' type-id='16dc656a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='dev_type' type-id='8fc46833' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='sys_device' type-id='4ec79c01' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ucs_sys_device_t' type-id='b96825af' id='4ec79c01'/>
    <typedef-decl name='uct_device_type_t' type-id='5850bcaf' id='8fc46833'/>
    <typedef-decl name='uct_md_attr_t' type-id='e0830731' id='1dea8101'/>
    <typedef-decl name='uct_tl_resource_desc_t' type-id='b009ca47' id='dc27b031'/>
    <pointer-type-def type-id='1dea8101' size-in-bits='64' id='ff68a298'/>
    <pointer-type-def type-id='dc27b031' size-in-bits='64' id='76b14332'/>
    <pointer-type-def type-id='76b14332' size-in-bits='64' id='f10c9ec8'/>
    <class-decl name='uct_md' is-struct='yes' visibility='default' is-declaration-only='yes' id='5ae0512d'/>
    <function-decl name='uct_md_close' mangled-name='uct_md_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_close'>
      <parameter type-id='b0dcf2af'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='uct_md_query' mangled-name='uct_md_query' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_query'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='ff68a298'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_md_query_v2' mangled-name='uct_md_query_v2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_query_v2'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_md_query_tl_resources' mangled-name='uct_md_query_tl_resources' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_query_tl_resources'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='f10c9ec8'/>
      <parameter type-id='807869d3'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_release_tl_resource_list' mangled-name='uct_release_tl_resource_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_release_tl_resource_list'>
      <parameter type-id='76b14332'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='names.cpp' language='LANG_C_plus_plus_14'>
    <array-type-def dimensions='1' type-id='80f4b756' size-in-bits='384' id='35d7790a'>
      <subrange length='6' type-id='f0981eeb' id='52fa524b'/>
    </array-type-def>
    <function-decl name='ucs_status_string' mangled-name='ucs_status_string' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucs_status_string'>
      <parameter type-id='812996ef'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <var-decl name='ucshim_memory_type_names' type-id='35d7790a' mangled-name='ucshim_memory_type_names' visibility='default' elf-symbol-id='ucshim_memory_type_names'/>
  </abi-instr>
  <abi-instr address-size='64' path='refusals.cpp' language='LANG_C_plus_plus_14'>
    <class-decl name='uct_component' is-struct='yes' visibility='default' is-declaration-only='yes' id='45dbb8b1'/>
    <class-decl name='uct_md' is-struct='yes' visibility='default' is-declaration-only='yes' id='5ae0512e'/>
    <function-decl name='uct_cm_config_read' mangled-name='uct_cm_config_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_cm_config_read'>
      <parameter type-id='013867b3'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_cm_open' mangled-name='uct_cm_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_cm_open'>
      <parameter type-id='013867b3'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_rkey_ptr' mangled-name='uct_rkey_ptr' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_rkey_ptr'>
      <parameter type-id='013867b3'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_md_detect_memory_type' mangled-name='uct_md_detect_memory_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_detect_memory_type'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_md_is_sockaddr_accessible' mangled-name='uct_md_is_sockaddr_accessible' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_is_sockaddr_accessible'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uct_md_mem_advise' mangled-name='uct_md_mem_advise' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_mem_advise'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_md_mem_attach' mangled-name='uct_md_mem_attach' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_mem_attach'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_md_mem_elem_pack' mangled-name='uct_md_mem_elem_pack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_mem_elem_pack'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_md_mem_query' mangled-name='uct_md_mem_query' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_mem_query'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_md_mem_query_v2' mangled-name='uct_md_mem_query_v2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_md_mem_query_v2'>
      <parameter type-id='b0dcf2af'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_iface_mem_element_pack' mangled-name='uct_iface_mem_element_pack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_iface_mem_element_pack'>
      <parameter type-id='8364f71e'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_ep_get_device_ep' mangled-name='uct_ep_get_device_ep' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ep_get_device_ep'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_ep_invalidate' mangled-name='uct_ep_invalidate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ep_invalidate'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_ep_query' mangled-name='uct_ep_query' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ep_query'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_ep_outstanding_purge' mangled-name='uct_ep_outstanding_purge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ep_outstanding_purge'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_ep_get_sgl_zcopy' mangled-name='uct_ep_get_sgl_zcopy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ep_get_sgl_zcopy'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='812996ef'/>
    </function-decl>
    <function-decl name='uct_ep_put_sgl_zcopy' mangled-name='uct_ep_put_sgl_zcopy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ep_put_sgl_zcopy'>
      <parameter type-id='efde7f2b'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <parameter type-id='503eeb49'/>
      <return type-id='812996ef'/>
    </function-decl>
    <namespace-decl name='ucshim'>
      <namespace-decl name='stock'>
      </namespace-decl>
    </namespace-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ucp_ep.cpp' language='LANG_C_plus_plus_14'>
    <qualified-type-def type-id='f0281899' const='yes' id='f7cada80'/>
    <pointer-type-def type-id='f7cada80' size-in-bits='64' id='be56399e'/>
    <pointer-type-def type-id='987cdf73' size-in-bits='64' id='afb8da03'/>
    <pointer-type-def type-id='afb8da03' size-in-bits='64' id='c8ff6e8b'/>
    <function-decl name='ucp_ep_create' mangled-name='ucp_ep_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ucp_ep_create'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='be56399e'/>
      <parameter type-id='c8ff6e8b'/>
      <return type-id='812996ef'/>
    </function-decl>
    <namespace-decl name='ucshim'>
      <namespace-decl name='stock'>
        <class-decl name='UcpEndpoint' is-struct='yes' visibility='default' is-declaration-only='yes' id='987cdf73'/>
        <class-decl name='UcpEndpointParams' is-struct='yes' visibility='default' is-declaration-only='yes' id='f0281899'/>
      </namespace-decl>
    </namespace-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ud_iface.cpp' language='LANG_C_plus_plus_14'>
    <class-decl name='ibv_grh' size-in-bits='320' is-struct='yes' visibility='default' id='8dc70ec8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='version_tclass_flow' type-id='78a133c2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='paylen' type-id='84a5c3d4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='48'>
        <var-decl name='next_hdr' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='56'>
        <var-decl name='hop_limit' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='sgid' type-id='9c3d32dc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='dgid' type-id='9c3d32dc' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__be16' type-id='d315442e' id='84a5c3d4'/>
    <typedef-decl name='__be32' type-id='3f1a6b60' id='78a133c2'/>
    <typedef-decl name='__be64' type-id='d3130597' id='0899c7ad'/>
    <typedef-decl name='__u16' type-id='f0981eec' id='d315442e'/>
    <typedef-decl name='__u32' type-id='f0981eed' id='3f1a6b60'/>
    <typedef-decl name='__u64' type-id='f0981eee' id='d3130597'/>
    <array-type-def dimensions='1' type-id='b96825af' size-in-bits='128' id='fa9986a5'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <union-decl name='ibv_gid' size-in-bits='128' visibility='default' id='9c3d32dc'>
      <member-type access='public'>
        <class-decl name='__anonymous_struct__' size-in-bits='128' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f7d'>
          <data-member access='public' layout-offset-in-bits='0'>
            <var-decl name='subnet_prefix' type-id='0899c7ad' visibility='default'/>
          </data-member>
          <data-member access='public' layout-offset-in-bits='64'>
            <var-decl name='interface_id' type-id='0899c7ad' visibility='default'/>
          </data-member>
        </class-decl>
      </member-type>
      <data-member access='public'>
        <var-decl name='raw' type-id='fa9986a5' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='global' type-id='e7f43f7d' visibility='default'/>
      </data-member>
    </union-decl>
    <type-decl name='unsigned long long int' size-in-bits='64' id='f0981eee'/>
    <pointer-type-def type-id='9c3d32dc' size-in-bits='64' id='9f68d777'/>
    <pointer-type-def type-id='8dc70ec8' size-in-bits='64' id='8613a4be'/>
    <function-decl name='uct_ud_grh_get_dgid' mangled-name='uct_ud_grh_get_dgid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_grh_get_dgid'>
      <parameter type-id='8613a4be'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='9f68d777'/>
    </function-decl>
    <namespace-decl name='ucshim'>
      <namespace-decl name='abi'>
        <function-decl name='bare_uct_ud_dump_packet' mangled-name='uct_ud_dump_packet' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_dump_packet'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_add_ep' mangled-name='uct_ud_iface_add_ep' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_add_ep'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_cep_cleanup' mangled-name='uct_ud_iface_cep_cleanup' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_cep_cleanup'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_cep_get_conn_sn' mangled-name='uct_ud_iface_cep_get_conn_sn' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_cep_get_conn_sn'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_cep_get_ep' mangled-name='uct_ud_iface_cep_get_ep' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_cep_get_ep'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_cep_get_peer_address' mangled-name='uct_ud_iface_cep_get_peer_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_cep_get_peer_address'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_cep_init' mangled-name='uct_ud_iface_cep_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_cep_init'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_cep_insert' mangled-name='uct_ud_iface_cep_insert' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_cep_insert'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_cep_insert_ep' mangled-name='uct_ud_iface_cep_insert_ep' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_cep_insert_ep'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_cep_lookup' mangled-name='uct_ud_iface_cep_lookup' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_cep_lookup'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_cep_remove' mangled-name='uct_ud_iface_cep_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_cep_remove'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_cep_remove_ep' mangled-name='uct_ud_iface_cep_remove_ep' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_cep_remove_ep'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_cep_rollback' mangled-name='uct_ud_iface_cep_rollback' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_cep_rollback'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_complete_init' mangled-name='uct_ud_iface_complete_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_complete_init'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_ctl_skb_complete' mangled-name='uct_ud_iface_ctl_skb_complete' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_ctl_skb_complete'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_ctl_skb_get' mangled-name='uct_ud_iface_ctl_skb_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_ctl_skb_get'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_dispatch_async_comps_do' mangled-name='uct_ud_iface_dispatch_async_comps_do' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_dispatch_async_comps_do'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_dispatch_pending_rx_do' mangled-name='uct_ud_iface_dispatch_pending_rx_do' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_dispatch_pending_rx_do'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_event_arm' mangled-name='uct_ud_iface_event_arm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_event_arm'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_flush' mangled-name='uct_ud_iface_flush' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_flush'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_get_address' mangled-name='uct_ud_iface_get_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_get_address'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_progress_disable' mangled-name='uct_ud_iface_progress_disable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_progress_disable'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_progress_enable' mangled-name='uct_ud_iface_progress_enable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_progress_enable'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_query' mangled-name='uct_ud_iface_query' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_query'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_release_desc' mangled-name='uct_ud_iface_release_desc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_release_desc'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_remove_async_handlers' mangled-name='uct_ud_iface_remove_async_handlers' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_remove_async_handlers'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_remove_ep' mangled-name='uct_ud_iface_remove_ep' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_remove_ep'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_replace_ep' mangled-name='uct_ud_iface_replace_ep' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_replace_ep'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
        <function-decl name='bare_uct_ud_iface_send_completion' mangled-name='uct_ud_iface_send_completion' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uct_ud_iface_send_completion'>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <parameter type-id='503eeb49'/>
          <return type-id='503eeb49'/>
        </function-decl>
      </namespace-decl>
      <namespace-decl name='stock'>
      </namespace-decl>
    </namespace-decl>
  </abi-instr>
  <abi-instr address-size='64' path='worker.cpp' language='LANG_C_plus_plus_14'>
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
    <typedef-decl name='ucs_async_context_t' type-id='e9f37661' id='6e5fa9b1'/>
    <typedef-decl name='ucs_async_mode_t' type-id='2e1842bb' id='08c0cb17'/>
    <typedef-decl name='ucs_thread_mode_t' type-id='523d3b93' id='c0247eb7'/>
    <pointer-type-def type-id='6e5fa9b1' size-in-bits='64' id='fc540b08'/>
    <pointer-type-def type-id='fc540b08' size-in-bits='64' id='5a4d8686'/>
    <pointer-type-def type-id='6d0862ac' size-in-bits='64' id='668672f9'/>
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
  </abi-instr>
</abi-corpus>
